/* Explains words that name a property, together with its value. */
#include "base/text.h"
#include "query/reading/explainer.h"

enum {
    PROPERTIES_TRIED = 6,
    MOST_LINKS_FOR_TWO_STEPS = 5000,
};

bool has_few_links(reader *from, ld_span node) {
    return session_term_count(from->access, BACKEND_NODES, node) <= MOST_LINKS_FOR_TWO_STEPS;
}

/* The span from `first` to `end` has both the properties' words and the name. */
void explain_value(explainer *self, draft so_far, span_list properties, size_t name,
                   size_t name_end, size_t first, size_t end) {
    so_far.is_firm = true;
    size_t count = MIN(properties.count, (size_t)PROPERTIES_TRIED);
    /* In "what did Curie win", she is the value of a property that leads from the hits. */
    bool is_subject = name == first && lead_of(self, name, SENSE_AUXILIARY, SENSE_AUXILIARY);
    for (size_t i = 0; i < count && can_afford(self, &so_far, PROPERTY_VALUE); i++) {
        const char *property = properties.items[i].data;
        property += is_subject && *property == '^';
        name_link link = link_by(self->from, so_far.rows, property, name, name_end);
        if (go_on(self, so_far, link.clause, first, end,
                  PROPERTY_VALUE + (link.is_whole ? 0 : PARTIAL_NAME)))
            return;
    }
    tree_set bearers = count ? bearers_mentioned(self->from, name, name_end) : (tree_set){0};
    if (bearers.count && lead_of(self, name, SENSE_IN, SENSE_IN) &&
        can_afford(self, &so_far, TWO_STEPS) && has_few_links(self->from, bearers.items[0]))
        go_on(self, so_far,
              try_clause(self->from, so_far.rows, "(%s:(links:%s))", properties.items[0].data,
                         node_in_clause(self->from, bearers.items[0])),
              first, end, TWO_STEPS);
    /* "Born in Vienna" never asks for where Vienna was born. */
    if (!bearers.count || (!so_far.has_class && lead_of(self, name, SENSE_BY, SENSE_PREPOSITION)))
        return;
    for (size_t i = 0; i < count && can_afford(self, &so_far, LINKED_NAME); i++)
        if (!strpbrk(properties.items[i].data, "^/+") &&
            !ld_span_is_word(properties.items[i], "type") &&
            go_on(self, so_far,
                  try_clause(self->from, so_far.rows, "(^%s:%s)", properties.items[i].data,
                             node_in_clause(self->from, bearers.items[0])),
                  first, end, LINKED_NAME))
            return;
}

/* The rest of the sentence describes the values: "written by people born in Ulm". */
void explain_join(explainer *self, draft so_far, span_list properties, size_t first, size_t rest) {
    size_t count = self->words->count;
    if (self->is_inner || !properties.count ||
        (!so_far.clauses.count && !self->from->is_question) ||
        so_far.used & tokens_between(rest, count) || !can_afford(self, &so_far, PROPERTY_VALUE))
        return;
    draft inner = best_draft(self->from, tokens_between(0, rest),
                             tree_new(self->from->access->arena, TREE_ALL), true);
    if (inner.clauses.count < 2 || inner.sort.size)
        return;
    so_far.left_out |= inner.left_out;
    so_far.is_firm = true;
    for (size_t i = 0; i < MIN(properties.count, (size_t)PROPERTIES_TRIED); i++)
        if (go_on(self, so_far,
                  try_clause(self->from, so_far.rows, "(%s:%s)", properties.items[i].data,
                             spans_joined(self->from->access, &inner.clauses, " ").data),
                  first, count, PROPERTY_VALUE + inner.cost))
            return;
}

static void explain_distance(explainer *self, draft so_far, size_t at, size_t name) {
    reader *from = self->from;
    size_t end = longest_name_from(from, name, so_far.used);
    so_far.is_firm = true;
    if (end > name)
        go_on(self, so_far,
              try_clause(from, so_far.rows, "(near:%s within %gkm)",
                         sentence_text(from->access, self->words, name, end).data,
                         self->words->tokens[at].radius),
              at, end, PROPERTY_VALUE);
}

void explain_property(explainer *self, draft so_far, size_t first, size_t end) {
    if (end > self->words->count || so_far.used & tokens_between(first, end))
        return;
    size_t next = next_content(self->from, end, 0);
    bool has_next = next < self->words->count && !(so_far.used >> next & 1);
    if (has_next && self->words->tokens[next].amount) {
        explain_measure(self, so_far, next, first, end);
        return;
    }
    if (has_next && self->words->tokens[first].radius) {
        explain_distance(self, so_far, first, next);
        return;
    }
    span_list names = properties_mentioned(self->from, first, end, false);
    if (!names.count)
        return;
    for (size_t last = has_next ? longest_name_from(self->from, next, so_far.used) : next;
         last > next; last--)
        if (!self->words->tokens[last - 1].is_small)
            explain_value(self, so_far, names, next, last, first, last);
    if (has_next)
        explain_join(self, so_far, names, first, next);
    else if (so_far.has_class && lead_of(self, first, SENSE_NOT, SENSE_PREPOSITION) &&
             names.items[0].data[0] != '^' && can_afford(self, &so_far, ANY_VALUE))
        go_on(self, so_far, try_clause(self->from, so_far.rows, "(%s:*)", names.items[0].data),
              first, end, ANY_VALUE);
}
