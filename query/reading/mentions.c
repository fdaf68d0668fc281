#include "base/text.h"
#include "query/names/bearers.h"
#include "query/names/labels.h"
#include "query/reading/reader.h"

enum {
    LISTED_CLASSES = 3,
    WIDER_PROPERTIES = 4,
    LONGEST_NAME = 8,
    SHORTEST_ROOT = 3,
    ROWS_PER_LINK_TO_PLACE = 2000, /* a place that has a word for its people is often linked to */
};

size_t next_content(const reader *self, size_t from, token_mask used) {
    while (from < self->words.count && (self->words.tokens[from].is_small || used >> from & 1))
        from++;
    return from;
}

static bool is_term_span(const reader *self, size_t first, size_t end) {
    if (end > self->words.count || self->words.tokens[end - 1].is_small)
        return false;
    for (size_t i = first; i < end; i++)
        if (self->words.tokens[i].amount)
            return false;
    return true;
}

/* The words themselves if they mean no other classes, since those are easier to read. */
static const char *type_value(reader *self, ld_span text) {
    session *access = self->access;
    tree_set headed = classes_headed_by(access, text);
    if (!headed.count)
        return NULL;
    if (headed.count > LISTED_CLASSES || headed.count == classes_named(access, text, false).count)
        return text.data;
    g_auto(ld_buf) value = {0};
    for (size_t i = 0; i < headed.count; i++)
        ld_buf_printf(&value, "%s%s", i ? " OR " : "", node_in_clause(self, headed.items[i]));
    return ld_arena_copy(access->arena, ld_buf_span(&value)).data;
}

static const char *any_type_value(reader *self, const char *list) {
    g_auto(ld_buf) value = {0};
    span_list synonyms = split_names(self->access, list);
    for (size_t i = 0; i < synonyms.count; i++) {
        const char *next = type_value(self, synonyms.items[i]);
        if (next)
            ld_buf_printf(&value, "%s%s", value.size ? " OR " : "", next);
    }
    return value.size ? ld_arena_copy(self->access->arena, ld_buf_span(&value)).data : NULL;
}

const char *class_mentioned(reader *self, size_t first, size_t end) {
    if (!is_term_span(self, first, end))
        return NULL;
    const char *own = type_value(self, sentence_text(self->access, &self->words, first, end));
    if (end > first + 1 || !sentence_has_at(&self->words, first, SENSE_CLASS))
        return own;
    const word_meaning *meaning = self->words.tokens[first].meaning;
    const char *listed = any_type_value(self, meaning->names);
    return listed ? listed : own ? own : any_type_value(self, meaning->wider);
}

static void add_name(reader *self, ld_span name, span_list *names) {
    if (!span_list_has(names, name) && names_a_clause(self->access, name))
        span_list_add(names, self->access->arena, name);
}

void add_names_in_use(reader *self, const char *list, span_list *names) {
    span_list listed = split_names(self->access, list);
    for (size_t i = 0; i < listed.count; i++)
        add_name(self, listed.items[i], names);
}

span_list nouns_of_verb(session *access, ld_span folded) {
    static const char *const verb_endings[] = {"ed", "ing", "es", "e", "s", ""};
    const char *const *cut = verb_endings;
    while (!ld_span_ends(folded, ld_span_of(*cut)))
        cut++;
    ld_span root = {folded.data, folded.size - strlen(*cut)};
    span_list nouns = {0}, endings = split_names(access, lexicon_noun_endings);
    for (size_t i = 0; root.size >= SHORTEST_ROOT && i < endings.count; i++)
        for (int doubled = 0; doubled <= !**cut; doubled++)
            span_list_add(&nouns, access->arena,
                          session_printf(access, "%.*s%.*s%s", LD_SPAN_ARGS(root), doubled,
                                         root.data + root.size - 1, endings.items[i].data));
    return nouns;
}

/* As "direct" is in "what did Hitchcock direct". */
static bool is_bare_verb(const sentence *words, size_t at) {
    for (size_t i = 0; i + 1 < at && !words->tokens[at].is_capital; i++)
        if (sentence_has_at(words, i, SENSE_AUXILIARY) && words->tokens[i].folded.data[0] == 'd')
            return !words->tokens[at].meaning && !words->tokens[at - 1].is_small;
    return false;
}

/* "directed" may be `director`, and "awarded" `award`. */
static void add_noun_names(reader *self, size_t at, span_list *names) {
    ld_span verb = self->words.tokens[at].folded;
    bool is_past = ld_span_ends(verb, LD_SPAN("ed"));
    if (!is_past && !is_bare_verb(&self->words, at))
        return;
    span_list nouns = nouns_of_verb(self->access, verb);
    for (size_t i = 0; i < nouns.count; i++)
        add_name(self, nouns.items[i], names);
    if (is_past)
        add_name(self,
                 session_printf(self->access, "%.*s", (int)(verb.size - strlen("ed")), verb.data),
                 names);
}

/* A `river mouth` is a mouth, but a `population density` is no population. */
static bool keeps_meaning(reader *self, ld_span name, const token *word) {
    typed_words typed = words_of(self->access, name, WORDS_IDENTIFIER);
    if (!typed.count)
        return false;
    ld_span head = typed.folded[typed.count - 1];
    span_list neutral = split_names(self->access, lexicon_neutral_nouns);
    return analysis_same_word(head, word->folded) || span_list_has(&neutral, head) ||
           meaning_is_small(lexicon_find(LEXICON_ENGLISH, head));
}

