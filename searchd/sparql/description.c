/* The SPARQL 1.1 Service Description. */
#include "base/vocabulary.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"
#include "searchd/sparql/protocol.h"
#include "sparql/output/output.h"

#define SD "http://www.w3.org/ns/sparql-service-description#"
#define FORMAT(name) {SD "resultFormat", "http://www.w3.org/ns/formats/" name},
#define ROW_FORMAT(symbol, name, type, iri) FORMAT(iri)

// clang-format off
static const struct {
    const char *property, *value;
} facts[] = {
    {LD_RDF "type", SD "Service"},
    {SD "supportedLanguage", SD "SPARQL10Query"},
    {SD "supportedLanguage", SD "SPARQL11Query"},
    {SD "supportedLanguage", SD "SPARQL11Update"},
    {SD "feature", SD "UnionDefaultGraph"},
    {SD "extensionFunction", "http://www.opengis.net/def/function/geosparql/distance"},
    {SD "propertyFeature", SPARQL_NAMESPACE "search"},
    {SD "propertyFeature", SPARQL_NAMESPACE "score"},
    {SD "propertyFeature", SPARQL_NAMESPACE "rank"},
    {SD "propertyFeature", SPARQL_NAMESPACE "label"},
    {SD "propertyFeature", SPARQL_NAMESPACE "distance"},
    {SD "propertyFeature", SPARQL_NAMESPACE "sort"},
    {SD "propertyFeature", SPARQL_NAMESPACE "relax"},
    SPARQL_FORMATS(ROW_FORMAT)
    FORMAT("Turtle") FORMAT("N-Triples") FORMAT("N-Quads") FORMAT("JSON-LD") FORMAT("RDF_XML")
};
// clang-format on

static void put_link(ld_rdf_writer *writer, const char *from, const char *property,
                     const char *to) {
    ld_rdf_write(writer,
                 &(ld_quad){ld_span_of(from), ld_span_of(property), {.text = ld_span_of(to)}, {0}});
}

bool protocol_describe_service(http_request *request, ld_error *error) {
    ld_rdf_syntax syntax = LD_TURTLE;
    if (!http_store(request, error) || !http_negotiate_rdf(request, &syntax, error))
        return false;
    g_autofree char *endpoint = http_url_in_store(request, "/sparql");
    g_autoptr(ld_rdf_writer) writer =
        ld_rdf_writer_new(syntax, query_prefixes(http_query_context(request)),
                          http_reply(request, ld_rdf_media_type(syntax)));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        put_link(writer, endpoint, facts[i].property, facts[i].value);
    put_link(writer, endpoint, SD "endpoint", endpoint);
    return ld_rdf_finish(writer, error);
}
