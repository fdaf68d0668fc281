/* The kinds of step. Each function appends one, and updates what the pipeline may bind. Arrays and
 * formulas must last as long as the plan, and inner pipelines are copied. */
#pragma once

#include "sparql/steps/step.h"

/* A place of a pattern: a constant, or else a variable. */
typedef struct {
    term_id constant;
    variable name;
} slot;

typedef struct {
    bool is_named;
    slot name;
} active_graph;

/* Which solutions of an EXISTS's seed have their answer, by the number in the origin column. */
typedef struct {
    variable origin;
    bool is_settled[BATCH_ROWS];
} settlement;

typedef struct {
    active_graph graph;
    bool may_count, may_stop_early;
    const settlement *exists; /* or NULL */
} match_setting;

/* No variable may be in two places. */
step *add_match(pipeline *to, const slot places[GRAPH], const match_setting *setting);
/* Binds the slot to each named graph, or checks that it is one. */
step *add_graphs(pipeline *to, slot name);

typedef struct {
    slot start, end; /* the start is bound */
    pipeline one_step;
    variable from, to; /* its ends */
    active_graph graph;
    bool may_be_empty, may_repeat;
    bool start_must_exist; /* in the graph, for a path to be empty */
} closure_setting;
step *add_closure(pipeline *to, const closure_setting *setting);

step *add_filter(pipeline *to, formula *test);
/* A solution whose target already has another value is dropped, and if `is_required`, so is one for
 * which the formula is an error. */
step *add_bind(pipeline *to, formula *value, variable target, bool is_required);

/* In the first two, the inner pipeline starts with the origin variable bound too. */
step *add_optional(pipeline *to, const pipeline *inner, variable origin);
typedef enum {
    KEEP_MATCHED,
    KEEP_UNMATCHED,
    BIND_MATCHED
} exists_use;
step *add_exists(pipeline *to, const pipeline *inner, settlement *marks, exists_use use,
                 variable target);
step *add_union(pipeline *to, const pipeline *branches, size_t count);

typedef struct {
    const variable *variables;
    const term_id *cells; /* row by row */
    size_t width, height;
    const pattern *search; /* that it is the matches of, or NULL */
    ld_span read_as;       /* the clauses that its words were taken for, or empty */
} id_table;
step *add_values(pipeline *to, const id_table *table);
/* A hash join with an independent pipeline, which runs once, or once for each named graph if the
 * graph is a variable. Unless `overlap` is empty, solutions must both bind one of its variables. */
step *add_join(pipeline *to, const pipeline *inner, active_graph graph, variable_set overlap);

typedef struct {
    builtin operation;
    bool is_distinct;
    formula *argument; /* NULL for "*" */
    ld_span separator;
    variable result;
} aggregation;
/* `named` is what "*" stands for. */
step *add_group(pipeline *to, variable_set keys, const aggregation *aggregates, size_t count,
                variable_set named);

typedef struct {
    variable name;
    bool is_descending;
} sort_key;
/* Only the first `wanted` solutions need come out. */
step *add_order(pipeline *to, const sort_key *keys, size_t count, uint64_t wanted);
/* Of all the variables that the pipeline has. */
step *add_distinct(pipeline *to);
step *add_slice(pipeline *to, uint64_t offset, uint64_t limit);

void formula_variables(const formula *self, variable_set *set);

static inline term_id slot_value(const step *self, slot place, size_t row) {
    return place.constant || !variables_have(&self->before, place.name)
               ? place.constant
               : self->in->columns[place.name][row];
}

static inline void slot_variable(slot place, variable_set *set) {
    if (!place.constant)
        variables_add(set, place.name);
}

/* Points the evaluator at the step's input. Set its row for each solution. */
static inline evaluator *step_evaluator(const step *self) {
    evaluator *values = &self->run->values;
    values->columns = self->in->columns;
    values->first_serial = self->in->serial;
    return values;
}

static inline void evaluator_move_to(evaluator *values, size_t row) {
    values->row = row;
    if (values->scratch.held > 8192)
        ld_arena_reset(&values->scratch);
}
