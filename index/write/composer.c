#include "index/write/composer.h"

#include "index/write/derive.h"
#include "index/write/differences.h"
#include "index/write/screen.h"
#include "index/write/tally.h"

/* A row is composed in memory, and its offsets have 32 bits. docs/storage.md states these. */
enum {
    MOST_ROW_STATEMENTS = 32000000,
    MOST_ROW_BYTES = 1 << 30
};
/* Any number of entities may share a part, and each gets its own copy. docs/storage.md states
 * these. */
enum {
    COPIED_BYTES_PER_CHANGE = 32 << 20,
    COPIED_BYTES_PER_INPUT_BYTE = 16
};
enum {
    KEPT_BUFFER_BYTES = 4 << 20
};

struct composer {
    job *work;
    const round_plan *plan;
    unsigned lane;
    tally *counts; /* or NULL */
    differences *noted;
    loader *rows;
    part_finder *finder;
    deriver *deriving;
    size_t most_copied_bytes;

    ld_arena text;
    draft_row row;
    ld_buf old;      /* the stored row's statements */
    ld_buf removals; /* those of them that the input takes away */
    ld_buf below;    /* the ld_span of each link to a node below the subject */
    ld_buf scratch;
};

composer *composer_new(job *work, const round_plan *plan, unsigned lane) {
    composer *self = g_new(composer, 1);
    *self = (composer){.work = work,
                       .plan = plan,
                       .lane = lane,
                       .counts = plan->is_first && work->tallies ? tally_new(work, lane) : NULL,
                       .noted = differences_new(work, plan),
                       .rows = loader_new(work)};
    self->finder = part_finder_new(self->rows, work, plan->is_first);
    self->deriving = deriver_new(self->rows, self->finder, work->atoms);
    size_t input_bytes = work->input ? sorter_bytes(work->input) : 0;
    self->most_copied_bytes = COPIED_BYTES_PER_CHANGE + COPIED_BYTES_PER_INPUT_BYTE * input_bytes;
    return self;
}

void composer_free(composer *self) {
    g_clear_pointer(&self->counts, tally_free);
    differences_free(self->noted);
    deriver_free(self->deriving);
    part_finder_free(self->finder);
    loader_free(self->rows);
    ld_arena_free(&self->text);
    ld_buf_free(&self->row.statements);
    ld_buf_free(&self->old);
    ld_buf_free(&self->removals);
    ld_buf_free(&self->below);
    ld_buf_free(&self->scratch);
    g_free(self);
}

static void clear(ld_buf *buf) {
    if (buf->capacity > KEPT_BUFFER_BYTES)
        ld_buf_free(buf);
    buf->size = 0;
}

static bool check_size(const composer *self, ld_error *error) {
    if (statements_count(&self->row.statements) <= MOST_ROW_STATEMENTS &&
        self->text.held <= (size_t)MOST_ROW_BYTES * (self->old.size ? 2 : 1))
        return true;
    return ld_fail(
        error, LD_LIMIT,
        "one subject may have 32 million statements and 1 GiB of text, and %.*s has more",
        (int)MIN(self->row.subject.size, 200), self->row.subject.data);
}

/* Of the copies that a sorted list has from the sources that are being fed. */
static size_t copied_bytes(const ld_buf *list) {
    size_t bytes = 0;
    for (size_t i = statements_count(list); i-- && statements_at(list, i)->flavour != ROW_STATED;) {
        const statement *fact = statements_at(list, i);
        if (fact->flavour == ROW_COPIED && fact->origin->source->slot != ATOM_NO_SLOT)
            bytes += fact->size + COPY_OVERHEAD_BYTES;
    }
    return bytes;
}

static bool check_copies(composer *self, ld_error *error) {
    if (self->work->options.is_renewal)
        return true;
    size_t now = copied_bytes(&self->row.statements);
    size_t added = now ? now - MIN(now, copied_bytes(&self->old)) : 0;
    if (!added)
        return true;
    size_t before = atomic_fetch_add(&self->work->copied_bytes, added);
    if (before + added <= self->most_copied_bytes)
        return true;
    return ld_fail(
        error, LD_LIMIT,
        "many entities, such as %.*s, link to the same large parts, such as blank nodes, "
        "and copying these to each would take over %d times the size of the input; give "
        "those nodes labels or IRIs, or list their class as a record in the settings",
        (int)MIN(self->row.subject.size, 200), self->row.subject.data, COPIED_BYTES_PER_INPUT_BYTE);
}

