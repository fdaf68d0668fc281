/* A question that asks for some entities. One span may name their class. The other tokens are then
 * explained from left to right, each by a clause that leaves some matches, and the explanation
 * with the least cost wins. Costs say how unlikely each way of explaining is. */
#include "base/text.h"
#include "query/reading/explainer.h"

enum {
    MOST_LOOSE_CLAUSES = 3,
    MOST_VALUES_AS_CLASS = 50000,
};

/* The last of the small words before a token that has a sense in this range, or NULL. */
const word_meaning *lead_of(const explainer *self, size_t at, word_sense low, word_sense high) {
    while (at-- > 0 && self->words->tokens[at].is_small)
        if (self->words->tokens[at].meaning->sense >= low &&
            self->words->tokens[at].meaning->sense <= high)
            return self->words->tokens[at].meaning;
    return NULL;
}

draft with_clause(explainer *self, draft so_far, trial clause, size_t first, size_t end,
                  unsigned cost) {
    if (lead_of(self, first, SENSE_NOT, SENSE_NOT) && clause.count)
        clause = try_clause(self->from, so_far.rows, "-%s", clause.text.data);
    span_list clauses = {0};
    span_list_add_all(&clauses, self->from->access->arena, span_list_items(&so_far.clauses));
    span_list_add(&clauses, self->from->access->arena, clause.text);
    so_far.clauses = clauses;
    so_far.rows = rows_of_trial(self->from, clause);
    so_far.count = so_far.count ? clause.count : 0;
    so_far.used |= tokens_between(first, end);
    so_far.cost += cost;
    return so_far;
}

bool go_on(explainer *self, draft so_far, trial clause, size_t first, size_t end, unsigned cost) {
    if (clause.count)
        extend_draft(self, with_clause(self, so_far, clause, first, end, cost));
    return clause.count > 0;
}

bool can_afford(const explainer *self, const draft *so_far, unsigned cost) {
    return so_far->cost + cost < self->best.cost && !has_tried_enough(self->from);
}

/* "Flow" in "rivers that flow through Germany" only says that there is some link. A word that names
 * a property says more, unless another property follows it. */
static bool is_unknown_verb(explainer *self, const draft *so_far, size_t at) {
    const token *word = &self->words->tokens[at];
    size_t next = next_content(self->from, at + 1, 0);
    if (!so_far->has_class || at < so_far->class_end || so_far->left_out || word->is_capital ||
        word->amount || lead_of(self, at, SENSE_AND, SENSE_PREPOSITION))
        return false;
    bool has_verb_ending =
        ld_span_ends(word->folded, LD_SPAN("ed")) || ld_span_ends(word->folded, LD_SPAN("ing"));
    bool follows_class = next_content(self->from, so_far->class_end, 0) == at;
    bool is_in_place =
        next == self->words->count
            ? !follows_class && sentence_has(self->words, SENSE_AUXILIARY) &&
                  !self->words->tokens[at - 1].is_small
            : follows_class && (has_verb_ending || next > at + 1 ||
                                (self->from->is_question && self->words->tokens[next].is_capital));
    if (!is_in_place)
        return false;
    if (next + 1 < self->words->count && sentence_has_at(self->words, next - 1, SENSE_ARTICLE) &&
        !self->words->tokens[next].is_capital &&
        names_a_clause(self->from->access, self->words->tokens[next].text))
        return true;
    span_list names = properties_mentioned(self->from, at, at + 1, false);
    for (size_t i = 0; word->meaning && i < names.count; i++)
        if (try_clause(self->from, so_far->rows, "(%s:*)", names.items[i].data).count)
            return false;
    return !sentence_has_at(self->words, at, SENSE_RELATION);
}

void extend_draft(explainer *self, draft so_far) {
    size_t at = next_content(self->from, 0, so_far.used);
    if (at == self->words->count && so_far.cost < self->best.cost)
        finish_draft(self, so_far);
    if (at == self->words->count || !can_afford(self, &so_far, 0) || self->from->access->failed)
        return;
    if (self->words->tokens[at].amount || sentence_has_at(self->words, at, SENSE_SUPERLATIVE))
        explain_number(self, so_far, at);
    for (size_t size = LONGEST_TERM; size; size--)
        explain_property(self, so_far, at, at + size);
    if (is_unknown_verb(self, &so_far, at)) {
        draft without = so_far;
        without.used |= tokens_between(at, at + 1);
        without.left_out |= tokens_between(at, at + 1);
        without.cost += UNKNOWN_VERB;
        extend_draft(self, without);
    }
    if (self->words->tokens[at].amount || !can_afford(self, &so_far, OTHER_CLASS))
        return;
    size_t longest = longest_name_from(self->from, at, so_far.used);
    if (longest == at)
        explain_word(self, so_far, at, (name_link){0});
    for (size_t end = longest; end > at + sentence_has_verb_at(self->words, at); end--)
        if (!self->words->tokens[end - 1].is_small)
            explain_name(self, so_far, at, end);
    const word_meaning *lead = lead_of(self, at, SENSE_BY, SENSE_PREPOSITION);
    span_list names = {0};
    add_names_in_use(self->from, lead && lead->sense == SENSE_BY ? lead->names : NULL, &names);
    add_names_in_use(self->from, lead ? "links" : NULL, &names);
    explain_join(self, so_far, names, at, at);
}

