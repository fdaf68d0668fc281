/* Near spellings. The sorted terms are walked like a tree of letters, with one row of edit
 * distances for each letter, and the walk jumps over every start that is already too far off. */
#include "query/names/vocabulary.h"

#include <stdlib.h>

enum {
    MAX_LETTERS = ANALYSIS_MAX_WORD_BYTES + 1,
    LAST_CHARACTER = 0x10FFFF
};

typedef struct {
    ld_span text;
    unsigned distance;
    uint64_t count;
} candidate;

typedef struct {
    ld_arena *arena;
    gunichar word[MAX_LETTERS];
    size_t length;
    unsigned mistakes;
    gunichar path[MAX_LETTERS];
    size_t known_rows; /* of `rows` after the first, which fit `path` */
    uint8_t rows[MAX_LETTERS + 1][MAX_LETTERS + 1];
    struct {
        candidate *items;
        size_t count, capacity;
    } found;
} walk;

/* Returns the row's least distance. Two swapped letters are one mistake. */
static unsigned fill_row(walk *self, size_t depth) {
    uint8_t *row = self->rows[depth];
    const uint8_t *above = self->rows[depth - 1];
    gunichar letter = self->path[depth - 1];
    unsigned least = row[0] = (uint8_t)depth;
    for (size_t i = 1; i <= self->length; i++) {
        int best = MIN(MIN(row[i - 1], above[i]) + 1, above[i - 1] + (self->word[i - 1] != letter));
        if (i > 1 && depth > 1 && self->word[i - 2] == letter &&
            self->word[i - 1] == self->path[depth - 2])
            best = MIN(best, self->rows[depth - 2][i - 2] + 1);
        row[i] = (uint8_t)best;
        least = MIN(least, row[i]);
    }
    return least;
}

/* With no mistake to spare, only one of the word's own nearby letters can go at `depth`. */
static void jump(const walk *self, size_t depth, ld_buf *skip_to) {
    gunichar next = LAST_CHARACTER;
    size_t reach = self->mistakes + 2;
    for (size_t i = depth > reach ? depth - reach : 0; i < MIN(self->length, depth + reach); i++)
        if (self->word[i] > self->path[depth - 1])
            next = MIN(next, self->word[i]);
    for (size_t i = 0; i < depth; i++) {
        char bytes[6];
        ld_buf_put(skip_to, bytes,
                   (size_t)g_unichar_to_utf8(i + 1 < depth ? self->path[i] : next, bytes));
    }
}

static bool visit(void *context, ld_span text, uint64_t count, ld_buf *skip_to) {
    walk *self = context;
    size_t depth = 0;
    for (const char *at = text.data; at < text.data + text.size && depth < MAX_LETTERS;
         at = g_utf8_next_char(at)) {
        gunichar letter = (uint8_t)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (++depth <= self->known_rows && self->path[depth - 1] == letter)
            continue;
        self->path[depth - 1] = letter;
        self->known_rows = depth - 1;
        if (fill_row(self, depth) > self->mistakes) {
            jump(self, depth, skip_to);
            return true;
        }
        self->known_rows = depth;
    }
    unsigned distance = self->rows[depth][self->length];
    if (distance && distance <= self->mistakes)
        *LIST_PUSH(self->arena, &self->found) =
            (candidate){ld_arena_copy(self->arena, text), distance, count};
    return true;
}

static bool visit_proposed(void *context, ld_span text, uint64_t count) {
    g_auto(ld_buf) unused = {0};
    return visit(context, text, count, &unused);
}

static int compare_merit(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return ld_span_compare(a->text, b->text);
}

tree_set spellings_near(session *self, backend_term_kind kind, ld_span word, unsigned mistakes,
                        size_t limit) {
    walk state = {.arena = self->arena, .mistakes = mistakes};
    for (const char *at = word.data; at < word.data + word.size; at = g_utf8_next_char(at))
        state.word[state.length++] = g_utf8_get_char(at);
    for (size_t i = 0; i <= state.length; i++)
        state.rows[0][i] = (uint8_t)i;
    /* Trusting the first letter makes the search for two mistakes many times quicker. */
    size_t trusted = mistakes > 1 ? (size_t)(g_utf8_next_char(word.data) - word.data) : 0;
    backend *data = self->data;
    if (!data->terms_near)
        session_terms(self, kind, (ld_span){word.data, trusted}, visit, &state);
    else if (!self->failed)
        self->failed = !data->terms_near(data, kind, word, trusted, mistakes, visit_proposed,
                                         &state, &self->error);
    if (state.found.count)
        qsort(state.found.items, state.found.count, sizeof(candidate), compare_merit);
    span_list best = {0};
    for (size_t i = 0; i < MIN(limit, state.found.count); i++)
        span_list_add(&best, self->arena, state.found.items[i].text);
    return span_list_items(&best);
}
