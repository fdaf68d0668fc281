#include "cli/services/job_output.h"
#include "importer/control/deletion.h"
#include "importer/control/requests.h"

#include <inttypes.h>

static char *prefix;
static char *crawl;
static gboolean no_wait, dry_run;

static const GOptionEntry options[] = {
    {"prefix", 0, 0, G_OPTION_ARG_STRING, &prefix, "Remove every source at or under this path",
     "URL"},
    {"crawl", 0, 0, G_OPTION_ARG_STRING, &crawl, "Remove what only this crawl brought in", "ID"},
    {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Only say how much would go", NULL},
    {"no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, "Only queue the jobs", NULL},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
    queue_kind kind;
    const char *const *targets;
    size_t count;
} deletion;

static bool submit(const cli_context *context, queue *connection, const void *request,
                   queue_jobs *jobs, ld_error *error) {
    const deletion *asked = request;
    return request_delete(connection, context->store, asked->kind, asked->targets, asked->count,
                          jobs, error);
}

static bool print_size(const cli_context *context, const deletion *asked, ld_error *error) {
    g_autoptr(store) target = store_open(context->data, context->store, STORE_READ, error);
    deletion_size size;
    if (!target ||
        !deletion_measure(target, asked->kind, asked->targets, asked->count, &size, error))
        return false;
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    if (context->json)
        deletion_size_json(target, &size, json);
    else
        ld_buf_printf(&out, "%s: would remove %zu source%s with %" PRIu64 " statement%s",
                      context->store, size.sources, size.sources == 1 ? "" : "s", size.quads,
                      size.quads == 1 ? "" : "s");
    if (size.kept && !context->json)
        ld_buf_printf(&out, ", and keep %zu that something else also brought in", size.kept);
    cli_print(ld_buf_span(&out));
    return true;
}

static int run(const cli_context *context) {
    ld_error error;
    if ((context->argument_count > 0) + (prefix != NULL) + (crawl != NULL) != 1) {
        ld_fail(&error, LD_USAGE, "name sources, or give one of --prefix and --crawl");
        return cli_report(&error);
    }
    deletion asked = {QUEUE_DELETE, (const char **)context->arguments,
                      (size_t)context->argument_count};
    if (!asked.count)
        asked = (deletion){prefix ? QUEUE_DELETE_PREFIX : QUEUE_DELETE_CRAWL,
                           (const char **)(prefix ? &prefix : &crawl), 1};
    if (dry_run)
        return print_size(context, &asked, &error) ? CLI_DONE : cli_report(&error);
    return cli_run_jobs(context, submit, &asked, !no_wait);
}

const cli_command cli_delete = {
    .name = "delete",
    .arguments = "SOURCE...",
    .summary = "Remove sources, with their statements and schedules",
    .most_arguments = -1,
    .reports = true,
    .options = options,
    .run = run,
};