/* ---- The class ---- */

/* In English, one word of a name may well be a class, as in "city of London". */
static bool shows_a_list(const explainer *self, size_t end) {
    const sentence *words = self->words;
    return words->language != LEXICON_ENGLISH || self->from->is_question || self->is_inner ||
           token_is_plural(&words->tokens[end - 1]) || sentence_has_at(words, end, SENSE_BY);
}

static void start_with_class(explainer *self, draft empty, size_t first, size_t end) {
    const char *value =
        has_tried_enough(self->from) ? NULL : class_mentioned(self->from, first, end);
    if (!value)
        return;
    /* The class ends the first run of words, or is the plural in it. */
    const token *after = end < self->words->count ? &self->words->tokens[end] : NULL;
    bool ends_run = !after || after->is_small || after->amount || after->meaning;
    bool is_plural = token_is_plural(&self->words->tokens[end - 1]);
    empty.has_class = true;
    empty.class_end = end;
    empty.is_firm = shows_a_list(self, end) && (ends_run || is_plural || self->from->is_question);
    go_on(self, empty, try_clause(self->from, empty.rows, "(type:%s)", value), first, end,
          ends_run || is_plural ? 0 : OTHER_CLASS);
}

/* Where no class is called "authors", they are still the values of a property. */
static void start_with_values(explainer *self, draft empty, size_t at) {
    const token *word = &self->words->tokens[at];
    size_t next = next_content(self->from, at + 1, 0);
    if (!token_is_plural(word) || class_mentioned(self->from, at, at + 1) ||
        next == self->words->count || lead_of(self, next, SENSE_OF, SENSE_OF) ||
        sentence_has_at(self->words, at, SENSE_RELATION) || !can_afford(self, &empty, ANY_VALUE))
        return;
    span_list names = {0};
    add_names_in_use(self->from, word->meaning ? word->meaning->names : word->text.data, &names);
    empty.has_class = empty.is_firm = true;
    empty.class_end = at + 1;
    tree_set properties =
        names.count ? path_properties(self->from->access,
                                      path_named(self->from->access, names.items[0], NULL))
                    : (tree_set){0};
    if (properties.count && session_term_count(self->from->access, BACKEND_PROPERTIES,
                                               properties.items[0]) <= MOST_VALUES_AS_CLASS)
        go_on(self, empty, try_clause(self->from, empty.rows, "(^%s:*)", names.items[0].data), at,
              at + 1, ANY_VALUE);
}

draft best_draft(reader *from, token_mask used, const tree_node *rows, bool is_inner) {
    explainer self = {from, &from->words, is_inner, {.cost = UINT_MAX}};
    draft empty = {.used = used, .rows = rows, .count = 1};
    for (size_t first = next_content(from, 0, used);
         first < from->words.count && !from->words.tokens[first].is_small;
         first += 1 + sentence_has_possessive_at(&from->words, first + 1)) {
        for (size_t size = LONGEST_TERM; size; size--)
            start_with_class(&self, empty, first, first + size);
        if (is_inner && self.best.clauses.count)
            return self.best;
    }
    size_t first = next_content(from, 0, used);
    if (is_inner || first == from->words.count)
        return self.best;
    empty.cost = NO_CLASS;
    extend_draft(&self, empty);
    empty.cost = 0;
    start_with_values(&self, empty, first);
    return self.best;
}

list_reading read_list(reader *self, uint64_t to_beat) {
    draft best = best_draft(self, 0, self->filter, false);
    size_t count = best.clauses.count;
    bool is_loose = count < 2 || count > MOST_LOOSE_CLAUSES || best.left_out || self->is_question ||
                    best.count <= to_beat;
    bool asks_circumstance = sentence_has_at(&self->words, 0, SENSE_WHEN) ||
                             sentence_has_at(&self->words, 0, SENSE_WHERE);
    if ((asks_circumstance && !best.has_class) ||
        !strchr(spans_joined(self->access, &best.clauses, "").data, '(') ||
        (!best.is_firm && is_loose) ||
        (best.is_guess && !best.sort.size && is_by_chance(self, best.count)))
        return (list_reading){0};
    list_reading found = {.clauses = best.clauses, .sort = best.sort};
    for (size_t i = 0; i < self->words.count; i++)
        if (best.left_out >> i & 1)
            span_list_add(&found.left_out, self->access->arena, self->words.tokens[i].text);
    return found;
}
