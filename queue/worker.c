#include "queue/worker.h"

#include <unistd.h>

enum {
    ITEMS_PER_CALL = 1000,
    /* A pack can be removed only once it is closed, so it is not kept open for long. */
    PACK_BYTES = 16 << 20,
    PACK_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

struct queue_worker {
    queue *connection;
    char *name;
    int64_t beaten_us;
    int64_t claims;   /* whose answers arrived */
    spool_file *pack; /* or NULL */
    int64_t pack_opened_us;
    bool undelivered; /* the pack has bodies that Redis may not know of */
    ld_error spool_failure;
};

queue_worker *queue_worker_new(queue *connection, const char *role) {
    queue_worker *worker = g_new0(queue_worker, 1);
    worker->connection = connection;
    worker->name =
        g_strdup_printf("%s-%s-%d-%08x", role, g_get_host_name(), getpid(), g_random_int());
    return worker;
}

static bool renew(queue_worker *worker, int64_t lease_ms, ld_error *error) {
    queue_call *call = queue_script(worker->connection, "beat");
    queue_add_text(call, worker->name);
    queue_add_number(call, lease_ms);
    queue_add_number(call,
                     ld_settings_number(queue_settings(worker->connection), "queue", "keep_jobs"));
    return queue_do(call, error);
}

void queue_worker_free(queue_worker *worker) {
    if (!worker)
        return;
    renew(worker, 0, NULL);
    spool_file_close(worker->pack);
    g_free(worker->name);
    g_free(worker);
}

static void retire_pack_if_due(queue_worker *worker) {
    if (worker->pack && !worker->undelivered &&
        (spool_file_size(worker->pack) > PACK_BYTES ||
         g_get_monotonic_time() - worker->pack_opened_us > PACK_MICROSECONDS))
        g_clear_pointer(&worker->pack, spool_file_close);
}

bool queue_worker_beat(queue_worker *worker, ld_error *error) {
    int64_t now = g_get_monotonic_time();
    if (worker->beaten_us && now - worker->beaten_us < QUEUE_BEAT_MS * 1000 / 2)
        return true;
    retire_pack_if_due(worker);
    int64_t lease_ms = ld_settings_number(queue_settings(worker->connection), "queue", "lease");
    bool renewed = renew(worker, MAX(lease_ms, 2 * QUEUE_BEAT_MS), error);
    worker->beaten_us = renewed ? now : 0;
    return renewed;
}

bool queue_worker_claim(queue_worker *worker, size_t most, size_t per_host, const GArray *slow,
                        queue_claim *claim, ld_error *error) {
    queue_call *call = queue_script(worker->connection, "claim");
    queue_add_text(call, worker->name);
    queue_add_number(call, worker->claims);
    queue_add_number(call, (int64_t)most);
    queue_add_number(call, (int64_t)per_host);
    for (guint i = 0; slow && i < slow->len; i++) {
        queue_add_number(call, g_array_index(slow, queue_slow_job, i).id);
        queue_add_number(call, g_array_index(slow, queue_slow_job, i).resumable);
    }
    g_autoptr(redisReply) reply = queue_run(call, error);
    if (!reply)
        return false;
    worker->claims++;
    queue_jobs_adopt(&claim->jobs, g_steal_pointer(&reply->element[0]));
    claim->withdrawn = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < reply->element[1]->elements; i++) {
        int64_t id = queue_reply_number(reply->element[1], i);
        g_array_append_val(claim->withdrawn, id);
    }
    claim->backlog_items = queue_reply_number(reply, 2);
    claim->backlog_bytes = queue_reply_number(reply, 3);
    return true;
}

void queue_claim_free(queue_claim *claim) {
    queue_jobs_free(&claim->jobs);
    g_clear_pointer(&claim->withdrawn, g_array_unref);
}

static bool pack(queue_worker *worker, queue_item *item, ld_error *error) {
    if (!worker->pack) {
        worker->pack = spool_file_open(queue_data(worker->connection), 0, error);
        worker->pack_opened_us = g_get_monotonic_time();
    }
    return worker->pack && spool_file_pack(worker->pack, item->bytes, &item->body, error);
}

/* A body that cannot be stored fails its own try, so that a full disk blocks nothing else. */
static void lose_body(queue_worker *worker, queue_item *item) {
    item->outcome = QUEUE_TRY_AGAIN;
    item->error = worker->spool_failure.message;
    item->body = (spool_place){0};
}

static void store_bodies(queue_worker *worker, queue_item *items, size_t count) {
    ld_error *failure = &worker->spool_failure;
    bool packed = false;
    for (queue_item *item = items; item < items + count; item++) {
        if (item->outcome != QUEUE_FETCHED || *item->body.name || !(item->file || item->bytes.size))
            continue;
        if (item->file ? spool_file_finish(item->file, &item->body, failure)
                       : pack(worker, item, failure))
            packed |= !item->file;
        else
            lose_body(worker, item);
        if (item->file && *item->body.name)
            spool_file_keep(item->file);
    }
    if (!packed)
        return;
    spool_file_keep(worker->pack);
    if (spool_file_finish(worker->pack, &(spool_place){0}, failure))
        return;
    for (queue_item *item = items; item < items + count; item++)
        if (!item->file && *item->body.name)
            lose_body(worker, item);
}

bool queue_worker_deliver(queue_worker *worker, queue_item *items, size_t count, ld_error *error) {
    worker->undelivered = true;
    store_bodies(worker, items, count);
    g_auto(ld_buf) encoded = {0};
    for (size_t first = 0; first < count; first += ITEMS_PER_CALL) {
        queue_call *call = queue_script(worker->connection, "deliver");
        for (size_t i = first; i < MIN(count, first + ITEMS_PER_CALL); i++) {
            encoded.size = 0;
            queue_item_encode(&items[i], &encoded);
            queue_add_number(call, items[i].job);
            queue_add_number(call, items[i].run);
            queue_add_text(call, items[i].body.name);
            queue_add_number(call, (int64_t)items[i].body.size);
            queue_add_span(call, ld_buf_span(&encoded));
        }
        if (!queue_do(call, error))
            return false;
    }
    worker->undelivered = false;
    retire_pack_if_due(worker);
    return true;
}
