#include "query/table/cells.h"

#include "query/record/record.h"
#include "scan/rows/walk.h"

#include <stdlib.h>

void cell_reader_open(cell_reader *self, session *access, const label_languages *languages) {
    *self = (cell_reader){
        .access = access, .languages = languages, .properties = LD_TABLE_OF(uint64_t)};
}

void cell_reader_close(cell_reader *self) {
    ld_table_free(&self->properties);
}

void cell_reader_add(cell_reader *self, tree_set properties) {
    if (self->count == CELLS_MAX_COLUMNS) {
        session_fail(self->access, LD_USAGE, "there may be at most %d columns", CELLS_MAX_COLUMNS);
        return;
    }
    for (size_t i = 0; i < properties.count; i++)
        *(uint64_t *)ld_table_add(&self->properties, properties.items[i]) |= 1ULL << self->count;
    self->count++;
}

static void add_value(cell_reader *self, cell *values, ld_term term, ld_span label) {
    session *access = self->access;
    if (!term.is_literal)
        term.text = ld_arena_copy(access->arena, ld_node_to_iri(term.text, &access->scratch));
    *LIST_PUSH(access->arena, values) = (cell_value){term, label};
}

/* A link to a list gives its members, and a link to a part gives what that stands for. */
static void add_object(cell_reader *self, cell *values, ld_span subject, ld_term object) {
    if (object.is_literal) {
        add_value(self, values, object, LD_SPAN(""));
        return;
    }
    record_value_list found = {0};
    record_add_values(self->access, self->languages, subject, object, &found);
    for (size_t i = 0; i < found.count; i++)
        add_value(self, values, found.items[i].term, found.items[i].label);
    values->has_list |= found.count > 1;
}

static void add_statement(cell_reader *self, cell *values, backend_rows *rows,
                          const row_statement *statement) {
    session *access = self->access;
    ld_term object = statement->object;
    object.text = ld_arena_copy(
        access->arena, object.is_literal ? object.text : rows->node(rows, statement->node));
    object.tag = ld_arena_copy(access->arena, object.tag);
    if (statement->property.role == LD_ROLE_TYPE && !object.is_literal &&
        !ld_node_is_blank(object.text))
        add_value(self, values, object,
                  summary_of_term(access, self->languages, object.text).label);
    else
        add_object(self, values, rows->subject(rows), object);
}

static int compare_values(const void *a, const void *b) {
    return walk_compare_objects(&((const cell_value *)a)->term, &((const cell_value *)b)->term);
}

static void keep_first_of_each(cell *values) {
    g_auto(ld_table) seen = LD_TABLE_OF(uint64_t);
    size_t kept = 0;
    for (size_t i = 0; i < values->count; i++)
        if (!(*(uint64_t *)ld_table_add(&seen, values->items[i].term.text))++)
            values->items[kept++] = values->items[i];
    values->count = kept;
}

static void drop_repeats(cell *values) {
    if (values->has_list)
        keep_first_of_each(values);
    if (values->has_list || values->count < 2)
        return;
    qsort(values->items, values->count, sizeof *values->items, compare_values);
    size_t kept = 1;
    for (size_t i = 1; i < values->count; i++)
        if (compare_values(&values->items[kept - 1], &values->items[i]) != 0)
            values->items[kept++] = values->items[i];
    values->count = kept;
}

void cell_reader_read(cell_reader *self, backend_rows *rows) {
    memset(self->cells, 0, self->count * sizeof *self->cells);
    uint32_t property = UINT32_MAX;
    const uint64_t *columns = NULL;
    row_statement statement;
    while (self->count && rows->next(rows, &statement) &&
           statement.property.flavour <= ROW_COPIED) {
        if (statement.property_id != property)
            columns = ld_table_find(&self->properties, statement.property.text);
        property = statement.property_id;
        for (uint64_t left = columns ? *columns : 0; left; left &= left - 1)
            add_statement(self, &self->cells[__builtin_ctzll(left)], rows, &statement);
    }
    for (size_t i = 0; i < self->count; i++)
        drop_repeats(&self->cells[i]);
}

void cell_reader_follow(cell_reader *self, size_t column, path_graph *graph, path_value *start) {
    path_values found = path_graph_values(graph, start);
    cell *values = &self->cells[column];
    /* Parts come first, so that a list gives its members their order. */
    for (size_t i = 0; i < found.count; i++)
        if (path_graph_is_part(graph, found.items[i]))
            add_object(self, values, start->term.text, found.items[i]->term);
    for (size_t i = 0; i < found.count; i++)
        if (!path_graph_is_part(graph, found.items[i]) && !path_value_is_bound(found.items[i]))
            add_object(self, values, start->term.text, found.items[i]->term);
    /* A span of time reads better as "ca. 1889" than as its first and last days. */
    for (size_t i = 0, shown = values->count; !shown && i < found.count; i++)
        add_object(self, values, start->term.text, found.items[i]->term);
    drop_repeats(values);
}
