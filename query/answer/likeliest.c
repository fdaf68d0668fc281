/* The entity that a name most likely means: its key facts, its relations, and its namesakes. */
#include "base/text.h"
#include "query/answer/answer.h"

#include <stdlib.h>

enum {
    MOST_FACTS = 8,
    MOST_RELATED = 6,
    MOST_STATEMENTS_READ = 2000,
    MOST_LINKS_TRIED = 24,
    FACT_BYTES = 100,
    FEW_VALUES = 3,
};

/* One property of the row, and its best value to show. */
typedef struct {
    uint32_t statement;
    uint32_t values;
    unsigned language_order;
    bool is_link;
    term_summary summary;
} candidate;

typedef struct {
    candidate *items;
    size_t count, capacity;
} candidate_list;

/* Provenance, and a property with one of these words in its name, is about the record, not the
 * thing. */
static bool is_bookkeeping(shaper *self, ld_span property) {
    static const char *const words[] = {"id",        "wiki",     "url",     "image",    "thumbnail",
                                        "depiction", "revision", "note",    "scheme",   "match",
                                        "topic",     "derived",  "caption", "template", "type"};
    if (ld_span_starts(property, LD_SPAN("http://www.w3.org/ns/prov#")))
        return true;
    analysis_split_iri(property, &self->split);
    for (size_t i = 0; i < self->split.count; i++)
        for (size_t word = 0; word < G_N_ELEMENTS(words); word++)
            if (ld_span_is_word(analysis_word_text(&self->split, i), words[word]))
                return true;
    return false;
}

/* A fact is a property with a label of its own and few values, which many entities have. */
static int compare_merit(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if ((a->values > FEW_VALUES) != (b->values > FEW_VALUES))
        return a->values > FEW_VALUES ? 1 : -1;
    if (a->summary.is_named != b->summary.is_named)
        return a->summary.is_named ? -1 : 1;
    if (a->summary.uses != b->summary.uses)
        return a->summary.uses > b->summary.uses ? -1 : 1;
    return a->statement < b->statement ? -1 : 1;
}

static bool is_showable(shaper *self, const row_statement *statement) {
    if (statement->property.role != LD_ROLE_OTHER)
        return false;
    if (statement->object.is_literal)
        return statement->object.text.size && statement->object.text.size <= FACT_BYTES;
    return statement->property.flavour == ROW_STATED &&
           !ld_node_is_blank(self->rows->node(self->rows, statement->node));
}

