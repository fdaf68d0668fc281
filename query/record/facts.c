#include "query/record/facts.h"

#include "query/record/walk.h"

#include <stdlib.h>

enum {
    FACT_BYTES = 100,  /* a longer value is prose, unless the table asks for it */
    VALUE_BYTES = 300, /* a longer one is cut */
    LONG_CODE_BYTES = 6,
    FEW_VALUES = 3,
    MOST_VALUES = 5,
    MOST_DEPTH = 3,
    MOST_LINKS_TRIED = 24,
};

typedef struct {
    record_walk walk;
    ld_span node, name;
    fact_list facts, linked;
    size_t links_tried;
    size_t headings;    /* that are left */
    span_list finished; /* properties whose facts the table has given */
} card;

/* One property of a node. */
typedef struct {
    const node_statement *first;
    size_t values;
    term_summary summary;
    bool is_date;
} candidate;

bool record_is_bookkeeping(session *access, ld_span property) {
    if (ld_models_keys_of(property) & LD_MODEL_BIT(BOOKKEEPING))
        return true;
    analysis_split_iri(property, &access->words);
    for (size_t i = 0; i < access->words.count; i++)
        if (ld_models_has_word(LD_MODEL_BOOKKEEPING, analysis_word_text(&access->words, i)))
            return true;
    return false;
}

static search_fact fact_of(session *access, const label_languages *languages, ld_span property,
                           const record_value *value) {
    search_fact fact = {.property = {ld_arena_copy(access->arena, property),
                                     summary_of_term(access, languages, property).label},
                        .label = value->label,
                        .tag = value->term.tag};
    fact.value =
        value->term.is_literal
            ? text_within(access->arena, record_prose(access->arena, &value->term), VALUE_BYTES)
            : ld_arena_copy(access->arena, ld_node_to_iri(value->term.text, &access->scratch));
    return fact;
}

bool facts_have_value(const fact_list *facts, ld_span value) {
    for (size_t i = 0; i < facts->count; i++)
        if (ld_span_equal(facts->items[i].value, value))
            return true;
    return false;
}

static ld_span shown_text(const search_fact *fact) {
    return fact->label.size ? fact->label : fact->value;
}

/* Two nodes may have one label, and a name may be a node of its own. */
static bool says_more(const card *self, size_t from, const search_fact *fact) {
    for (size_t i = from; i < self->facts.count; i++)
        if (ld_span_equal(shown_text(&self->facts.items[i]), shown_text(fact)))
            return false;
    return fact->value.size && !ld_span_equal(shown_text(fact), self->name);
}

static bool has_heading(const card *self, ld_span heading) {
    for (size_t i = 0; i < self->facts.count; i++) {
        ld_span shown = self->facts.items[i].property.label;
        if (shown.size == heading.size &&
            !g_ascii_strncasecmp(shown.data, heading.data, shown.size))
            return true;
    }
    return false;
}

/* Leaves out the values that the facts from `fresh_from` on have shown. */
static void add_heading(card *self, ld_span property, ld_span heading, record_value_list values,
                        size_t fresh_from) {
    session *access = self->walk.access;
    size_t start = self->facts.count;
    for (size_t i = 0; self->headings && i < values.count; i++) {
        search_fact fact = fact_of(access, self->walk.languages, property, &values.items[i]);
        fact.property.label = heading.size ? heading : fact.property.label;
        if (self->facts.count == start ? has_heading(self, fact.property.label)
                                       : self->facts.count - start == MOST_VALUES)
            break;
        if (says_more(self, fresh_from, &fact))
            *LIST_PUSH(access->arena, &self->facts) = fact;
    }
    self->headings -= self->facts.count > start;
}

/* A link that shows only a long label, or a long code, tells a reader little. */
static bool is_telling(const record_value *value) {
    return value->label.size <= FACT_BYTES &&
           (value->label.size < LONG_CODE_BYTES || !ld_span_ends(value->term.text, value->label) ||
            !analysis_iri_is_code(value->term.text));
}

static void offer_linked(card *self, ld_span property, ld_span heading, ld_term object) {
    session *access = self->walk.access;
    if (object.is_literal || ld_span_equal(object.text, self->node) ||
        self->linked.count == RECORD_MOST_LINKED || self->links_tried++ >= MOST_LINKS_TRIED)
        return;
    backend_rows *rows = session_name_rows(access);
    const backend_row *row = rows->find(rows, object.text);
    if (!row || row->flags & ROW_NEVER_A_HIT)
        return;
    record_value value = {object, label_of_row(access, self->walk.languages, row->ref)};
    search_fact fact = fact_of(access, self->walk.languages, property, &value);
    fact.property.label = heading.size ? heading : fact.property.label;
    if (is_telling(&value) && !facts_have_value(&self->linked, fact.value))
        *LIST_PUSH(access->arena, &self->linked) = fact;
}

static void add_listed(card *self, const node_statements *own, ld_model_key key) {
    size_t start = self->facts.count;
    LD_MODELS_EACH (path, key) {
        /* These would crowd out better facts, unless a model picks them. */
        if (key >= LD_MODEL_SUBJECT && !path->label.size)
            continue;
        if (!path->steps->is_inverse && !(own->keys >> key & 1))
            continue;
        walk_ends ends = walk_path(&self->walk, own, path);
        if (!ends.count)
            continue;
        ends.count = MIN(ends.count, (size_t)4 * MOST_VALUES);
        ld_span first = path->steps->term.text;
        ld_span last = path->steps[path->step_count - 1].term.text;
        add_heading(self, last, path->label, walk_values(&self->walk, &ends),
                    key == LD_MODEL_FACT ? self->facts.count : start);
        for (size_t i = 0; i < MIN(ends.count, (size_t)FEW_VALUES); i++)
            offer_linked(self, last, path->label, ends.items[i].term);
        span_list_add(&self->finished, self->walk.access->arena, first);
    }
}

