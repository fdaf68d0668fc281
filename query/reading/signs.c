/* Words that have matches are left alone, unless something in them asks for more. Nearly every
 * search of several words comes here, so these tests use only the lexicon and cached names. */
#include "query/names/bearers.h"
#include "query/reading/reader.h"

enum {
    FEW_MATCHES = 10
};

bool is_class_word(session *access, const token *word) {
    return (word->meaning && word->meaning->sense == SENSE_CLASS) ||
           (!word->is_small && classes_headed_by(access, word->text).count);
}

bool is_plural_class(session *access, const token *word) {
    return token_is_plural(word) && is_class_word(access, word);
}

/* In some data, "mammals" are no class but an entity, which more link to than have the words. */
static bool is_plural_kind(session *access, const token *word, uint64_t matches) {
    if (matches > BACKEND_EXACT_TOTAL || !token_is_plural(word) ||
        !session_term_count(access, BACKEND_NAMES, word->folded))
        return false;
    tree_set bearers = bearers_of(access, word->text);
    return bearers.count && session_term_count(access, BACKEND_NODES, bearers.items[0]) >
                                MAX(matches, (uint64_t)FEW_MATCHES);
}

static bool is_name(session *access, const sentence *words, size_t first, size_t end) {
    while (first < end && words->tokens[first].is_small)
        first++;
    while (first < end && words->tokens[end - 1].is_small)
        end--;
    return first < end && bearers_of(access, sentence_text(access, words, first, end)).count;
}

static bool is_number_at(const sentence *words, size_t at) {
    return at < words->count && g_ascii_isdigit(words->tokens[at].text.data[0]);
}

/* Without capitals, the words must have the shape of a question around this one. */
static bool shapes_a_question(session *access, const sentence *words, size_t at) {
    const token *word = &words->tokens[at];
    bool is_inside = at && at + 1 < words->count;
    switch (word->meaning ? word->meaning->sense : SENSE_FILLER) {
    case SENSE_CLASS: /* "libros de kerouac" */
        return words->language != LEXICON_ENGLISH;
    case SENSE_SUPERLATIVE: /* "tallest building" */
        return at + 1 < words->count && !word[1].is_small &&
               (word->meaning->names || word->meaning->dates || is_class_word(access, word + 1));
    case SENSE_PROPERTY: /* "born in vienna", "einstein born", "born 1879" */
    case SENSE_RELATION:
        return is_name(access, words, at + 1, words->count) || is_name(access, words, 0, at) ||
               is_number_at(words, at + 1);
    case SENSE_BY: /* "painting by moran" */
        return is_inside &&
               (at > 1 || token_is_plural(word - 1) || is_class_word(access, word - 1));
    case SENSE_OF: /* "capital of hungary" */
        return is_inside && !word[-1].is_small &&
               (token_is_plural(word - 1) || is_class_word(access, word - 1) ||
                names_a_clause(access, word[-1].text)) &&
               is_name(access, words, at + 1, words->count);
    case SENSE_IN: /* "built in the 1880s", "more than 100 floors" */
    case SENSE_BETWEEN:
    case SENSE_COMPARISON:
        return is_number_at(words, at + 1 + sentence_has_at(words, at + 1, SENSE_ARTICLE));
    default: /* "madonna height" */
        return at && at + 1 == words->count && !word->is_small &&
               names_a_clause(access, word->text) && is_name(access, words, 0, at);
    }
}

bool asks_for_more(session *access, const sentence *words, uint64_t matches) {
    size_t content = 0;
    bool has_capital = false, is_steered = false;
    for (size_t i = 0; i < words->count; i++) {
        const token *word = &words->tokens[i];
        content += !word->is_small;
        has_capital |= word->is_capital;
        is_steered |= word->meaning && word->meaning->sense > SENSE_AND;
    }
    if (!content)
        return false;
    const token *last = &words->tokens[words->count - 1];
    if (has_capital &&
        (is_steered || matches < FEW_MATCHES || (!last->is_capital && token_is_plural(last))))
        return true;
    if (sentence_is_question(words) || (sentence_has_at(words, 0, SENSE_AUXILIARY) && content > 2))
        return true;
    /* A phrase that ends in "under" or "of" is a scrap of some text. */
    if (last->meaning && last->is_small && last->meaning->sense >= SENSE_AND)
        return false;
    for (size_t i = 0; content > 1 && i < words->count; i++)
        if (is_plural_class(access, &words->tokens[i]) ||
            is_plural_kind(access, &words->tokens[i], matches) ||
            shapes_a_question(access, words, i))
            return true;
    return false;
}

bool words_ask_for_more(session *access, ld_span query) {
    sentence words = sentence_of(access, query);
    /* The last word may be unfinished, so any everyday word is sign enough. */
    for (size_t i = 0; i < words.count; i++)
        if (words.tokens[i].meaning && words.tokens[i].meaning->sense > SENSE_AND)
            return true;
    return asks_for_more(access, &words, FEW_MATCHES);
}

const char *start_of_last_name(session *access, ld_span query) {
    sentence words = sentence_of(access, query);
    for (size_t at = words.count; at-- > 1;)
        if (words.tokens[at - 1].meaning)
            return words.tokens[at - (at > 1 && sentence_has_at(&words, at - 1, SENSE_ARTICLE))]
                .start;
    return NULL;
}
