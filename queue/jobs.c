#include "queue/jobs.h"

#include "queue/spool.h"

/* Redis runs one script at a time, so each stays short. */
enum {
    JOBS_PER_CALL = 1000
};

#define NAME(symbol, name) name,
static const char *const kind_names[] = {QUEUE_KINDS(NAME) NULL};
static const char *const state_names[] = {QUEUE_STATES(NAME) NULL};

const char *queue_kind_name(queue_kind kind) {
    return kind_names[kind];
}

const char *queue_state_name(queue_state state) {
    return state_names[state];
}

static int place_of(const char *const *names, const char *name) {
    int place = 0;
    while (names[place + 1] && g_strcmp0(names[place], name) != 0)
        place++;
    return place;
}

queue_job queue_job_of(const redisReply *description) {
    return (queue_job){
        .id = queue_reply_number(description, 0),
        .kind = place_of(kind_names, queue_reply_text(description, 1)),
        .state = place_of(state_names, queue_reply_text(description, 2)),
        .store = queue_reply_text(description, 3),
        .source = queue_reply_text(description, 4),
        .url = queue_reply_text(description, 5),
        .allow = queue_reply_text(description, 6),
        .etag = queue_reply_text(description, 7),
        .modified = queue_reply_text(description, 8),
        .detail = queue_reply_text(description, 9),
        .every_ms = queue_reply_number(description, 10),
        .force = queue_reply_number(description, 11),
        .accepted_us = queue_reply_number(description, 12),
        .run = queue_reply_number(description, 13),
        .attempts = queue_reply_number(description, 14),
        .ended_ms = queue_reply_number(description, 15),
        .quads = queue_reply_number(description, 16),
        .added = queue_reply_number(description, 17),
        .removed = queue_reply_number(description, 18),
        .skipped = queue_reply_number(description, 19),
        .error = queue_reply_text(description, 20),
        .warning = queue_reply_text(description, 21),
        .protocol = queue_reply_text(description, 22),
        .page = queue_reply_text(description, 23),
        .harvest = queue_reply_text(description, 24),
        .pages = queue_reply_number(description, 25),
        .duplicate = queue_reply_number(description, 26),
    };
}

void queue_jobs_adopt(queue_jobs *jobs, redisReply *descriptions) {
    if (!jobs->replies)
        jobs->replies = g_ptr_array_new_with_free_func(freeReplyObject);
    g_ptr_array_add(jobs->replies, descriptions);
    jobs->jobs = g_renew(queue_job, jobs->jobs, jobs->count + descriptions->elements);
    for (size_t i = 0; i < descriptions->elements; i++)
        jobs->jobs[jobs->count++] = queue_job_of(descriptions->element[i]);
}

void queue_jobs_free(queue_jobs *jobs) {
    g_free(jobs->jobs);
    g_clear_pointer(&jobs->replies, g_ptr_array_unref);
    *jobs = (queue_jobs){0};
}

static bool run_for_jobs(queue_call *call, queue_jobs *jobs, ld_error *error) {
    redisReply *reply = queue_run(call, error);
    if (reply)
        queue_jobs_adopt(jobs, reply);
    return reply != NULL;
}

static void add_request(queue_call *call, const queue_job *request) {
    const char *texts[] = {queue_kind_name(request->kind),
                           request->store,
                           request->source,
                           request->url,
                           request->allow,
                           request->etag,
                           request->modified,
                           request->detail,
                           request->protocol};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        queue_add_text(call, texts[i]);
    queue_add_number(call, request->every_ms);
    queue_add_number(call, request->force);
}

