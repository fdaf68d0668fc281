/* Finds the parts of what is withheld, in two steps. The first follows withheld statements from
 * part to part. The second gives back each part that something else still links to.
 *
 * A link and the part that it leads to may come in different sources, at different times, and the
 * link is never stored. So the IRIs of parts, and of nodes that may yet turn out to be parts, are
 * kept as notes of their rule. */
#include "index/write/screen/state.h"

typedef struct {
    screen *owner;
    catalog_txn *txn;
    const job *work;
    loader *rows;
    part_finder *finder;
    ld_buf waiting;    /* screen_node *, which the step at hand has yet to read */
    screen_node *from; /* the node that is being read */
    ld_table linkers;  /* those that have been read */
    ld_arena text;
    ld_buf facts;
} part_search;

static ld_span text_of(const part_search *self, const screen_node *node) {
    return ld_table_text(&self->owner->nodes, node);
}

static void wait_for(part_search *self, screen_node *node) {
    *LD_BUF_PUSH(&self->waiting, screen_node *) = node;
}

static screen_node *next_waiting(part_search *self) {
    if (!self->waiting.size)
        return NULL;
    self->waiting.size -= sizeof(screen_node *);
    return LD_BUF_ITEMS(&self->waiting, screen_node *)[LD_BUF_COUNT(&self->waiting, screen_node *)];
}

static void visit_input(part_search *self, stored_visitor *visit) {
    const job *work = self->work;
    g_autoptr(sorter_reader) groups = sorter_reader_new((const sorter *[]){work->input}, 1);
    sorter_seek(groups, LD_SPAN(""));
    for (const char *group; (group = sorter_group(groups)); sorter_next(groups)) {
        if (feed_group_removes(group))
            continue;
        ld_arena_reset(&self->text);
        self->facts.size = 0;
        feed_unpack(group, work->atoms, work->slots, &self->text, &self->facts);
        for (size_t i = 0; i < statements_count(&self->facts); i++)
            if (statements_at(&self->facts, i)->flavour == ROW_STATED)
                visit(self, group_subject(group), statements_at(&self->facts, i));
    }
}

/* ---- Following withheld statements ---- */

static void reach(part_search *self, screen_rule *rule, ld_span target, uint8_t lead) {
    screen_recall(self->owner, self->txn, target);
    screen_node *node = ld_table_add(&self->owner->nodes, target);
    if (node->is_listed || (node->is_reached && !(lead & ~node->lead)))
        return;
    if (node->rule != rule && !(node->lead & LEAD_IS_PART)) {
        node->rule = rule;
        node->is_stored = false;
    }
    node->lead |= lead;
    node->is_reached = true;
    wait_for(self, node);
}

static void follow(part_search *self, screen_rule *rule, ld_span subject, const statement *link,
                   uint8_t lead) {
    ld_span target = statement_text(link);
    if (link->is_literal || ld_node_is_triple(target))
        return;
    if (link_attaches(subject, link->property, target) == ATTACHES_OBJECT)
        lead |= LEAD_ATTACHED;
    reach(self, rule, target, lead);
}

static void follow_if_withheld(void *context, ld_span subject, const statement *fact) {
    part_search *self = context;
    screen_rule *rule =
        fact->is_literal ? NULL : screen_rule_of_property(self->owner, fact->property->text);
    if (rule)
        follow(self, rule, subject, fact, 0);
}

static void reach_if_doubted(void *context, ld_span subject, const statement *fact) {
    part_search *self = context;
    screen_rule **rule = ld_table_find(&self->owner->doubted, fact->origin->source->text);
    if (rule && ld_node_is_blank(subject))
        reach(self, *rule, subject, 0);
}

/* The record's own links may be gone, and the part finder would need them. It also knows only of
 * slashes and hashes, while object/17.Mount must go with object/17 too, unless it is shared. */
static uint8_t lead_by_iri(const screen_node *from, ld_span target) {
    ld_span record = from->rule->rule.iri;
    if (from->rule->rule.kind != WITHHELD_RECORD)
        return 0;
    if (lies_below(target, record))
        return LEAD_IS_OWNED | (from->lead & LEAD_BELOW);
    return withheld_goes_on_from(target, record) && !strchr("/#", target.data[record.size])
               ? LEAD_BELOW
               : 0;
}

static bool follow_from_node(void *context, const statement *fact) {
    part_search *self = context;
    if (!fact->is_literal)
        follow(self, self->from->rule, text_of(self, self->from), fact,
               lead_by_iri(self->from, statement_text(fact)));
    return true;
}

/* Parts that point at their record leave a claim in its row. */
static void follow_claims(part_search *self, const screen_node *node) {
    ld_span subject = text_of(self, node);
    row_place place = {0};
    ld_arena_reset(&self->text);
    self->facts.size = 0;
    if (store_find_row(&self->work->draft.now, subject, &place.view, &place.doc))
        loader_read(self->rows, place, &self->text, &self->facts);
    size_t stored = statements_count(&self->facts);
    loader_read_input(self->rows, subject, &self->text, &self->facts);
    for (size_t i = 0; i < statements_count(&self->facts); i++) {
        const statement *claim = statements_at(&self->facts, i);
        if (claim->flavour == ROW_CLAIMED && (i >= stored || !claim->origin->source->replaced) &&
            link_attaches(statement_text(claim), claim->property, subject) == ATTACHES_SUBJECT)
            reach(self, node->rule, statement_text(claim), LEAD_IS_OWNED);
    }
}

typedef struct {
    ld_span node;
    node_nature nature;
    bool has_statements;
} nature_reading;

