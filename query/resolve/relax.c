/* Finds the nearest spelling of a query that has hits. Each attempt overwrites the terms' nodes in
 * the tree, so clauses are resolved only once. */
#include "index/forms.h"
#include "query/lexicon/lexicon.h"
#include "query/names/bearers.h"
#include "query/resolve/resolve.h"

enum {
    SPELLINGS = 12, /* tried for one word */
    MOST_ATTEMPTS = 64,
    SHORTEST_RESPELLED = 3,
    SHORTEST_WITH_TWO_MISTAKES = 6,
};

typedef struct {
    bare_term *term;
    bare_term as_typed;
    tree_node typed_node;
    bool is_known;
} slot;

typedef struct {
    resolution *query;
    session *access;
    slot *slots;
    size_t count;
    unsigned attempts;
} relaxer;

/* How good a change is. */
typedef struct {
    bool has_hits;
    backend_hit first;
} outcome;

static void restore(slot *word) {
    *word->term = word->as_typed;
    *word->term->node = word->typed_node;
}

static void drop(slot *word) {
    word->term->is_dropped = true;
    *word->term->node = (tree_node){.kind = TREE_ALL};
}

static void respell(relaxer *self, slot *word, ld_span spelling) {
    tree_word *changed = LD_ARENA_NEW(self->access->arena, tree_word, 1);
    *changed = word_of(self->access, spelling, 0);
    restore(word);
    word->term->words = changed;
    word->term->respelled = spelling;
    *word->term->node = resolve_word(self->query, changed);
}

static bool has_hits(relaxer *self) {
    return session_any(self->access, (backend_match){self->query->tree, self->query->hidden});
}

static outcome attempt(relaxer *self) {
    backend_request request = {.match = {self->query->tree, self->query->hidden}, .limit = 1};
    if (self->attempts++ >= MOST_ATTEMPTS)
        return (outcome){.has_hits = has_hits(self)};
    resolution_order(self->query, &request);
    backend_result result = session_search(self->access, &request);
    return result.hit_count ? (outcome){true, result.hits[0]} : (outcome){0};
}

/* Spellings come with the commonest first, and only a whole name displaces an earlier one. */
static bool is_better_spelling(outcome next, outcome best) {
    return next.has_hits &&
           (!best.has_hits || (next.first.is_exact_name && !best.first.is_exact_name));
}

bool word_is_sound(session *access, ld_span folded) {
    tree_word word = word_of(access, folded, 0);
    return lexicon_has(folded) || store_has_words(access, &word, 1, TREE_IN_ANY_VALUE);
}

tree_set spellings_to_try(session *access, ld_span folded, unsigned mistakes) {
    long shortest = mistakes > 1 ? SHORTEST_WITH_TWO_MISTAKES : SHORTEST_RESPELLED;
    if (strspn(folded.data, "0123456789") == folded.size || strpbrk(folded.data, "+#") ||
        g_utf8_strlen(folded.data, -1) < shortest)
        return (tree_set){0};
    return spellings_near(access, BACKEND_WORDS, folded, mistakes, SPELLINGS);
}

static tree_set spellings_for(relaxer *self, const slot *word, unsigned mistakes) {
    return word->as_typed.can_respell
               ? spellings_to_try(self->access, word->as_typed.folded, mistakes)
               : (tree_set){0};
}

/* Leaves the best spelling in place; with no hits for any, the word is as typed. */
static outcome try_spellings(relaxer *self, slot *word, unsigned mistakes) {
    outcome best = {0};
    ld_span chosen = {0};
    tree_set spellings = spellings_for(self, word, mistakes);
    for (size_t i = 0; i < spellings.count && !best.first.is_exact_name; i++) {
        respell(self, word, spellings.items[i]);
        outcome next = attempt(self);
        if (is_better_spelling(next, best)) {
            best = next;
            chosen = spellings.items[i];
        }
    }
    if (best.has_hits)
        respell(self, word, chosen);
    else
        restore(word);
    return best;
}

/* Words that were run together become a phrase. */
static bool try_splitting(relaxer *self, slot *word) {
    session *access = self->access;
    ld_span typed = word->as_typed.folded;
    if (!word->as_typed.can_respell || g_utf8_strlen(typed.data, -1) < SHORTEST_WITH_TWO_MISTAKES)
        return false;
    tree_word *pair = LD_ARENA_NEW(access->arena, tree_word, 2);
    for (const char *cut = g_utf8_next_char(typed.data); *cut; cut = g_utf8_next_char(cut)) {
        ld_span first = {typed.data, (size_t)(cut - typed.data)};
        pair[0] = word_of(access, first, 0);
        pair[1] = word_of(access, ld_span_of(cut), 1);
        if (!session_term_count(access, BACKEND_WORDS, first) ||
            !session_term_count(access, BACKEND_WORDS, ld_span_of(cut)))
            continue;
        restore(word);
        *word->term->node = resolve_phrase_of(self->query, pair, 2);
        if (!has_hits(self))
            continue;
        word->term->words = pair;
        word->term->word_count = 2;
        word->term->respelled = session_printf(access, "%.*s %s", LD_SPAN_ARGS(first), cut);
        self->query->word_count++;
        self->query->has_operator = true;
        return true;
    }
    restore(word);
    return false;
}

