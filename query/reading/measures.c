#include "base/text.h"
#include "query/paths/graph.h"
#include "query/reading/reader.h"

#include <math.h>

enum {
    SAMPLED_ROWS = 8,
    FOLLOWED_ROWS = 40,
    STATEMENTS_READ = 300,
    SAMPLED_DATES = 3,
    OUTLIER_SHARE = 100, /* one value in so many */
};

bool has_numbers(reader *self, const tree_node *rows, const char *property) {
    return try_clause(self, rows, "(%s>=0)", property).count ||
           try_clause(self, rows, "(%s<0)", property).count;
}

/* Bare numbers do not say whether they are metres or kilometres, seconds or minutes. They are in
 * the coarse unit if nearly all lie closer to what was asked in that unit, by ratio. */
double unit_of_values(reader *self, const char *property, const quantity *asked) {
    if (!asked->coarse_unit || asked->high <= 0)
        return 1;
    double middle = ceil(asked->high / sqrt(asked->coarse_unit));
    const tree_node *all = tree_new(self->access->arena, TREE_ALL);
    uint64_t above = try_clause(self, all, "(%s>%.15g)", property, middle).count;
    bool is_coarse =
        above * OUTLIER_SHARE <= BACKEND_EXACT_TOTAL &&
        above * OUTLIER_SHARE < try_clause(self, all, "(%s<=%.15g)", property, middle).count;
    return is_coarse ? asked->coarse_unit : 1;
}

/* A year is often a bare number, and then only its property's name makes it a date. */
static bool is_dated(const row_statement *statement) {
    ld_span property = statement->property.text;
    double ignored = 0;
    if (!statement->object.is_literal || ld_models_keys_of(property) & LD_MODEL_BIT(BOOKKEEPING))
        return false;
    value_line kind = value_of_literal(&statement->object, &ignored);
    return kind == VALUE_TIME ||
           (kind == VALUE_NUMBER &&
            (ld_span_ends(property, LD_SPAN("Year")) || ld_span_ends(property, LD_SPAN("year"))));
}

static void add_own_dates(reader *self, const tree_node *tree, span_list *names) {
    session *access = self->access;
    backend_request request = {.match = {tree, ROW_NEVER_A_HIT}, .limit = SAMPLED_ROWS};
    backend_result sample = session_search(access, &request);
    backend_rows *rows = session_name_rows(access);
    span_list seen = {0};
    for (size_t i = 0; i < sample.hit_count; i++) {
        rows->open(rows, sample.hits[i].row);
        row_statement next;
        for (size_t read = 0; read < STATEMENTS_READ && rows->next(rows, &next); read++)
            if (is_dated(&next))
                span_list_add(&seen, access->arena,
                              ld_arena_copy(access->arena, next.property.text));
    }
    tree_set dates = span_list_sorted(&seen);
    for (size_t i = 0; i < MIN(dates.count, (size_t)SAMPLED_DATES); i++)
        span_list_add(names, access->arena, ld_span_of(property_in_clause(self, dates.items[i])));
}

/* A clause over a path is worked out for the whole store, so the path is followed from a few of the
 * rows instead. */
static uint64_t rows_having(reader *self, const tree_node *tree, ld_span name) {
    session *access = self->access;
    const property_path *path = path_named(access, name, NULL);
    if (path_is_direct(path))
        return try_clause(self, tree, "(%s:*)", name.data).count;
    backend_request request = {.match = {tree, ROW_NEVER_A_HIT}, .limit = FOLLOWED_ROWS};
    backend_result sample = session_search(access, &request);
    g_auto(path_graph) graph;
    path_graph_open(&graph, access, path);
    backend_rows *rows = session_name_rows(access);
    for (size_t i = 0; i < sample.hit_count; i++) {
        rows->open(rows, sample.hits[i].row);
        path_graph_start(&graph, ld_arena_copy(access->arena, rows->subject(rows)));
    }
    path_graph_load(&graph, NULL);
    path_values starts = path_graph_starts(&graph);
    uint64_t having = 0;
    for (size_t i = 0; i < starts.count; i++)
        having += path_graph_values(&graph, starts.items[i]).count > 0;
    return having ? having * sample.total / starts.count : 0;
}

const char *usual_measure(reader *self, const tree_node *rows, span_list names, bool is_date) {
    if (is_date)
        add_own_dates(self, rows, &names);
    uint64_t *counts = LD_ARENA_NEW(self->access->arena, uint64_t, names.count), most = 0;
    for (size_t i = 0; i < names.count && most <= BACKEND_EXACT_TOTAL; i++) {
        counts[i] = rows_having(self, rows, names.items[i]);
        most = MAX(most, counts[i]);
    }
    for (size_t i = 0; most && i < names.count; i++)
        if (2 * counts[i] >= most && (is_date || has_numbers(self, rows, names.items[i].data)))
            return names.items[i].data;
    return NULL;
}
