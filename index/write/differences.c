#include "index/write/differences.h"

#include "index/measures.h"

#include <stdlib.h>

struct differences {
    const job *work;
    const round_plan *plan;
    journal_piece piece;

    /* Of the row at hand. */
    const atom *source;
    ld_buf new_sources; /* slot numbers, which may repeat */
    int blank_links;    /* those that came, less those that went */
    bool is_visible;
    bool needs_entry; /* for its source to be reverted */
};

differences *differences_new(const job *work, const round_plan *plan) {
    differences self = {.work = work, .plan = plan, .piece.draft = work->journal};
    return work->journal ? g_memdup2(&self, sizeof self) : NULL;
}

void differences_free(differences *self) {
    if (!self)
        return;
    journal_piece_finish(&self->piece);
    ld_buf_free(&self->new_sources);
    g_free(self);
}

static void add_new_source(differences *self, uint32_t slot) {
    size_t count = LD_BUF_COUNT(&self->new_sources, uint32_t);
    if (!count || LD_BUF_ITEMS(&self->new_sources, uint32_t)[count - 1] != slot)
        *LD_BUF_PUSH(&self->new_sources, uint32_t) = slot;
}

static void put_statement(differences *self, const statement *fact, bool came) {
    journal_statement noted = {
        .quad = {.predicate = fact->property->text,
                 .object = {statement_text(fact), fact->tag ? fact->tag->text : LD_SPAN(""),
                            fact->is_literal},
                 .graph = fact->origin->graph},
        .source = fact->origin->source->text,
        .flags = (came ? JOURNAL_CAME : 0) | (fact->flavour == ROW_STATED ? 0 : JOURNAL_OF_PART) |
                 (self->work->is_edit ? JOURNAL_IN_EDIT : 0) |
                 (statement_is_name(fact) ? JOURNAL_IS_NAME : 0)};
    journal_put_statement(&self->piece, &noted);
}

void differences_add(differences *self, const statement *fact, bool came) {
    if (!self || (fact->flavour != ROW_STATED && fact->flavour != ROW_COPIED) ||
        journal_draft_is_full(self->piece.draft) ||
        (fact->flavour == ROW_COPIED && is_measure(fact->property->text)))
        return;
    uint32_t slot = fact->origin->source->slot;
    if (!self->source || (self->source->slot == ATOM_NO_SLOT && slot != ATOM_NO_SLOT))
        self->source = fact->origin->source;
    /* A document's blank nodes may be numbered anew in each version. What they say is copied. */
    bool is_blank = !fact->is_literal && ld_node_is_blank(statement_text(fact));
    self->blank_links += is_blank ? came ? 1 : -1 : 0;
    self->is_visible |= !is_blank;
    bool is_stated = fact->flavour == ROW_STATED;
    /* A later round finds the first one's differences again, if another commit came between. */
    if (slot == ATOM_NO_SLOT || (is_stated && !self->plan->is_first) ||
        self->work->slots[slot].only_withholds)
        return;
    if (self->work->slots[slot].outcome.existed || !came) {
        if (is_stated || !is_blank)
            put_statement(self, fact, came);
        self->needs_entry |= is_stated;
    } else {
        add_new_source(self, slot);
    }
}

static int compare_slots(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void put_new_sources(differences *self) {
    uint32_t *slots = LD_BUF_ITEMS(&self->new_sources, uint32_t);
    size_t count = LD_BUF_COUNT(&self->new_sources, uint32_t);
    if (count > 1)
        qsort(slots, count, sizeof *slots, compare_slots);
    for (size_t i = 0; i < count; i++)
        if (!i || slots[i] != slots[i - 1])
            journal_put_statement(
                &self->piece,
                &(journal_statement){.source = self->work->slots[slots[i]].source->text,
                                     .flags = JOURNAL_CAME | JOURNAL_NEW_SOURCE});
}

static journal_change change_of(const differences *self, uint8_t was, uint8_t is) {
    bool was_entity = !(was & (ROW_IS_PART | ROW_IS_PLACEHOLDER));
    bool is_entity = !(is & (ROW_IS_PART | ROW_IS_PLACEHOLDER));
    if (was_entity != is_entity)
        return is_entity ? JOURNAL_ADDED : JOURNAL_REMOVED;
    return is_entity && (self->is_visible || self->blank_links) ? JOURNAL_CHANGED
                                                                : JOURNAL_UNLISTED;
}

void differences_end_row(differences *self, ld_span subject, uint8_t was, uint8_t is) {
    if (!self)
        return;
    journal_change change = change_of(self, was, is);
    if ((change != JOURNAL_UNLISTED || self->needs_entry) &&
        !journal_draft_is_full(self->piece.draft)) {
        put_new_sources(self);
        journal_put_entry(&self->piece, subject, change,
                          self->source ? self->source->text : LD_SPAN(""));
    }
    journal_drop_statements(&self->piece);
    self->new_sources.size = 0;
    self->source = NULL;
    self->blank_links = 0;
    self->is_visible = self->needs_entry = false;
}