bool queue_submit(queue *self, const queue_job *requests, size_t count, queue_jobs *jobs,
                  ld_error *error) {
    /* Deletions make room, so a full disk does not stop them, and each job may have one. */
    bool adds = count && (requests->kind == QUEUE_REFRESH || requests->kind == QUEUE_CRAWL);
    if (adds && !spool_check_room(queue_data(self), error))
        return false;
    int64_t max_jobs = ld_settings_number(queue_settings(self), "queue", "max_jobs");
    int64_t accepted_us = g_get_real_time();
    for (size_t i = 0; i < count; i++)
        accepted_us = MAX(accepted_us, requests[i].accepted_us);
    for (size_t first = 0; first < count; first += JOBS_PER_CALL) {
        queue_call *call = queue_script(self, "submit");
        queue_add_number(call, accepted_us);
        queue_add_number(call, adds ? max_jobs : 2 * max_jobs + 1);
        queue_add_number(call, first ? 0 : (int64_t)count);
        for (size_t i = first; i < MIN(count, first + JOBS_PER_CALL); i++)
            add_request(call, &requests[i]);
        if (!run_for_jobs(call, jobs, error))
            return false;
    }
    return true;
}

bool queue_get(queue *self, const int64_t *ids, size_t count, queue_jobs *jobs, ld_error *error) {
    for (size_t first = 0; first < count; first += JOBS_PER_CALL) {
        queue_call *call = queue_script(self, "get_jobs");
        for (size_t i = first; i < MIN(count, first + JOBS_PER_CALL); i++)
            queue_add_number(call, ids[i]);
        if (!run_for_jobs(call, jobs, error))
            return false;
    }
    return true;
}

static bool check_name(const char *what, const char *name, const char *const *known,
                       ld_error *error) {
    g_autofree char *names = g_strjoinv(", ", (char **)known);
    return !name || g_strv_contains(known, name) ||
           ld_fail(error, LD_USAGE, "%s must be one of %s", what, names);
}

bool queue_list(queue *self, const queue_listing *listing, queue_jobs *jobs, size_t *total,
                ld_error *error) {
    static const char *const states[] = {"unfinished", QUEUE_STATES(NAME) NULL};
    if (!check_name("state", listing->state, states, error) ||
        !check_name("kind", listing->kind, kind_names, error))
        return false;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t));
    int64_t before = listing->before;
    *total = 0;
    do {
        queue_call *call = queue_script(self, "list_jobs");
        queue_add_text(call, listing->store);
        queue_add_number(call, before);
        queue_add_number(call, (int64_t)(listing->offset - MIN(listing->offset, *total)));
        queue_add_number(call, (int64_t)(listing->limit - ids->len));
        queue_add_text(call, listing->state);
        queue_add_text(call, listing->kind);
        queue_add_text(call, listing->contains);
        g_autoptr(redisReply) reply = queue_run(call, error);
        if (!reply)
            return false;
        before = queue_reply_number(reply, 0);
        *total += (size_t)queue_reply_number(reply, 1);
        for (size_t i = 0; i < reply->element[2]->elements; i++)
            g_array_append_vals(ids, &(int64_t){queue_reply_number(reply->element[2], i)}, 1);
    } while (before);
    return queue_get(self, (int64_t *)ids->data, ids->len, jobs, error);
}

char **queue_busy_sources(queue *self, const char *store, const char *prefix, ld_error *error) {
    queue_call *call = queue_script(self, "busy_sources");
    queue_add_text(call, store);
    queue_add_text(call, prefix);
    g_autoptr(redisReply) reply = queue_run(call, error);
    if (!reply)
        return NULL;
    char **sources = g_new0(char *, reply->elements + 1);
    for (size_t i = 0; i < reply->elements; i++)
        sources[i] = ld_span_dup(queue_reply_span(reply, i));
    return sources;
}

static queue_call *call_to_act(queue *self, int64_t id, const char *action) {
    queue_call *call = queue_script(self, "act");
    queue_add_number(call, id);
    queue_add_text(call, action);
    queue_add_number(call, g_get_real_time());
    return call;
}

bool queue_act(queue *self, int64_t id, const char *action, queue_jobs *jobs, ld_error *error) {
    return run_for_jobs(call_to_act(self, id, action), jobs, error);
}

bool queue_accept(queue *self, int64_t id, const char *change, queue_jobs *jobs, ld_error *error) {
    queue_call *call = call_to_act(self, id, "accept");
    queue_add_text(call, change);
    return run_for_jobs(call, jobs, error);
}
