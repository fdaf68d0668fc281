/* Sorting by a property. A back end puts numbers before dates, but a publisher who writes 1958
 * beside 1960-05-01 means years, so the two runs are merged. */
#include "query/answer/answer.h"

#include <math.h>

enum {
    INSPECTED_HITS = 10
};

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

double value_as_year(value_line line, double value) {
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
                (request->descending ? fmax : fmin)(self->year, value_as_year(self->line, value));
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

static backend_result search_by_own_value(session *access, backend_request request) {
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

ld_span sort_text_of(session *access, ld_span text) {
    analysis_split(text, &access->words);
    access->scratch.size = 0;
    analysis_name_key(LD_SPAN(""), &access->words, &access->scratch);
    return ld_buf_span(&access->scratch);
}

/* Gives false if the row has a number or a date, which it is then sorted by. */
static bool add_links(session *access, backend_ref row, tree_set properties, span_list *links,
                      bool *has_values) {
    backend_rows *rows = session_name_rows(access);
    rows->open(rows, row);
    for (row_statement read; rows->next(rows, &read) && read.property.flavour <= ROW_COPIED;) {
        if (!sorted_set_has(properties, read.property.text))
            continue;
        *has_values = true;
        if (read.object.is_literal && value_of_literal(&read.object, &(double){0}) != VALUE_NONE)
            return false;
        if (!read.object.is_literal && links->count < INSPECTED_HITS)
            span_list_add(links, access->arena,
                          ld_arena_copy(access->arena, rows->node(rows, read.node)));
    }
    return true;
}

/* A back end sorts a link by the words of its IRI, which is right only if they are its label. */
static bool is_named_apart(const resolution *query, ld_span node) {
    session *access = query->access;
    ld_span label = label_of_node(access, &query->request->languages, node);
    label = ld_arena_copy(access->arena, sort_text_of(access, label));
    return ld_node_is_blank(node) ||
           !ld_span_equal(label, sort_text_of(access, label_from_iri(access, node)));
}

backend_result search_by_value(const resolution *query, backend_request request,
                               const property_path *path, bool *has_values) {
    session *access = query->access;
    if (!back_end_can_order(access, path))
        return search_by_path(query, request, path, has_values);
    request.sort_properties = path->properties;
    /* Every page is judged by the same hits, so that all pages have one order. */
    backend_request longer = request;
    longer.limit = request.limit ? MAX(request.limit, (size_t)INSPECTED_HITS) : 0;
    backend_result result = search_by_own_value(access, longer);
    *has_values = !result.hit_count;
    span_list links = {0};
    for (size_t i = 0; i < MIN(result.hit_count, (size_t)INSPECTED_HITS); i++)
        if (!add_links(access, result.hits[i].row, path->properties, &links, has_values) ||
            !links.count)
            break;
    for (size_t i = 0; i < links.count; i++)
        if (is_named_apart(query, links.items[i]))
            return search_by_path(query, request, path, has_values);
    result.hit_count = MIN(result.hit_count, request.limit);
    return result;
}
