/* The values of a hit that satisfy the query's clauses. */
#include "query/answer/answer.h"

enum {
    MOST_MATCHED = 12,
    MOST_OF_ONE_PROPERTY = 3,
};

static bool link_satisfies(shaper *self, const tree_link *link, ld_span node) {
    if (!link->word_count)
        return sorted_set_has(link->objects, node);
    analysis_split_iri(node, &self->split);
    return words_occur(link->words, link->word_count, false, &self->split);
}

static bool satisfies(shaper *self, const tree_node *probe, const row_statement *statement) {
    const ld_term *object = &statement->object;
    double value = 0;
    if (probe->stated_only && statement->property.flavour != ROW_STATED)
        return false;
    if (probe->kind == TREE_HAS)
        return true;
    if (!object->is_literal)
        return probe->kind == TREE_LINK &&
               link_satisfies(self, &probe->link, self->rows->node(self->rows, statement->node));
    if (probe->kind == TREE_RANGE)
        return value_of_literal(object, &value) == probe->range.line && value >= probe->range.low &&
               value <= probe->range.high;
    if (probe->kind != TREE_TEXT)
        return false;
    analysis_split(object->text, &self->split);
    if (probe->value_positions && probe->value_positions != self->split.positions)
        return false;
    return words_occur(probe->words, probe->word_count, probe->is_phrase, &self->split);
}

static bool choose_probes(shaper *self, ld_span property) {
    bool any = false;
    for (size_t i = 0; i < self->query->probes.count; i++) {
        tree_set properties = self->query->probes.items[i]->properties;
        self->probe_applies[i] = !properties.count || sorted_set_has(properties, property);
        any |= self->probe_applies[i];
    }
    return any;
}

static bool satisfies_any(shaper *self, const row_statement *statement) {
    for (size_t i = 0; i < self->query->probes.count; i++)
        if (self->probe_applies[i] && satisfies(self, self->query->probes.items[i], statement))
            return true;
    return false;
}

/* The same statement may come from several sources. */
static bool is_listed(const fact_list *matched, const search_fact *fact) {
    for (size_t i = 0; i < matched->count; i++)
        if (ld_span_equal(matched->items[i].value, fact->value) &&
            ld_span_equal(matched->items[i].property.iri, fact->property.iri))
            return true;
    return false;
}

void add_matched_values(shaper *self, fact_list *matched) {
    backend_rows *rows = self->rows;
    uint32_t property = UINT32_MAX;
    size_t room = 0;
    row_statement statement;
    rows->seek(rows, 0);
    while (matched->count < MOST_MATCHED && rows->next(rows, &statement) &&
           statement.property.flavour <= ROW_COPIED) {
        if (statement.property_id != property)
            room = choose_probes(self, statement.property.text) ? MOST_OF_ONE_PROPERTY : 0;
        property = statement.property_id;
        if (!room || !satisfies_any(self, &statement))
            continue;
        search_fact fact = shown_fact(self, &statement);
        if (is_listed(matched, &fact))
            continue;
        *LIST_PUSH(self->access->arena, matched) = fact;
        room--;
    }
}
