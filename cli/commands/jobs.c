#include "base/log.h"
#include "cli/services/crawl_output.h"
#include "cli/services/job_output.h"
#include "importer/control/reports.h"
#include "importer/control/requests.h"
#include "importer/sources/holds.h"

#include <inttypes.h>

static int limit = 50;
static gint64 before;
static char *state, *kind, *contains;

static const GOptionEntry options[] = {
    {"state", 0, 0, G_OPTION_ARG_STRING, &state, "List those in this state, or unfinished ones",
     "STATE"},
    {"kind", 0, 0, G_OPTION_ARG_STRING, &kind, "List those of this kind, such as crawl", "KIND"},
    {"contains", 0, 0, G_OPTION_ARG_STRING, &contains, "List those with this in their address",
     "TEXT"},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "How many to list, newest first (50)", "N"},
    {"before", 0, 0, G_OPTION_ARG_INT64, &before, "List those older than this job", "ID"},
    G_OPTION_ENTRY_NULL,
};

static bool ask(const cli_context *context, queue *connection, const queue_listing *listing,
                queue_jobs *jobs, size_t *total, ld_error *error) {
    char **arguments = context->arguments;
    g_auto(queue_jobs) named = {0};
    if (context->argument_count == 2)
        return request_job(connection, arguments[1], &named, error) &&
               request_action(connection, named.jobs, arguments[0], jobs, error);
    if (context->argument_count == 1)
        return g_ascii_isdigit(*arguments[0])
                   ? request_job(connection, arguments[0], jobs, error)
                   : ld_fail(error, LD_USAGE, "give a job's id, after any action");
    if (limit < 1)
        return ld_fail(error, LD_USAGE, "--limit must be at least 1");
    g_autoptr(store) known = store_open(context->data, context->store, STORE_READ, error);
    return known && queue_list(connection, listing, jobs, total, error);
}

static void print_lines(queue *connection, const queue_jobs *jobs, bool is_list) {
    for (size_t i = 0; i < jobs->count; i++) {
        g_auto(ld_buf) line = {0};
        const queue_job *job = &jobs->jobs[i];
        cli_describe_job(job, &line);
        if (job->state == QUEUE_HELD && !holds_can_accept(connection, job))
            ld_buf_put_text(&line, " (out of date)");
        cli_print(ld_buf_span(&line));
    }
    if (!is_list && jobs->jobs->warning)
        ld_warn("%s", jobs->jobs->warning);
    if (!jobs->count)
        ld_log("there are no jobs");
    else if (is_list && jobs->count == (size_t)limit)
        ld_log("for older jobs, add --before %" PRId64, jobs->jobs[limit - 1].id);
}

static bool are_all_done(const queue_jobs *jobs) {
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->jobs[i].state != QUEUE_DONE)
            return false;
    return true;
}

static int run(const cli_context *context) {
    ld_error error;
    bool accepts = context->argument_count == 2 && g_str_equal(*context->arguments, "accept");
    g_autoptr(cli_session) session =
        cli_session_open(context, accepts ? CLI_NEEDS_WORKERS : CLI_NEEDS_QUEUE, &error);
    if (!session)
        return cli_report(&error);
    queue *connection = cli_session_queue(session);
    g_auto(queue_jobs) jobs = {0};
    queue_listing listing = {context->store, before, state, kind, contains, .limit = (size_t)limit};
    size_t total = 0;
    while (!ask(context, connection, &listing, &jobs, &total, &error))
        if (!cli_session_recover(session, &error))
            return cli_report(&error);
    if (accepts && !cli_session_wait(session, &jobs, NULL, NULL, &error))
        return cli_report(&error);
    int status = accepts && !are_all_done(&jobs) ? CLI_FAILED : CLI_DONE;
    bool is_list = !context->argument_count;
    if (context->argument_count == 2 && jobs.jobs->state < QUEUE_PAUSED)
        cli_session_warn_if_idle(session);
    if (!context->json) {
        print_lines(connection, &jobs, is_list);
        if (!is_list && jobs.jobs->kind == QUEUE_CRAWL)
            cli_print_crawl_report(connection, jobs.jobs);
        return status;
    }
    g_auto(ld_buf) out = {0};
    if (is_list)
        report_job_page(connection, &listing, &jobs, total, false, &out);
    else
        report_job(connection, &jobs.jobs[jobs.count - 1], false, &out);
    cli_print(ld_buf_span(&out));
    return status;
}

const cli_command cli_jobs = {
    .name = "jobs",
    .arguments = "[[accept|cancel|pause|resume|retry] ID]",
    .summary = "List a store's jobs, show one, or act on one",
    .most_arguments = 2,
    .reports = true,
    .options = options,
    .run = run,
};
