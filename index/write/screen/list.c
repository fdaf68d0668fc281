/* Brings the list from the catalog into the screen.
 *
 * Stored rows have obeyed it already, so a change needs only the entries for the nodes of its input
 * and for those that the search for parts reaches. Where the list is long and the input short,
 * those are looked up one by one. That needs the commit lock, under which the list stands still. */
#include "base/rdf/triple_term.h"
#include "index/write/screen/state.h"

enum {
    /* Reading one entry takes about as long as the look-ups for this much input. */
    INPUT_BYTES_PER_ENTRY = 32
};

static ld_span rule_key(withheld_rule rule, ld_buf *out) {
    ld_buf_put_byte(out, (uint8_t)rule.kind);
    ld_buf_put_span(out, rule.iri);
    return ld_buf_span(out);
}

screen_rule *screen_find_rule(const screen *self, withheld_rule rule) {
    g_auto(ld_buf) key = {0};
    return ld_table_find(&self->rules, rule_key(rule, &key));
}

static screen_rule *add_rule(screen *self, withheld_rule rule) {
    g_auto(ld_buf) key = {0};
    screen_rule *added = ld_table_add(&self->rules, rule_key(rule, &key));
    if (added->rule.iri.size)
        return added;
    added->rule = (withheld_rule){rule.kind, ld_span_from(ld_table_text(&self->rules, added), 1)};
    if (rule.kind == WITHHELD_PROPERTY)
        *(screen_rule **)ld_table_add(&self->properties, rule.iri) = added;
    else
        *(screen_node *)ld_table_add(&self->nodes, rule.iri) =
            (screen_node){.rule = added, .is_listed = true, .is_withheld = true};
    return added;
}

static bool add_listed(void *self, withheld_rule rule, G_GNUC_UNUSED int64_t since_us) {
    add_rule(self, rule);
    return true;
}

typedef struct {
    screen *owner;
    catalog_txn *txn;
} part_reading;

/* Damage may have left a note without its rule. */
static void add_part(void *context, const withheld_part *part) {
    const part_reading *reading = context;
    screen_rule *rule = screen_find_rule(reading->owner, part->rule);
    if (!rule && !withheld_since(reading->txn, part->rule))
        return;
    rule = rule ? rule : add_rule(reading->owner, part->rule);
    screen_node *node = ld_table_add(&reading->owner->nodes, part->node);
    if (!node->is_listed && (!node->rule || part->lead > node->lead)) {
        *node = (screen_node){rule, part->lead, part->lead, .is_stored = true};
        node->is_withheld = screen_node_is_inalienable(node);
    }
}

void screen_read_whole_list(screen *self, catalog_txn *txn) {
    if (self->is_whole)
        return;
    self->is_whole = true;
    withheld_scan(txn, WITHHELD_RECORD, add_listed, self);
    withheld_scan_parts(txn, LD_SPAN(""), add_part, &(part_reading){self, txn});
}

void screen_start_list(screen *self, catalog_txn *txn, const withheld_rule *added, size_t count) {
    withheld_scan(txn, WITHHELD_PROPERTY, add_listed, self);
    for (size_t i = 0; i < count; i++)
        add_rule(self, added[i])->is_added = true;
    if (count || withheld_is_shorter_than(txn, 1))
        screen_read_whole_list(self, txn);
}

void screen_recall(screen *self, catalog_txn *txn, ld_span node) {
    if (self->is_whole || !node.size || ld_node_is_blank(node) || ld_table_find(&self->nodes, node))
        return;
    g_auto(ld_arena) arena = {0};
    ld_quad quoted;
    withheld_rule rule = {WITHHELD_RECORD, node};
    if (ld_node_is_triple(node) && ld_triple_parts(node, &arena, &quoted)) {
        screen_recall(self, txn, quoted.subject);
        if (!quoted.object.is_literal)
            screen_recall(self, txn, quoted.object.text);
    } else if (withheld_since(txn, rule)) {
        add_rule(self, rule);
    } else {
        withheld_scan_parts(txn, node, add_part, &(part_reading){self, txn});
    }
}

void screen_recall_input(screen *self, catalog_txn *txn, const job *work) {
    if (self->is_whole || !work->input)
        return;
    if (withheld_is_shorter_than(txn, sorter_bytes(work->input) / INPUT_BYTES_PER_ENTRY + 1)) {
        screen_read_whole_list(self, txn);
        return;
    }
    g_auto(ld_arena) text = {0};
    g_auto(ld_buf) facts = {0};
    g_autoptr(sorter_reader) groups = sorter_reader_new((const sorter *[]){work->input}, 1);
    sorter_seek(groups, LD_SPAN(""));
    for (const char *group; (group = sorter_group(groups)); sorter_next(groups)) {
        screen_recall(self, txn, group_subject(group));
        if (feed_group_removes(group))
            continue;
        ld_arena_reset(&text);
        facts.size = 0;
        feed_unpack(group, work->atoms, work->slots, &text, &facts);
        for (size_t i = 0; i < statements_count(&facts); i++)
            if (!statements_at(&facts, i)->is_literal)
                screen_recall(self, txn, statement_text(statements_at(&facts, i)));
    }
}

typedef struct {
    screen *owner;
    screen_rule *rule;
} source_reading;

static void add_doubted(void *context, ld_span source) {
    const source_reading *reading = context;
    *(screen_rule **)ld_table_add(&reading->owner->doubted, source) = reading->rule;
}

void screen_doubt_blank_nodes(screen *self, catalog_txn *txn) {
    screen_read_whole_list(self, txn);
    for (size_t i = 0; i < ld_table_count(&self->rules); i++) {
        source_reading reading = {self, ld_table_record_at(&self->rules, i)};
        withheld_scan_sources(txn, reading.rule->rule, add_doubted, &reading);
    }
}
