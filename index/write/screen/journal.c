/* Takes what is withheld out of the journal, which also has the versions that are no longer stored.
 *
 * An earlier version may have had other parts, so these are looked for in the journal itself. But
 * the journal does not tell who shared them, and one label may be a different blank node in each
 * version. Where it has such a part, all that is kept of the source therefore goes, since a revert
 * from the rest could be wrong.
 */
#include "index/write/screen/state.h"

typedef enum {
    LOSES_NOTHING,
    LOSES_COPIES, /* which cannot be told from those of a withheld part */
    LOSES_ALL
} source_loss;

typedef struct {
    const screen *owner;
    const store_snapshot *rows; /* as the change leaves them */
    ld_table losses;            /* a source_loss for each source */
    ld_table targets;           /* of withheld statements: whether the journal has it as a part */
    bool has_new_targets;
} purge;

static bool is_earlier_part(const purge *self, ld_span node) {
    const bool *is_part = ld_table_find(&self->targets, node);
    return is_part && *is_part;
}

static bool is_withheld_node(const purge *self, ld_span node) {
    return is_earlier_part(self, node) || screen_rule_of_node(self->owner, node);
}

static bool is_withheld(const purge *self, const journal_statement *step) {
    return is_withheld_node(self, step->quad.subject) ||
           (!(step->flags & JOURNAL_NEW_SOURCE) && screen_rule_of_quad(self->owner, &step->quad));
}

static void add_loss(purge *self, ld_span source, source_loss loss) {
    source_loss *known = ld_table_add(&self->losses, source);
    *known = MAX(*known, loss);
}

/* The screen has judged the nodes that are, or just were, in the store. */
static void add_target(purge *self, ld_span node) {
    if (ld_table_find(&self->targets, node) || screen_rule_of_node(self->owner, node) ||
        store_find_row(self->rows, node, &(const store_view *){0}, &(uint32_t){0}))
        return;
    ld_table_add(&self->targets, node);
    self->has_new_targets = true;
}

static bool survey_entry(void *context, journal_entry *entry) {
    purge *self = context;
    bool *is_part = ld_table_find(&self->targets, entry->subject);
    if (is_part && entry->change == JOURNAL_UNLISTED)
        *is_part = true;
    for (journal_statement step = {0}; journal_next_statement(entry, &step);) {
        if (step.flags & (JOURNAL_NEW_SOURCE | JOURNAL_OF_PART) || !is_withheld(self, &step))
            continue;
        ld_span target = step.quad.object.is_literal ? LD_SPAN("") : step.quad.object.text;
        bool is_unsure = ld_node_is_blank(entry->subject) || ld_node_is_blank(target) ||
                         is_earlier_part(self, entry->subject);
        add_loss(self, step.source, is_unsure ? LOSES_ALL : LOSES_COPIES);
        if (target.size && !ld_node_is_blank(target))
            add_target(self, target);
    }
    return true;
}

/* Whoever follows the store still has to learn of a removal. */
static bool keeps_entry(void *self, const journal_entry *entry) {
    return entry->change == JOURNAL_REMOVED || !is_withheld_node(self, entry->subject);
}

static bool keeps_statement(void *context, const journal_statement *step) {
    const purge *self = context;
    const source_loss *loss = ld_table_find(&self->losses, step->source);
    bool is_lost = loss && !(step->flags & JOURNAL_NEW_SOURCE) &&
                   (*loss == LOSES_ALL || step->flags & JOURNAL_OF_PART);
    return !is_lost && !is_withheld(self, step);
}

void screen_purge_journal(const screen *self, const store_snapshot *rows, catalog_txn *txn) {
    purge work = {self, rows, LD_TABLE_OF(source_loss), LD_TABLE_OF(bool), true};
    for (size_t i = 0; i < ld_table_count(&self->rules); i++) {
        const ld_table *sources = &((screen_rule *)ld_table_record_at(&self->rules, i))->sources;
        for (size_t at = 0; at < ld_table_count(sources); at++)
            add_loss(&work, ld_table_text(sources, ld_table_record_at(sources, at)), LOSES_COPIES);
    }
    for (int depth = 0; work.has_new_targets && depth <= PART_DEPTH; depth++) {
        work.has_new_targets = false;
        journal_scan(txn, (journal_place){0}, survey_entry, &work);
    }
    journal_purge(txn, &(journal_filter){keeps_entry, keeps_statement, &work});
    for (size_t i = 0; i < ld_table_count(&work.losses); i++) {
        const source_loss *loss = ld_table_record_at(&work.losses, i);
        if (*loss == LOSES_ALL)
            journal_forget_source(txn, ld_table_text(&work.losses, loss));
    }
    ld_table_free(&work.losses);
    ld_table_free(&work.targets);
}
