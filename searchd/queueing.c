#include "searchd/queueing.h"

#include "importer/control/reports.h"
#include "queue/watch.h"

enum {
    WAIT_SLICE_MS = 250
};

static void close_queue(void *connection) {
    queue_close(connection);
}

queue *http_queue(const http_request *request) {
    static GPrivate of_thread = G_PRIVATE_INIT(close_queue);
    if (!g_private_get(&of_thread))
        g_private_set(&of_thread, queue_open(http_data_folder(request), http_settings(request)));
    return g_private_get(&of_thread);
}

bool http_await_job(http_request *request, queue_jobs *job, int64_t wait_ms, ld_error *error) {
    int64_t id = job->jobs->id, deadline_us = g_get_monotonic_time() + wait_ms * 1000;
    g_autoptr(queue_watch) watch = NULL;
    for (;;) {
        int64_t left_ms = (deadline_us - g_get_monotonic_time()) / 1000;
        if (queue_state_ended(job->jobs->state) || left_ms <= 0 || http_is_abandoned(request))
            return true;
        if (!watch)
            watch = queue_watch_new(http_data_folder(request), http_settings(request),
                                    QUEUE_SIGNAL_ENDED);
        queue_watch_wait(watch, MIN(left_ms, WAIT_SLICE_MS));
        queue_jobs_free(job);
        if (!queue_get(http_queue(request), &id, 1, job, error))
            return false;
        if (!job->count)
            return ld_fail(error, LD_NOT_FOUND, "there is no job %" G_GINT64_FORMAT, id);
    }
}

bool http_reply_accepted(http_request *request, bool accepted, const queue_jobs *jobs,
                         ld_error *error) {
    if (!accepted) /* a full queue or disk is no fault of the request */
        return error->status == LD_LIMIT && http_refuse(request, 503, error, "%s", error->message);
    http_set_status(request, 202);
    report_jobs(http_queue(request), jobs, http_reply(request, HTTP_JSON));
    return true;
}
