/* A service as the queue knows it. One lease covers all the jobs that it has claimed: if it stops
 * beating, they go back to the queue, and whatever it later delivers for them is dropped. */
#pragma once

#include "queue/items.h"

typedef struct queue_worker queue_worker;

/* `role` is "crawler" or "importer". It uses the connection, so it stays on that one's thread. */
queue_worker *queue_worker_new(queue *connection, const char *role);
/* Gives its jobs back, if Redis answers. */
void queue_worker_free(queue_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(queue_worker, queue_worker_free)

enum {
    QUEUE_BEAT_MS = 1000
};

/* Call it first, then at least every QUEUE_BEAT_MS; it does nothing if called much sooner. It
 * renews the lease, and requeues the jobs of dead workers and the retries that are due. */
bool queue_worker_beat(queue_worker *worker, ld_error *error);

typedef struct {
    queue_jobs jobs;   /* newly claimed, oldest first: QUEUE_REFRESH and QUEUE_CONTEXT */
    GArray *withdrawn; /* int64_t ids of claimed jobs to abandon: cancelled, paused, given away */
    int64_t backlog_items; /* waiting in the small lane; a large import must stop no fetch */
    int64_t backlog_bytes;
} queue_claim;
void queue_claim_free(queue_claim *claim);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(queue_claim, queue_claim_free)

/* A claimed job that has been fetching for a while. */
typedef struct {
    int64_t id;
    bool resumable;
} queue_slow_job;

/* Claims up to `most` jobs (0 only asks for the other fields) into a claim started as {0}. At most
 * `per_host` jobs of one host are being fetched, by all workers together, and as many again of
 * those that have been listed in `slow`, an array of queue_slow_job or NULL. Handle `withdrawn`
 * first: a job may be in both. It writes nothing, and so is quick, if there is nothing to claim.
 * Call it after each wait for QUEUE_SIGNAL_FETCH. */
bool queue_worker_claim(queue_worker *worker, size_t most, size_t per_host, const GArray *slow,
                        queue_claim *claim, ld_error *error);

/* Spools the bodies with one sync, and appends the items to the import queue. Every claimed job
 * that was not withdrawn ends here, failures too: the importer decides on retries. After a failure,
 * call it again with the same items. The caller closes their files afterwards. */
bool queue_worker_deliver(queue_worker *worker, queue_item *items, size_t count, ld_error *error);
