#include "importer/census.h"

#include "base/table.h"
#include "base/text.h"
#include "importer/batch/fingerprint.h"
#include "query/vocabulary/usage.h"
#include "sparql/sparql.h"
#include "store/sources.h"

#include <inttypes.h>

#define VOID "http://rdfs.org/ns/void#"

enum {
    LONGEST_SUFFIX = 10
};

typedef struct {
    catalog_txn *txn;
    ld_table sites, formats, suffixes; /* usage */
} source_counts;

static ld_span last_suffix(ld_span name) {
    size_t at = name.size;
    while (at && name.size - at < LONGEST_SUFFIX && g_ascii_isalnum(name.data[at - 1]))
        at--;
    bool found = at && at < name.size && name.data[at - 1] == '.' && g_ascii_isalpha(name.data[at]);
    return ld_span_from(name, found ? at - 1 : name.size);
}

/* Such as ".ttl" or ".nt.gz". It tells nothing of a folder or a query, which readers may not see.
 */
static ld_span suffix_of(const char *url) {
    static const char *const packed[] = {".gz", ".bz2", ".xz", ".zst"};
    ld_span path = {url, strcspn(url, "?")};
    ld_span host = ld_iri_host(path);
    if (host.size)
        path = ld_span_from(path, (size_t)(host.data - url) + host.size);
    ld_span suffix = last_suffix(path);
    for (size_t i = 0; i < G_N_ELEMENTS(packed); i++)
        if (ld_span_is_word(suffix, packed[i])) {
            ld_span inner = last_suffix((ld_span){path.data, path.size - suffix.size});
            return (ld_span){inner.data, inner.size + suffix.size};
        }
    return suffix;
}

static void count_in(ld_table *table, ld_span key, const store_source *source) {
    g_autofree char *lower = g_ascii_strdown(key.size ? key.data : "", (gssize)key.size);
    usage *used = ld_table_add(table, ld_span_of(lower));
    used->documents++;
    used->statements += source->quads;
}

static bool count_source(void *context, ld_span url, const store_source *source) {
    source_counts *counts = context;
    g_autofree char *name = ld_span_dup(url);
    fingerprint print;
    bool is_known = fingerprint_get(counts->txn, name, &print) && print.format;
    count_in(&counts->formats, ld_span_of(is_known ? format_name(print.format) : ""), source);
    count_in(&counts->sites, ld_iri_host(url), source);
    count_in(&counts->suffixes, suffix_of(name), source);
    return true;
}

/* Frees the table. `absent` is the label of the empty value. */
static void fill_list(vocabulary_view *view, view_list *list, ld_table *table, const char *absent,
                      size_t limit) {
    used_terms rows = {0};
    for (size_t i = 0; i < ld_table_count(table); i++) {
        const usage *used = ld_table_record_at(table, i);
        *LIST_PUSH(&view->memory, &rows) = (used_term){ld_table_text(table, used), *used};
    }
    used_terms_sort(&rows);
    list->total = rows.count;
    for (size_t i = 0; i < MIN(rows.count, limit); i++) {
        const used_term *row = &rows.items[i];
        view_add_item(
            view, list,
            (view_item){row->iri,
                        row->iri.size ? row->iri : ld_span_of(absent),
                        {{"statements", row->used.statements}, {"documents", row->used.documents}},
                        {0}});
    }
    ld_table_free(table);
}

static void list_sources(vocabulary_view *view, catalog_txn *txn, size_t limit) {
    source_counts counts = {txn, LD_TABLE_OF(usage), LD_TABLE_OF(usage), LD_TABLE_OF(usage)};
    store_sources_scan(txn, LD_SPAN(""), LD_SPAN(""), count_source, &counts);
    fill_list(view, view_add_list(view, "sites", "Sites", 0), &counts.sites, "local", limit);
    fill_list(view, view_add_list(view, "formats", "Formats", 0), &counts.formats, "mixed", limit);
    fill_list(view, view_add_list(view, "suffixes", "File suffixes", 0), &counts.suffixes, "none",
              limit);
}

vocabulary_view *census_take(query_context *context, store *source, const search_request *request,
                             ld_error *error) {
    g_autoptr(backend) data = backend_open_local(source, error);
    if (!data)
        return NULL;
    g_autoptr(vocabulary_view) view =
        request->limit ? view_store(context, data, request, error) : g_new0(vocabulary_view, 1);
    g_autoptr(catalog_txn) txn = view ? catalog_read(source, error) : NULL;
    if (!txn)
        return NULL;
    store_totals totals = store_totals_get(txn);
    view_add_count(view, "sources", totals.sources);
    view_add_count(view, "quads", totals.quads);
    if (request->limit)
        list_sources(view, txn, request->limit);
    return catalog_check(txn, error) ? g_steal_pointer(&view) : NULL;
}

