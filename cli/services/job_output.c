#include "cli/services/job_output.h"

#include "base/log.h"
#include "cli/services/crawl_output.h"
#include "importer/control/reports.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void put_printable(ld_buf *out, const char *before, const char *text) {
    g_autofree char *shown = ld_printable(ld_span_of(text));
    ld_buf_printf(out, "%s%s", before, shown);
}

static void put_counts(const queue_job *job, ld_buf *out) {
    bool replaces = job->kind == QUEUE_REFRESH || job->kind == QUEUE_ACCEPT;
    if (replaces || job->kind == QUEUE_CRAWL)
        ld_buf_printf(out, ": %" PRId64 " statement%s", job->quads, job->quads == 1 ? "" : "s");
    else if (job->kind != QUEUE_CONTEXT)
        ld_buf_printf(out, ": %" PRId64 " statement%s removed", job->removed,
                      job->removed == 1 ? "" : "s");
    if (replaces && (job->removed || (job->added && job->added != job->quads)))
        ld_buf_printf(out, " (%" PRId64 " added, %" PRId64 " removed)", job->added, job->removed);
}

static void put_harvest_progress(const queue_job *job, const char *before, ld_buf *out) {
    ld_buf_printf(out, "%s%" PRId64 " page%s and %" PRId64 " statements so far", before, job->pages,
                  job->pages == 1 ? "" : "s", job->quads);
}

void cli_describe_job(const queue_job *job, ld_buf *out) {
    ld_buf_printf(out, "%" PRId64 "  %-9s  ", job->id, queue_state_name(job->state));
    if (job->kind != QUEUE_REFRESH)
        ld_buf_printf(out, "%s ", queue_kind_name(job->kind));
    put_printable(out, "", job->source);
    if (job->kind == QUEUE_DELETE_CRAWL && job->url)
        put_printable(out, " of ", job->url);
    if (job->state == QUEUE_DONE || job->state == QUEUE_UNCHANGED)
        put_counts(job, out);
    else if (job->page)
        put_harvest_progress(job, ": ", out);
    if (job->error)
        put_printable(out, ": ", job->error);
}

typedef struct {
    GHashTable *told; /* of ids whose first failure has been shown */
    bool on_terminal;
    queue *connection;
} progress;

static void clear_line(const progress *self) {
    if (self->on_terminal)
        fputs("\r\033[K", stderr);
}

static void show_progress(void *context, const queue_jobs *unfinished, size_t ended, size_t total) {
    const progress *self = context;
    clear_line(self);
    for (const queue_job *job = unfinished->jobs; job < unfinished->jobs + unfinished->count; job++)
        if (job->error && g_hash_table_add(self->told, g_memdup2(&job->id, sizeof job->id)))
            ld_warn("%s: %s; trying again", job->source, job->error);
    if (!self->on_terminal)
        return;
    g_auto(ld_buf) line = {0};
    if (unfinished->jobs->kind == QUEUE_CRAWL)
        cli_put_crawl_progress(self->connection, unfinished->jobs, &line);
    else if (unfinished->jobs->page)
        put_harvest_progress(unfinished->jobs, "harvesting: ", &line);
    else
        ld_buf_printf(&line, "%zu of %zu finished; the next is %s", ended, total,
                      queue_state_name(unfinished->jobs->state));
    fputs(ld_buf_text(&line), stderr);
}

static bool wait_for(cli_session *session, queue_jobs *jobs, ld_error *error) {
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    progress shown = {told, isatty(STDERR_FILENO), cli_session_queue(session)};
    bool ended = cli_session_wait(session, jobs, show_progress, &shown, error);
    clear_line(&shown);
    if (!ended && error->status == LD_CANCELLED)
        ld_fail(error, LD_CANCELLED,
                "interrupted; unfinished jobs stay queued (see lodeseek jobs)");
    return ended;
}

static int finish_jobs(const cli_context *context, cli_session *session, queue_jobs *jobs,
                       bool wait) {
    ld_error error;
    if (!wait)
        cli_session_warn_if_idle(session);
    else if (!wait_for(session, jobs, &error))
        return cli_report(&error);
    if (wait && jobs->count && jobs->jobs->every_ms > 0 && cli_session_is_alone(session))
        ld_warn("the schedule is kept, but runs only while lodeseek up or the services do");
    int status = CLI_DONE;
    g_auto(ld_buf) out = {0};
    for (const queue_job *job = jobs->jobs; job < jobs->jobs + jobs->count; job++) {
        if (job->warning)
            ld_warn("%s: %s", job->source, job->warning);
        if (job->state >= QUEUE_HELD) {
            ld_log("%s: %s", job->source, job->error ? job->error : queue_state_name(job->state));
            status = CLI_FAILED;
        }
        if (job->state == QUEUE_HELD)
            ld_log("to commit what is held, run: lodeseek jobs accept %" PRId64, job->id);
        if (!context->json) {
            queue_job brief = *job;
            brief.error = NULL;
            out.size = 0;
            cli_describe_job(&brief, &out);
            cli_print(ld_buf_span(&out));
            if (wait && job->kind == QUEUE_CRAWL)
                cli_print_crawl_report(cli_session_queue(session), job);
        }
    }
    if (context->json) {
        report_jobs(cli_session_queue(session), jobs, &out);
        cli_print(ld_buf_span(&out));
    }
    return status;
}

int cli_run_jobs(const cli_context *context, cli_submit *submit, const void *request, bool wait) {
    ld_error error;
    g_autoptr(cli_session) session =
        cli_session_open(context, wait ? CLI_NEEDS_WORKERS : CLI_NEEDS_QUEUE, &error);
    if (!session)
        return cli_report(&error);
    g_auto(queue_jobs) jobs = {0};
    while (!submit(context, cli_session_queue(session), request, &jobs, &error)) {
        queue_jobs_free(&jobs);
        if (!cli_session_recover(session, &error))
            return cli_report(&error);
    }
    return finish_jobs(context, session, &jobs, wait);
}
