/* Explains a name or a word that comes with no property. */
#include "query/names/bearers.h"
#include "query/reading/explainer.h"

#include <math.h>

enum {
    TWO_STEPS_GAIN = 5,
    LINKS_TO_A_KIND = 5,
    SMALL_STORE_DIGITS = 3,
};

/* By the property that "by", "about" or "in" suggests. */
static bool explain_steered(explainer *self, draft so_far, size_t first, size_t end) {
    const word_meaning *lead = lead_of(self, first, SENSE_OF, SENSE_PREPOSITION);
    if (!lead)
        return false;
    if (lead->sense != SENSE_BY && lead->sense != SENSE_ABOUT)
        return go_on(self, so_far, link_by_place(self->from, so_far.rows, first, end), first, end,
                     STEERED_NAME);
    span_list names = {0};
    add_names_in_use(self->from, lead->names, &names);
    for (size_t i = 0; i < names.count; i++) {
        name_link link = link_by(self->from, so_far.rows, names.items[i].data, first, end);
        if (go_on(self, so_far, link.clause, first, end,
                  STEERED_NAME + (link.is_whole ? 0 : PARTIAL_NAME)))
            return true;
    }
    return false;
}

/* The larger a store is, the more of its rows have any few words by chance. */
bool is_by_chance(const reader *from, uint64_t matches) {
    return (double)matches < log10((double)from->access->data->row_count) - SMALL_STORE_DIGITS;
}

static void explain_in_two_steps(explainer *self, draft so_far, size_t first, size_t end,
                                 uint64_t in_one_step) {
    reader *from = self->from;
    tree_set bearers = bearers_mentioned(from, first, end);
    if (!bearers.count || !so_far.has_class || !can_afford(self, &so_far, TWO_STEPS) ||
        !lead_of(self, first, SENSE_OF, SENSE_IN) || !has_few_links(from, bearers.items[0]))
        return;
    trial further =
        try_clause(from, so_far.rows, "(links:(links:%s))", node_in_clause(from, bearers.items[0]));
    if (further.count > TWO_STEPS_GAIN * in_one_step)
        go_on(self, so_far, further, first, end, TWO_STEPS);
}

/* A cluster's list of words lacks those that are only in linked IRIs. */
static bool is_in_store(session *access, ld_span word) {
    if (session_term_count(access, BACKEND_WORDS, word))
        return true;
    typed_words typed = words_of(access, word, WORDS_PLAIN);
    return nodes_with_words(access, &typed, false).count > 0;
}

/* The clause with the most matches, of those for a word's synonyms or for the nouns of a verb. */
static trial by_other_word(explainer *self, const draft *so_far, size_t at, uint64_t linked) {
    reader *from = self->from;
    const token *word = &self->words->tokens[at];
    bool is_class = sentence_has_at(self->words, at, SENSE_CLASS);
    bool is_verb = !linked && !word->is_capital && so_far->has_class;
    span_list others = is_class  ? split_names(from->access, word->meaning->names)
                       : is_verb ? nouns_of_verb(from->access, word->folded)
                                 : (span_list){0};
    trial best = {0};
    for (size_t i = 0; i < others.count; i++) {
        if (!is_class && !is_in_store(from->access, others.items[i]))
            continue;
        trial next = link_to_name(from, so_far->rows, others.items[i]);
        if (!next.count && is_class)
            next = link_by_value(from, so_far->rows, others.items[i]);
        best = next.count > best.count ? next : best;
    }
    return best;
}

/* Catalogues give a language by its tag. */
static trial by_language(explainer *self, const draft *so_far, size_t at) {
    const char *tag = lexicon_language_tag(self->words->tokens[at].folded);
    if (!tag || (!so_far->has_class && !lead_of(self, at, SENSE_IN, SENSE_IN)) ||
        lead_of(self, at, SENSE_BY, SENSE_ABOUT) ||
        !names_a_clause(self->from->access, LD_SPAN("language")))
        return (trial){0};
    return try_clause(self->from, so_far->rows, "(language:%s)", tag);
}

/* "Songs by X" are not X's albums whose texts speak of songs, nor is the "longest song" one whose
 * text has that word. */
static bool is_more_than_a_word(const explainer *self, const draft *so_far, size_t at) {
    const token *word = &self->words->tokens[at];
    if (sentence_has_at(self->words, at, SENSE_SUPERLATIVE))
        return (word->meaning->names || word->meaning->dates) && at + 2 == so_far->class_end;
    return (!so_far->has_class || so_far->class_end == at + 1) && token_is_plural(word) &&
           sentence_has_at(self->words, at + 1, SENSE_BY) &&
           classes_headed_by(self->from->access, word->text).count;
}