static bool add_to_nature(void *context, const statement *fact) {
    nature_reading *reading = context;
    reading->has_statements = true;
    nature_add(&reading->nature, reading->node, fact);
    return true;
}

/* The notes are no place for whatever else a record links to, such as a mailbox. */
static bool may_become_part(const screen_node *node, ld_span iri, const node_nature *nature) {
    ld_span host = ld_iri_host(iri);
    return node->rule->rule.kind == WITHHELD_RECORD && !nature->is_named && !nature->is_term &&
           (node->lead || (host.size && ld_span_equal(host, ld_iri_host(node->rule->rule.iri))));
}

static void judge(part_search *self, screen_node *node) {
    ld_span text = text_of(self, node);
    nature_reading reading = {.node = text};
    const node_nature *nature = &reading.nature;
    reading.nature.is_term |= loader_visit(self->rows, text, add_to_nature, &reading) != 0;
    bool is_blank = ld_node_is_blank(text);
    if (!is_blank && part_finder_is_held_below(self->finder, text))
        node->lead |= LEAD_BELOW;
    if (reading.has_statements &&
        (nature_is_part(nature, text, HELD_LOOSELY) ||
         (node->lead & LEAD_BELOW && nature_is_part(nature, text, HELD_BELOW)) ||
         (node->lead & LEAD_ATTACHED && nature_is_part(nature, text, HELD_ATTACHED))))
        node->lead |= LEAD_IS_PART;
    node->is_worth_noting =
        !is_blank && (node->lead & LEAD_IS_PART || may_become_part(node, text, nature));
}

static void follow_withheld(part_search *self) {
    screen *owner = self->owner;
    for (size_t i = 0; i < ld_table_count(&owner->nodes); i++) {
        screen_node *node = screen_node_at(owner, i);
        node->is_withheld = screen_node_is_inalienable(node);
        node->is_reached =
            node->rule->is_added || loader_input_has(self->rows, text_of(self, node));
        if (node->is_reached)
            wait_for(self, node);
    }
    if (ld_table_count(&owner->properties)) {
        visit_input(self, follow_if_withheld);
        screen_visit_added_properties(owner, self->work, self->rows, follow_if_withheld, self);
    }
    if (ld_table_count(&owner->doubted))
        visit_input(self, reach_if_doubted);
    while ((self->from = next_waiting(self))) {
        screen_node *node = self->from;
        if (!node->is_listed && !(node->lead & LEAD_IS_PART))
            judge(self, node);
        if (!node->is_listed && !(node->lead & LEAD_IS_PART))
            continue;
        node->is_withheld = true;
        loader_visit(self->rows, text_of(self, node), follow_from_node, self);
        if (screen_node_is_inalienable(node))
            follow_claims(self, node);
    }
}

/* ---- Giving back shared parts ---- */

static bool may_be_shared(const screen_node *node) {
    return node && node->is_withheld && !screen_node_is_inalienable(node);
}

static bool give_back_target(void *context, const statement *fact) {
    part_search *self = context;
    screen_node *node =
        fact->is_literal ? NULL : ld_table_find(&self->owner->nodes, statement_text(fact));
    if (may_be_shared(node) && !screen_rule_of_property(self->owner, fact->property->text)) {
        node->is_withheld = node->is_worth_noting = false;
        wait_for(self, node);
    }
    return true;
}

static void give_back_if_linked(void *context, ld_span subject, const statement *fact) {
    part_search *self = context;
    if (!fact->is_literal && ld_table_find(&self->owner->nodes, statement_text(fact)) &&
        !screen_rule_of_node(self->owner, subject))
        give_back_target(self, fact);
}

static void list_linker(void *linkers, ld_span subject) {
    ld_buf_put_sized(linkers, subject);
}

/* A stored link may be a copy, or on its way out, so each linker is read as it will be. */
static void ask_stored_linkers(part_search *self, const screen_node *node) {
    g_auto(ld_buf) linkers = {0};
    loader_visit_linkers(self->rows, text_of(self, node), list_linker, &linkers);
    for (ld_reader each = ld_reader_of(ld_buf_span(&linkers));
         node->is_withheld && ld_reader_more(&each);) {
        ld_span linker = ld_read_sized(&each);
        if (screen_rule_of_node(self->owner, linker) || ld_table_find(&self->linkers, linker))
            continue;
        ld_table_add(&self->linkers, linker);
        loader_visit(self->rows, linker, give_back_target, self);
    }
}

static void give_back_shared(part_search *self) {
    bool has_doubts = false;
    for (size_t i = 0; i < ld_table_count(&self->owner->nodes); i++) {
        const screen_node *node = screen_node_at(self->owner, i);
        if (may_be_shared(node))
            ask_stored_linkers(self, node);
        has_doubts |= may_be_shared(node);
    }
    if (has_doubts)
        visit_input(self, give_back_if_linked);
    for (const screen_node *node; (node = next_waiting(self));)
        loader_visit(self->rows, text_of(self, node), give_back_target, self);
}

void screen_find_parts(screen *self, catalog_txn *txn, const job *work, loader *rows) {
    part_search search = {.owner = self,
                          .txn = txn,
                          .work = work,
                          .rows = rows,
                          .finder = part_finder_new(rows, work, true)};
    follow_withheld(&search);
    give_back_shared(&search);
    part_finder_free(search.finder);
    ld_buf_free(&search.waiting);
    ld_table_free(&search.linkers);
    ld_arena_free(&search.text);
    ld_buf_free(&search.facts);
}
