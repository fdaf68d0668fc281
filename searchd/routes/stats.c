#include "importer/census.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"
#include "searchd/totals.h"
#include "searchd/views.h"

static bool send_json(http_request *request, store *target, const vocabulary_view *census,
                      ld_error *error) {
    searchd_totals totals;
    if (!searchd_totals_of(target, &totals, error))
        return false;
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_text(json, "store", http_store_name(request));
    ld_json_int(json, "rows", (int64_t)totals.rows);
    ld_json_int(json, "segments", (int64_t)totals.segments);
    ld_json_int(json, "bytes", (int64_t)totals.bytes);
    view_json(census, json);
    ld_json_end_object(json);
    return true;
}

static bool send_void(http_request *request, store *target, ld_rdf_syntax syntax,
                      const vocabulary_view *census, ld_error *error) {
    g_autoptr(ld_rdf_writer) writer =
        ld_rdf_writer_new(syntax, query_prefixes(http_query_context(request)),
                          http_reply(request, ld_rdf_media_type(syntax)));
    g_autofree char *url = http_url_in_store(request, "/stats");
    g_autofree char *dataset = g_strconcat(url, "#dataset", NULL);
    if (!census_write_dataset(target, ld_span_of(dataset), writer, error))
        return false;
    census_write_void(census, ld_span_of(dataset), writer);
    return ld_rdf_finish(writer, error);
}

static bool show_stats(http_request *request, ld_error *error) {
    static const char *const types[] = {HTTP_JSON, LD_RDF_SYNTAXES(LD_RDF_LISTED_TYPE) NULL};
    const char *format = http_text(request, "format");
    int chosen = format ? strcmp(format, "json") != 0 : http_negotiate(request, types, error);
    ld_rdf_syntax syntax = MAX(chosen - 1, 0);
    search_request asked;
    if (chosen < 0 || (format && chosen && !ld_rdf_syntax_named(format, &syntax, error)) ||
        !http_search_request(request, statistics_parameters, &asked, error))
        return false;
    if (chosen && !http_text(request, "limit"))
        asked.limit = SEARCH_MAX_LIMIT;
    store *target = http_store(request, error);
    g_autoptr(vocabulary_view) census =
        target ? census_take(http_query_context(request), target, &asked, error) : NULL;
    return census && (chosen ? send_void(request, target, syntax, census, error)
                             : send_json(request, target, census, error));
}

static void declare_parameters(GArray *parameters) {
    http_declare_search(parameters, statistics_parameters);
    http_declare(parameters, "format", "FORMAT", "json, or an RDF syntax for VoID; else by Accept");
}

static const http_outcome outcomes[] = {
    {200, "The store's size and, unless limit is 0, what it is made of. As RDF, it is VoID.",
     HTTP_JSON LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE),
     "{store:string sources:integer quads:integer rows:integer segments:integer bytes:integer "
     "sites?" HTTP_VIEW_LIST "formats?" HTTP_VIEW_LIST "suffixes?" HTTP_VIEW_LIST
     "namespaces?" HTTP_VIEW_LIST "classes?" HTTP_VIEW_LIST "properties?" HTTP_VIEW_LIST
     "ontologies?:integer}"},
    {0}};

const http_route http_routes_stats[] = {
    {.method = "GET",
     .path = "/stats",
     .summary = "Count what a store holds",
     .details =
         "It gives the size, the commonest classes and properties, and where the data is from.",
     .declare_parameters = declare_parameters,
     .outcomes = outcomes,
     .handle = show_stats},
    {0},
};
