#include "query/reading/sentence.h"

#include "base/text.h"
#include "query/resolve/resolve.h"

enum {
    LEAST_IDENTIFIER_DIGITS = 8
};

typedef struct {
    session *access;
    struct {
        token *items;
        size_t count, capacity;
    } tokens;
    ld_buf filters;
} cutter;

static void add_token(cutter *self, ld_span text) {
    session *access = self->access;
    typed_words typed = words_of(access, text, WORDS_PLAIN);
    if (!typed.count)
        return;
    g_auto(ld_buf) folded = {0};
    for (size_t i = 0; i < typed.count; i++)
        ld_buf_printf(&folded, "%s%.*s", i ? " " : "", LD_SPAN_ARGS(typed.folded[i]));
    text = ld_span_from(text, typed.places[0].start);
    bool has_comma = ld_span_ends(text, LD_SPAN(","));
    while (text.size > 1 && strchr("?!,.;:'\"", text.data[text.size - 1]))
        text.size--;
    g_autofree char *safe = g_strdelimit(ld_span_dup(text), "():<>=\"*", ' ');
    *LIST_PUSH(access->arena, &self->tokens) =
        (token){.text = ld_arena_copy(access->arena, ld_span_of(safe)),
                .start = text.data,
                .folded = ld_arena_copy(access->arena, ld_buf_span(&folded)),
                .has_comma = has_comma,
                .is_capital = g_unichar_isupper(g_utf8_get_char(text.data))};
}

static bool is_elided(ld_span word) {
    const word_meaning *meaning = lexicon_find(LEXICON_FRENCH, word);
    meaning = meaning ? meaning : lexicon_find(LEXICON_ITALIAN, word);
    return meaning && meaning->sense != SENSE_OR;
}

/* An apostrophe parts a small word from its neighbour, as in "Kenya's" and "l'Italie". A
 * unit is parted from its number too, as in "10km". */
static void add_text(cutter *self, ld_span text) {
    const char *mark = memchr(text.data, '\'', text.size);
    mark = mark ? mark : memmem(text.data, text.size, "\u2019", strlen("\u2019"));
    if (mark) {
        ld_span before = {text.data, (size_t)(mark - text.data)};
        ld_span after = ld_span_from(text, (size_t)(g_utf8_next_char(mark) - text.data));
        if (ld_span_equal(after, LD_SPAN("s")) || (is_elided(before) && after.size > 2)) {
            add_token(self, before);
            text = after;
        }
    }
    size_t digits = 0;
    while (digits < text.size &&
           (g_ascii_isdigit(text.data[digits]) || (digits && strchr(",.", text.data[digits]))))
        digits++;
    const word_meaning *unit = lexicon_find(LEXICON_ENGLISH, ld_span_from(text, digits));
    if (digits && unit && unit->sense == SENSE_UNIT) {
        add_token(self, (ld_span){text.data, digits});
        text = ld_span_from(text, digits);
    }
    add_token(self, text);
}

bool is_range_of_years(ld_span text) {
    value_span years;
    return text.size >= strlen("1861-63") && text.size <= strlen("1861\u20131863") &&
           g_ascii_isdigit(text.data[text.size - 1]) && value_parse_span(text, &years) &&
           !value_parse_period(text, false, &(value_period){0});
}

/* A prefix or an identifier means just what was typed. */
static bool is_exact(ld_span text) {
    size_t digits = 0;
    for (size_t i = 0; i < text.size; i++)
        digits += g_ascii_isdigit(text.data[i]);
    while (text.size && strchr("?!,.", text.data[text.size - 1]))
        text.size--;
    if (is_range_of_years(text))
        return false;
    text.size -= ld_span_ends(text, LD_SPAN("+"));
    double number = 0;
    bool is_quantity =
        value_parse_number(text, &number)
            ? digits < LEAST_IDENTIFIER_DIGITS || memchr(text.data, ',', text.size) ||
                  ld_span_ends(text, LD_SPAN("000"))
            : digits <= strlen("1880") && text.size && g_ascii_isalpha(text.data[text.size - 1]);
    return memchr(text.data, '*', text.size) || (digits > 2 && !is_quantity);
}

static void cut(cutter *self, const syntax_node *node) {
    if (node->kind == SYNTAX_AND) {
        for (const syntax_node *child = node->first_child; child; child = child->next)
            cut(self, child);
    } else if (node->kind == SYNTAX_TEXT && !is_exact(node->text)) {
        add_text(self, node->text);
    } else {
        bool is_open = node->kind == SYNTAX_OR && node->written.data[0] != '(';
        ld_buf_printf(&self->filters, is_open ? " (%.*s)" : " %.*s", LD_SPAN_ARGS(node->written));
    }
}

static ld_span joined(session *access, const token *tokens, size_t count, bool is_folded) {
    if (count == 1)
        return is_folded ? tokens->folded : tokens->text;
    g_auto(ld_buf) text = {0};
    for (size_t i = 0; i < count; i++) {
        if (i)
            ld_buf_put_byte(&text, ' ');
        ld_buf_put_span(&text, is_folded ? tokens[i].folded : tokens[i].text);
    }
    return ld_arena_copy(access->arena, ld_buf_span(&text));
}

ld_span sentence_text(session *access, const sentence *self, size_t first, size_t end) {
    return joined(access, self->tokens + first, end - first, false);
}

