/* Whether words are to be read at all, and what is searched for when they cannot be. */
#include "query/answer/answer.h"
#include "query/names/bearers.h"
#include "query/reading/reader.h"

typedef struct {
    typed_words typed;
    bool *is_in_class; /* for each word */
} name_check;

/* The words are a part of the name, or all of it and then words of a class. */
static bool is_typed_name(void *context, const analysis_words *name) {
    const name_check *check = context;
    size_t others = 0;
    bool others_are_classes = true, has_plural = false;
    for (size_t i = 0; i < check->typed.count; i++) {
        size_t at = 0;
        while (at < name->count &&
               !ld_span_equal(analysis_word_text(name, at), check->typed.folded[i]))
            at++;
        if (at < name->count)
            continue;
        others++;
        has_plural |= token_is_plural(&(token){.folded = check->typed.folded[i]});
        others_are_classes &= check->is_in_class[i];
    }
    return !others || (others_are_classes && check->typed.count - others >= name->positions &&
                       (others > 1 || !has_plural));
}

static bool is_a_name(const resolution *typed, const sentence *words, const backend_hit *first) {
    session *access = typed->access;
    /* "Islands of Greece" asks for more than a page with those words in its title. */
    if (words->count > 2 && words->tokens[1].is_small && is_plural_class(access, words->tokens))
        return false;
    /* So does "Trollope novels". */
    const token *last = &words->tokens[words->count - 1];
    if (words->tokens[0].is_capital && !last->is_capital && !last[-1].is_small &&
        last[-1].is_capital && is_plural_class(access, last))
        return false;
    g_auto(ld_buf) text = {0};
    for (size_t i = 0; i < typed->terms.count; i++) {
        ld_buf_put_span(&text, typed->terms.items[i].written);
        ld_buf_put_byte(&text, ' ');
    }
    name_check check = {.typed = words_of(access, ld_buf_span(&text), WORDS_PLAIN)};
    check.is_in_class = LD_ARENA_NEW(access->arena, bool, check.typed.count);
    for (size_t i = 0; i < check.typed.count; i++)
        check.is_in_class[i] = classes_with_word(access, &check.typed.words[i]).count > 0;
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, first->row);
    for (row_statement next; rows->next(rows, &next) && next.property.role <= LD_ROLE_TITLE;) {
        analysis_split(next.object.text, &access->words);
        if (next.object.is_literal && is_typed_name(&check, &access->words))
            return true;
    }
    analysis_split_iri(rows->subject(rows), &access->words);
    return is_typed_name(&check, &access->words);
}

static const tree_node *filter_of(const resolution *typed, ld_span filters) {
    session *access = typed->access;
    search_request *request = LD_ARENA_NEW(access->arena, search_request, 1);
    *request = *typed->request;
    request->query = filters.size ? filters.data : "*";
    resolution filter;
    resolve_query(&filter, access, request);
    return filter.tree;
}

static bool is_identifier(const resolution *typed) {
    for (size_t i = 0; i < typed->terms.count; i++)
        if (typed->terms.items[i].can_drop)
            return false;
    return true;
}

static bool is_verb(reader *self, size_t at) {
    const token *word = &self->words.tokens[at];
    return !word->is_capital && !token_is_plural(word) &&
           properties_mentioned(self, at, at + 1, false).count;
}

/* Nothing is both of "drawings and prints", and few lakes are in both of "Norway and Sweden". But a
 * film may well be "written and directed by" one person. */
static list_reading read_list_with_and(reader *self, uint64_t matches) {
    token *tokens = self->words.tokens;
    size_t at = 1;
    while (at + 1 < self->words.count && !sentence_has_at(&self->words, at, SENSE_AND))
        at++;
    if (at + 1 >= self->words.count)
        return read_list(self, matches);
    bool joins_kinds = at == next_content(self, 0, 0) + 1 && token_is_plural(&tokens[at - 1]) &&
                       token_is_plural(&tokens[at + 1]) && !tokens[at + 1].is_capital;
    bool joins_verbs = is_verb(self, at - 1) && is_verb(self, at + 1);
    list_reading found = joins_kinds ? (list_reading){0} : read_list(self, matches);
    bool is_read = found.clauses.count && !(joins_verbs && found.left_out.count);
    if (is_read || (matches && !joins_kinds && !joins_verbs))
        return found;
    tokens[at].meaning = lexicon_find(LEXICON_ENGLISH, LD_SPAN("or"));
    list_reading each = read_alternatives(self, joins_verbs);
    return each.left_out.count || !each.clauses.count ? found : each;
}

