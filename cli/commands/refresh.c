#include "cli/services/job_output.h"
#include "cli/services/options.h"
#include "importer/service/requests.h"

static char *every;
static char *source;
static gboolean force;
static gboolean no_wait;

static const GOptionEntry options[] = {
    {"every", 0, 0, G_OPTION_ARG_STRING, &every, "Fetch them again this often, or never", "1d"},
    {"source", 0, 0, G_OPTION_ARG_STRING, &source, "Keep one source across changing URLs", "IRI"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force,
     "Import even what is unchanged, empty or much smaller", NULL},
    {"no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, "Only queue the jobs", NULL},
    CLI_ALLOW_OPTION,
    G_OPTION_ENTRY_NULL,
};

static bool submit(G_GNUC_UNUSED const cli_context *context, queue *connection, const void *request,
                   queue_jobs *jobs, ld_error *error) {
    return request_refresh(connection, request, jobs, error);
}

static int run(const cli_context *context) {
    g_autofree char *allow = cli_allow_option ? g_strjoinv(" ", cli_allow_option) : NULL;
    refresh_request request = {.store = context->store,
                               .urls = (const char **)context->arguments,
                               .url_count = (size_t)context->argument_count,
                               .source = source,
                               .every = every,
                               .allow = allow,
                               .allow_own = true,
                               .force = force};
    return cli_run_jobs(context, submit, &request, !no_wait);
}

const cli_command cli_refresh = {
    .name = "refresh",
    .arguments = "URL...",
    .summary = "Fetch these sources, and replace their statements",
    .least_arguments = 1,
    .most_arguments = -1,
    .reports = true,
    .options = options,
    .run = run,
};
