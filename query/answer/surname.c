/* One word that is nobody's whole name is often a surname. Scores favour short names, and so would
 * put "Darwin (comics)" before Charles Darwin. */
#include "query/answer/answer.h"
#include "query/tuning/rules.h"

enum {
    CANDIDATES = 8,
    RANKS_AHEAD = 8, /* twice the PageRank */
};

/* The place, from 1, at which the word ends a name of the row; the least such, or 0. */
static uint32_t place_in_name(session *access, backend_ref row, ld_span folded) {
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, row);
    analysis_words *name = &access->words;
    uint32_t least = 0;
    for (row_statement next;
         least != 1 && rows->next(rows, &next) && next.property.role <= LD_ROLE_TITLE;) {
        if (!next.object.is_literal || analysis_unqualified(next.object.text).size)
            continue;
        analysis_split(next.object.text, name);
        if (name->count && ld_span_equal(analysis_word_text(name, name->count - 1), folded))
            least = least ? MIN(least, name->positions) : name->positions;
    }
    return least;
}

static bool may_pass(session *access, backend_hit first, backend_hit rival) {
    const float *boosts = boosts_of(access, (backend_hit[]){first, rival}, 2);
    return !is_boosted_more(boosts[0], boosts[1]);
}

static backend_result with_first(session *access, backend_result result, backend_hit first) {
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, result.hit_count);
    hits[0] = first;
    hits[0].score = result.hits[0].score;
    for (size_t from = 0, to = 1; to < result.hit_count; from++)
        if (result.hits[from].row.place != first.row.place)
            hits[to++] = result.hits[from];
    result.hits = hits;
    return result;
}

backend_result with_surname_first(const resolution *query, backend_result result) {
    session *access = query->access;
    const bare_term *term = query->terms.items;
    if (query->terms.count != 1 || query->has_operator || query->has_filter || !term->can_respell ||
        !result.hit_count || result.total < 2 || result.total > BACKEND_EXACT_TOTAL)
        return result;
    /* Other words are spared the second search: among longer names, scores favour prominence. */
    if (!result.hits[0].is_exact_name && !g_unichar_isupper(g_utf8_get_char(term->written.data)))
        return result;
    ld_span word = term->respelled.size ? term->respelled : term->folded;
    if (place_in_name(access, result.hits[0].row, word) == 1)
        return result;
    const tree_node *named =
        SESSION_COMBINE(access, TREE_AND, words_in_scope(access, term->words, 1, TREE_IN_NAME),
                        session_not(access, session_flag(access, ROW_IS_CLASS | ROW_IS_PROPERTY)));
    backend_request request = {.match = {without_excluded(access, named), query->hidden},
                               .limit = CANDIDATES};
    backend_result prominent = session_search(access, &request);
    for (size_t i = 0; i < prominent.hit_count; i++)
        if (prominent.hits[i].rank >= result.hits[0].rank + RANKS_AHEAD &&
            place_in_name(access, prominent.hits[i].row, word) &&
            may_pass(access, result.hits[0], prominent.hits[i]))
            return with_first(access, result, prominent.hits[i]);
    return result;
}
