#include "base/prefixes.h"

#include "base/text.h"
#include "base/vocabulary.h"

#define PREFIX(name, iri)                                                                          \
    {                                                                                              \
        {name, sizeof(name) - 1}, {                                                                \
            iri, sizeof(iri) - 1                                                                   \
        }                                                                                          \
    }

static const ld_prefix built_in[] = {
    PREFIX("rdf", LD_RDF),
    PREFIX("rdfs", LD_RDFS),
    PREFIX("owl", LD_OWL),
    PREFIX("xsd", LD_XSD),
    PREFIX("skos", LD_SKOS),
    PREFIX("wdt", "http://www.wikidata.org/prop/direct/"),
    PREFIX("wd", "http://www.wikidata.org/entity/"),
    PREFIX("schema", "http://schema.org/"),
    PREFIX("dbo", "http://dbpedia.org/ontology/"),
    PREFIX("dbp", "http://dbpedia.org/property/"),
    PREFIX("dbr", "http://dbpedia.org/resource/"),
    PREFIX("dbc", "http://dbpedia.org/resource/Category:"),
    PREFIX("yago", "http://dbpedia.org/class/yago/"),
    PREFIX("foaf", "http://xmlns.com/foaf/0.1/"),
    PREFIX("dc", "http://purl.org/dc/elements/1.1/"),
    PREFIX("dcterms", "http://purl.org/dc/terms/"),
    PREFIX("dct", "http://purl.org/dc/terms/"),
    PREFIX("dcmitype", "http://purl.org/dc/dcmitype/"),
    PREFIX("as", "https://www.w3.org/ns/activitystreams#"),
    PREFIX("bf", "http://id.loc.gov/ontologies/bibframe/"),
    PREFIX("bflc", "http://id.loc.gov/ontologies/bflc/"),
    PREFIX("bibo", "http://purl.org/ontology/bibo/"),
    PREFIX("bio", "http://purl.org/vocab/bio/0.1/"),
    PREFIX("cc", "http://creativecommons.org/ns#"),
    PREFIX("crm", "http://www.cidoc-crm.org/cidoc-crm/"),
    PREFIX("dcat", "http://www.w3.org/ns/dcat#"),
    PREFIX("doap", "http://usefulinc.com/ns/doap#"),
    PREFIX("edm", "http://www.europeana.eu/schemas/edm/"),
    PREFIX("efrbroo", "http://erlangen-crm.org/efrbroo/"),
    PREFIX("geo", "http://www.w3.org/2003/01/geo/wgs84_pos#"),
    PREFIX("georss", "http://www.georss.org/georss/"),
    PREFIX("gn", "http://www.geonames.org/ontology#"),
    PREFIX("gndo", "https://d-nb.info/standards/elementset/gnd#"),
    PREFIX("gr", "http://purl.org/goodrelations/v1#"),
    PREFIX("hydra", "http://www.w3.org/ns/hydra/core#"),
    PREFIX("la", "https://linked.art/ns/terms/"),
    PREFIX("ldp", "http://www.w3.org/ns/ldp#"),
    PREFIX("madsrdf", "http://www.loc.gov/mads/rdf/v1#"),
    PREFIX("mo", "http://purl.org/ontology/mo/"),
    PREFIX("nm", "http://nomisma.org/id/"),
    PREFIX("nmo", "http://nomisma.org/ontology#"),
    PREFIX("oa", "http://www.w3.org/ns/oa#"),
    PREFIX("og", "http://ogp.me/ns#"),
    PREFIX("ore", "http://www.openarchives.org/ore/terms/"),
    PREFIX("org", "http://www.w3.org/ns/org#"),
    PREFIX("pgterms", "http://www.gutenberg.org/2009/pgterms/"),
    PREFIX("prov", "http://www.w3.org/ns/prov#"),
    PREFIX("qb", "http://purl.org/linked-data/cube#"),
    PREFIX("qudt", "http://qudt.org/schema/qudt/"),
    PREFIX("rico", "https://www.ica.org/standards/RiC/ontology#"),
    PREFIX("rss", "http://purl.org/rss/1.0/"),
    PREFIX("sh", "http://www.w3.org/ns/shacl#"),
    PREFIX("sioc", "http://rdfs.org/sioc/ns#"),
    PREFIX("skosxl", "http://www.w3.org/2008/05/skos-xl#"),
    PREFIX("sosa", "http://www.w3.org/ns/sosa/"),
    PREFIX("time", "http://www.w3.org/2006/time#"),
    PREFIX("vann", "http://purl.org/vocab/vann/"),
    PREFIX("vcard", "http://www.w3.org/2006/vcard/ns#"),
    PREFIX("void", "http://rdfs.org/ns/void#"),
    PREFIX("wikibase", "http://wikiba.se/ontology#"),
};