static bool is_bare_word(ld_span clause) {
    return !strpbrk(clause.data, "( -/'.&,");
}

/* Two bare words might be read anew when the reading is run by itself. In quotes they match alike.
 */
static void quote_words(session *access, span_list *clauses) {
    size_t words = 0;
    for (size_t i = 0; i < clauses->count; i++)
        words += !strchr("(-", clauses->items[i].data[0]);
    for (size_t i = 0; words > 1 && i < clauses->count; i++)
        if (is_bare_word(clauses->items[i]))
            clauses->items[i] = session_printf(access, "\"%s\"", clauses->items[i].data);
}

static plain_reading read_as_list(reader *self, uint64_t matches) {
    session *access = self->access;
    sentence_join_quantities(access, &self->words);
    list_reading list = sentence_has(&self->words, SENSE_OR) ? read_alternatives(self, false)
                                                             : read_list_with_and(self, matches);
    if (!list.clauses.count)
        return (plain_reading){0};
    quote_words(access, &list.clauses);
    return (plain_reading){.query = session_printf(access, "%s%s",
                                                   spans_joined(access, &list.clauses, " ").data,
                                                   self->words.filters.data),
                           .sort = list.sort,
                           .left_out = spans_joined(access, &list.left_out, " "),
                           .asks_count = sentence_has(&self->words, SENSE_HOW_MANY)};
}

static plain_reading read_sentence(const resolution *typed, sentence words, uint64_t matches) {
    if (words.count > SENTENCE_MAX_TOKENS || is_identifier(typed))
        return (plain_reading){0};
    reader self = {.access = typed->access,
                   .typed = typed,
                   .words = words,
                   .filter = filter_of(typed, words.filters),
                   .is_question = sentence_is_question(&words),
                   .trees = LD_TABLE_OF(const tree_node *)};
    bool wants_yes_or_no = sentence_has_at(&words, 0, SENSE_AUXILIARY);
    plain_reading found = wants_yes_or_no ? read_yes_or_no(&self) : read_fact(&self);
    if (!found.query.size && !wants_yes_or_no)
        found = read_as_list(&self, matches);
    if (!found.query.size && self.is_question)
        found = read_fact_with_noun(&self);
    ld_table_free(&self.trees);
    return found;
}

plain_reading read_plain_words(const resolution *typed, const backend_result *matches) {
    if (typed->terms.count < 2)
        return (plain_reading){0};
    backend_result searched;
    if (!matches) {
        backend_request first = {.match = {typed->tree, typed->hidden}, .limit = 1};
        resolution_order(typed, &first);
        searched = search_in_order(typed, first);
        matches = &searched;
    }
    if (matches->hit_count && matches->hits[0].is_exact_name)
        return (plain_reading){0};
    sentence words = sentence_of(typed->access, typed->query);
    if (!words.count ||
        (matches->hit_count && (!asks_for_more(typed->access, &words, matches->total) ||
                                is_a_name(typed, &words, matches->hits))))
        return (plain_reading){0};
    return read_sentence(typed, words, matches->total);
}

/* An identifier is never respelled, and no match may lack it. */
static bool is_fixed(const resolution *typed, const token *word) {
    for (size_t i = 0; i < typed->terms.count; i++) {
        const bare_term *term = &typed->terms.items[i];
        if (word->start >= term->written.data &&
            word->start < term->written.data + term->written.size)
            return !term->can_drop;
    }
    return false;
}

/* Gives each word that the store lacks its likeliest spelling, and says whether any had one. */
static bool respell(const resolution *query, sentence *words) {
    session *access = query->access;
    bool has_changed = false;
    for (size_t i = 0; i < MIN(words->count, (size_t)SENTENCE_MAX_TOKENS); i++) {
        token *word = &words->tokens[i];
        typed_words typed = words_of(access, word->text, WORDS_PLAIN);
        if (typed.count != 1 || typed.places[0].is_paired || is_fixed(query, word) ||
            word_is_sound(access, word->folded))
            continue;
        tree_set spellings = spellings_to_try(access, word->folded, 1);
        if (spellings.count)
            word->text = word->folded = spellings.items[0];
        has_changed |= spellings.count > 0;
    }
    return has_changed;
}