static candidate_list read_candidates(shaper *self) {
    candidate_list found = {0};
    uint32_t property = UINT32_MAX;
    candidate *current = NULL;
    row_statement statement;
    for (uint32_t index = 0;
         index < MOST_STATEMENTS_READ && self->rows->next(self->rows, &statement) &&
         statement.property.flavour <= ROW_COPIED;
         index++) {
        if (statement.property_id != property) {
            if (!is_showable(self, &statement))
                continue;
            property = statement.property_id;
            current = is_bookkeeping(self, statement.property.text)
                          ? NULL
                          : LIST_PUSH(self->access->arena, &found);
            if (current)
                *current = (candidate){
                    index, 0, UINT_MAX, !statement.object.is_literal,
                    summary_of_term(self->access, self->languages, statement.property.text)};
        }
        if (!current)
            continue;
        unsigned order = label_language_order(self->languages, statement.object.tag);
        current->values++;
        if (order < current->language_order && is_showable(self, &statement)) {
            current->statement = index;
            current->language_order = order;
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_merit);
    return found;
}

static bool repeats(const fact_list *facts, const search_fact *fact, bool by_property) {
    for (size_t i = 0; i < facts->count; i++)
        if (ld_span_equal(facts->items[i].value, fact->value) ||
            (by_property && ld_span_equal(facts->items[i].property.label, fact->property.label)))
            return true;
    return false;
}

/* Of the node that the statement links to; ROW_IS_PLACEHOLDER if it has no row. */
static uint8_t linked_flags(shaper *self, const row_statement *statement) {
    backend_rows *rows = session_name_rows(self->access);
    const backend_row *row = rows->find(rows, self->rows->node(self->rows, statement->node));
    return row ? row->flags : ROW_IS_PLACEHOLDER;
}

static void choose_facts(shaper *self, const candidate_list *found, fact_list *facts) {
    for (size_t i = 0; i < found->count && facts->count < MOST_FACTS; i++) {
        row_statement statement;
        self->rows->seek(self->rows, found->items[i].statement);
        if (!self->rows->next(self->rows, &statement) ||
            (!statement.object.is_literal && linked_flags(self, &statement) & ROW_IS_PART))
            continue;
        search_fact fact = shown_fact(self, &statement);
        if (!repeats(facts, &fact, true))
            *LIST_PUSH(self->access->arena, facts) = fact;
    }
}

static void choose_linked(shaper *self, const candidate_list *found, ld_span iri,
                          fact_list *related) {
    size_t tried = 0;
    for (const candidate *next = found->items; next && next < found->items + found->count; next++) {
        if (!next->is_link)
            continue;
        row_statement statement;
        self->rows->seek(self->rows, next->statement);
        for (uint32_t i = 0; i < MIN(next->values, (uint32_t)FEW_VALUES); i++) {
            if (related->count == MOST_RELATED || tried++ == MOST_LINKS_TRIED ||
                !self->rows->next(self->rows, &statement))
                return;
            if (statement.object.is_literal || linked_flags(self, &statement) & ROW_NEVER_A_HIT)
                continue;
            search_fact fact = shown_fact(self, &statement);
            if (!repeats(related, &fact, false) && !ld_span_equal(fact.value, iri))
                *LIST_PUSH(self->access->arena, related) = fact;
        }
    }
}

typedef struct {
    shaper *page;
    ld_span node;
    fact_list *related;
    size_t tried;
} inward_search;

static bool add_inward(void *context, ld_span property, ld_span subject, backend_ref row) {
    inward_search *search = context;
    shaper *page = search->page;
    session *access = page->access;
    if (ld_property_role(property) == LD_ROLE_OTHER && !ld_span_equal(subject, search->node) &&
        !(page->rows->open(page->rows, row)->flags & ROW_NEVER_A_HIT)) {
        search_fact fact = {.property = shown_term(access, page->languages, property),
                            .value = shown_iri(access, subject),
                            .label = label_of_row(access, page->languages, row),
                            .is_inverse = true};
        if (!repeats(search->related, &fact, false))
            *LIST_PUSH(access->arena, search->related) = fact;
    }
    return search->related->count < MOST_RELATED && ++search->tried < MOST_LINKS_TRIED;
}

static void choose_linking(shaper *self, ld_span node, fact_list *related) {
    session *access = self->access;
    inward_search search = {self, node, related, 0};
    backend_links links = {.object = node};
    if (related->count < MOST_RELATED && !access->failed &&
        !access->data->links(access->data, &links, add_inward, &search, &access->error))
        access->failed = true;
}

/* "The Magic Mountain (novel)" bears the name "magic mountain". */
static bool bears_name(shaper *self, const backend_hit *found, ld_span label) {
    if (found->is_exact_name)
        return true;
    ld_span unqualified = analysis_unqualified(label);
    label = unqualified.size ? unqualified : label;
    if (ld_span_is_word((ld_span){label.data, MIN(label.size, strlen("the "))}, "the "))
        label = ld_span_from(label, strlen("the "));
    analysis_split(label, &self->split);
    if (self->split.count != self->word_count)
        return false;
    for (size_t i = 0; i < self->word_count; i++)
        if (!word_accepts(self->words[i], analysis_word_text(&self->split, i)))
            return false;
    return true;
}

static bool has_type(const search_hit *hit, ld_span type) {
    for (size_t i = 0; i < hit->type_count; i++)
        if (ld_span_equal(hit->types[i].iri, type))
            return true;
    return false;
}

/* An IRI often says what its label leaves out: Mercury_(planet). */
static ld_span qualified_label(session *access, const page_hit *hit) {
    ld_span words = label_from_iri(access, hit->node);
    return ld_span_starts(words, hit->shown.label) ? words : hit->shown.label;
}

static search_meaning meaning_of(session *access, const page_hit *other,
                                 const search_hit *likeliest) {
    const search_hit *hit = &other->shown;
    search_meaning meaning = {.entity = {hit->iri, hit->label}};
    for (size_t i = hit->type_count; i-- > 0;)
        if (!has_type(likeliest, hit->types[i].iri))
            meaning.type = hit->types[i];
    if (meaning.type.iri.size)
        return meaning;
    meaning.entity.label = qualified_label(access, other);
    if (hit->type_count)
        meaning.type = hit->types[0];
    return meaning;
}

static bool is_shown_as(const search_hit *shown, ld_span iri) {
    for (size_t i = 0; i < shown->same_as_count; i++)
        if (ld_span_equal(shown->same_as[i].iri, iri))
            return true;
    return ld_span_equal(shown->iri, iri);
}

static void list_others(shaper *self, const backend_hit *found, const page_hit *hits, size_t count,
                        search_entity *entity) {
    search_meaning *others = LD_ARENA_NEW(self->access->arena, search_meaning, count);
    entity->others = others;
    for (size_t i = 0; i < count; i++)
        if (!is_shown_as(entity->hit, hits[i].shown.iri) &&
            bears_name(self, &found[i], hits[i].shown.label))
            others[entity->other_count++] = meaning_of(self->access, &hits[i], entity->hit);
}

const search_entity *describe_likeliest(shaper *self, const backend_hit *found,
                                        const page_hit *hits, size_t count,
                                        const search_hit *first) {
    if (!bears_name(self, found, hits->shown.label))
        return NULL;
    search_entity *entity = LD_ARENA_NEW(self->access->arena, search_entity, 1);
    entity->hit = first;
    list_others(self, found, hits, count, entity);
    while (!ld_span_equal(hits->shown.iri, first->iri))
        hits++;
    self->rows->open(self->rows, hits->row);
    candidate_list candidates = read_candidates(self);
    fact_list facts = {0};
    fact_list related = {0};
    choose_facts(self, &candidates, &facts);
    choose_linked(self, &candidates, first->iri, &related);
    choose_linking(self, hits->node, &related);
    entity->facts = facts.items;
    entity->fact_count = facts.count;
    entity->related = related.items;
    entity->related_count = related.count;
    return entity;
}
