#include "base/vocabulary.h"

const ld_known_property ld_known_properties[] = {
    {LD_SKOS "prefLabel", LD_ROLE_PREF_LABEL},
    {LD_SKOS "altLabel", LD_ROLE_ALT_LABEL},
    {LD_RDF "type", LD_ROLE_TYPE},
    {LD_WDT "P31", LD_ROLE_TYPE},
    {"http://schema.org/additionalType", LD_ROLE_TYPE},
    {"https://schema.org/additionalType", LD_ROLE_TYPE},
    {"http://dbpedia.org/property/wordnet_type", LD_ROLE_TYPE},
    {LD_RDFS "subClassOf", LD_ROLE_SUBCLASS},
    {LD_WDT "P279", LD_ROLE_SUBCLASS},
    {"http://dbpedia.org/ontology/wikiPageRedirects", LD_ROLE_REDIRECT},
    {"http://dbpedia.org/property/redirect", LD_ROLE_REDIRECT},
    {LD_OWL "sameAs", LD_ROLE_SAME_AS},
    {NULL, LD_ROLE_OTHER},
};

static const ld_known_property last_parts[] = {
    {"label", LD_ROLE_LABEL},
    {"name", LD_ROLE_NAME},
    {"title", LD_ROLE_TITLE},
    {"abstract", LD_ROLE_DESCRIPTION},
    {"comment", LD_ROLE_DESCRIPTION},
    {"definition", LD_ROLE_DESCRIPTION},
    {"description", LD_ROLE_DESCRIPTION},
};

ld_span ld_iri_last_part(ld_span iri) {
    if (ld_span_ends(iri, LD_SPAN("/")) || ld_span_ends(iri, LD_SPAN("#")))
        iri.size--;
    size_t start = iri.size;
    while (start && !strchr("/#:", iri.data[start - 1]))
        start--;
    return ld_span_from(iri, start);
}

ld_span ld_iri_namespace(ld_span iri) {
    return (ld_span){iri.data, (size_t)(ld_iri_last_part(iri).data - iri.data)};
}

ld_role ld_property_role(ld_span property) {
    for (const ld_known_property *known = ld_known_properties; known->iri; known++)
        if (ld_span_equal(property, ld_span_of(known->iri)))
            return known->role;
    ld_span part = ld_iri_last_part(property);
    for (size_t i = 0; i < G_N_ELEMENTS(last_parts); i++)
        if (part.size == strlen(last_parts[i].iri) &&
            g_ascii_strncasecmp(part.data, last_parts[i].iri, part.size) == 0)
            return last_parts[i].role;
    return LD_ROLE_OTHER;
}

bool ld_type_declares_class(ld_span type) {
    return ld_span_equal(type, LD_SPAN(LD_RDFS "Class")) ||
           ld_span_equal(type, LD_SPAN(LD_OWL "Class"));
}

bool ld_type_declares_property(ld_span type) {
    return ld_span_equal(type, LD_SPAN(LD_RDF "Property")) ||
           (ld_span_starts(type, LD_SPAN(LD_OWL)) && ld_span_ends(type, LD_SPAN("Property")));
}
