/* How much of a hit's score is owed to the operator's boosts, which rules of order must not undo. A
 * back end gives only whole scores, so the hits alone are searched with and without them. */
#include "query/answer/answer.h"
#include "query/tuning/rules.h"

static void add_scores(session *access, const backend_hit *hits, size_t count,
                       const backend_request *request, float sign, float *sums) {
    backend_result result = session_search(access, request);
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < result.hit_count; at++)
            if (result.hits[at].row.place == hits[i].row.place)
                sums[i] += sign * result.hits[at].score;
}

float *boosts_of(session *access, const backend_hit *hits, size_t count) {
    float *points = LD_ARENA_NEW(access->arena, float, count);
    const tree_node *favour = tuning_favour(access);
    if (!favour)
        return points;
    backend_rows *rows = session_name_rows(access);
    span_list subjects = {0};
    for (size_t i = 0; i < count; i++) {
        rows->open(rows, hits[i].row);
        span_list_add(&subjects, access->arena, ld_arena_copy(access->arena, rows->subject(rows)));
    }
    backend_request request = {.match = {session_these(access, span_list_items(&subjects)), 0},
                               .limit = count};
    add_scores(access, hits, count, &request, -1, points);
    request.favour = favour;
    add_scores(access, hits, count, &request, 1, points);
    return points;
}

bool is_boosted_more(float points, float others) {
    return points > others + 0.005f; /* scores are rounded */
}
