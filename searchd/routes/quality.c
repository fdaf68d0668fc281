#include "quality/quality.h"
#include "importer/control/requests.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"

static bool examine(http_request *request, ld_error *error) {
    store *target = http_store(request, error);
    const char *named = http_text(request, "source");
    g_autofree char *source = target && named ? request_source_in(target, named, error) : NULL;
    if (!target || (named && !source))
        return false;
    quality_request asked = {.source = source,
                             .lang = http_text(request, "lang"),
                             .name_space = http_text(request, "namespace"),
                             .check = http_text(request, "check"),
                             .group = http_text(request, "group"),
                             .limit = http_number(request, "limit", QUALITY_DEFAULT_LIMIT),
                             .offset = http_number(request, "offset", 0)};
    g_autoptr(quality_report) report =
        quality_examine(http_query_context(request), target, &asked, error);
    if (!report)
        return false;
    g_autofree char *url = http_url_in_store(request, "/quality");
    quality_json(report, url, http_reply_json(request));
    return true;
}

static const http_parameter parameters[] = {
    {"source", HTTP_TEXT, .help = "Only this source's records and statements."},
    {"lang", HTTP_TEXT, .help = "Also count the records that have no name in this language."},
    {"namespace", HTTP_TEXT,
     .help = "The start of the store's own IRIs; else found from the data."},
    {"check", HTTP_TEXT,
     .help = "List the records of unnamed, language, datatype, dangling or undefined."},
    {"group", HTTP_TEXT, .help = "With a check, only the records of this class or property."},
    {"limit", HTTP_COUNT, .help = "10 records, or groups of each check; up to 100,000."},
    {"offset", HTTP_COUNT, .help = "Records to skip."},
    {0},
};

static const http_outcome outcomes[] = {
    {200, "The counts, each with a link to its records; or with a check, those records.", HTTP_JSON,
     "{examined:integer checks:[{check:string title:string records:integer parts:integer "
     "link:string "
     "group_count:integer groups:[{group:string records:integer link:string "
     "example:{iri:string property?:string value?:string datatype?:string}}]}] "
     "namespaces:[string] vocabularies:[string]}|"
     "{total:integer records:[{iri:string label:string part_of?:string "
     "faults:[{property:string value:string datatype?:string}]}]}"},
    {0}};

const http_route http_routes_quality[] = {
    {.method = "GET",
     .path = "/quality",
     .summary = "Count or list records with missing names, bad values, dead links or unknown terms",
     .access = HTTP_FOR_OPERATOR,
     .parameters = parameters,
     .outcomes = outcomes,
     .handle = examine},
    {0},
};
