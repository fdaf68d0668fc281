/* The values of a hit that satisfy the query's clauses. */
#include "index/forms.h"
#include "query/answer/answer.h"
#include "query/paths/graph.h"

enum {
    MOST_MATCHED = 12,
    MOST_OF_ONE_PROPERTY = 3,
    LINKS_FOR_A_HIT = 500, /* that are followed to show a path's values */
};

static bool link_satisfies(shaper *self, const tree_link *link, ld_span node) {
    if (!link->word_count)
        return sorted_set_has(link->objects, node);
    analysis_split_iri(node, &self->split);
    forms_add(&(ld_term){.text = node}, &self->split);
    return words_occur(link->words, link->word_count, false, &self->split);
}

static bool satisfies(shaper *self, const tree_node *probe, const ld_term *object) {
    if (probe->kind == TREE_HAS)
        return true;
    if (!object->is_literal)
        return probe->kind == TREE_LINK && link_satisfies(self, &probe->link, object->text);
    value_span span;
    if (probe->kind == TREE_RANGE && probe->range.line == VALUE_TIME &&
        value_span_of_literal(object, &span))
        return span.first <= probe->range.high && span.next > probe->range.low;
    if (probe->kind == TREE_RANGE)
        return literal_is_in_range(object, style_of_numbers(self->access, probe->properties).style,
                                   probe->range);
    if (probe->kind != TREE_TEXT)
        return false;
    analysis_split(object->text, &self->split);
    if (probe->value_positions && probe->value_positions != self->split.positions)
        return false;
    forms_add(object, &self->split);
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
    ld_term object = statement->object;
    if (!object.is_literal)
        object.text = self->rows->node(self->rows, statement->node);
    for (size_t i = 0; i < self->query->probes.count; i++) {
        const tree_node *probe = self->query->probes.items[i];
        if (self->probe_applies[i] &&
            (!probe->stated_only || statement->property.flavour == ROW_STATED) &&
            satisfies(self, probe, &object))
            return true;
    }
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

static bool ends_path(shaper *self, const path_probe *probe, const path_value *value) {
    for (size_t i = 0; i < probe->leaves.count; i++)
        if (satisfies(self, probe->leaves.items[i], &value->term))
            return true;
    return false;
}

static search_fact fact_of(shaper *self, const path_probe *probe, const path_value *value) {
    session *access = self->access;
    const ld_term *term = &value->term;
    search_fact fact = {.property = {ld_arena_copy(access->arena, value->property),
                                     ld_arena_copy(access->arena, probe->name)}};
    if (term->is_literal) {
        fact.value = text_within(access->arena, term->text, ANSWER_VALUE_BYTES);
        fact.tag = ld_arena_copy(access->arena, term->tag);
    } else {
        fact.value = shown_iri(access, term->text);
        fact.label = label_of_node(access, self->languages, term->text);
    }
    return fact;
}

static void add_ends(shaper *self, const path_probe *probe, path_values values, search_hit *hit) {
    fact_list matched = {(search_fact *)hit->matched, hit->matched_count, hit->matched_count};
    size_t most = MIN(matched.count + MOST_OF_ONE_PROPERTY, (size_t)MOST_MATCHED);
    for (size_t i = 0; i < values.count && matched.count < most; i++) {
        if (!ends_path(self, probe, values.items[i]))
            continue;
        search_fact fact = fact_of(self, probe, values.items[i]);
        if (!is_listed(&matched, &fact))
            *LIST_PUSH(self->access->arena, &matched) = fact;
    }
    hit->matched = matched.items;
    hit->matched_count = matched.count;
}

void add_path_values(shaper *self, page_hit *hits, size_t count) {
    for (size_t at = 0; at < self->query->path_probes.count; at++) {
        const path_probe *probe = &self->query->path_probes.items[at];
        g_auto(path_graph) graph;
        path_graph_open(&graph, self->access, probe->path);
        graph.room = count * LINKS_FOR_A_HIT;
        for (size_t i = 0; i < count; i++)
            path_graph_start(&graph, hits[i].node);
        path_graph_load(&graph, NULL);
        for (size_t i = 0; i < count; i++)
            add_ends(self, probe,
                     path_graph_shown_values(&graph, path_graph_starts(&graph).items[i]),
                     &hits[i].shown);
    }
}
