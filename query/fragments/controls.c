/* A page's count, its links, and the form that leads to every other fragment. */
#include "query/fragments/parts.h"

#include <inttypes.h>

#define HYDRA "http://www.w3.org/ns/hydra/core#"
#define VOID "http://rdfs.org/ns/void#"

typedef struct {
    ld_rdf_writer *writer;
    const char *graph;
} controls;

static void put(const controls *self, const char *subject, const char *property, ld_term object) {
    ld_quad quad = {ld_span_of(subject), ld_span_of(property), object, ld_span_of(self->graph)};
    ld_rdf_write(self->writer, &quad);
}

static void put_link(const controls *self, const char *subject, const char *property,
                     const char *object) {
    put(self, subject, property, (ld_term){.text = ld_span_of(object)});
}

static void put_text(const controls *self, const char *subject, const char *property,
                     const char *text) {
    put(self, subject, property, (ld_term){.text = ld_span_of(text), .is_literal = true});
}

static void put_count(const controls *self, const char *subject, const char *property,
                      uint64_t count) {
    g_autofree char *digits = g_strdup_printf("%" PRIu64, count);
    put(self, subject, property, (ld_term){ld_span_of(digits), LD_SPAN(LD_XSD "integer"), true});
}

static void add_parameter(ld_buf *url, const char *name, const char *value) {
    if (!value)
        return;
    g_autofree char *escaped = g_uri_escape_string(value, NULL, false);
    ld_buf_printf(url, "%c%s=%s", strchr(ld_buf_text(url), '?') ? '&' : '?', name, escaped);
}

static void put_form(const controls *self, const char *service, const char *dataset) {
    static const char *const variables[] = {"subject", "predicate", "object"};
    g_autofree char *form = g_strconcat(service, "#form", NULL);
    g_autofree char *template = g_strdup_printf("%s{%csubject,predicate,object}", service,
                                                strchr(service, '?') ? '&' : '?');
    put_link(self, dataset, HYDRA "search", form);
    put_text(self, form, HYDRA "template", template);
    put_link(self, form, HYDRA "variableRepresentation", HYDRA "ExplicitRepresentation");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_autofree char *mapping = g_strconcat(service, "#", variables[i], NULL);
        g_autofree char *position = g_strconcat(LD_RDF, variables[i], NULL);
        put_link(self, form, HYDRA "mapping", mapping);
        put_text(self, mapping, HYDRA "variable", variables[i]);
        put_link(self, mapping, HYDRA "property", position);
    }
}

void fragment_write_controls(const fragment_request *request, uint64_t count, ld_span next,
                             ld_rdf_writer *writer) {
    g_auto(ld_buf) url = {0};
    ld_buf_put_text(&url, request->service);
    add_parameter(&url, "subject", request->subject);
    add_parameter(&url, "predicate", request->predicate);
    add_parameter(&url, "object", request->object);
    const char *page = request->page_url;
    const char *fragment = request->page ? ld_buf_text(&url) : page;
    g_autofree char *dataset = g_strconcat(request->service, "#dataset", NULL);
    g_autofree char *graph = g_strconcat(page, "#metadata", NULL);
    controls self = {writer, graph};

    put_link(&self, dataset, LD_RDF "type", VOID "Dataset");
    put_link(&self, dataset, LD_RDF "type", HYDRA "Collection");
    put_link(&self, dataset, VOID "subset", fragment);
    put_form(&self, request->service, dataset);
    /* Clients tell metadata from data by these two. */
    put_link(&self, graph, "http://xmlns.com/foaf/0.1/primaryTopic", fragment);
    put_link(&self, fragment, VOID "subset", page);

    put_link(&self, page, LD_RDF "type", HYDRA "PartialCollectionView");
    put_link(&self, page, "http://purl.org/dc/terms/source", dataset);
    put_count(&self, page, VOID "triples", count);
    put_count(&self, page, HYDRA "totalItems", count);
    put_count(&self, page, HYDRA "itemsPerPage", FRAGMENT_PAGE_TRIPLES);
    put_link(&self, page, HYDRA "first", fragment);
    if (next.size) {
        add_parameter(&url, "page", "");
        ld_buf_put_span(&url, next);
        put_link(&self, page, HYDRA "next", ld_buf_text(&url));
    }
}
