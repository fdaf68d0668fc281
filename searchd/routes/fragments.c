#include "query/fragments/fragment.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"
#include "store/sources.h"

static bool count_statements(http_request *request, uint64_t *count, ld_error *error) {
    store *source = http_store(request, error);
    g_autoptr(catalog_txn) txn = source ? catalog_read(source, error) : NULL;
    if (txn)
        *count = store_totals_get(txn).quads;
    return txn && catalog_check(txn, error);
}

/* Clients send some characters bare that an IRI cannot hold. */
static char *requested_url(http_request *request) {
    const char *query = http_query_string(request);
    g_autofree char *escaped = g_uri_escape_string(query, "%!$&'()*+,;=:/?@[]", false);
    return g_strconcat(http_base_url(request), "/fragments", *query ? "?" : "", escaped, NULL);
}

static bool send_fragment(http_request *request, ld_error *error) {
    g_autofree char *service = http_url_in_store(request, "/fragments");
    g_autofree char *page_url = requested_url(request);
    fragment_request asked = {.subject = http_text(request, "subject"),
                              .predicate = http_text(request, "predicate"),
                              .object = http_text(request, "object"),
                              .page = http_text(request, "page"),
                              .service = service,
                              .page_url = page_url};
    ld_rdf_syntax syntax = LD_NQUADS;
    if (!http_negotiate_rdf(request, &syntax, error) ||
        !count_statements(request, &asked.statements, error))
        return false;
    STORE_SNAPSHOT data = http_snapshot(request, error);
    g_autoptr(ld_rdf_writer) writer =
        ld_rdf_writer_new(syntax, query_prefixes(http_query_context(request)),
                          http_reply(request, ld_rdf_media_type(syntax)));
    if (data && fragment_write(data, &asked, writer, error))
        return true;
    return error->status == LD_BAD_INPUT && http_refuse(request, 406, error, "%s", error->message);
}

static const http_parameter parameters[] = {
    {.name = "subject", .help = "An IRI."},
    {.name = "predicate", .help = "An IRI."},
    {.name = "object",
     .help = "An IRI, \"text\", \"text\"@language, \"text\"^^IRI, or a triple term in N-Triples."},
    {.name = "page", .help = "The cursor in a hydra:next link."},
    {0}};

static const http_outcome outcomes[] = {
    {200, "A page of matching triples, with its count and controls.", HTTP_RDF_TYPES, NULL}, {0}};

const http_route http_routes_fragments[] = {
    {.method = "GET",
     .path = "/fragments",
     .summary = "Triple Pattern Fragments, for SPARQL clients",
     .parameters = parameters,
     .outcomes = outcomes,
     .handle = send_fragment},
    {0},
};
