#include "base/text.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"
#include "searchd/sparql/protocol.h"
#include "sparql/output/output.h"

static scan_graph_names graphs_named(http_request *request, const char *parameter) {
    const char *const *texts = http_texts(request, parameter);
    size_t count = g_strv_length((char **)texts);
    ld_span *names = LD_ARENA_NEW(http_arena(request), ld_span, count);
    for (size_t i = 0; i < count; i++)
        names[i] = ld_span_of(texts[i]);
    return (scan_graph_names){.names = names, .count = count};
}

static scan_dataset dataset_of(http_request *request, bool is_update) {
    scan_dataset dataset = {
        graphs_named(request, is_update ? "using-graph-uri" : "default-graph-uri"),
        graphs_named(request, is_update ? "using-named-graph-uri" : "named-graph-uri")};
    dataset.merged.is_given = dataset.named.is_given = dataset.merged.count || dataset.named.count;
    return dataset;
}

static bool run(http_request *request, ld_span text, bool is_update, ld_error *error) {
    sparql_reader reader = {http_query_context(request), dataset_of(request, is_update),
                            search_request_default(), NULL};
    reader.search.languages = http_languages(request);
    reader.search.put_source = http_is_operator(request) ? NULL : http_put_source;
    reader.search.source_context = request;
    g_autofree char *base = g_strconcat(http_base_url(request), "/sparql", NULL);
    g_autoptr(sparql_query) query = sparql_parse(ld_span_unmarked(text), ld_span_of(base),
                                                 query_prefixes(reader.queries), error);
    if (!query)
        return false;
    if (is_update != (sparql_form_of(query) == SPARQL_UPDATE))
        return ld_fail(error, LD_USAGE,
                       is_update ? "this is a query, so send it as query and not as update"
                                 : "this is not a query; POST an update as update, with the token");
    if (is_update && http_number(request, "explain", false))
        return ld_fail(error, LD_USAGE, "explain takes a query, and not an update");
    return is_update ? protocol_update(request, query, &reader, error)
                     : protocol_answer(request, g_steal_pointer(&query), &reader, error);
}

static bool get(http_request *request, ld_error *error) {
    const char *query = http_text(request, "query");
    if (http_text(request, "update"))
        return ld_fail(error, LD_USAGE, "an update must be sent by POST");
    return query ? run(request, ld_span_of(query), false, error)
                 : protocol_describe_service(request, error);
}

static bool post(http_request *request, ld_error *error) {
    const char *type = http_body_type(request);
    const char *query = http_text(request, "query"), *update = http_text(request, "update");
    bool has_update = strcmp(type, HTTP_SPARQL_UPDATE) == 0;
    bool has_text = has_update || strcmp(type, HTTP_SPARQL_QUERY) == 0;
    if (!has_text && strcmp(type, "application/x-www-form-urlencoded") != 0 &&
        strcmp(type, HTTP_JSON) != 0)
        return http_refuse(request, 415, error,
                           "give the Content-Type of a form, " HTTP_SPARQL_QUERY
                           " or " HTTP_SPARQL_UPDATE);
    if (has_text + (query != NULL) + (update != NULL) != 1)
        return ld_fail(error, LD_USAGE,
                       "send one query or one update: as the field query or update of a form, or "
                       "as a body of type " HTTP_SPARQL_QUERY " or " HTTP_SPARQL_UPDATE);
    ld_span text = has_text ? http_body(request) : ld_span_of(query ? query : update);
    if (text.size && !g_utf8_validate_len(text.data, text.size, NULL))
        return ld_fail(error, LD_USAGE, "the body is not UTF-8 text");
    return run(request, text, has_update || update, error);
}

#define GRAPHS(name, text)                                                                         \
    { name, HTTP_TEXT, .help = (text), .plural = (name) }

static const http_parameter parameters[] = {
    {"query", HTTP_TEXT, .help = "A SPARQL query."},
    {"update", HTTP_TEXT, .help = "A SPARQL update, which needs POST and the token."},
    GRAPHS("default-graph-uri", "Graphs that make up a query's default graph, in place of FROM."),
    GRAPHS("named-graph-uri", "A query's named graphs, in place of FROM NAMED."),
    GRAPHS("using-graph-uri", "Graphs that make up an update's default graph, as USING does."),
    GRAPHS("using-named-graph-uri", "An update's named graphs, as USING NAMED does."),
    {"format", HTTP_TEXT, .plural = "format",
     .help = "json, xml, csv, tsv or an RDF syntax, in place of Accept."},
    {"output", HTTP_TEXT, .plural = "output", .help = "The same as format."},
    {"explain", HTTP_FLAG, .help = "Run the query, and give its plan in place of its results."},
    {0}};

#define RESULTS                                                                                    \
    {                                                                                              \
        200, "The results.",                                                                       \
            "text/plain" SPARQL_FORMATS(SPARQL_SPACED_TYPE) LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE),   \
            NULL                                                                                   \
    }
/* Clients add parameters that are meant for other stores. */
#define ENDPOINT                                                                                   \
    .path = "/sparql", .parameters = parameters, .offers_basic = true, .ignores_unknown = true

const http_route http_routes_sparql[] = {
    {.method = "GET",
     .summary = "Run a SPARQL query",
     .details =
         "The default graph holds every source's triples, with no inference. GRAPH ?source { "
         "… } gives a triple's source, unless its file named a graph. Common prefixes need "
         "no declaring. ?x lodeseek:search \"QUERY\" binds the matches of a search.",
     ENDPOINT,
     .outcomes = (const http_outcome[]){RESULTS, {0}},
     .handle = get},
    {.method = "POST",
     .summary = "Run a SPARQL query, or with the token an update",
     ENDPOINT,
     .body = HTTP_BODY_PARAMETERS,
     .body_types = HTTP_SPARQL_QUERY " " HTTP_SPARQL_UPDATE,
     .outcomes =
         (const http_outcome[]){RESULTS, {204, "The update is searchable.", NULL, NULL}, {0}},
     .handle = post},
    {0},
};