/* How a list becomes parts of the dataset. */
typedef struct {
    const char *list;
    const char *link;
    const char *naming;
    bool names_by_iri;
} partition;

static const partition partitions[] = {
    {"classes", VOID "classPartition", VOID "class", true},
    {"properties", VOID "propertyPartition", VOID "property", true},
    {"namespaces", VOID "subset", VOID "vocabulary", true},
    {"sites", VOID "subset", "http://purl.org/dc/terms/source", false},
    {"formats", VOID "subset", "http://purl.org/dc/terms/format", false},
    {"suffixes", VOID "subset", "http://www.w3.org/ns/formats/preferred_suffix", false},
};

static void state(ld_rdf_writer *writer, ld_span subject, const char *property, ld_term object) {
    ld_rdf_write(writer, &(ld_quad){subject, ld_span_of(property), object, LD_SPAN("")});
}

static ld_term node(ld_span text) {
    return (ld_term){text, LD_SPAN(""), false};
}

/* VoID's counts describe the part itself, and the triples of a class's or namespace's part are not
 * those that the census counts. */
static const char *property_for(const char *count, const partition *part) {
    if (strcmp(count, "documents") == 0 || strcmp(count, "sources") == 0)
        return VOID "documents";
    if (strcmp(count, "subjects") == 0)
        return VOID "entities";
    bool is_exact = part && (!part->names_by_iri || strcmp(part->list, "properties") == 0);
    return is_exact ? VOID "triples" : NULL;
}

static void state_number(ld_rdf_writer *writer, ld_span subject, const char *property,
                         uint64_t number) {
    g_autofree char *digits = g_strdup_printf("%" PRIu64, number);
    if (property)
        state(writer, subject, property,
              (ld_term){ld_span_of(digits), LD_SPAN(LD_XSD "integer"), true});
}

static void write_parts(ld_rdf_writer *writer, ld_span dataset, const view_list *list,
                        const partition *part) {
    for (size_t i = 0; i < list->count; i++) {
        const view_item *item = &list->items[i];
        g_autofree char *label = g_strdup_printf("_:%s%zu", list->key, i);
        ld_span subject = ld_span_of(label);
        if (strcmp(list->key, "namespaces") == 0)
            state(writer, dataset, part->naming, node(item->iri));
        state(writer, dataset, part->link, node(subject));
        state(writer, subject, part->naming,
              part->names_by_iri ? node(item->iri) : (ld_term){item->label, LD_SPAN(""), true});
        for (size_t at = 0; at < G_N_ELEMENTS(item->counts) && item->counts[at].name; at++)
            state_number(writer, subject, property_for(item->counts[at].name, part),
                         item->counts[at].value);
    }
}

/* The totals count a triple once for each source and graph that has it. */
bool census_write_dataset(store *source, ld_span dataset, ld_rdf_writer *writer, ld_error *error) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(source, error);
    g_autoptr(sparql_query) query =
        snapshot ? sparql_parse(LD_SPAN("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"), LD_SPAN(""), NULL,
                                error)
                 : NULL;
    g_autoptr(sparql_results) results =
        query ? sparql_run(query, snapshot, &(sparql_options){0}, error) : NULL;
    if (!results)
        return false;
    state(writer, dataset, LD_RDF "type", node(LD_SPAN(VOID "Dataset")));
    for (const ld_term *row; sparql_next_row(results, &row);)
        state(writer, dataset, VOID "triples", row[0]);
    return sparql_finish(results, error);
}

void census_write_void(const vocabulary_view *census, ld_span dataset, ld_rdf_writer *writer) {
    for (size_t i = 0; i < census->count_count; i++)
        state_number(writer, dataset, property_for(census->counts[i].name, NULL),
                     census->counts[i].value);
    for (const view_list *list = census->lists; list < census->lists + census->list_count; list++) {
        if (strcmp(list->key, "classes") == 0)
            state_number(writer, dataset, VOID "classes", list->total);
        if (strcmp(list->key, "properties") == 0)
            state_number(writer, dataset, VOID "properties", list->total);
        for (size_t i = 0; i < G_N_ELEMENTS(partitions); i++)
            if (strcmp(list->key, partitions[i].list) == 0)
                write_parts(writer, dataset, list, &partitions[i]);
    }
}
