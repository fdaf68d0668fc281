/* Whether a part of a name stands for an entity. Einstein is Albert Einstein, but Harvard is not
 * the Harvard School of Dental Medicine just because the store knows when that was founded. */
#include "query/names/labels.h"
#include "query/reading/fact.h"

enum {
    RIVALS = 5,
    RANKS_AHEAD = 8, /* twice the PageRank */
    STATEMENTS_READ = 300,
};

/* A surname ends a name, and a main title ends where a subtitle or a qualifier starts. */
static bool ends_head_of(session *access, ld_span name, ld_span word) {
    size_t size = 1;
    while (size < name.size && !strchr("(,;:", name.data[size]))
        size++;
    analysis_words *head = &access->words;
    analysis_split((ld_span){name.data, MIN(size, name.size)}, head);
    return head->count && ld_span_equal(analysis_word_text(head, head->count - 1), word);
}

static bool ends_a_name(session *access, backend_ref row, ld_span word) {
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, row);
    for (row_statement next; rows->next(rows, &next) && next.property.role <= LD_ROLE_TITLE;)
        if (next.object.is_literal && ends_head_of(access, next.object.text, word))
            return true;
    ld_span label = label_of_row(access, &(label_languages){0}, row);
    return ends_head_of(access, ld_arena_copy(access->arena, label), word);
}

static tree_set types_of(session *access, backend_ref row) {
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, row);
    span_list types = {0};
    row_statement next;
    for (size_t i = 0; i < STATEMENTS_READ && rows->next(rows, &next); i++)
        if (next.property.role == LD_ROLE_TYPE && !next.object.is_literal)
            span_list_add(&types, access->arena,
                          ld_arena_copy(access->arena, rows->node(rows, next.node)));
    return span_list_sorted(&types);
}

static bool are_of_a_kind(tree_set some, tree_set others) {
    size_t shared = 0;
    for (size_t i = 0; i < some.count; i++)
        shared += sorted_set_has(others, some.items[i]);
    return 2 * shared > MIN(some.count, others.count);
}

/* "Population of the Rhine" has no answer, though "Rhine-Ruhr" has one. */
static bool is_outshone(reader *self, const fact_question *asked, ld_span entity) {
    tree_set bearers = bearers_mentioned(self, asked->first, asked->end);
    return bearers.count && session_term_count(self->access, BACKEND_NODES, bearers.items[0]) >
                                session_term_count(self->access, BACKEND_NODES, entity) + 1;
}

bool goes_by_part(reader *self, const fact_question *asked, const tree_node *named, backend_hit hit,
                  ld_span entity) {
    session *access = self->access;
    bool is_telling = asked->end > asked->first + 1 ||
                      ends_a_name(access, hit.row, self->words.tokens[asked->first].folded);
    if ((!is_telling && sentence_has_abbreviation_at(&self->words, asked->first)) ||
        is_outshone(self, asked, entity))
        return false;
    backend_request request = {
        .match = {named, ROW_NEVER_A_HIT},
        .limit = RIVALS,
        .name_key =
            name_key(access, sentence_text(access, &self->words, asked->first, asked->end))};
    backend_result rivals = session_search(access, &request);
    /* One of its own kind could have had the property, so the store merely lacks the answer. */
    tree_set types = types_of(access, hit.row);
    for (size_t i = 0; i < rivals.hit_count; i++) {
        backend_hit rival = rivals.hits[i];
        bool is_ahead = rival.rank >= hit.rank + (is_telling ? RANKS_AHEAD : 1);
        if ((is_ahead && !is_telling) || ((is_ahead || rival.is_exact_name) &&
                                          are_of_a_kind(types, types_of(access, rival.row))))
            return false;
    }
    return true;
}
