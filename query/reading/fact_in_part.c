/* Questions about one entity that the reading answers with some of their words left out. */
#include "query/reading/fact.h"

/* A name, and the property after it. `rest` gets the token that follows them. */
static found_fact with_name_first(reader *self, size_t first, size_t end, size_t *rest) {
    const token *last = &self->words.tokens[end - 1];
    bool wants_date = g_ascii_isdigit(last->text.data[0]);
    for (size_t name_end = first + 1; name_end < end; name_end++) {
        size_t term = next_content(self, name_end, 0);
        if (self->words.tokens[name_end - 1].is_small)
            continue;
        for (*rest = MIN(end, term + LONGEST_TERM); *rest > term; (*rest)--) {
            fact_question asked = {properties_mentioned(self, term, *rest, wants_date), first,
                                   name_end, false};
            found_fact fact = find_fact(self, asked);
            if (fact.values.count)
                return fact;
        }
    }
    return (found_fact){0};
}

/* The noun is left out of "which dynasty was Vespasian a member of", and the verb out of "what
 * order do bats belong to". */
plain_reading read_fact_with_noun(reader *self) {
    size_t first, end, rest = 0;
    if (!find_fact_span(self, &first, &end) ||
        !sentence_has_at(&self->words, first + 1, SENSE_AUXILIARY))
        return (plain_reading){0};
    size_t name = next_content(self, first + 1, 0), unused = end - 1;
    if (name >= unused || self->words.tokens[unused].is_capital)
        return (plain_reading){0};
    found_fact fact = find_fact(
        self, (fact_question){properties_asked(self, first, first + 1), name, unused, true});
    if (!fact.values.count && !token_is_plural(&self->words.tokens[first])) {
        fact = with_name_first(self, name, end, &rest);
        fact.is_whole &= rest == end;
        unused = first;
    }
    if (!fact.is_whole)
        return (plain_reading){0};
    plain_reading found = reading_of_fact(self, &fact);
    found.left_out = self->words.tokens[unused].text;
    return found;
}

/* "Is the lion nocturnal" asks for the property that links the two. Failing that, "is Ephesus in
 * Ionia" asks where it is, and "is Pluto a planet" what it is. */
static found_fact with_two_names(reader *self, size_t first, size_t end, size_t *rest) {
    for (*rest = first + 1; *rest < end; (*rest)++) {
        if (self->words.tokens[*rest - 1].is_small)
            continue;
        fact_question asked = {.first = first, .end = *rest};
        const char *linking =
            property_between(self, bearers_mentioned(self, first, *rest),
                             bearers_mentioned(self, next_content(self, *rest, 0), end));
        if (linking)
            span_list_add(&asked.properties, self->access->arena, ld_span_of(linking));
        else if (sentence_has_at(&self->words, *rest, SENSE_IN))
            add_names_in_use(self, lexicon_place_properties, &asked.properties);
        else if (sentence_has_at(&self->words, *rest, SENSE_ARTICLE))
            add_names_in_use(self, "type", &asked.properties);
        found_fact fact = find_fact(self, asked);
        if (fact.values.count)
            return fact;
    }
    return (found_fact){0};
}

/* A store that lacks a statement does not deny it, so the answer is the fact that it does have. The
 * words for the value that was asked about are left out. */
plain_reading read_yes_or_no(reader *self) {
    size_t first, end, rest = 0;
    if (!find_fact_span(self, &first, &end))
        return (plain_reading){0};
    found_fact fact = with_name_first(self, first, end, &rest);
    size_t value = next_content(self, rest, 0), value_end = end;
    /* In "did Austen write Emma", the value comes first. */
    for (size_t term = first + 1; !fact.is_whole && term + 1 < end; term++)
        for (size_t split = MIN(end - 1, term + LONGEST_TERM); !fact.is_whole && split > term;
             split--) {
            found_fact other = self->words.tokens[term].is_small
                                   ? (found_fact){0}
                                   : with_property_first(self, term, split, end);
            if (other.is_whole) {
                fact = other;
                value = first;
                value_end = term;
            }
        }
    if (!fact.values.count) {
        fact = with_two_names(self, first, end, &rest);
        value = next_content(self, rest, 0);
    }
    if (!fact.values.count)
        return (plain_reading){0};
    plain_reading found = reading_of_fact(self, &fact);
    while (value < value_end && self->words.tokens[value_end - 1].is_small)
        value_end--;
    if (value < value_end)
        found.left_out = sentence_text(self->access, &self->words, value, value_end);
    return found;
}