/* A word alone may be better found in another way: "bronze" in a text, or "Swiss" as its place. */
void explain_word(explainer *self, draft so_far, size_t at, name_link link) {
    reader *from = self->from;
    const token *word = &self->words->tokens[at];
    uint64_t linked = link.clause.count;
    ld_span place = place_of_people(from->access, self->words, at);
    trial of_place = place.size ? link_to_name(from, so_far.rows, place) : (trial){0};
    const trial ways[] = {of_place, by_language(self, &so_far, at),
                          by_other_word(self, &so_far, at, linked)};
    trial best = link.clause;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        best = ways[i].count > best.count ? ways[i] : best;
    draft sure = so_far;
    if (sentence_has_at(self->words, at, SENSE_CLASS) && token_is_plural(word)) {
        sure.has_class = sure.is_firm = true;
        sure.is_guess = false;
        sure.class_end = at + 1;
    }
    if (best.count > linked)
        go_on(self, sure, best, at, at + 1, LINKED_NAME - 2 * SECOND_CHOICE);
    linked = best.count;
    if (word->amount || strchr(word->text.data, ' ') || is_more_than_a_word(self, &so_far, at))
        return;
    trial as_word = try_clause(from, so_far.rows, "%s", word->text.data);
    bool is_commoner = linked && as_word.count > 2 * linked && !link.is_whole &&
                       !word->is_capital && !token_is_plural(word);
    /* Where no class is called "universities", they have the word in their names. */
    if (!so_far.has_class && linked && !link.is_whole && token_is_plural(word) &&
        sentence_has_at(self->words, at + 1, SENSE_IN) &&
        as_word.count * LINKS_TO_A_KIND > linked) {
        so_far.has_class = is_commoner = true;
        so_far.class_end = at + 1;
    }
    go_on(self, so_far, as_word, at, at + 1,
          is_commoner ? LINKED_NAME - SECOND_CHOICE : PLAIN_WORD);
}

void explain_name(explainer *self, draft so_far, size_t first, size_t end) {
    reader *from = self->from;
    size_t next = next_content(from, end, 0);
    for (size_t last = next + 1; last <= MIN(self->words->count, next + LONGEST_TERM); last++)
        if (!(so_far.used & tokens_between(next, last)) &&
            next_content(from, last, so_far.used) == self->words->count)
            explain_value(self, so_far, properties_mentioned(from, next, last, false), first, end,
                          first, last);
    if (!can_afford(self, &so_far, STEERED_NAME))
        return;
    so_far.is_firm |=
        (so_far.clauses.count || from->is_question) && lead_of(self, first, SENSE_BY, SENSE_IN);
    if (explain_steered(self, so_far, first, end))
        return;
    name_link link = link_by(from, so_far.rows, "links", first, end);
    trial inward = so_far.has_class ? link_from(from, so_far.rows, first, end) : (trial){0};
    if (inward.count > link.clause.count || !link.is_whole)
        go_on(self, so_far, inward, first, end, LINKED_NAME);
    /* "Mammals" may be an entity that serves as a class. */
    if (link.is_whole && !so_far.has_class && token_is_plural(&self->words->tokens[end - 1]) &&
        !lead_of(self, first, SENSE_OF, SENSE_PREPOSITION)) {
        so_far.has_class = true;
        so_far.class_end = end;
        so_far.is_firm |= from->is_question;
    }
    /* "Roman emperors" are those that link to "Roman Emperor". */
    so_far.is_firm |=
        link.is_whole && token_is_plural(&self->words->tokens[end - 1]) &&
        !bearers_of(from->access, sentence_text(from->access, self->words, first, end)).count;
    draft guessed = so_far;
    guessed.is_guess |= !self->words->tokens[first].is_capital;
    bool is_rare =
        is_by_chance(from, link.clause.count) && lead_of(self, first, SENSE_IN, SENSE_IN);
    if (!link.clause.count || is_rare)
        explain_in_two_steps(self, so_far, first, end, link.clause.count);
    go_on(self, link.is_whole ? so_far : guessed, link.clause, first, end,
          is_rare ? TWO_STEPS : LINKED_NAME + (link.is_whole ? 0 : PARTIAL_NAME));
    if (so_far.has_class && can_afford(self, &so_far, PARTIAL_NAME + PROPERTY_VALUE) &&
        !link.is_whole) {
        trial valued =
            link_by_value(from, so_far.rows, sentence_text(from->access, self->words, first, end));
        if (valued.count > link.clause.count)
            go_on(self, so_far, valued, first, end, LINKED_NAME);
    }
    if (end == first + 1 && can_afford(self, &so_far, STEERED_NAME))
        explain_word(self, guessed, first, link);
}