/* `*asked` tells whether the subject was listed to be visited. */
static bool take_groups(composer *self, sorter_reader *groups, composed_row *composed, bool *asked,
                        ld_error *error) {
    draft_row *row = &self->row;
    const char *group = sorter_group(groups);
    row->subject = ld_arena_copy(&self->text, group_subject(group));
    do {
        composed->group_bytes += group_size(group);
        *asked |= group_body(group).size == 0 || feed_group_removes(group);
        if (!feed_group_removes(group))
            row->flags |= feed_unpack(group, self->work->atoms, self->work->slots, &self->text,
                                      &row->statements);
        if (!check_size(self, error))
            return false;
        sorter_next(groups);
    } while ((group = sorter_group(groups)) && ld_span_equal(group_subject(group), row->subject));
    if (!self->plan->is_first)
        row->flags |= loader_read_input(self->rows, row->subject, &self->text, &row->statements);
    return true;
}

typedef struct {
    const statement *claim;
    ld_span target;
    bool is_stated;
} claim_search;

static bool find_claim(void *context, const statement *fact) {
    claim_search *search = context;
    search->is_stated = fact->property == search->claim->property && !fact->is_literal &&
                        fact->origin->source == search->claim->origin->source &&
                        ld_span_equal(statement_text(fact), search->target);
    return !search->is_stated;
}

/* A claim stands for as long as its source states it in any graph. */
static bool is_removed(composer *self, const statement *fact) {
    if (!statements_contain(&self->removals, fact))
        return false;
    claim_search search = {fact, self->row.subject, false};
    if (fact->flavour == ROW_CLAIMED)
        loader_visit(self->rows, statement_text(fact), find_claim, &search);
    return !search.is_stated;
}

static void keep_old_statements(composer *self) {
    if (self->old.size)
        loader_read_removals(self->rows, self->row.subject, &self->text, &self->removals);
    bool has_new = self->row.statements.size > 0;
    for (size_t i = 0; i < statements_count(&self->old); i++) {
        const statement *fact = statements_at(&self->old, i);
        if ((fact->flavour == ROW_STATED || fact->flavour == ROW_CLAIMED) &&
            !fact->origin->source->replaced && !is_removed(self, fact))
            *LD_BUF_PUSH(&self->row.statements, statement) = *fact;
    }
    if (has_new)
        statements_sort(&self->row.statements, 0, &self->scratch);
}

static void count(const composer *self, const statement *fact, bool added) {
    differences_add(self->noted, fact, added);
    if (self->counts && fact->flavour == ROW_STATED && fact->origin->source->slot != ATOM_NO_SLOT)
        tally_add(self->counts, self->row.subject, fact, added ? 1 : -1);
}

static bool count_differences(const composer *self) {
    const ld_buf *now = &self->row.statements;
    bool differs = false;
    for (size_t was = 0, is = 0;
         was < statements_count(&self->old) || is < statements_count(now);) {
        int order = was == statements_count(&self->old) ? 1 : -1;
        if (order < 0 && is < statements_count(now))
            order = statement_compare(statements_at(&self->old, was), statements_at(now, is));
        if (order)
            count(self, order > 0 ? statements_at(now, is) : statements_at(&self->old, was),
                  order > 0);
        differs |= order != 0;
        was += order <= 0;
        is += order >= 0;
    }
    return differs;
}

static void add_dependant(void *context, ld_span subject) {
    composer *self = context;
    /* The first round visits every subject of the input, and reads others as they will be. */
    if (!self->plan->is_first || !loader_input_has(self->rows, subject))
        sorter_add(self->plan->dependants, self->lane, subject, LD_SPAN(""));
}

/* The targets of its claims, which copy from it, and the nodes that it may make parts of. */
static void add_linked_dependants(composer *self, const ld_buf *list, bool is_part) {
    ld_span subject = self->row.subject;
    for (size_t i = 0; i < statements_count(list); i++) {
        const statement *fact = statements_at(list, i);
        ld_span object = statement_text(fact);
        if (fact->flavour != ROW_STATED)
            break;
        if (fact->is_literal)
            continue;
        if (lies_below(object, subject))
            *LD_BUF_PUSH(&self->below, ld_span) = object;
        bool claims = role_is_claim(fact->property->role) ||
                      link_attaches(subject, fact->property, object) != ATTACHES_NOTHING;
        /* Replacing a source visits the targets of its claims. */
        if ((claims && !(self->plan->is_first && fact->origin->source->replaced)) ||
            (is_part && part_finder_are_siblings(self->finder, subject, object)))
            add_dependant(self, object);
    }
}

