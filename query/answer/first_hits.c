/* The index knows stems and scores, so it cannot tell Henry Fielding from Dorothy Fields, or a
 * name in the reader's language from one in another. The names of the first few hits are therefore
 * read, and those hits are put in order again. Later hits keep their places, so pages stay in step.
 */
#include "base/text.h"
#include "query/answer/answer.h"
#include "query/names/labels.h"

enum {
    FIRST_HITS = 10,
    /* Bare namesakes come with every exact name, and may hide the hits that will pass them. */
    FIRST_HITS_WITH_BARE_NAMESAKES = 40,
};

/* How a name holds the words as they were typed. The best is first, here and below. */
typedef enum {
    WHOLLY,
    REORDERED,
    AT_AN_END,
    INSIDE,
    NOT_AS_TYPED,
} holding;

typedef enum {
    NAMESAKE,
    FOREIGN_NAMESAKE, /* only in languages that the reader did not ask for */
    TYPED_REORDERED,
    TYPED_AT_AN_END,
    TYPED_INSIDE,
    BARE, /* it has the words, but the store knows no more of it than its IRI and types */
    OTHERWISE,
} standing;

typedef struct {
    const resolution *query;
    ld_span words; /* folded, with a space between */
    bool goes_by_spelling;
} reader;

static holding find_words(ld_span key, ld_span words) {
    holding best = NOT_AS_TYPED;
    const char *end = key.data + key.size;
    for (const char *at = key.data; (at = memmem(at, (size_t)(end - at), words.data, words.size));
         at++) {
        bool starts = at == key.data, ends = at + words.size == end;
        if ((starts || at[-1] == ' ') && (ends || at[words.size] == ' '))
            best = MIN(best, starts && ends ? WHOLLY : starts || ends ? AT_AN_END : INSIDE);
    }
    return best;
}

static bool has_each_word(ld_span key, ld_span words) {
    for (size_t at = 0, size; at < words.size; at += size + 1) {
        size = strcspn(words.data + at, " ");
        if (find_words(key, (ld_span){words.data + at, size}) == NOT_AS_TYPED)
            return false;
    }
    return true;
}

static holding holding_of(const reader *self, ld_span name) {
    session *access = self->query->access;
    analysis_split(name, &access->words);
    access->scratch.size = 0;
    analysis_name_key(name, &access->words, &access->scratch);
    ld_span key = ld_span_of(ld_buf_text(&access->scratch));
    holding held = find_words(key, self->words);
    return held != WHOLLY && key.size == self->words.size && has_each_word(key, self->words)
               ? REORDERED
               : held;
}

typedef struct {
    holding best;
    bool is_foreign; /* whenever it is held wholly */
    bool has_names, is_bare;
} row_names;

static row_names read_names(const reader *self, backend_hit hit) {
    session *access = self->query->access;
    const label_languages *languages = &self->query->request->languages;
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, hit.row);
    row_names found = {.best = NOT_AS_TYPED, .is_bare = true};
    for (row_statement next; rows->next(rows, &next);) {
        found.is_bare &= next.property.role == LD_ROLE_TYPE;
        if (next.property.role > LD_ROLE_TITLE && !found.is_bare)
            break;
        if (next.property.role > LD_ROLE_TITLE || !next.object.is_literal)
            continue;
        found.has_names = true;
        bool is_foreign = label_is_foreign(languages, next.object.tag);
        holding held =
            is_foreign && found.best == WHOLLY ? WHOLLY : holding_of(self, next.object.text);
        found.best = MIN(found.best, held);
        found.is_foreign = held == WHOLLY ? is_foreign : found.is_foreign;
        if (hit.is_exact_name ? held == WHOLLY && !is_foreign : held <= AT_AN_END)
            break;
    }
    if (!found.has_names)
        found.best = holding_of(self, label_of_row(access, languages, hit.row));
    return found;
}

/* Once a hit bears the very name, the order of those that only hold it is not worth their reading.
 */
static standing standing_of(reader *self, backend_hit hit) {
    if (!hit.is_exact_name && !self->goes_by_spelling)
        return TYPED_INSIDE;
    row_names names = read_names(self, hit);
    self->goes_by_spelling &= names.best != WHOLLY || !names.has_names;
    if (hit.is_exact_name && (!names.is_bare || names.best == WHOLLY))
        return names.is_foreign ? FOREIGN_NAMESAKE : NAMESAKE;
    if (!self->goes_by_spelling)
        return FOREIGN_NAMESAKE;
    return names.best == NOT_AS_TYPED ? OTHERWISE
           : names.is_bare            ? BARE
           : names.best == INSIDE     ? TYPED_INSIDE
           : names.best == AT_AN_END  ? TYPED_AT_AN_END
                                      : TYPED_REORDERED;
}

/* Returns whether any of them is a bare namesake. */
static bool judge(reader *self, const backend_result *result, size_t from, size_t end,
                  standing *standings) {
    bool has_bare_namesake = false;
    for (size_t i = from; i < MIN(end, result->hit_count); i++) {
        standings[i] = standing_of(self, result->hits[i]);
        has_bare_namesake |= standings[i] == BARE && result->hits[i].is_exact_name;
    }
    return has_bare_namesake;
}

void level_scores(backend_hit *hits, size_t count) {
    for (size_t i = 1; i < count; i++)
        hits[i].score = MIN(hits[i].score, hits[i - 1].score);
}

/* No hit passes one that the operator has boosted more. */
static void put_in_order(session *access, const standing *standings, size_t count,
                         backend_result *result) {
    size_t ordered = 1;
    while (ordered < count && standings[ordered - 1] <= standings[ordered])
        ordered++;
    if (ordered >= count)
        return;
    const float *boosts = boosts_of(access, result->hits, count);
    size_t order[FIRST_HITS_WITH_BARE_NAMESAKES];
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at && standings[order[at - 1]] > standings[i] &&
               !is_boosted_more(boosts[order[at - 1]], boosts[i]);
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, result->hit_count);
    for (size_t i = 0; i < result->hit_count; i++)
        hits[i] = result->hits[i < count ? order[i] : i];
    level_scores(hits, result->hit_count);
    result->hits = hits;
}

backend_result search_reading_names(const resolution *query, backend_request request) {
    session *access = query->access;
    if (!request.limit || !request.name_key.size || !*request.name_key.data)
        return session_search(access, &request);
    request.limit = MAX(request.limit, (size_t)FIRST_HITS);
    backend_result result = session_search(access, &request);
    if (result.hit_count < 2)
        return result;
    /* Scores hold an operator's synonyms, which must stand. A prefix is no word. */
    reader self = {query, ld_span_of(request.name_key.data),
                   !query->is_one_synonym && !memchr(query->query.data, '*', query->query.size)};
    standing standings[FIRST_HITS_WITH_BARE_NAMESAKES];
    size_t count = FIRST_HITS;
    if (judge(&self, &result, 0, count, standings)) {
        count = FIRST_HITS_WITH_BARE_NAMESAKES;
        if (result.hit_count == request.limit && request.limit < count) {
            request.limit = count;
            result = session_search(access, &request);
        }
        judge(&self, &result, FIRST_HITS, count, standings);
    }
    put_in_order(access, standings, MIN(count, result.hit_count), &result);
    return result;
}
