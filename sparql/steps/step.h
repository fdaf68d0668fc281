/* A plan is a pipeline of steps, each of which pulls batches of solutions from the one before.
 *
 * A pipeline starts from a seed: one empty solution, or a batch of the step that contains it. So
 * OPTIONAL, UNION, EXISTS and paths run their inner pipelines on a batch at a time, with the outer
 * variables already bound, and every triple pattern is an index join. What must be evaluated on its
 * own, such as a subquery, goes into a table for a hash join.
 *
 * A batch has a column for each variable that some later step needs. Where the plan ends by
 * counting, solutions that agree in all of those travel as one, with a weight.
 *
 * A batch and its passing ids last until its step is called again. */
#pragma once

#include "base/budget.h"
#include "scan/triples/scan.h"
#include "sparql/syntax/tree.h"
#include "sparql/values/formula.h"

enum {
    BATCH_ROWS = 512
};

typedef struct {
    size_t count; /* never 0 */
    const term_id **columns;
    uint64_t serial; /* of its first solution */
} batch;

typedef struct step step;

/* What the steps of one query share. */
typedef struct {
    id_space ids;
    evaluator values;
    scan_source *source;
    ld_arena arena; /* of the plan */
    unsigned variable_count;
    variable weight; /* an integer, or unbound for 1 */
    uint64_t serial;
    step *newest;
} execution;

/* False once the query has failed, or its budget has stopped. */
static inline bool execution_goes_on(const execution *self, uint64_t steps) {
    return ld_budget_spend(steps) && !self->values.failure.status;
}

/* Frees what its steps hold. */
void execution_end(execution *self);

typedef struct {
    step *seed, *last;
    variable_set possible, certain; /* bound at its end */
    double rows;                    /* expected there */
    bool is_independent;            /* its seed is one empty solution */
} pipeline;

typedef struct {
    const batch *(*next)(step *self); /* NULL at the end, or on failure */
    /* These may be NULL. Given `needed`, the first gives the variables that its input must have. */
    variable_set (*prepare)(step *self);
    void (*restart)(step *self);
    void (*clear)(step *self);
} step_class;

/* The first member of each kind of step. */
struct step {
    const step_class *class;
    execution *run;
    step *input, *older;
    unsigned depth;             /* of calls, when it runs */
    variable_set before, after; /* possibly bound */
    variable_set reads, writes;
    pipeline *inner;
    size_t inner_count;

    /* For explaining. */
    const char *name;
    const pattern *origin; /* or NULL */
    ld_span read_as;       /* of a search */
    double expected;
    uint64_t produced;

    /* From pipeline_prepare. */
    variable_set needed;
    variable *carried; /* needed, and taken from the input as they are */
    size_t carried_count;
    term_id **own;

    const batch *in; /* the one in hand, or NULL */
    size_t at;       /* its next row */
    batch out;
};

extern const term_id unbound_column[BATCH_ROWS];

static inline const batch *step_pull(step *self) {
    const batch *out = self->class->next(self);
    self->produced += out ? out->count : 0;
    return out;
}

/* Makes sure of an input with rows left. False at the end. */
bool step_has_input(step *self);
/* The step's own array for a column, which becomes the one in `out`. */
term_id *step_column(step *self, variable column);
/* Each completes `out` with the carried columns: those rows of the input, or all of them. */
const batch *step_give_rows(step *self, const uint16_t *rows, size_t count);
const batch *step_give_all(step *self);
/* For a step that has filled every needed column. */
const batch *step_give(step *self, size_t count);
/* Passes on an inner pipeline's batch. */
const batch *step_give_inner(step *self, const pipeline *from, const batch *rows);
/* An array in the plan's arena. */
variable *variables_listed(execution *run, variable_set set, size_t *count);

static inline uint64_t weight_of(term_id cell) {
    return cell ? (uint64_t)id_integer(cell) : 1;
}

/* It fails the query past the largest integer that an id holds. */
static inline term_id checked_weight(execution *run, unsigned __int128 weight) {
    if (G_UNLIKELY(weight >= ID_INTEGER_LIMIT))
        ld_fail(&run->values.failure, LD_LIMIT, "the query has too many solutions to count");
    return id_of_integer((int64_t)weight);
}

/* ---- Building ---- */

/* It starts with what `outer` has at its end, or if that is NULL it is independent. */
pipeline pipeline_begin(execution *run, const pipeline *outer);
/* Appends a cleared step of this size, which may bind `writes`. */
void *pipeline_add(pipeline *self, const step_class *class, size_t size, const char *name,
                   variable_set writes);
/* Call it once, when all is built. It gives the variables that the seed must have. */
variable_set pipeline_prepare(const pipeline *self, variable_set needed);
/* Starts it afresh. The batch must last while it runs; NULL is one empty solution. */
void pipeline_start(const pipeline *self, const batch *seed);

static inline variable_set one_variable(variable one) {
    variable_set set = {0};
    variables_add(&set, one);
    return set;
}
