/* The operator's synonyms in a query. Bare words keep their places in the tree: if "a b" may also
 * be x, then a becomes (a or x) and b becomes (b or x), which together are (a and b) or x. So
 * relaxing and highlighting see the terms that were typed. A clause is resolved once for each
 * wording. */
#include "query/names/forms.h"
#include "query/resolve/resolve.h"
#include "query/tuning/rules.h"

#include <math.h>

enum {
    MOST_SYNONYMS = 1000, /* that one query stands for */
    SHORTEST_MARKED = 4,  /* bytes of a word that is highlighted as part of a longer synonym */
};

#define SYNONYM_SHARE 0.7 /* of the score that the typed words would have */
#define NAME_POINTS 50.0  /* above what words score, for a name that is a synonym of the query */

typedef struct {
    ld_span written;
    span_list others;
    bool is_replaced;
} synonym_match;

typedef struct {
    synonym_match *items;
    size_t count, capacity;
} match_list;

/* A stem may be shared by chance, so => takes the place only of the very words that it lists. */
static synonym_match match_of(session *access, synonym_tables tables, ld_span words,
                              ld_span stems) {
    synonym_match match = {0};
    bool is_kept = false;
    for (size_t table = 0; table < tables.count; table++) {
        for (const synonym_rule *rule = synonyms_find(tables.items[table], stems); rule;
             rule = rule->next) {
            match.is_replaced |= ld_span_equal(rule->from->words, words);
            for (const synonym_entry *to = rule->to; to < rule->to + rule->count; to++) {
                if (ld_span_equal(to->stems, stems))
                    is_kept = true;
                else
                    span_list_add(&match.others, access->arena, to->text);
            }
        }
    }
    match.is_replaced &= !is_kept;
    span_list_sorted(&match.others);
    return match;
}

/* From the left, and the longest entry at each place. */
static match_list matches_in(resolution *self, ld_span text) {
    session *access = self->access;
    match_list matches = {0};
    synonym_tables tables = tuning_synonyms(self->entities);
    if (!tables.count || self->takes_no_synonyms)
        return matches;
    typed_words typed = words_of(access, text, WORDS_PLAIN);
    g_auto(ld_buf) words = {0};
    g_auto(ld_buf) stems = {0};
    for (size_t first = 0, next = 1; first < typed.count; first = next++) {
        synonym_match longest = {0};
        words.size = stems.size = 0;
        for (size_t last = first; last < MIN(typed.count, first + SYNONYM_MAX_WORDS); last++) {
            uint32_t start = typed.places[first].start, end = typed.places[last].end;
            if (end < text.size && text.data[end] == '*')
                break;
            ld_buf_printf(&words, "%s ", typed.folded[last].data);
            ld_buf_printf(&stems, "%s ", typed.words[last].stems.items->data);
            synonym_match match =
                match_of(access, tables, ld_buf_span(&words), ld_buf_span(&stems));
            if (!match.others.count)
                continue;
            longest = match;
            longest.written = (ld_span){text.data + start, end - start};
            next = last + 1;
        }
        if (longest.others.count)
            *LIST_PUSH(access->arena, &matches) = longest;
    }
    return matches;
}

static bool has_room_for(resolution *self, size_t synonyms) {
    self->synonym_count += synonyms;
    if (self->synonym_count > MOST_SYNONYMS)
        session_fail(self->access, LD_USAGE,
                     "the query stands for more than the limit of %d synonyms; put some words in "
                     "quotes",
                     MOST_SYNONYMS);
    return !self->access->failed;
}

static void note_match(resolution *self, const synonym_match *match) {
    g_auto(ld_buf) note = {0};
    ld_buf_printf(&note, "\"%.*s\" was %ssearched as", LD_SPAN_ARGS(match->written),
                  match->is_replaced ? "" : "also ");
    for (size_t i = 0; i < match->others.count; i++)
        ld_buf_printf(&note, "%s \"%s\"", i ? " or" : "", match->others.items[i].data);
    ld_buf_put_byte(&note, '.');
    ld_arena *arena = self->access->arena;
    span_list_add(&self->synonym_notes, arena, ld_arena_copy(arena, ld_buf_span(&note)));
}

/* ---- Bare words ---- */

static double rarity_of(session *access, const typed_words *typed) {
    double rarity = 0;
    for (size_t i = 0; i < typed->count; i++) {
        uint64_t rows = session_term_count(access, BACKEND_STEMS, *typed->words[i].stems.items);
        rarity += log1p((double)(access->data->row_count + 1) / (double)(rows + 1));
    }
    return rarity;
}

