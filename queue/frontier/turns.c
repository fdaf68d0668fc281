#include "queue/frontier/turns.h"

#include "base/reader.h"
#include "queue/spool.h"

void frontier_outcome_free(frontier_outcome *outcome) {
    g_free(outcome->site);
    ld_buf_free(&outcome->unvisited);
    ld_buf_free(&outcome->small);
    ld_buf_free(&outcome->large);
    g_clear_pointer(&outcome->files, g_array_unref);
}

void frontier_grant_free(frontier_grant *grant) {
    g_free(grant->running);
    g_free(grant->turns);
    g_clear_pointer(&grant->reply, freeReplyObject);
    *grant = (frontier_grant){0};
}

static void add_entries(queue_call *call, ld_span entries) {
    int64_t count = 0;
    for (ld_reader reader = ld_reader_of(entries); ld_reader_more(&reader); count++)
        ld_read_sized(&reader);
    queue_add_number(call, count);
    for (ld_reader reader = ld_reader_of(entries); ld_reader_more(&reader);)
        queue_add_span(call, ld_read_sized(&reader));
}

static void add_outcome(queue_call *call, const frontier_outcome *outcome) {
    queue_add_text(call, outcome->site);
    queue_add_number(call, outcome->rest_ms);
    queue_add_number(call, outcome->pause_ms);
    queue_add_number(call, outcome->visits);
    add_entries(call, ld_buf_span(&outcome->unvisited));
    queue_add_span(call, ld_buf_span(&outcome->small));
    queue_add_span(call, ld_buf_span(&outcome->large));
    guint files = outcome->files ? outcome->files->len : 0;
    queue_add_number(call, 2 * (int64_t)files);
    for (guint i = 0; i < files; i++) {
        const spool_place *place = &g_array_index(outcome->files, spool_place, i);
        queue_add_text(call, place->name);
        queue_add_number(call, (int64_t)place->size);
    }
}

static frontier_grant grant_of(redisReply *reply) {
    const redisReply *running = reply->element[2], *turns = reply->element[3];
    frontier_grant grant = {
        .now_us = queue_reply_number(reply, 0),
        .wait_ms = queue_reply_number(reply, 1),
        .running = g_new(int64_t, running->elements),
        .running_count = running->elements,
        .turns = g_new(frontier_turn, turns->elements),
        .turn_count = turns->elements,
        .reply = reply,
    };
    for (size_t i = 0; i < running->elements; i++)
        grant.running[i] = queue_reply_number(running, i);
    for (size_t i = 0; i < turns->elements; i++) {
        const redisReply *turn = turns->element[i];
        grant.turns[i] = (frontier_turn){queue_reply_number(turn, 0), queue_reply_text(turn, 1),
                                         turn->element[2]};
    }
    return grant;
}

bool frontier_exchange(queue *self, const frontier_offer *offer, frontier_grant *grant,
                       ld_error *error) {
    queue_call *call = queue_script(self, "frontier_exchange");
    queue_add_text(call, offer->name);
    queue_add_text(call, offer->retired);
    queue_add_number(call, FRONTIER_LEASE_MS);
    queue_add_number(call, (int64_t)offer->room);
    queue_add_number(call, offer->max_backlog);
    queue_add_number(call, offer->max_spooled);
    for (size_t i = 0; i < offer->finished_count; i++)
        add_outcome(call, offer->finished[i]);
    redisReply *reply = queue_run(call, error);
    if (reply)
        *grant = grant_of(reply);
    return reply != NULL;
}
