#include "importer/control/deletion.h"
#include "importer/control/preview.h"
#include "importer/control/reports.h"
#include "importer/control/requests.h"
#include "searchd/queueing.h"
#include "searchd/reading.h"

enum {
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000,
};

static bool list_sources(http_request *request, ld_error *error) {
    sources_page page = {.url = http_text(request, "url"),
                         .prefix = http_text(request, "prefix"),
                         .contains = http_text(request, "contains"),
                         .state = http_text(request, "state"),
                         .troubled_first = http_number(request, "troubled_first", false),
                         .offset = http_number(request, "offset", 0),
                         .limit = http_number(request, "limit", DEFAULT_PAGE),
                         .redact = !http_is_operator(request)};
    if (page.limit < 1 || page.limit > MAX_PAGE)
        return ld_fail(error, LD_USAGE, "limit: expected 1 to %d", MAX_PAGE);
    /* Trying prefixes letter by letter would spell out what redaction hides. */
    if (page.prefix && page.redact)
        return http_refuse(request, 401, error, "prefix needs the token");
    if ((page.contains || page.state || page.troubled_first) &&
        !http_check_operator(request, error))
        return false;
    store *target = sources_check_state(page.state, error) ? http_store(request, error) : NULL;
    return target && report_sources(target, &page, http_reply(request, HTTP_JSON), error);
}

static bool show_held(http_request *request, ld_error *error) {
    store *target = http_store(request, error);
    g_autofree char *source =
        target ? request_source_in(target, http_text(request, "url"), error) : NULL;
    preview_request asked = {http_data_folder(request),   http_settings(request), target, source,
                             http_query_context(request), http_languages(request)};
    return source && preview_held(&asked, http_reply_json(request), error);
}

static bool measure_deletion(http_request *request, queue_kind kind, const char *const *targets,
                             ld_error *error) {
    store *target = http_store(request, error);
    deletion_size size;
    if (!target ||
        !deletion_measure(target, kind, targets, g_strv_length((char **)targets), &size, error))
        return false;
    deletion_size_json(target, &size, http_reply_json(request));
    return true;
}

static bool delete_sources(http_request *request, ld_error *error) {
    static const struct {
        const char *parameter;
        queue_kind kind;
    } ways[] = {
        {"url", QUEUE_DELETE}, {"prefix", QUEUE_DELETE_PREFIX}, {"crawl", QUEUE_DELETE_CRAWL}};
    size_t given = 0;
    size_t way = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        if (http_text(request, ways[i].parameter)) {
            given++;
            way = i;
        }
    }
    if (given != 1)
        return ld_fail(error, LD_USAGE, "give exactly one of url, prefix and crawl");
    const char *const *targets = http_texts(request, ways[way].parameter);
    if (http_number(request, "dry_run", false))
        return measure_deletion(request, ways[way].kind, targets, error);
    g_auto(queue_jobs) jobs = {0};
    bool accepted = request_delete(http_queue(request), http_store_name(request), ways[way].kind,
                                   targets, g_strv_length((char **)targets), &jobs, error);
    return http_reply_accepted(request, accepted, &jobs, error);
}

static const http_parameter list_parameters[] = {
    {"url", HTTP_TEXT, .help = "Only this source."},
    {"prefix", HTTP_TEXT, .help = "Only sources that start so; needs the token."},
    {"contains", HTTP_TEXT, .help = "Only sources with this in their address; needs the token."},
    {"state", HTTP_TEXT, .help = "Only those that are " SOURCES_STATES "; needs the token."},
    {"troubled_first", HTTP_FLAG, .help = "List held and failing sources first; needs the token."},
    {"limit", HTTP_COUNT, .help = "100; up to 1,000."},
    {"offset", HTTP_COUNT, .help = "The last page's next."},
    {0},
};

#define EVENTS_SHAPE                                                                               \
    "[{time:string result:string status?:integer bytes:integer quads:integer added:integer "       \
    "removed:integer skipped:integer error:string|null warning:string|null job:string|null}]"

static const http_outcome list_outcomes[] = {
    {200, "A page of sources.", HTTP_JSON,
     "{sources:[{url:string fetched_from?:string protocol?:string quads:integer every:string|null "
     "trouble?:string|null held_by?:string|null refreshed?:boolean harvested?:boolean "
     "can_revert?:boolean stale:boolean "
     "incomplete:boolean reverted:boolean at:string|null last_success:string|null "
     "updated:string|null due:string|null history:" EVENTS_SHAPE " changes:" EVENTS_SHAPE
     "}] total:integer next?:integer}"},
    {0}};

static const http_parameter delete_parameters[] = {
    {"url", HTTP_TEXT, .help = "These sources,", .plural = "urls"},
    {"prefix", HTTP_TEXT, .help = "or all at or under this path,"},
    {"crawl", HTTP_TEXT, .help = "or all that only this crawl brought in."},
    {"dry_run", HTTP_FLAG, .help = "Remove nothing, and say how much would go."},
    {0},
};

static const http_outcome delete_outcomes[] = {
    {202, "The jobs.", HTTP_JSON, HTTP_JOBS_SHAPE},
    {200, "With dry_run, what would go, and how many of a crawl's documents would be kept.",
     HTTP_JSON, "{store:string sources:integer quads:integer kept:integer}"},
    {0}};

#define DIFFERENCE_SHAPE                                                                           \
    "{statements:integer examples:[{iri:string label:string property:string "                      \
    "property_label:string value:string}]}"

static const http_outcome held_outcomes[] = {
    {200, "What accepting `job` would do to the `quads` that the source has now.", HTTP_JSON,
     "{source:string job:string removes:boolean quads:integer would_go:" DIFFERENCE_SHAPE
     " would_come:" DIFFERENCE_SHAPE "}"},
    {0}};

const http_route http_routes_sources[] = {
    {.method = "GET",
     .path = "/sources",
     .summary = "List sources with their history",
     .parameters = list_parameters,
     .outcomes = list_outcomes,
     .handle = list_sources},
    {.method = "GET",
     .path = "/sources/held",
     .summary = "Compare a held change with the source as it is",
     .access = HTTP_FOR_OPERATOR,
     .parameters =
         (const http_parameter[]){{"url", HTTP_TEXT, .help = "The source.", .required = true}, {0}},
     .outcomes = held_outcomes,
     .handle = show_held},
    {.method = "DELETE",
     .path = "/sources",
     .summary = "Remove sources, in order with their queued refreshes",
     .access = HTTP_FOR_OPERATOR,
     .parameters = delete_parameters,
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = delete_outcomes,
     .handle = delete_sources},
    {0},
};
