#include "query/changes.h"
#include "importer/control/requests.h"
#include "importer/sources/revert.h"
#include "searchd/reading.h"

static bool list_changes(http_request *request, ld_error *error) {
    changes_request asked = {.since = http_text(request, "since"),
                             .before = http_text(request, "before"),
                             .iri = http_text(request, "iri"),
                             .limit = (size_t)http_number(request, "limit", CHANGES_DEFAULT_LIMIT),
                             .languages = http_languages(request),
                             .put_source = http_is_operator(request) ? NULL : http_put_source,
                             .source_context = request};
    if (http_text(request, "lang"))
        label_languages_parse(ld_span_of(http_text(request, "lang")), &asked.languages);
    /* What went may have been taken away so that nobody reads it. */
    if (asked.iri && !http_check_operator(request, error))
        return false;
    store *source = http_store(request, error);
    return source && changes_report(http_query_context(request), source, &asked,
                                    http_reply_json(request), error);
}

static bool revert(http_request *request, ld_error *error) {
    store *target = http_store(request, error);
    g_autofree char *source =
        target ? request_source_in(target, http_text(request, "url"), error) : NULL;
    index_options options = index_options_from(http_settings(request));
    options.stop = http_stop_flag(request);
    index_outcome outcome;
    if (!source || !revert_source(target, &options, source, &outcome, error))
        return false;
    revert_json(source, &outcome, http_reply_json(request));
    return true;
}

static const http_parameter list_parameters[] = {
    {"since", HTTP_TEXT,
     .help = "The last answer's next, a time, a period such as 1d, or now; all that is kept."},
    {"before", HTTP_TEXT, .help = "For the newest first: now, or the last answer's next."},
    {"iri", HTTP_TEXT,
     .help = "Only this entity's last change, with its statements; needs the token."},
    {"limit", HTTP_COUNT, .help = "1,000; up to 10,000."},
    {"lang", HTTP_TEXT, .help = "The language of labels, if not that of Accept-Language."},
    {0},
};

#define STATEMENTS_SHAPE                                                                           \
    "[{property:string value:string kind:string language?:string datatype?:string "                \
    "of_part:boolean source:string}]"

static const http_outcome list_outcomes[] = {
    {200, "The changes, oldest first unless before is given. A since that is too old gives 404.",
     HTTP_JSON,
     "{changes:[{iri:string label:string change:string time:string source:string|null "
     "came?:" STATEMENTS_SHAPE " went?:" STATEMENTS_SHAPE "}] next:string more:boolean}"},
    {0}};

static const http_parameter revert_parameters[] = {
    {"url", HTTP_TEXT, .help = "The source.", .required = true}, {0}};

static const http_outcome revert_outcomes[] = {
    {200, "It is reverted, and searchable.", HTTP_JSON,
     "{source:string quads:integer added:integer removed:integer}"},
    {0}};

const http_route http_routes_changes[] = {
    {.method = "GET",
     .path = "/changes",
     .summary = "List the entities that were added, changed or removed",
     .parameters = list_parameters,
     .outcomes = list_outcomes,
     .handle = list_changes},
    {.method = "POST",
     .path = "/revert",
     .summary = "Bring back a source as it was before its last change or removal",
     .access = HTTP_FOR_OPERATOR,
     .parameters = revert_parameters,
     .body = HTTP_BODY_PARAMETERS,
     .outcomes = revert_outcomes,
     .handle = revert},
    {0},
};