static size_t kept_count(const relaxer *self) {
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        kept += !self->slots[i].term->is_dropped;
    return kept;
}

/* Lets the word match in any near spelling, so that it guides the choice for the other words. */
static bool loosen(relaxer *self, slot *word) {
    session *access = self->access;
    tree_set spellings = spellings_for(self, word, 1);
    span_list stems = {0};
    for (size_t i = 0; i < spellings.count; i++)
        span_list_add_all(&stems, access->arena, word_of(access, spellings.items[i], 0).stems);
    tree_word *any = LD_ARENA_NEW(access->arena, tree_word, 1);
    any->stems = span_list_sorted(&stems);
    *word->term->node = resolve_word(self->query, any);
    return has_hits(self);
}

/* Unknown words are set aside, then brought back one by one in a spelling that has hits. */
static bool respell_unknown_words(relaxer *self) {
    size_t unknown = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (!self->slots[i].is_known && self->slots[i].term->can_drop) {
            drop(&self->slots[i]);
            unknown++;
        }
    }
    for (size_t i = 0; unknown > 1 && i < self->count; i++)
        if (self->slots[i].term->is_dropped && !loosen(self, &self->slots[i]))
            drop(&self->slots[i]);
    for (size_t i = 0; i < self->count; i++) {
        slot *word = &self->slots[i];
        if (!word->is_known && !try_spellings(self, word, 1).has_hits &&
            !try_splitting(self, word) && !try_spellings(self, word, 2).has_hits &&
            word->term->can_drop)
            drop(word);
    }
    return kept_count(self) && has_hits(self);
}

/* Whether rows have it only by its stem in languages that the reader did not ask for. */
static bool is_only_foreign(const resolution *self, const bare_term *term) {
    const tree_word *word = term->words;
    if (!term->can_respell || !word->typed.size ||
        session_term_count(self->access, BACKEND_STEMS, word->typed))
        return false;
    for (size_t i = 0; i < word->stems.count; i++) {
        ld_span form = word->stems.items[i];
        if (ld_span_equal(form, word->typed))
            continue;
        if (form.data[0] != FORM_OF_LANGUAGE)
            return false;
        ld_span tag =
            session_printf(self->access, "@%.*s", LD_SPAN_ARGS(language_code(form_language(form))));
        if (!label_is_foreign(&self->request->languages, tag))
            return false;
    }
    return !lexicon_has(term->folded);
}

bool resolution_relax(resolution *self) {
    relaxer state = {.query = self, .access = self->access, .count = self->terms.count};
    if (!state.count || self->tree->kind == TREE_NONE)
        return false;
    state.slots = LD_ARENA_NEW(self->access->arena, slot, state.count);
    for (size_t i = 0; i < state.count; i++) {
        bare_term *term = &self->terms.items[i];
        bool is_known = (session_any(self->access, (backend_match){term->node, 0}) &&
                         !is_only_foreign(self, term)) ||
                        (term->can_respell && word_is_sound(self->entities, term->folded));
        state.slots[i] = (slot){term, *term, *term->node, is_known};
    }
    if (respell_unknown_words(&state))
        return true;
    for (size_t i = 0; i < state.count; i++)
        restore(&state.slots[i]);
    return false;
}

bool resolution_add_near_name(resolution *self) {
    relaxer state = {.query = self, .access = self->access};
    bool is_plain = self->kind == SEARCH_ENTITIES && !self->has_operator && !self->has_filter;
    for (size_t i = 0; is_plain && i < self->terms.count; i++) {
        bare_term *term = &self->terms.items[i];
        if (!is_only_foreign(self, term))
            continue;
        slot word = {term, *term, *term->node, true};
        if (try_spellings(&state, &word, 1).first.is_exact_name)
            self->near_name = resolution_text(self);
        restore(&word);
        if (!self->near_name.size)
            continue;
        ld_span words = ld_span_of(name_key(self->access, self->near_name).data);
        self->tree = SESSION_COMBINE(self->access, TREE_OR, self->tree,
                                     session_text(self->access, TREE_NAME, words));
        session_note(self->access,
                     session_printf(self->access,
                                    "The hits include \"%.*s\", which is spelt alike.",
                                    LD_SPAN_ARGS(self->near_name)));
        return true;
    }
    return false;
}
