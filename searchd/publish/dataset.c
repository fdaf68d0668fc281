/* The VoID description of what is published. */
#include "base/vocabulary.h"
#include "importer/census.h"
#include "searchd/publish/publish.h"
#include "searchd/rdf.h"
#include "searchd/reading.h"

#define VOID "http://rdfs.org/ns/void#"
#define DCT "http://purl.org/dc/terms/"

static void state(ld_rdf_writer *writer, const char *subject, const char *property,
                  const char *value, bool is_literal) {
    ld_term object = {ld_span_of(value), LD_SPAN(""), is_literal};
    if (value)
        ld_rdf_write(writer,
                     &(ld_quad){ld_span_of(subject), ld_span_of(property), object, LD_SPAN("")});
}

static void link_to_route(http_request *request, ld_rdf_writer *writer, const char *subject,
                          const char *property, const char *path) {
    g_autofree char *url = http_url_in_store(request, path);
    state(writer, subject, property, url, false);
}

static void describe(http_request *request, const publication *owner, const char *dataset,
                     ld_rdf_writer *writer) {
    g_autofree char *rest = g_strconcat(http_base_url(request), "/.well-known/void#rest", NULL);
    g_autofree char *sitemap = publish_sitemap_url(request);
    state(writer, dataset, DCT "title", http_site_title(request), true);
    state(writer, dataset, DCT "description",
          ld_settings_text(http_settings(request), "server", "about"), true);
    state(writer, dataset, DCT "license", owner->license, false);
    state(writer, dataset, VOID "uriSpace", owner->base, true);
    link_to_route(request, writer, dataset, "http://xmlns.com/foaf/0.1/homepage", "/");
    link_to_route(request, writer, dataset, VOID "sparqlEndpoint", "/sparql");
    link_to_route(request, writer, dataset, VOID "dataDump", "/dump");
    state(writer, dataset, LD_RDFS "seeAlso", sitemap, false);
    state(writer, dataset, VOID "subset", rest, false);
    state(writer, rest, LD_RDF "type", VOID "Dataset", false);
    state(writer, rest, DCT "description", "The statements about IRIs that are not served here.",
          true);
    link_to_route(request, writer, rest, VOID "dataDump", "/dump?rest=true");
}

bool publish_dataset(http_request *request, ld_error *error) {
    const publication *owner = http_published(request, error);
    ld_rdf_syntax syntax = LD_TURTLE;
    store *target =
        owner && http_negotiate_rdf(request, &syntax, error) ? http_store(request, error) : NULL;
    if (!target)
        return false;
    g_autoptr(ld_rdf_writer) writer =
        ld_rdf_writer_new(syntax, query_prefixes(http_query_context(request)),
                          http_reply(request, ld_rdf_media_type(syntax)));
    g_autofree char *dataset =
        g_strconcat(http_base_url(request), "/.well-known/void#dataset", NULL);
    if (!census_write_dataset(target, ld_span_of(dataset), writer, error))
        return false;
    describe(request, owner, dataset, writer);
    if (!ld_rdf_finish(writer, error))
        return false;
    http_validate_reply(request);
    return true;
}
