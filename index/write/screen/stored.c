/* Finds the stored statements that must go: all those of an added rule, and those of a part that
 * the input has only now tied to something withheld. The index gives the rows that may have any. */
#include "index/write/screen/state.h"

/* The rows of one view that are to be read. */
typedef struct {
    const store_view *view;
    uint64_t *bits; /* NULL while there are none */
} row_marks;

static void mark_links(row_marks *marks, index_links links) {
    while (index_links_next(&links))
        draft_mark_list(marks->view, links.docs, &marks->bits);
}

static void mark_added_properties(const screen *self, row_marks *marks) {
    for (size_t i = 0; i < ld_table_count(&self->properties); i++) {
        const screen_rule *rule = *(screen_rule **)ld_table_record_at(&self->properties, i);
        index_property property;
        if (rule->is_added &&
            index_property_find(marks->view->segment, rule->rule.iri, ROW_STATED, &property))
            draft_mark_list(marks->view, property.docs, &marks->bits);
    }
}

static void mark_reached_nodes(const screen *self, row_marks *marks) {
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, marks->view->segment, SECTION_SUBJECTS);
    for (size_t i = 0; i < ld_table_count(&self->nodes); i++) {
        const screen_node *node = screen_node_at(self, i);
        if (!node->is_reached || !node->is_withheld)
            continue;
        ld_span text = ld_table_text(&self->nodes, node);
        if (dictionary_find(&subjects, text))
            draft_mark_row(marks->view, subjects.ordinal, &marks->bits);
        mark_links(marks, index_links_find(marks->view->segment, text));
    }
}

static void mark_triple_terms(const screen *self, row_marks *marks) {
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, marks->view->segment, SECTION_NODES);
    for (bool more = dictionary_seek(&nodes, LD_SPAN("<")); more && ld_node_is_triple(nodes.key);
         more = dictionary_next(&nodes))
        if (screen_rule_of_node(self, nodes.key))
            mark_links(marks, index_links_at(&nodes));
}

/* Frees the marks. */
static void visit_marked(row_marks *marks, loader *rows, stored_visitor *visit, void *context) {
    g_autofree uint64_t *bits = marks->bits;
    g_auto(ld_arena) text = {0};
    g_auto(ld_buf) facts = {0};
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, marks->view->segment, SECTION_SUBJECTS);
    for (uint32_t doc = 0; bits && doc < marks->view->row_count; doc++) {
        if (!(bits[doc / 64] >> doc % 64 & 1) || store_is_deleted(marks->view, doc) ||
            !dictionary_seek_ordinal(&subjects, doc))
            continue;
        ld_arena_reset(&text);
        facts.size = 0;
        loader_read(rows, (row_place){marks->view, doc, 0}, &text, &facts);
        for (size_t i = 0; i < statements_count(&facts); i++) {
            const statement *fact = statements_at(&facts, i);
            if (fact->flavour == ROW_STATED && !fact->origin->source->replaced)
                visit(context, subjects.key, fact);
        }
    }
}

void screen_visit_added_properties(const screen *self, const job *work, loader *rows,
                                   stored_visitor *visit, void *context) {
    for (size_t i = 0; i < work->draft.now.view_count; i++) {
        row_marks marks = {&work->draft.now.views[i], NULL};
        mark_added_properties(self, &marks);
        visit_marked(&marks, rows, visit, context);
    }
}

typedef struct {
    screen *owner;
    sorter *subjects;
    ld_table *sources;
    ld_buf last_subject;
} listing;

static void list_if_withheld(void *context, ld_span subject, const statement *fact) {
    listing *self = context;
    screen_rule *rule = screen_rule_of(self->owner, subject, fact);
    if (!rule)
        return;
    rule->taken++;
    self->owner->takes_stored = true;
    if (fact->origin->source->slot == ATOM_NO_SLOT)
        ld_table_add(self->sources, fact->origin->source->text);
    if (ld_span_equal(subject, ld_buf_span(&self->last_subject)))
        return;
    self->last_subject.size = 0;
    ld_buf_put_span(&self->last_subject, subject);
    sorter_add(self->subjects, 0, subject, LD_SPAN(""));
}

void screen_list_stored(screen *self, const job *work, loader *rows, sorter *subjects,
                        ld_table *sources) {
    listing list = {self, subjects, sources, {0}};
    for (size_t i = 0; i < work->draft.now.view_count; i++) {
        row_marks marks = {&work->draft.now.views[i], NULL};
        mark_added_properties(self, &marks);
        mark_reached_nodes(self, &marks);
        if (self->adds_rules)
            mark_triple_terms(self, &marks);
        visit_marked(&marks, rows, list_if_withheld, &list);
    }
    ld_buf_free(&list.last_subject);
    /* A class or a property has a row even if nothing is stated about it. */
    for (size_t i = 0; i < ld_table_count(&self->rules); i++) {
        const screen_rule *rule = ld_table_record_at(&self->rules, i);
        if (rule->is_added)
            sorter_add(subjects, 0, rule->rule.iri, LD_SPAN(""));
    }
}