span_list properties_mentioned(reader *self, size_t first, size_t end, bool wants_date) {
    session *access = self->access;
    span_list names = {0};
    if (!is_term_span(self, first, end))
        return names;
    const token *word = &self->words.tokens[first];
    ld_span text = sentence_text(access, &self->words, first, end);
    bool is_listed = end == first + 1 && (sentence_has_at(&self->words, first, SENSE_PROPERTY) ||
                                          sentence_has_at(&self->words, first, SENSE_RELATION));
    const word_meaning *meaning = end == first + 1 ? word->meaning : NULL;
    if (meaning && !wants_date &&
        (sentence_has_at(&self->words, end, SENSE_IN) || sentence_has(&self->words, SENSE_WHERE)))
        add_names_in_use(self, meaning->places, &names);
    if (meaning && is_listed)
        add_names_in_use(self, wants_date ? meaning->dates : meaning->names, &names);
    if (wants_date) {
        add_name(self, session_printf(access, "%s date", text.data), &names);
        add_name(self, session_printf(access, "%s year", text.data), &names);
    }
    if (end < self->words.count && self->words.tokens[end].is_small)
        add_name(self, sentence_text(access, &self->words, first, end + 1), &names);
    else if (sentence_has(&self->words, SENSE_WHERE))
        add_name(self, session_printf(access, "%s in", text.data), &names);
    add_name(self, text, &names);
    if (end == first + 1 && !wants_date)
        add_noun_names(self, first, &names);
    /* "Rivers" are never a `river mouth`. */
    if (is_listed || is_plural_class(access, &self->words.tokens[end - 1]))
        return names;
    /* The space says that the last word is finished. */
    tree_set wider = terms_completing(access, TERMS_PROPERTIES,
                                      session_printf(access, "%s ", text.data), WIDER_PROPERTIES);
    for (size_t i = 0; i < wider.count; i++) {
        ld_span name = ld_span_of(property_in_clause(self, wider.items[i]));
        if (keeps_meaning(self, name, &self->words.tokens[end - 1]))
            add_name(self, name, &names);
    }
    return names;
}

size_t longest_name_from(reader *self, size_t first, token_mask used) {
    size_t end = first;
    tree_scope scope = TREE_IN_ANY_VALUE;
    for (size_t last = first; last < MIN(self->words.count, first + LONGEST_NAME); last++) {
        const token *word = &self->words.tokens[last];
        if (used >> last & 1)
            break;
        /* Any long text has the small words. */
        if (word->is_small || word->amount)
            scope = TREE_IN_NAME;
        if (word->is_small)
            continue;
        typed_words typed = words_of(
            self->access, sentence_text(self->access, &self->words, first, last + 1), WORDS_PLAIN);
        if (!store_has_words(self->access, typed.words, typed.count, scope))
            break;
        end = last + 1;
    }
    return end;
}

tree_set bearers_mentioned(reader *self, size_t first, size_t end) {
    session *access = self->access;
    const sentence *words = &self->words;
    ld_span name = sentence_text(access, words, first, end);
    tree_set bare = bearers_of(access, name);
    if (!bare.count && ld_span_ends(name, LD_SPAN("s")) && !words->tokens[end - 1].is_capital)
        bare = bearers_of(access, (ld_span){name.data, name.size - 1});
    if (!first || !sentence_has_at(words, first - 1, SENSE_ARTICLE) ||
        (bare.count && !words->tokens[first - 1].is_capital))
        return bare;
    tree_set whole = bearers_of(access, sentence_text(access, words, first - 1, end));
    return whole.count ? whole : bare;
}

static uint64_t links_to_name(session *access, ld_span name) {
    tree_set bearers = bearers_of(access, name);
    return bearers.count ? session_term_count(access, BACKEND_NODES, bearers.items[0]) : 0;
}

/* The store may say what a place's people are called. */
static ld_span place_with_demonym(session *access, const token *word) {
    tree_set properties = properties_named(access, LD_SPAN("demonym"));
    if (!properties.count)
        return LD_SPAN("");
    typed_words typed = words_of(access, word->text, WORDS_PLAIN);
    tree_node *called = words_in_scope(access, typed.words, typed.count, TREE_IN_PROPERTY);
    called->properties = properties;
    backend_result found =
        session_search(access, &(backend_request){.match = {called, ROW_NEVER_A_HIT}, .limit = 1});
    if (!found.hit_count)
        return LD_SPAN("");
    ld_span label = label_of_row(access, &(label_languages){0}, found.hits[0].row);
    label = ld_arena_copy(access->arena, label);
    return strpbrk(label.data, "():<>=\"*") ? LD_SPAN("") : label;
}

ld_span place_of_people(session *access, const sentence *words, size_t at) {
    const token *word = &words->tokens[at];
    if (words->language != LEXICON_ENGLISH || word->meaning || at + 1 == words->count ||
        words->tokens[at + 1].is_small)
        return LD_SPAN("");
    ld_span stated = place_with_demonym(access, word);
    if (stated.size)
        return stated;
    g_auto(GStrv) of_people = g_strsplit(lexicon_people_endings, ",", -1);
    g_auto(GStrv) of_places = g_strsplit(lexicon_place_endings, ",", -1);
    ld_span best = {0};
    uint64_t most = access->data->row_count / ROWS_PER_LINK_TO_PLACE;
    for (char **cut = of_people; *cut; cut++) {
        if (!ld_span_ends(word->text, ld_span_of(*cut)) ||
            word->text.size < strlen(*cut) + SHORTEST_ROOT)
            continue;
        int root = (int)(word->text.size - strlen(*cut));
        for (char **added = of_places; *added; added++) {
            ld_span name = session_printf(access, "%.*s%s", root, word->text.data, *added);
            uint64_t links = links_to_name(access, name);
            if (links > most) {
                most = links;
                best = name;
            }
        }
    }
    return best.size && most > links_to_name(access, word->text) ? best : LD_SPAN("");
}