struct ld_prefixes {
    char **declared;
    GArray *all;
};

static bool add_declared(ld_prefixes *prefixes, const char *text, ld_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !strchr(equals, ':'))
        return ld_fail(error, LD_USAGE, "[query] prefixes: expected name=namespace, not \"%s\"",
                       text);
    ld_prefix prefix = {{text, (size_t)(equals - text)}, ld_span_of(equals + 1)};
    prefix.name.size -= ld_span_ends(prefix.name, LD_SPAN(":"));
    if (ld_span_ends(prefix.iri, LD_SPAN(">")) && ld_span_take(&prefix.iri, LD_SPAN("<")))
        prefix.iri.size--;
    g_array_append_val(prefixes->all, prefix);
    return true;
}

ld_prefixes *ld_prefixes_new(const ld_settings *settings, ld_error *error) {
    g_autoptr(ld_prefixes) prefixes = g_new0(ld_prefixes, 1);
    prefixes->all = g_array_new(FALSE, FALSE, sizeof(ld_prefix));
    prefixes->declared = settings ? ld_settings_list(settings, "query", "prefixes") : NULL;
    for (char **text = prefixes->declared; text && *text; text++)
        if (!add_declared(prefixes, *text, error))
            return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (!ld_prefix_named(prefixes, built_in[i].name))
            g_array_append_val(prefixes->all, built_in[i]);
    return g_steal_pointer(&prefixes);
}

ld_prefixes *ld_prefixes_copy(const ld_prefixes *prefixes) {
    ld_prefixes *copy = g_new0(ld_prefixes, 1);
    copy->all = g_array_copy(prefixes->all);
    return copy;
}

void ld_prefixes_add(ld_prefixes *prefixes, ld_prefix prefix) {
    g_array_append_val(prefixes->all, prefix);
}

void ld_prefixes_free(ld_prefixes *prefixes) {
    g_strfreev(prefixes->declared);
    g_array_unref(prefixes->all);
    g_free(prefixes);
}

const ld_prefix *ld_prefixes_list(const ld_prefixes *prefixes, size_t *count) {
    *count = prefixes ? prefixes->all->len : G_N_ELEMENTS(built_in);
    return prefixes ? (const ld_prefix *)(void *)prefixes->all->data : built_in;
}

const ld_prefix *ld_prefix_named(const ld_prefixes *prefixes, ld_span name) {
    size_t count = 0;
    const ld_prefix *all = ld_prefixes_list(prefixes, &count);
    for (size_t i = 0; i < count; i++)
        if (ld_span_equal(all[i].name, name))
            return &all[i];
    return NULL;
}

const ld_prefix *ld_prefix_of(const ld_prefixes *prefixes, ld_span iri) {
    size_t count = 0;
    const ld_prefix *all = ld_prefixes_list(prefixes, &count);
    const ld_prefix *best = NULL;
    for (size_t i = 0; i < count; i++)
        if (ld_span_starts(iri, all[i].iri) && (!best || all[i].iri.size > best->iri.size) &&
            ld_prefix_named(prefixes, all[i].name) == &all[i])
            best = &all[i];
    return best;
}

bool ld_prefixes_expand(const ld_prefixes *prefixes, ld_span text, ld_buf *out) {
    if (ld_span_ends(text, LD_SPAN(">")) && ld_span_take(&text, LD_SPAN("<"))) {
        ld_buf_put(out, text.data, text.size - 1);
        return true;
    }
    const char *colon = text.size ? memchr(text.data, ':', text.size) : NULL;
    const ld_prefix *prefix =
        colon ? ld_prefix_named(prefixes, (ld_span){text.data, (size_t)(colon - text.data)}) : NULL;
    if (!prefix)
        return false;
    ld_buf_put_span(out, prefix->iri);
    ld_buf_put_span(out, ld_span_from(text, prefix->name.size + 1));
    return true;
}

static bool is_plain_name(ld_span name) {
    for (size_t i = 0; i < name.size; i++)
        if (!g_ascii_isalnum(name.data[i]) && name.data[i] != '_' && name.data[i] != '-')
            return false;
    return name.size;
}

void ld_prefixes_shorten(const ld_prefixes *prefixes, ld_span iri, ld_buf *out) {
    const ld_prefix *prefix = ld_prefix_of(prefixes, iri);
    if (prefix && is_plain_name(ld_span_from(iri, prefix->iri.size)))
        ld_buf_printf(out, "%.*s:%.*s", LD_SPAN_ARGS(prefix->name),
                      LD_SPAN_ARGS(ld_span_from(iri, prefix->iri.size)));
    else
        ld_buf_printf(out, "<%.*s>", LD_SPAN_ARGS(iri));
}