token *sentence_join(session *access, sentence *self, size_t first, size_t end) {
    token *whole = &self->tokens[first];
    whole->text = joined(access, whole, end - first, false);
    whole->folded = joined(access, whole, end - first, true);
    memmove(whole + 1, self->tokens + end, (self->count - end) * sizeof *whole);
    self->count -= end - first - 1;
    return whole;
}

/* "MIT" and "IT" are no small words, unless everything is in capitals. */
bool sentence_has_abbreviation_at(const sentence *self, size_t at) {
    ld_span text = self->tokens[at].text;
    if (text.size < 2 || strspn(text.data, G_CSET_A_2_Z) < text.size)
        return false;
    for (size_t i = 0; i < self->count; i++)
        if (strpbrk(self->tokens[i].text.data, G_CSET_a_2_z))
            return true;
    return false;
}

/* The one that has the most of the words, and English where there is doubt. */
static lexicon_language language_of(const sentence *self) {
    lexicon_language best = LEXICON_ENGLISH;
    size_t most = 0;
    for (lexicon_language language = 0; language < LEXICON_LANGUAGES; language++) {
        size_t known = 0, small = 0;
        for (size_t i = 0; i < self->count; i++) {
            const word_meaning *meaning = lexicon_find(language, self->tokens[i].folded);
            if (sentence_has_abbreviation_at(self, i))
                continue;
            known += meaning != NULL;
            small += meaning_is_small(meaning) && (!i || !self->tokens[i].is_capital);
        }
        if (known > most && (small || known > 1 || language == LEXICON_ENGLISH)) {
            most = known;
            best = language;
        }
    }
    return best;
}

static void look_up(session *access, sentence *self, size_t at) {
    for (size_t size = MIN(self->count - at, (size_t)LEXICON_LONGEST_PHRASE); size; size--) {
        const word_meaning *meaning =
            lexicon_find(self->language, joined(access, self->tokens + at, size, true));
        if (meaning) {
            sentence_join(access, self, at, at + size)->meaning = meaning;
            return;
        }
    }
}

sentence sentence_of(session *access, ld_span query) {
    cutter state = {.access = access};
    ld_error ignored;
    const syntax_node *root = resolve_parse(access, query, &ignored);
    if (root)
        cut(&state, root);
    sentence self = {.tokens = state.tokens.items,
                     .count = state.tokens.count,
                     .filters = ld_arena_copy(access->arena, ld_buf_span(&state.filters))};
    ld_buf_free(&state.filters);
    self.language = language_of(&self);
    bool has_lower_case = false;
    for (size_t i = 0; i < self.count; i++) {
        look_up(access, &self, i);
        has_lower_case |= g_ascii_islower(self.tokens[i].text.data[0]);
    }
    /* Inside a sentence, a capital makes a name of a small word: "songs by The Who". */
    for (size_t i = 0; i < self.count; i++) {
        token *word = &self.tokens[i];
        word->is_small = meaning_is_small(word->meaning);
        bool is_name =
            word->is_small && word->meaning->sense != SENSE_ARTICLE &&
            ((i && word->is_capital && has_lower_case) || sentence_has_abbreviation_at(&self, i));
        bool is_numbering = sentence_has_at(&self, i, SENSE_NOT) && i + 1 < self.count &&
                            g_ascii_isdigit(word[1].text.data[0]); /* "no. 5" */
        if (is_name || is_numbering)
            *word = (token){.text = word->text,
                            .start = word->start,
                            .folded = word->folded,
                            .is_capital = true};
    }
    return self;
}

bool sentence_has_at(const sentence *self, size_t at, word_sense sense) {
    return at < self->count && self->tokens[at].meaning && self->tokens[at].meaning->sense == sense;
}

bool sentence_has_verb_at(const sentence *self, size_t at) {
    if (!sentence_has_at(self, at, SENSE_PROPERTY) || (at && self->tokens[at].is_capital) ||
        at + 1 == self->count || (!at && token_is_plural(self->tokens)))
        return false;
    const token *next = &self->tokens[at + 1];
    return next->amount || (next->is_small && next->meaning->sense != SENSE_OF) ||
           (at && self->tokens[at - 1].is_small &&
            self->tokens[at - 1].meaning->sense == SENSE_WHICH);
}

bool sentence_has_possessive_at(const sentence *self, size_t at) {
    return at < self->count && self->tokens[at].is_small &&
           ld_span_equal(self->tokens[at].folded, LD_SPAN("s"));
}

bool sentence_has(const sentence *self, word_sense sense) {
    for (size_t i = 0; i < self->count; i++)
        if (sentence_has_at(self, i, sense))
            return true;
    return false;
}

bool sentence_is_question(const sentence *self) {
    for (size_t i = 0; i < self->count; i++) {
        const token *word = &self->tokens[i];
        if (word->meaning && word->meaning->sense >= SENSE_WHICH &&
            word->meaning->sense <= SENSE_HOW_MANY)
            return true;
        if (!word->is_small)
            return sentence_has_at(self, i, SENSE_PROPERTY) && strchr(word->folded.data, ' ');
    }
    return false;
}

bool token_is_plural(const token *word) {
    ld_span text = word->folded;
    return (ld_span_ends(text, LD_SPAN("s")) && !ld_span_equal(analysis_stem(text), text)) ||
           (word->meaning && word->meaning->sense == SENSE_CLASS &&
            (ld_span_ends(text, LD_SPAN("en")) || ld_span_equal(text, LD_SPAN("people"))));
}
