/* Sorting by a property. A back end puts numbers before dates, but a publisher who writes 1958
 * beside 1960-05-01 means years, so the two runs are merged. */
#include "query/answer/answer.h"

#include <math.h>

/* The hits that have a number, or the others, in order. */
typedef struct {
    backend_result found;
    size_t taken;
    value_line line;
    double year; /* of the next hit, with its fraction; NAN if it has no value on this line */
} run;

static const tree_node *on_line(session *access, tree_set properties, value_line line) {
    return session_range(access, properties, (tree_range){line, -INFINITY, INFINITY});
}

static double as_year(value_line line, double value) {
    if (line == VALUE_NUMBER)
        return value;
    int64_t year = value_date_of(value).year;
    double start = value_time_of(year, 1, 1);
    return (double)year + (value - start) / (value_time_of(year + 1, 1, 1) - start);
}

static void read_year(session *access, const backend_request *request, run *self) {
    self->year = NAN;
    if (self->taken == self->found.hit_count)
        return;
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, self->found.hits[self->taken].row);
    for (row_statement read; rows->next(rows, &read) && read.property.flavour <= ROW_COPIED;) {
        double value = 0;
        if (read.object.is_literal &&
            sorted_set_has(request->sort_properties, read.property.text) &&
            value_of_literal(&read.object, &value) == self->line)
            self->year =
                (request->descending ? fmax : fmin)(self->year, as_year(self->line, value));
    }
}

static run start_run(session *access, backend_request request, const tree_node *some,
                     value_line line) {
    request.match.tree = SESSION_COMBINE(access, TREE_AND, request.match.tree, some);
    request.facet_count = 0;
    run self = {.found = session_search(access, &request), .line = line};
    read_year(access, &request, &self);
    return self;
}

backend_result search_by_value(session *access, backend_request request) {
    const tree_node *numbered = on_line(access, request.sort_properties, VALUE_NUMBER);
    const tree_node *dated = on_line(access, request.sort_properties, VALUE_TIME);
    if (!session_any(access, (backend_match){numbered, 0}) ||
        !session_any(access, (backend_match){dated, 0}))
        return session_search(access, &request);
    run numbers = start_run(access, request, numbered, VALUE_NUMBER);
    run others = start_run(access, request, session_not(access, numbered), VALUE_TIME);
    backend_request counting = request;
    counting.limit = 0;
    counting.count_exactly = true;
    backend_result result = session_search(access, &counting);
    result.hit_count = MIN(request.limit, numbers.found.hit_count + others.found.hit_count);
    backend_hit *hits = LD_ARENA_NEW(access->arena, backend_hit, result.hit_count);
    for (size_t i = 0; i < result.hit_count; i++) {
        bool date_is_first =
            request.descending ? others.year > numbers.year : others.year < numbers.year;
        run *next = date_is_first || numbers.taken == numbers.found.hit_count ? &others : &numbers;
        hits[i] = next->found.hits[next->taken++];
        read_year(access, &request, next);
    }
    result.hits = hits;
    return result;
}
