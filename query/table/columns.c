#include "query/table/columns.h"

#include "base/json.h"
#include "base/text.h"
#include "query/answer/answer.h"

static bool has_column(const column_set *self, search_format format, ld_span name) {
    for (size_t i = 0; i < self->names.count; i++)
        if (ld_span_equal(self->names.items[i], name))
            return true;
    /* Every row starts with these two. */
    return ld_span_is_word(name, "iri") ||
           (format == SEARCH_AS_CSV && ld_span_is_word(name, "label"));
}

void columns_open(column_set *self, session *access, const search_request *request) {
    *self = (column_set){0};
    cell_reader_open(&self->reader, access, &request->languages);
    span_list asked = split_names(access, request->columns);
    for (size_t i = 0; i < asked.count && !access->failed; i++) {
        if (has_column(self, request->format, asked.items[i]))
            continue;
        const property_path *path = path_for(access, "columns", asked.items[i]);
        cell_reader_add(&self->reader,
                        path && path_is_direct(path) ? path->properties : (tree_set){0});
        if (access->failed)
            return;
        self->paths[self->names.count] = path;
        span_list_add(&self->names, access->arena, asked.items[i]);
    }
}

void columns_close(column_set *self) {
    for (size_t i = 0; i < self->names.count; i++)
        path_graph_close(&self->graphs[i]);
    cell_reader_close(&self->reader);
}

void columns_refuse_documents(column_set *self) {
    if (self->names.count)
        session_fail(self->reader.access, LD_USAGE, "columns: they do not apply to documents");
}

static void load_graph(path_graph *graph, tree_set subjects) {
    for (size_t i = 0; i < subjects.count; i++)
        path_graph_start(graph, subjects.items[i]);
    path_graph_load(graph, NULL);
}

void columns_load(column_set *self, tree_set subjects) {
    for (size_t column = 0; column < self->names.count; column++) {
        if (path_is_direct(self->paths[column]))
            continue;
        path_graph_close(&self->graphs[column]);
        path_graph_open(&self->graphs[column], self->reader.access, self->paths[column]);
        load_graph(&self->graphs[column], subjects);
    }
}

void columns_read(column_set *self, backend_rows *rows, size_t place) {
    cell_reader_read(&self->reader, rows);
    for (size_t column = 0; column < self->names.count; column++) {
        path_graph *graph = &self->graphs[column];
        if (!path_is_direct(self->paths[column]))
            cell_reader_follow(&self->reader, column, graph, path_graph_starts(graph).items[place]);
    }
}

static bool has_any_value(path_graph *graph) {
    path_values starts = path_graph_starts(graph);
    for (size_t i = 0; i < starts.count; i++)
        if (path_graph_values(graph, starts.items[i]).count)
            return true;
    return false;
}

void columns_note_empty(column_set *self, tree_set subjects, const char *rows) {
    session *access = self->reader.access;
    for (size_t column = 0; column < self->names.count; column++) {
        const property_path *path = self->paths[column];
        if (!path)
            continue;
        g_auto(path_graph) graph;
        path_graph_open(&graph, access, path);
        graph.room = path_is_direct(path) ? 1 : SIZE_MAX;
        load_graph(&graph, subjects);
        if (!has_any_value(&graph))
            note_absent(access, self->reader.languages,
                        &(absent_name){"columns", self->names.items[column], path, rows, subjects});
    }
}

/* The text of a path's values would go with its graph. */
static const cell *kept_cells(const column_set *self, ld_arena *arena) {
    cell *cells = LD_ARENA_NEW(arena, cell, self->names.count);
    for (size_t column = 0; column < self->names.count; column++) {
        cells[column] = self->reader.cells[column];
        for (size_t i = 0; !path_is_direct(self->paths[column]) && i < cells[column].count; i++) {
            cell_value *value = &cells[column].items[i];
            value->term.text = ld_arena_copy(arena, value->term.text);
            value->term.tag = ld_arena_copy(arena, value->term.tag);
            value->label = ld_arena_copy(arena, value->label);
        }
    }
    return cells;
}

void columns_add_to_page(session *access, const search_request *request, search_answer *answer) {
    g_auto(column_set) self;
    columns_open(&self, access, request);
    if (answer->kind == SEARCH_DOCUMENTS)
        columns_refuse_documents(&self);
    if (access->failed)
        return;
    answer->columns = span_list_items(&self.names);
    span_list subjects = subjects_of_hits(access, answer);
    columns_load(&self, span_list_items(&subjects));
    backend_rows *rows = access->data->rows(access->data);
    for (size_t i = 0; i < subjects.count; i++) {
        if (!rows->find(rows, subjects.items[i]))
            continue;
        columns_read(&self, rows, i);
        answer->hits[i].cells = kept_cells(&self, access->arena);
    }
    columns_note_empty(&self, span_list_sorted(&subjects), "these hits");
}

static void put_json_value(ld_json *json, const cell_value *value) {
    ld_span language = ld_tag_language(value->term.tag);
    ld_json_object(json, NULL);
    ld_json_span(json, "value", value->term.text);
    if (!value->term.is_literal)
        ld_json_span(json, "label", value->label);
    else if (language.size)
        ld_json_span(json, "language", language);
    else if (value->term.tag.size)
        ld_json_span(json, "datatype", value->term.tag);
    if (ld_tag_direction(value->term.tag).size)
        ld_json_span(json, "direction", ld_tag_direction(value->term.tag));
    ld_json_end_object(json);
}

void columns_json(ld_json *json, tree_set names, const cell *cells) {
    ld_json_object(json, "columns");
    for (size_t column = 0; column < names.count; column++) {
        ld_json_array(json, names.items[column].data);
        for (size_t i = 0; i < cells[column].count; i++)
            put_json_value(json, &cells[column].items[i]);
        ld_json_end_array(json);
    }
    ld_json_end_object(json);
}
