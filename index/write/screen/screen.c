#include "index/write/screen/state.h"

#include "base/rdf/triple_term.h"

screen *screen_new(catalog_txn *txn, const withheld_rule *added, size_t added_count) {
    screen *self = g_new(screen, 1);
    *self = (screen){.version = withheld_version(txn),
                     .rules = LD_TABLE_OF(screen_rule),
                     .properties = LD_TABLE_OF(screen_rule *),
                     .nodes = LD_TABLE_OF(screen_node),
                     .doubted = LD_TABLE_OF(screen_rule *),
                     .adds_rules = added_count > 0};
    g_mutex_init(&self->sources_lock);
    screen_start_list(self, txn, added, added_count);
    return self;
}

void screen_free(screen *self) {
    for (size_t i = 0; i < ld_table_count(&self->rules); i++)
        ld_table_free(&((screen_rule *)ld_table_record_at(&self->rules, i))->sources);
    ld_table_free(&self->rules);
    ld_table_free(&self->properties);
    ld_table_free(&self->nodes);
    ld_table_free(&self->doubted);
    g_mutex_clear(&self->sources_lock);
    g_free(self);
}

bool screen_is_current(const screen *self, catalog_txn *txn) {
    return self->version == withheld_version(txn);
}

bool screen_prepare(screen *self, job *work, sorter *subjects, ld_table *sources, ld_error *error) {
    /* Until it is set again, the loader gives every statement. */
    work->screen = NULL;
    if (self->is_whole && !ld_table_count(&self->rules))
        return true;
    g_autoptr(catalog_txn) txn = catalog_read(work->target, error);
    if (!txn)
        return false;
    screen_recall_input(self, txn, work);
    loader *rows = loader_new(work);
    screen_find_parts(self, txn, work, rows);
    screen_list_stored(self, work, rows, subjects, sources);
    loader_free(rows);
    work->screen = self;
    work->is_edit |= self->takes_stored;
    return catalog_check(txn, error);
}

/* ---- Judging statements ---- */

screen_rule *screen_rule_of_property(const screen *self, ld_span property) {
    screen_rule **rule =
        ld_table_count(&self->properties) ? ld_table_find(&self->properties, property) : NULL;
    return rule ? *rule : NULL;
}

screen_rule *screen_rule_of_node(const screen *self, ld_span node) {
    if (G_UNLIKELY(ld_node_is_triple(node))) {
        g_auto(ld_arena) arena = {0};
        ld_quad parts;
        return ld_triple_parts(node, &arena, &parts) ? screen_rule_of_quad(self, &parts) : NULL;
    }
    const screen_node *known =
        ld_table_count(&self->nodes) ? ld_table_find(&self->nodes, node) : NULL;
    return known && known->is_withheld ? known->rule : NULL;
}

static screen_rule *rule_of_pair(const screen *self, ld_span property, ld_span object,
                                 bool is_literal) {
    screen_rule *rule = screen_rule_of_property(self, property);
    return rule || is_literal ? rule : screen_rule_of_node(self, object);
}

screen_rule *screen_rule_of_quad(const screen *self, const ld_quad *quad) {
    screen_rule *rule = screen_rule_of_node(self, quad->subject);
    return rule ? rule
                : rule_of_pair(self, quad->predicate, quad->object.text, quad->object.is_literal);
}

screen_rule *screen_rule_of(const screen *self, ld_span subject, const statement *fact) {
    return screen_rule_of_quad(self, &(ld_quad){subject,
                                                fact->property->text,
                                                {statement_text(fact), {0}, fact->is_literal},
                                                {0}});
}

bool screen_withholds(const screen *self, ld_span subject, const statement *fact) {
    return fact->origin->source->slot != ATOM_NO_SLOT && screen_rule_of(self, subject, fact);
}

static void note_source(screen *self, screen_rule *rule, const atom *source) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->sources_lock);
    ld_table_add(&rule->sources, source->text);
    self->has_withheld = true;
}

void screen_row(screen *self, draft_row *row) {
    screen_rule *of_subject = screen_rule_of_node(self, row->subject);
    if (of_subject)
        row->flags &= ~ROW_USED_AS_CLASS;
    if (row->flags & ROW_USED_AS_PROPERTY && screen_rule_of_property(self, row->subject))
        row->flags &= ~ROW_USED_AS_PROPERTY;
    size_t kept = 0;
    for (size_t i = 0; i < statements_count(&row->statements); i++) {
        const statement *fact = statements_at(&row->statements, i);
        screen_rule *rule = of_subject ? of_subject
                                       : rule_of_pair(self, fact->property->text,
                                                      statement_text(fact), fact->is_literal);
        if (rule && fact->origin->source->slot != ATOM_NO_SLOT)
            note_source(self, rule, fact->origin->source);
        else
            *statements_at(&row->statements, kept++) = *fact;
    }
    row->statements.size = kept * sizeof(statement);
}

/* ---- The commit ---- */

bool screen_has_withheld(const screen *self) {
    return self->has_withheld;
}

uint64_t screen_stored_statements(const screen *self, withheld_rule rule) {
    const screen_rule *known = screen_find_rule(self, rule);
    return known ? known->taken : 0;
}

void screen_record(const screen *self, const job *work, catalog_txn *txn) {
    for (size_t i = 0; i < ld_table_count(&self->rules); i++) {
        const screen_rule *each = ld_table_record_at(&self->rules, i);
        if (each->is_added)
            withheld_add(txn, each->rule);
        for (size_t at = 0; at < ld_table_count(&each->sources); at++)
            withheld_note_source(
                txn, each->rule,
                ld_table_text(&each->sources, ld_table_record_at(&each->sources, at)));
    }
    for (size_t i = 0; i < ld_table_count(&self->nodes); i++) {
        const screen_node *node = screen_node_at(self, i);
        if (node->is_worth_noting && !(node->is_stored && node->stored_lead == node->lead))
            withheld_note_part(txn, &(withheld_part){ld_table_text(&self->nodes, node),
                                                     node->rule->rule, node->lead});
    }
    if (self->adds_rules || self->takes_stored)
        screen_purge_journal(self, &work->draft.now, txn);
}
