/* The top hits of a tree, and its matches in subject order. Long lists come a page at a time, each
 * page starting after the sort values of the last. */
#include "cluster/search/dsl.h"
#include "cluster/search/remote.h"
#include "cluster/search/translate.h"

enum {
    MOST_ROWS_WITH_HITS = 100, /* a longer list gets its rows when they are opened */
    FIRST_PAGE = 128,
};

/* Counted from the end. */
static const json_t *sort_value(const json_t *hit, size_t back) {
    const json_t *values = reply_at(hit, "sort");
    return json_array_get(values, json_array_size(values) - 1 - back);
}

static void turn_page(json_t *body, const json_t *hits) {
    json_object_set(body, "search_after",
                    reply_at(json_array_get(hits, json_array_size(hits) - 1), "sort"));
}

static bool add_hits(remote *self, const json_t *hits, double exact_score, ld_buf *found,
                     ld_error *error) {
    for (size_t i = 0; i < json_array_size(hits); i++) {
        const json_t *hit = json_array_get(hits, i);
        double score = json_number_value(sort_value(hit, 2));
        *LD_BUF_PUSH(found, backend_hit) = (backend_hit){
            remote_ref_of_hit(self, hit), (float)score,
            (uint8_t)(json_integer_value(sort_value(hit, 1)) >> 8), score >= exact_score};
    }
    return remote_spend(self, json_array_size(hits) * REMOTE_WORK_ITEM, error);
}

/* Returns the reply of the first page, which alone has the total and the facets. */
static json_t *fetch_pages(remote *self, json_t *body, size_t limit, double exact_score,
                           ld_buf *found, ld_error *error) {
    g_autoptr(json_t) first = NULL;
    for (size_t left = limit;;) {
        size_t size = MIN(left, CLUSTER_MAX_PAGE);
        json_object_set_new(body, "size", json_integer((json_int_t)size));
        g_autoptr(json_t) reply =
            remote_search(self, json_incref(body),
                          "hits.total,hits.hits.sort,hits.hits._source,aggregations", size, error);
        const json_t *hits = reply_at(reply, "hits.hits");
        if (!reply || !add_hits(self, hits, exact_score, found, error))
            return NULL;
        first = first ? first : json_incref(reply);
        left -= size;
        if (!left || json_array_size(hits) < size)
            return g_steal_pointer(&first);
        turn_page(body, hits);
        json_object_set_new(body, "track_total_hits", json_false());
        json_object_del(body, "aggs");
    }
}

bool remote_top(backend *base, const backend_request *request, backend_result *result,
                ld_error *error) {
    remote *self = (remote *)base;
    *result = (backend_result){0};
    double exact_score = 0;
    json_t *query = request->limit ? translate_ranking(request, &exact_score, error)
                                   : translate_match(request->match, error);
    if (!query)
        return false;
    bool counts_all =
        request->count_exactly || request->facet_count || request->sort_properties.count;
    g_autoptr(json_t) body = json_pack(
        "{sosbso}", "query", query, "_source", request->limit <= MOST_ROWS_WITH_HITS,
        "track_total_hits", counts_all ? json_true() : json_integer(BACKEND_EXACT_TOTAL + 1));
    if (request->limit)
        json_object_set_new(body, "sort", translate_order(request));
    facets_ask(request, body);
    g_auto(ld_buf) found = {0};
    g_autoptr(json_t) reply = fetch_pages(self, body, request->limit, exact_score, &found, error);
    if (!reply)
        return false;
    result->hits = (const backend_hit *)ld_arena_copy(&self->results, ld_buf_span(&found)).data;
    result->hit_count = LD_BUF_COUNT(&found, backend_hit);
    result->total = MAX(reply_count(reply, "hits.total.value"), result->hit_count);
    result->total_exact =
        ld_span_equal(reply_text(reply_at(reply, "hits.total.relation")), LD_SPAN("eq"));
    return !request->facet_count || facets_finish(self, request, reply, result, error);
}

bool remote_each(backend *base, backend_match match, ld_span after, backend_row_visitor *visit,
                 void *context, ld_error *error) {
    remote *self = (remote *)base;
    json_t *query = translate_match(match, error);
    if (!query)
        return false;
    g_autoptr(json_t) body = json_pack("{sosbsbs[s]}", "query", query, "_source", false,
                                       "track_total_hits", false, "sort", "subject");
    g_auto(ld_buf) scratch = {0};
    key_put_clipped(&scratch, after);
    if (after.size)
        json_object_set_new(body, "search_after", json_pack("[o]", dsl_take(&scratch)));
    for (size_t size = FIRST_PAGE;; size = MIN(size * 16, CLUSTER_MAX_PAGE)) {
        json_object_set_new(body, "size", json_integer((json_int_t)size));
        g_autoptr(json_t) reply = remote_look_up(self, json_incref(body), "hits.hits.sort", error);
        const json_t *hits = reply_at(reply, "hits.hits");
        /* All are known before the first visit, so that opening one row fetches the next too. */
        scratch.size = 0;
        if (!reply || !add_hits(self, hits, 0, &scratch, error))
            return false;
        for (size_t i = 0; i < json_array_size(hits); i++) {
            backend_ref row = LD_BUF_ITEMS(&scratch, backend_hit)[i].row;
            if (!visit(context, remote_subject(self, row), row))
                return base->check(base, error);
        }
        if (json_array_size(hits) < size)
            return base->check(base, error);
        turn_page(body, hits);
    }
}
