#include "scan/triples/dataset.h"

#include "base/budget.h"

static graph_info *graph_named(dataset *self, ld_span name) {
    graph_info *graph = ld_table_add(&self->by_name, name);
    if (!graph->id)
        *graph = (graph_info){id_of_term(self->ids, &(ld_term){.text = name}, NULL),
                              .is_merged = !self->given.merged.is_given,
                              .is_named = !self->given.named.is_given};
    return graph;
}

static graph_info *graph_stored_as(dataset *self, ld_span name, bool is_source) {
    if (!self->put_graph)
        return graph_named(self, name);
    self->shown.size = 0;
    self->put_graph(self->context, name, is_source, &self->shown);
    return graph_named(self, ld_buf_span(&self->shown));
}

/* Visits the names of the sources and graphs of every segment, until a visit gives false. */
typedef bool name_visitor(dataset *self, size_t view, const dictionary_cursor *entry);

static bool visit_names(dataset *self, name_visitor *visit) {
    const store_snapshot *snapshot = self->ids->snapshot;
    for (size_t i = 0; i < 2 * snapshot->view_count; i++) {
        char kind = i % 2 ? TERM_GRAPH : TERM_SOURCE;
        g_auto(dictionary_cursor) terms;
        dictionary_open(&terms, snapshot->views[i / 2].segment, SECTION_TERMS);
        for (bool more = dictionary_seek(&terms, (ld_span){&kind, 1});
             more && terms.key.data[0] == kind; more = dictionary_next(&terms))
            if (!ld_budget_spend(20) || !visit(self, i / 2, &terms))
                return false;
    }
    return true;
}

static graph_info *graph_at(dataset *self, const dictionary_cursor *entry) {
    return graph_stored_as(self, ld_span_from(entry->key, 1), entry->key.data[0] == TERM_SOURCE);
}

static bool is_merged(dataset *self, G_GNUC_UNUSED size_t view, const dictionary_cursor *entry) {
    return graph_at(self, entry)->is_merged;
}

void dataset_open(dataset *self) {
    self->by_name = LD_TABLE_OF(graph_info);
    self->by_origin = LD_TABLE_OF(graph_info *);
    for (size_t i = 0; i < self->given.merged.count; i++) {
        graph_info *graph =
            graph_named(self, ld_iri_to_node(self->given.merged.names[i], &self->shown));
        if (!graph->is_merged)
            *LD_BUF_PUSH(&self->merged, graph_info *) = graph;
        graph->is_merged = true;
    }
    for (size_t i = 0; i < self->given.named.count; i++) {
        graph_info *graph =
            graph_named(self, ld_iri_to_node(self->given.named.names[i], &self->shown));
        graph->is_named = graph->is_known_to_exist = true;
    }
    self->merges_all = !self->given.merged.is_given || visit_names(self, is_merged);
}

void dataset_close(dataset *self) {
    ld_buf_free(&self->merged);
    ld_table_free(&self->by_name);
    ld_table_free(&self->by_origin);
    ld_buf_free(&self->shown);
}

static bool may_be_renamed(const dataset *self, ld_span name) {
    return self->put_graph &&
           (ld_span_starts(name, LD_SPAN("file:")) || memchr(name.data, '?', name.size) ||
            memchr(name.data, '@', name.size) || memchr(name.data, '#', name.size));
}

graph_info *dataset_graph(dataset *self, term_id name) {
    g_auto(ld_arena) scratch = {0};
    ld_term term = id_term(self->ids, name, 0, &scratch);
    return term.is_literal ? NULL : graph_named(self, term.text);
}

graph_info *dataset_graph_of(dataset *self, size_t view, row_reader *reader, uint32_t source,
                             uint32_t graph) {
    bool is_source = graph == ROW_NO_NODE;
    uint32_t key[] = {(uint32_t)view * 2 + is_source, is_source ? source : graph};
    graph_info **known = ld_table_add(&self->by_origin, (ld_span){(char *)key, sizeof key});
    if (!*known)
        *known = graph_stored_as(self, row_node(reader, key[1]), is_source);
    return *known;
}

static void add_rows(dataset *self, graph_info *graph, size_t view, index_list docs) {
    graph_rows *rows = ld_arena_alloc(&self->ids->pool.records, sizeof *rows);
    *rows = (graph_rows){view, docs, graph->rows};
    graph->rows = rows;
}

/* Only by showing each name can it be told which are shown as a given one. */
static bool add_renamed_rows(dataset *self, size_t view, const dictionary_cursor *entry) {
    if (may_be_renamed(self, ld_span_from(entry->key, 1)))
        add_rows(self, graph_at(self, entry), view, (index_list){entry->count, entry->data});
    return true;
}

static bool note_graph(dataset *self, G_GNUC_UNUSED size_t view, const dictionary_cursor *entry) {
    return graph_at(self, entry);
}

const graph_rows *dataset_rows(dataset *self, graph_info *graph) {
    if (self->put_graph && !self->has_renamed_rows)
        self->has_renamed_rows = visit_names(self, add_renamed_rows);
    ld_span name = ld_table_text(&self->by_name, graph);
    if (graph->has_own_rows || may_be_renamed(self, name))
        return graph->rows;
    const store_snapshot *snapshot = self->ids->snapshot;
    for (size_t i = 0; i < 2 * snapshot->view_count; i++) {
        index_list docs =
            index_term(snapshot->views[i / 2].segment, i % 2 ? TERM_GRAPH : TERM_SOURCE, name);
        if (docs.count)
            add_rows(self, graph, i / 2, docs);
    }
    graph->has_own_rows = true;
    return graph->rows;
}

void dataset_list_named(dataset *self, ld_buf *graphs) {
    if (!self->given.named.is_given)
        visit_names(self, note_graph);
    for (size_t i = 0; i < ld_table_count(&self->by_name); i++) {
        graph_info *graph = ld_table_record_at(&self->by_name, i);
        if (graph->is_named)
            *LD_BUF_PUSH(graphs, graph_info *) = graph;
    }
}
