#include "searchd/publish/graph.h"

#include "base/budget.h"

enum {
    MAX_PARTS = 2000, /* named ones, which have documents of their own too */
    STATEMENT_STEPS = 50,
};

typedef enum {
    NODE_NEW,
    NODE_OWN, /* a subject of the document, or a blank node that belongs to one */
    NODE_PART,
} node_kind;

void graph_writer_open(graph_writer *self, session *access, ld_rdf_writer *writer) {
    *self = (graph_writer){.access = access,
                           .rows = access->data->rows(access->data),
                           .writer = writer,
                           .met = LD_TABLE_OF(uint64_t),
                           .blanks = blank_labeller_of(access)};
}

void graph_writer_forget(graph_writer *self) {
    ld_table_free(&self->met);
    blank_labeller_clear(&self->blanks);
    self->written = 0;
}

void graph_writer_close(graph_writer *self) {
    graph_writer_forget(self);
    ld_buf_free(&self->subject);
    ld_buf_free(&self->last);
    ld_arena_free(&self->labels);
}

static void meet(graph_writer *self, ld_span node, node_kind kind) {
    uint64_t *known = ld_table_add(&self->met, node);
    *known = *known ? *known : kind;
}

static bool is_named_part(graph_writer *self, ld_span node) {
    backend_rows *rows = session_name_rows(self->access);
    const backend_row *row = ld_node_is_blank(node) ? NULL : rows->find(rows, node);
    return row && row->flags & ROW_IS_PART;
}

/* The same triple from several sources is adjacent in a row. */
static bool repeats(graph_writer *self, const ld_quad *quad) {
    ld_buf *last = &self->last;
    size_t before = last->size;
    ld_buf_put_sized(last, quad->predicate);
    ld_buf_put_byte(last, quad->object.is_literal);
    ld_buf_put_sized(last, quad->object.tag);
    ld_buf_put_span(last, quad->object.text);
    ld_span both = ld_buf_span(last), newer = ld_span_from(both, before);
    bool same = newer.size == before && ld_span_starts(both, newer);
    memmove((char *)both.data, newer.data, last->size = newer.size);
    return same;
}

typedef struct {
    bool skips_blanks, follows_blanks;
    size_t *parts_left; /* NULL if named parts are not wanted */
} row_plan;

static void follow(graph_writer *self, ld_span node, const row_plan *plan) {
    if (plan->follows_blanks && ld_node_is_blank(node)) {
        meet(self, node, NODE_OWN);
    } else if (plan->parts_left && *plan->parts_left && !ld_table_find(&self->met, node) &&
               is_named_part(self, node)) {
        --*plan->parts_left;
        meet(self, node, NODE_PART);
    }
}

static void write_stated(graph_writer *self, const row_statement *read, const row_plan *plan) {
    ld_quad quad = {ld_buf_span(&self->subject), read->property.text, read->object, LD_SPAN("")};
    if (!quad.object.is_literal)
        quad.object.text = self->rows->node(self->rows, read->node);
    bool is_blank = !quad.object.is_literal && ld_node_is_blank(quad.object.text);
    if ((is_blank && plan->skips_blanks) ||
        (self->skips_triple_terms && ld_term_is_triple(&quad.object)) || repeats(self, &quad))
        return;
    ld_quad shown = quad;
    ld_arena_reset(&self->labels);
    if (plan->follows_blanks)
        blank_labeller_edit(&self->blanks, &shown, &self->labels);
    ld_rdf_write(self->writer, &shown);
    if (!quad.object.is_literal)
        follow(self, quad.object.text, plan);
}

static void write_open_row(graph_writer *self, ld_span subject, const row_plan *plan) {
    self->subject.size = self->last.size = 0;
    ld_buf_put_span(&self->subject, subject);
    for (row_statement read;
         ld_budget_spend(STATEMENT_STEPS) && self->rows->next(self->rows, &read);) {
        if (read.property.flavour == ROW_STATED)
            write_stated(self, &read, plan);
        else if (!plan->parts_left)
            break;
        else if (read.property.flavour == ROW_CLAIMED && read.node != ROW_NO_NODE)
            /* A part that points at its record. */
            follow(self, self->rows->node(self->rows, read.node),
                   &(row_plan){.parts_left = plan->parts_left});
    }
}

void graph_write_row(graph_writer *self, ld_span subject, backend_ref row) {
    self->rows->open(self->rows, row);
    write_open_row(self, subject, &(row_plan){0});
}

static void write_all_met(graph_writer *self, size_t *parts_left) {
    for (; self->written < ld_table_count(&self->met); self->written++) {
        const uint64_t *kind = ld_table_record_at(&self->met, self->written);
        ld_span node = ld_table_text(&self->met, kind);
        if (self->rows->find(self->rows, node))
            write_open_row(self, node, &(row_plan){*kind == NODE_PART, true, parts_left});
    }
}

void graph_write_with_blanks(graph_writer *self, ld_span subject) {
    meet(self, subject, NODE_OWN);
    write_all_met(self, NULL);
}

void graph_write_document(graph_writer *self, tree_set subjects) {
    size_t parts_left = MAX_PARTS;
    for (size_t i = 0; i < subjects.count; i++)
        meet(self, subjects.items[i], NODE_OWN);
    write_all_met(self, &parts_left);
}
