#include "queue/frontier/plan.h"
#include "searchd/queueing.h"

/* `allow` is left out, since only the settings and the command line may open the address guard. */
static const http_parameter parameters[] = {
    {"url", HTTP_TEXT, .help = "Where to start.", .required = true, .plural = "urls"},
    {"scope", HTTP_TEXT, .help = "Hosts, URL prefixes or any; else the URLs' hosts.",
     .plural = "scopes"},
    {"depth", HTTP_COUNT, .help = "Links to follow from a start."},
    {"max_documents", HTTP_COUNT, .help = "Documents in all."},
    {"max_per_site", HTTP_COUNT, .help = "Documents from each site."},
    {"delay", HTTP_TEXT, .help = "The least pause between requests to a host, in seconds."},
    {"pages", HTTP_FLAG, .help = "Also look for RDF through web pages and listings."},
    {"page_depth", HTTP_COUNT, .help = "Such pages to pass through in a row."},
    {"every", HTTP_TEXT, .help = "Crawl again this often, such as 1w; never ends a schedule."},
    {0},
};

static bool crawl(http_request *request, ld_error *error) {
    g_autoptr(crawl_plan) plan = crawl_plan_new(http_settings(request));
    for (const http_parameter *known = parameters; known->name; known++)
        for (const char *const *value = http_texts(request, known->name); *value; value++)
            if (!crawl_plan_set(plan, known->name, *value, error))
                return false;
    g_auto(queue_jobs) jobs = {0};
    bool accepted = crawl_submit(http_queue(request), http_store_name(request), plan, &jobs, error);
    return http_reply_accepted(request, accepted, &jobs, error);
}

const http_route http_routes_crawl[] = {
    {.method = "POST",
     .path = "/crawl",
     .summary = "Follow links from some URLs",
     .access = HTTP_FOR_OPERATOR,
     .parameters = parameters,
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = (const http_outcome[]){{202, "The crawl's job.", HTTP_JSON, HTTP_JOBS_SHAPE}, {0}},
     .handle = crawl},
    {0},
};