plain_reading read_respelled_words(const resolution *typed, ld_span *respelled) {
    session *access = typed->access;
    sentence words = sentence_of(access, typed->query);
    if (words.count < 2 || !respell(typed, &words))
        return (plain_reading){0};
    ld_span text = sentence_text(access, &words, 0, words.count);
    plain_reading found = read_sentence(typed, words, 0);
    if (found.query.size)
        *respelled = session_printf(access, "%s%s", text.data, words.filters.data);
    return found;
}

static void put_synonym(session *access, const sentence *words, size_t at, ld_buf *out) {
    const token *word = &words->tokens[at];
    ld_span place = place_of_people(access, words, at);
    if (place.size)
        ld_buf_printf(out, " %s", place.data);
    if (!word->meaning || word->meaning->sense != SENSE_CLASS ||
        classes_headed_by(access, word->text).count)
        return;
    span_list synonyms = split_names(access, word->meaning->names);
    span_list wider = split_names(access, word->meaning->wider);
    span_list_add_all(&synonyms, access->arena, span_list_items(&wider));
    for (size_t i = 0; i < synonyms.count; i++)
        if (classes_headed_by(access, synonyms.items[i]).count) {
            ld_buf_printf(out, " %s%s", synonyms.items[i].data, token_is_plural(word) ? "s" : "");
            return;
        }
}

/* A slip may give another real word. That word stays, and the one that would make a name joins it.
 */
static void put_near_name(session *access, const sentence *words, ld_buf *out) {
    g_auto(ld_buf) typed = {0};
    for (size_t i = 0; i < words->count; i++)
        ld_buf_printf(&typed, "%s%s", i ? " " : "", words->tokens[i].folded.data);
    if (words->count < 2 || typed.size > ANALYSIS_MAX_WORD_BYTES)
        return;
    tree_set names = spellings_near(access, BACKEND_NAMES, ld_buf_span(&typed), 1, 1);
    typed_words meant = words_of(access, names.count ? names.items[0] : LD_SPAN(""), WORDS_PLAIN);
    g_auto(GStrv) own = g_strsplit(ld_buf_text(&typed), " ", -1);
    for (size_t i = 0; i < meant.count; i++)
        if (!g_strv_contains((const char *const *)own, meant.folded[i].data))
            ld_buf_printf(out, " %s", meant.folded[i].data);
}

/* Such as "who is in". */
static bool is_asking_phrase(const sentence *words, size_t at) {
    return sentence_has_at(words, at, SENSE_PROPERTY) &&
           ld_span_starts(words->tokens[at].folded, LD_SPAN("who "));
}

ld_span best_match_query(const resolution *typed) {
    session *access = typed->access;
    sentence words = sentence_of(access, typed->query);
    respell(typed, &words);
    bool has_links = typed->kind == SEARCH_ENTITIES;
    g_auto(ld_buf) text = {0};
    g_auto(ld_buf) fixed = {0};
    for (size_t i = 0; i < words.count; i++)
        if (is_fixed(typed, &words.tokens[i]))
            ld_buf_printf(&fixed, " %s", words.tokens[i].text.data);
        else if (!words.tokens[i].is_small && !sentence_has_verb_at(&words, i) &&
                 !is_asking_phrase(&words, i))
            ld_buf_printf(&text, "%s%s",
                          !text.size  ? ""
                          : has_links ? " "
                                      : " OR ",
                          words.tokens[i].text.data);
    if (!text.size)
        return LD_SPAN("");
    for (size_t i = 0; has_links && words.count <= SENTENCE_MAX_TOKENS && i < words.count; i++)
        put_synonym(access, &words, i, &text);
    if (has_links)
        put_near_name(access, &words, &text);
    return session_printf(access, has_links ? "(any:%s)%s%s" : "%s%s%s", ld_buf_text(&text),
                          ld_buf_text(&fixed), words.filters.data);
}
