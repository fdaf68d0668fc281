#include "query/entity/view.h"

const entity_parameter entity_parameters[] = {
    {"iri", "IRI", "The entity, as a whole IRI or with a known prefix."},
    {"format", "NAME", "json, turtle, ntriples, nquads, jsonld or rdfxml."},
    {"lang", "TAGS", "Languages for labels, the favourite first."},
    {"limit", "N", "Statements on a page: 200, or for RDF the most, 10,000."},
    {"offset", "N", "Where the page of statements starts: the last page's next_offset."},
    {"links", "N", "Links to the entity on a page: 20, or for RDF none; up to 1,000."},
    {"link_property", "IRI", "Only links by this property."},
    {"links_after", "CURSOR", "Where the page of links starts: the last page's links_next."},
    {"narrower", "N", "Narrower terms on a page: 100, or up to 10,000."},
    {"narrower_offset", "N", "Where the page of narrower terms starts: the last narrower_next."},
    {NULL, NULL, NULL},
};

static bool set_count(const char *name, const char *value, int64_t most, size_t *count,
                      ld_error *error) {
    int64_t number = 0;
    if (!ld_parse_setting(LD_SETTING_COUNT, value, &number, NULL) || number > most)
        return ld_fail(error, LD_USAGE,
                       "%s: expected a whole number up to %" G_GINT64_FORMAT ", not \"%s\"", name,
                       most, value);
    *count = number;
    return true;
}

bool entity_request_set(entity_request *request, const char *name, const char *value,
                        ld_error *error) {
    if (strcmp(name, "limit") == 0)
        return request->has_limit =
                   set_count(name, value, ENTITY_MAX_LIMIT, &request->limit, error);
    if (strcmp(name, "links") == 0)
        return request->has_links =
                   set_count(name, value, ENTITY_MAX_LINKS, &request->links, error);
    if (strcmp(name, "narrower") == 0)
        return request->has_narrower =
                   set_count(name, value, ENTITY_MAX_LIMIT, &request->narrower, error);
    if (strcmp(name, "narrower_offset") == 0)
        return set_count(name, value, UINT32_MAX, &request->narrower_offset, error);
    if (strcmp(name, "offset") == 0)
        return set_count(name, value, UINT32_MAX, &request->offset, error);
    if (strcmp(name, "lang") == 0) {
        request->languages = (label_languages){0};
        return label_languages_parse(ld_span_of(value), &request->languages) ||
               ld_fail(error, LD_USAGE, "lang: expected a tag such as de or pt-BR, not \"%s\"",
                       value);
    }
    if (strcmp(name, "format") == 0) {
        request->has_format = true;
        request->as_rdf = g_ascii_strcasecmp(value, "json") != 0;
        return !request->as_rdf || ld_rdf_syntax_named(value, &request->syntax, error);
    }
    if (strcmp(name, "iri") == 0)
        request->iri = value;
    else if (strcmp(name, "link_property") == 0)
        request->link_property = value;
    else if (strcmp(name, "links_after") == 0)
        request->links_after = value;
    else
        return ld_fail(error, LD_USAGE, "unknown parameter \"%s\"", name);
    return true;
}