/* It scores a share for each of the `terms` that it stands in for. `stems` gains those to mark. */
static const tree_node *tree_of_others(resolution *self, const synonym_match *match, size_t terms,
                                       span_list *stems) {
    session *access = self->access;
    typed_words typed = words_of(access, match->written, WORDS_PLAIN);
    double typed_rarity = rarity_of(access, &typed);
    probe_list ways = {0};
    for (size_t i = 0; i < match->others.count; i++) {
        ld_span text = match->others.items[i];
        typed_words other = words_of(access, text, WORDS_PLAIN);
        /* A rare synonym must not outscore the common word that was typed. */
        double share = match->is_replaced
                           ? 1
                           : SYNONYM_SHARE * MIN(typed_rarity / rarity_of(access, &other), 1);
        words_widen(access, &other, false);
        tree_node *words = tree_new(access->arena, TREE_NONE);
        *words = other.count == 1 ? resolve_word(self, other.words)
                                  : resolve_phrase_of(self, other.words, other.count);
        words->weight = (float)(share / (double)terms);
        *LIST_PUSH(access->arena, &ways) = words;
        for (size_t word = 0; word < other.count; word++)
            if (other.count == 1 || other.folded[word].size >= SHORTEST_MARKED)
                span_list_add_all(stems, access->arena, other.words[word].stems);
        if (terms < self->terms.count)
            continue;
        tree_node *named = session_text(access, TREE_NAME, ld_span_of(name_key(access, text).data));
        named->weight = (float)(NAME_POINTS / (double)terms);
        *LIST_PUSH(access->arena, &ways) = named;
    }
    return session_combine(access, TREE_BEST, ways.items, ways.count);
}

static void widen_term(session *access, bare_term *term, const tree_node *others, tree_set stems,
                       const synonym_match *match) {
    tree_node *own = tree_new(access->arena, TREE_NONE);
    if (!match->is_replaced)
        *own = *term->node;
    const tree_node *ways[] = {own, others};
    *term->node = *tree_parent(access->arena, TREE_BEST, ways, G_N_ELEMENTS(ways));
    /* An answer reads the classes that have the word from here. */
    term->node->link = own->link;
    term->entry = match->written;
    term->without_synonyms = own;
    term->can_respell = false;
    tree_word *words = LD_ARENA_NEW(access->arena, tree_word, term->word_count);
    for (size_t i = 0; i < term->word_count; i++) {
        span_list all = {0};
        span_list_add_all(&all, access->arena, term->words[i].stems);
        span_list_add_all(&all, access->arena, stems);
        words[i] = term->words[i];
        words[i].stems = span_list_sorted(&all);
    }
    term->words = words;
}

static const char *end_of(ld_span text) {
    return text.data + text.size;
}

/* A match that ends inside a term, as in unspaced Chinese, is passed over. */
static void apply_match(resolution *self, const synonym_match *match) {
    bare_term *first = self->terms.items, *end = first + self->terms.count;
    while (first < end && first->written.data != match->written.data)
        first++;
    bare_term *last = first;
    while (last < end && end_of(last->written) != end_of(match->written))
        last++;
    if (last == end || !has_room_for(self, match->others.count))
        return;
    size_t terms = (size_t)(last - first) + 1;
    span_list stems = {0};
    const tree_node *others = tree_of_others(self, match, terms, &stems);
    for (bare_term *term = first; term <= last; term++)
        widen_term(self->access, term, others, span_list_items(&stems), match);
    self->is_one_synonym = terms == self->terms.count;
    note_match(self, match);
}

static bool is_plain(const resolution *self, const bare_term *term) {
    ld_span text = term->written;
    return text.size && text.data >= self->query.data && end_of(text) <= end_of(self->query) &&
           *end_of(text) != '*' && (text.data == self->query.data || text.data[-1] != '"');
}

/* Whether only spaces and punctuation part them. */
static bool are_neighbours(const bare_term *first, const bare_term *second) {
    for (const char *at = end_of(first->written); at < second->written.data; at++)
        if (g_ascii_isalnum(*at) || strchr("()\"", *at))
            return false;
    return true;
}

void resolve_synonyms(resolution *self) {
    const bare_term *terms = self->terms.items;
    if (!self->terms.count || !tuning_synonyms(self->entities).count)
        return;
    for (size_t first = 0, end = 1; first < self->terms.count; first = end++) {
        if (!is_plain(self, &terms[first]))
            continue;
        while (end < self->terms.count && is_plain(self, &terms[end]) &&
               are_neighbours(&terms[end - 1], &terms[end]))
            end++;
        const char *start = terms[first].written.data;
        match_list matches =
            matches_in(self, (ld_span){start, (size_t)(end_of(terms[end - 1].written) - start)});
        for (size_t i = 0; i < matches.count; i++)
            apply_match(self, &matches.items[i]);
    }
}

/* ---- Clauses ---- */

tree_set resolve_wordings(resolution *self, ld_span text) {
    session *access = self->access;
    match_list matches = matches_in(self, text);
    if (!matches.count)
        return (tree_set){0};
    span_list wordings = {0};
    span_list_add(&wordings, access->arena, text);
    /* From the right, so that what lies before a match is still as typed. */
    for (size_t at = matches.count; at-- > 0;) {
        const synonym_match *match = &matches.items[at];
        size_t start = (size_t)(match->written.data - text.data), end = start + match->written.size;
        if (at + 1 < matches.count && end_of(match->written) > match[1].written.data)
            continue;
        span_list shorter = wordings;
        if (!has_room_for(self, shorter.count * match->others.count))
            return (tree_set){0};
        wordings = match->is_replaced ? (span_list){0} : wordings;
        for (size_t i = 0; i < shorter.count * match->others.count; i++) {
            ld_span whole = shorter.items[i / match->others.count];
            span_list_add(&wordings, access->arena,
                          session_printf(access, "%.*s%s%.*s", (int)start, whole.data,
                                         match->others.items[i % match->others.count].data,
                                         LD_SPAN_ARGS(ld_span_from(whole, end))));
        }
        note_match(self, match);
    }
    return span_list_items(&wordings);
}
