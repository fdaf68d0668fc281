#include "base/url.h"
#include "cli/services/job_output.h"
#include "cli/services/options.h"
#include "crawler/http/guard.h"
#include "queue/frontier/plan.h"

static char **scope;
static char *depth, *max_documents, *max_per_site, *delay, *page_depth, *every;
static gboolean pages;
static gboolean no_wait;

/* Each option that takes one string is the plan's option of that name. */
static const GOptionEntry options[] = {
    {"scope", 0, 0, G_OPTION_ARG_STRING_ARRAY, &scope,
     "Where links may lead, if not just to the URLs' hosts", "HOST-OR-URL-PREFIX|any"},
    {"depth", 0, 0, G_OPTION_ARG_STRING, &depth, "Follow at most this many links in a row", "N"},
    {"max-documents", 0, 0, G_OPTION_ARG_STRING, &max_documents, "Stop at this many documents",
     "N"},
    {"max-per-site", 0, 0, G_OPTION_ARG_STRING, &max_per_site,
     "Follow at most this many links to each site", "N"},
    {"delay", 0, 0, G_OPTION_ARG_STRING, &delay, "The least pause between requests to a host (1)",
     "SECONDS"},
    {"pages", 0, 0, G_OPTION_ARG_NONE, &pages,
     "Also look for RDF through HTML pages and directory listings", NULL},
    {"page-depth", 0, 0, G_OPTION_ARG_STRING, &page_depth,
     "Go through this many pages in a row (4)", "N"},
    {"every", 0, 0, G_OPTION_ARG_STRING, &every, "Crawl again this often, or never", "1w"},
    {"no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, "Only queue the crawl", NULL},
    CLI_ALLOW_OPTION,
    G_OPTION_ENTRY_NULL,
};

static bool add_each(crawl_plan *plan, const char *name, char **values, ld_error *error) {
    for (; values && *values; values++)
        if (!crawl_plan_set(plan, name, *values, error))
            return false;
    return true;
}

static bool allow_seeds(crawl_plan *plan, ld_error *error) {
    for (guint i = 0; i < plan->seeds->len; i++) {
        ld_span url = ld_span_of(plan->seeds->pdata[i]);
        g_ptr_array_add(plan->allow, g_strdup_printf("%.*s:%d", LD_SPAN_ARGS(ld_url_host(url)),
                                                     ld_url_port(url)));
    }
    g_autofree char *entries = crawl_plan_allowed(plan);
    g_autoptr(guard_list) checked = guard_list_new(entries, error);
    return checked != NULL;
}

static bool fill_plan(crawl_plan *plan, char **urls, ld_error *error) {
    for (const GOptionEntry *option = options; option->long_name; option++) {
        const char *value = option->arg == G_OPTION_ARG_STRING ? *(char **)option->arg_data : NULL;
        if (value && !crawl_plan_set(plan, option->long_name, value, error))
            return false;
    }
    plan->pages = pages || page_depth;
    return add_each(plan, "url", urls, error) && add_each(plan, "scope", scope, error) &&
           add_each(plan, "allow", cli_allow_option, error) && allow_seeds(plan, error);
}

static bool submit(const cli_context *context, queue *connection, const void *plan,
                   queue_jobs *jobs, ld_error *error) {
    return crawl_submit(connection, context->store, plan, jobs, error);
}

static int run(const cli_context *context) {
    ld_error error;
    g_autoptr(crawl_plan) plan = crawl_plan_new(context->settings);
    if (!fill_plan(plan, context->arguments, &error))
        return cli_report(&error);
    return cli_run_jobs(context, submit, plan, !no_wait);
}

const cli_command cli_crawl = {
    .name = "crawl",
    .arguments = "URL...",
    .summary = "Follow links from these URLs, and store the data found",
    .least_arguments = 1,
    .most_arguments = -1,
    .reports = true,
    .options = options,
    .run = run,
};
