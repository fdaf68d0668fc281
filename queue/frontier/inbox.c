#include "queue/frontier/inbox.h"

#include "base/url.h"
enum {
    PARCELS_A_BATCH = 5000
};

GArray *frontier_survey(queue *self, ld_error *error) {
    g_autoptr(redisReply) reply = queue_run(queue_script(self, "frontier_survey"), error);
    if (!reply)
        return NULL;
    GArray *crawls = g_array_new(false, false, sizeof(frontier_crawl));
    for (size_t i = 0; i < reply->elements; i++) {
        const redisReply *row = reply->element[i];
        frontier_crawl crawl = {
            .id = queue_reply_number(row, 0),
            .phase = (frontier_phase)queue_reply_number(row, 1),
            .cancelled = queue_reply_number(row, 2),
            .parcels = {queue_reply_number(row, 3), queue_reply_number(row, 4)},
            .has_parked = queue_reply_number(row, 5),
            .is_full = queue_reply_number(row, 6),
            .is_drained = queue_reply_number(row, 7),
            .documents = queue_reply_number(row, 8),
        };
        g_array_append_val(crawls, crawl);
    }
    return crawls;
}

static queue_call *script_for(queue *self, const char *name, int64_t crawl) {
    queue_call *call = queue_script(self, name);
    queue_add_number(call, crawl);
    return call;
}

bool frontier_open(queue *self, int64_t crawl, const crawl_plan *plan, ld_error *error) {
    queue_call *call = script_for(self, "frontier_open", crawl);
    queue_add_number(call, plan->delay_ms);
    queue_add_number(call, plan->max_documents);
    queue_add_number(call, plan->max_per_site);
    queue_add_number(call, ld_settings_number(queue_settings(self), "crawl", "max_urls"));
    return queue_do(call, error);
}

bool frontier_advance(queue *self, int64_t crawl, frontier_phase phase, ld_error *error) {
    queue_call *call = script_for(self, "frontier_advance", crawl);
    queue_add_number(call, phase);
    return queue_do(call, error);
}

bool frontier_close(queue *self, int64_t crawl, queue_state state, const char *cause,
                    ld_error *error) {
    queue_call *call = script_for(self, "frontier_close", crawl);
    queue_add_text(call, queue_state_name(state));
    queue_add_text(call, cause);
    return queue_do(call, error);
}

/* A plain command, since a script would copy every body twice more. */
redisReply *frontier_peek(queue *self, int64_t crawl, queue_lane lane, ld_error *error) {
    g_autofree char *inbox =
        g_strdup_printf("crawl:%" G_GINT64_FORMAT ":%s", crawl, queue_lane_name(lane));
    queue_call *call = queue_command(self, "LRANGE");
    queue_add_key(call, inbox);
    queue_add_number(call, 0);
    queue_add_number(call, PARCELS_A_BATCH - 1);
    return queue_run(call, error);
}

bool frontier_settle(queue *self, int64_t crawl, queue_lane lane,
                     const frontier_settlement *settlement, ld_error *error) {
    queue_call *call = script_for(self, "frontier_settle", crawl);
    queue_add_text(call, queue_lane_name(lane));
    queue_add_number(call, settlement->parcels);
    queue_add_span(call, settlement->rest);
    queue_add_number(call, settlement->visits);
    queue_add_number(call, settlement->bytes);
    queue_add_span(call, ld_buf_span(&settlement->parked));
    queue_add_number(call, settlement->awaited->len);
    for (guint i = 0; i < settlement->awaited->len; i++)
        queue_add_number(call, g_array_index(settlement->awaited, int64_t, i));
    queue_add_number(call, settlement->files->len);
    for (guint i = 0; i < settlement->files->len; i++)
        queue_add_text(call, settlement->files->pdata[i]);
    crawl_tally_send(settlement->tally, call);
    return queue_do(call, error);
}

bool frontier_want_context(queue *self, int64_t crawl, const char *store_name,
                           const crawl_plan *plan, ld_span document, const char *url, int64_t *job,
                           ld_error *error) {
    g_autofree char *allowed = crawl_plan_allowed(plan);
    queue_call *call = script_for(self, "frontier_context", crawl);
    queue_add_text(call, url);
    queue_add_text(call, store_name);
    queue_add_text(call, allowed);
    queue_add_span(call, ld_url_origin(document));
    queue_add_number(call, g_get_real_time());
    g_autoptr(redisReply) reply = queue_run(call, error);
    if (!reply)
        return false;
    *job = queue_reply_number(reply, 0);
    return *job || ld_fail(error, LD_BAD_INPUT, "%s: %s", url, queue_reply_text(reply, 1));
}