/* A fact is a property with a label of its own and few values, which many entities have. Among
 * those, a date comes first, since codes that every record has would crowd it out. */
static int compare_merit(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if ((a->values > FEW_VALUES) != (b->values > FEW_VALUES))
        return a->values > FEW_VALUES ? 1 : -1;
    if (a->summary.is_named != b->summary.is_named)
        return a->summary.is_named ? -1 : 1;
    if (a->is_date != b->is_date)
        return a->is_date ? -1 : 1;
    if (a->summary.uses != b->summary.uses)
        return a->summary.uses > b->summary.uses ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static bool is_candidate(card *self, const node_statement *statement) {
    ld_model_keys shown_apart = LD_MODEL_BIT(NAME) | LD_MODEL_BIT(NAME_HALVES) |
                                LD_MODEL_BIT(IMAGE) | LD_MODEL_BIT(DESCRIPTION) |
                                LD_MODEL_BIT(ATTACHED) | LD_MODEL_BIT(GEOMETRY) |
                                LD_MODEL_BIT(POINTS);
    return !statement->is_claim && statement->role == LD_ROLE_OTHER &&
           !(statement->keys & shown_apart) &&
           !sorted_set_has(span_list_items(&self->finished), statement->property) &&
           !record_is_bookkeeping(self->walk.access, statement->property);
}

static bool is_date(const ld_term *object) {
    double moment = 0;
    return object->is_literal && value_of_plain_literal(object, &moment) == VALUE_TIME;
}

static void add_commonest(card *self, const node_statements *own, int depth);

static bool is_brief(const ld_term *object) {
    return !object->is_literal || (object->text.size && object->text.size <= FACT_BYTES);
}

static bool is_alike(const ld_term *a, const ld_term *b) {
    return a->is_literal == b->is_literal && ld_span_equal(a->tag, b->tag);
}

/* A property shows its first few values in one language, and a part that stands for no one value
 * shows its own facts. */
static void add_candidate(card *self, const candidate *property, int depth) {
    const node_statement *best = NULL;
    for (const node_statement *each = property->first; each < property->first + property->values;
         each++) {
        const ld_term *object = &each->object;
        if (!is_brief(object))
            continue;
        if (!best || label_language_order(self->walk.languages, object->tag) <
                         label_language_order(self->walk.languages, best->object.tag))
            best = each;
    }
    record_value_list values = {0};
    if (!best)
        return;
    if (!walk_add_plain(&self->walk, best->object, &values)) {
        node_statements part = walk_read(&self->walk, best->object.text, (node_choice){0});
        if (depth < MOST_DEPTH)
            add_commonest(self, &part, depth + 1);
        return;
    }
    if (values.count && !is_telling(values.items) && self->facts.count >= FEW_VALUES)
        return;
    bool is_part = !best->object.is_literal && values.count &&
                   !ld_span_equal(values.items->term.text, best->object.text);
    size_t most = is_part ? MOST_VALUES : FEW_VALUES;
    for (const node_statement *next = best + 1;
         next < property->first + property->values && values.count < most; next++)
        if (is_part || (is_brief(&next->object) && is_alike(&next->object, &best->object)))
            walk_add_plain(&self->walk, next->object, &values);
    add_heading(self, property->first->property, LD_SPAN(""), values, 0);
}

static void add_commonest(card *self, const node_statements *own, int depth) {
    session *access = self->walk.access;
    candidate *found = LD_ARENA_NEW(access->arena, candidate, own->count);
    size_t count = 0;
    for (size_t start = 0, end = 0; start < own->count; start = end) {
        const node_statement *first = &own->items[start];
        while (end < own->count && own->items[end].property.data == first->property.data)
            end++;
        if (is_candidate(self, first))
            found[count++] = (candidate){
                first, end - start, summary_of_term(access, self->walk.languages, first->property),
                is_date(&first->object)};
    }
    qsort(found, count, sizeof *found, compare_merit);
    for (size_t i = 0; i < count && self->headings; i++)
        add_candidate(self, &found[i], depth);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < MIN(found[i].values, (size_t)FEW_VALUES); at++)
            offer_linked(self, found[i].first->property, LD_SPAN(""), found[i].first[at].object);
}

record_card record_card_of(session *access, const label_languages *languages, ld_span node,
                           size_t headings) {
    card self = {.walk = record_walk_of(access, languages), .node = node, .headings = headings};
    self.name = label_of_node(access, languages, node);
    node_statements own = walk_read(&self.walk, node, (node_choice){0});
    for (ld_model_key key = LD_MODEL_CREATOR; key <= LD_MODEL_IDENTIFIER; key++)
        add_listed(&self, &own, key);
    span_list_sorted(&self.finished);
    add_commonest(&self, &own, 0);
    return (record_card){self.facts, self.linked};
}

ld_span record_heading_of(session *access, const label_languages *languages, ld_span node,
                          ld_span property, ld_span value) {
    ld_model_keys keys = ld_models_keys_of(property);
    for (ld_model_key key = LD_MODEL_CREATOR; key <= LD_MODEL_IDENTIFIER; key++) {
        if (!(keys >> key & 1))
            continue;
        LD_MODELS_EACH (path, key) {
            if (!path->label.size || path->step_count > 1 ||
                !ld_span_equal(path->steps->term.text, property))
                continue;
            record_value_list values = record_follow(access, languages, node, path);
            for (size_t i = 0; i < values.count; i++)
                if (ld_span_equal(values.items[i].term.text, value))
                    return path->label;
        }
    }
    return LD_SPAN("");
}