static bool links_to_blank(const ld_buf *list) {
    for (size_t i = 0; i < statements_count(list); i++)
        if (!statements_at(list, i)->is_literal &&
            ld_node_is_blank(statement_text(statements_at(list, i))))
            return true;
    return false;
}

static void add_dependants(composer *self, const composed_row *composed) {
    const draft_row *row = &self->row;
    bool is_part = (row->flags | composed->old.flags) & ROW_IS_PART;
    /* Edits and a site's shared nodes aside, all that links to a blank node is in its source, and
     * so is visited anyway. */
    bool has_owners = is_part && (!ld_node_is_blank(row->subject) || self->work->is_edit ||
                                  self->work->shares_blanks ||
                                  ld_span_starts(row->subject, LD_SPAN(LD_SITE_BLANK)));
    /* Someone else's change is already in the old row. And though a part's own row is unchanged,
     * the blank nodes below it may not be. */
    if (!composed->changed && !self->plan->catches_up &&
        !(self->plan->is_first && has_owners && links_to_blank(&row->statements)))
        return;
    /* A first load visits all that there is. */
    if (self->plan->is_first && !self->work->draft.now.view_count)
        return;
    add_linked_dependants(self, &self->old, is_part);
    add_linked_dependants(self, &row->statements, is_part);
    if (self->below.size)
        part_finder_visit_beyond(self->finder, row->subject, &self->below, add_dependant, self);
    clear(&self->below);
    /* The links that another job took away are no longer to be seen. */
    if (self->plan->catches_up)
        part_finder_visit_stored_below(self->finder, row->subject, add_dependant, self);
    if (has_owners)
        loader_visit_linkers(self->rows, row->subject, add_dependant, self);
    /* Nothing told the rows of this round that a stored entity would become a part, and their links
     * to it can be listed only once they are written. */
    if (has_owners && composed->old.view && !(composed->old.flags & ROW_IS_PART))
        sorter_add(self->plan->dependants, self->lane, row->subject,
                   (ld_span){(char[]){0, ROW_IS_PART}, 2});
}

static uint8_t rank_of(row_place place) {
    const char *rank = segment_bytes(place.view->ranks, SECTION_RANKS, place.doc, 1);
    return rank ? (uint8_t)*rank : 0;
}

bool composer_next(composer *self, sorter_reader *groups, composed_row *composed, ld_error *error) {
    draft_row *row = &self->row;
    *composed = (composed_row){0};
    ld_arena_reset(&self->text);
    clear(&row->statements);
    clear(&self->old);
    row->flags = 0;
    bool asked = false;
    if (!take_groups(self, groups, composed, &asked, error))
        return false;
    if (row->flags & ROW_IS_PART)
        loader_visit_linkers(self->rows, row->subject, add_dependant, self);
    row->flags &= ROW_USED;
    row_place old = composed->old = loader_find_next(self->rows, row->subject);
    if (!asked && !row->statements.size && !(row->flags & ~old.flags))
        return true;

    row->rank = old.view ? rank_of(old) : 0;
    if (!self->work->forgets_uses || !self->plan->is_first)
        row->flags |= old.flags & ROW_USED;
    if (old.view)
        loader_read(self->rows, old, &self->text, &self->old);
    keep_old_statements(self);
    if (self->work->screen)
        screen_row(self->work->screen, row);
    if (!check_size(self, error))
        return false;
    derive_row(self->deriving, row, &self->text);
    if (!check_copies(self, error))
        return false;
    bool exists = row->statements.size || row->flags & ROW_USED;
    composed->row = exists ? row : NULL;
    composed->changed = self->work->kind != JOB_CHANGE || count_differences(self) ||
                        (exists ? row->flags : 0) != old.flags;
    differences_end_row(self->noted, row->subject, old.view ? old.flags : ROW_IS_PLACEHOLDER,
                        exists ? row->flags : ROW_IS_PLACEHOLDER);
    if (self->plan->dependants)
        add_dependants(self, composed);
    clear(&self->old);
    clear(&self->scratch);
    return true;
}
