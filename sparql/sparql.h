/* SPARQL 1.1 Query and Update, with the triple terms of SPARQL 1.2, over one snapshot.
 *
 * A text is parsed once, and may then be run any number of times. Results are pulled one at a time,
 * so they can be streamed. All work and memory count against the thread's budget (base/budget.h).
 * This engine only reads: an update is given back as the quads to remove and add. */
#pragma once

#include "base/prefixes.h"
#include "base/term.h"
#include "scan/graphs.h"
#include "scan/snapshot.h"

#define SPARQL_NAMESPACE "urn:lodeseek:"

/* Past these a text is refused with LD_LIMIT. Triples in templates and data are not counted. */
enum {
    SPARQL_MAX_DEPTH = 128,     /* of brackets, braces and operators */
    SPARQL_MAX_VARIABLES = 768, /* blank nodes, steps of paths and aggregates included */
    SPARQL_MAX_PATTERNS = 2000, /* and groups, in one query or one operation of an update */
};

/* ---- Parsing ---- */

typedef struct sparql_query sparql_query;

typedef enum {
    SPARQL_SELECT,
    SPARQL_ASK,
    SPARQL_CONSTRUCT,
    SPARQL_DESCRIBE,
    SPARQL_UPDATE
} sparql_form;

/* Reads a query or an update, whichever the text is, and borrows nothing. `base` may be empty, and
 * a relative IRI is then an error. `known` prefixes need no declaration, nor do lodeseek:, geof:
 * and uom:. A syntax error is LD_USAGE, as "line 2, column 7: expected …, but found …". */
sparql_query *sparql_parse(ld_span text, ld_span base, const ld_prefixes *known, ld_error *error);
void sparql_query_free(sparql_query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sparql_query, sparql_query_free)

sparql_form sparql_form_of(const sparql_query *query);
/* The names of a SELECT's columns, without "?". Other forms have none. */
const ld_span *sparql_columns(const sparql_query *query, size_t *count);

typedef enum {
    SPARQL_MODIFY, /* every form of INSERT and DELETE */
    SPARQL_LOAD,
    SPARQL_CLEAR,
    SPARQL_DROP,
    SPARQL_CREATE,
    SPARQL_ADD,
    SPARQL_MOVE,
    SPARQL_COPY
} sparql_operation_kind;

typedef struct {
    enum {
        SPARQL_DEFAULT_GRAPH,
        SPARQL_ONE_GRAPH,
        SPARQL_NAMED_GRAPHS,
        SPARQL_ALL_GRAPHS
    } kind;
    ld_span name; /* of the one graph */
} sparql_target;

typedef struct {
    sparql_operation_kind kind;
    bool is_silent;
    sparql_target from; /* of ADD, MOVE and COPY; for LOAD its name is the document */
    sparql_target to;   /* of every kind but SPARQL_MODIFY */
    /* Of SPARQL_MODIFY: run it for its quads. `has_dataset` tells of USING or WITH. */
    const sparql_query *changes;
    bool has_dataset;
    bool reads; /* false for INSERT DATA and DELETE DATA */
} sparql_operation;

/* An update's operations, in order. They last as long as it does. */
const sparql_operation *sparql_operations(const sparql_query *update, size_t *count);

/* ---- Running ---- */

/* A lodeseek:search, with what the patterns beside it ask. */
typedef struct {
    ld_span query;
    ld_span sort, kind, about; /* as the parameters of a search; each may be empty */
    bool reads_questions;
    bool wants_labels, wants_distances;
} sparql_search;

/* Its text lasts for the call. */
typedef struct {
    ld_span subject, label;
    double score;
    double km; /* NAN if it has no place */
} sparql_match;
typedef void sparql_match_sink(void *sink, const sparql_match *match);

/* All of it may be left {0}. It is copied, but what it points to must outlast the results. */
typedef struct {
    scan_dataset dataset; /* if either half is given, it replaces the text's own */
    void *context;
    scan_graph_namer *put_graph;
    /* Gives `add` every match in the same snapshot, once and the best first. If the words were read
     * as a question, it appends the clauses to `read_as`. It is called only by sparql_run. Without
     * it, lodeseek:search is refused. */
    bool (*search)(void *context, const sparql_search *asked, sparql_match_sink *add, void *sink,
                   ld_buf *read_as, ld_error *error);
} sparql_options;

typedef struct sparql_results sparql_results;

/* Plans a query, or an operation's `changes`, which must outlast the results. It retains the
 * snapshot. SERVICE and unknown functions are LD_USAGE. One thread uses the results at a time. */
sparql_results *sparql_run(const sparql_query *query, const store_snapshot *snapshot,
                           const sparql_options *options, ld_error *error);
void sparql_results_free(sparql_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sparql_results, sparql_results_free)

/* What the next two give lasts until the next call. Once either gives no more, sparql_finish says
 * whether that was the true end. */

/* For SELECT, a term for each column, whose `text.data` is NULL where it is unbound. For ASK, one
 * row if the answer is true. */
bool sparql_next_row(sparql_results *results, const ld_term **row);
/* For CONSTRUCT, DESCRIBE and `changes`. The graph is empty for the default graph. Removals and
 * additions come mixed, and every removal is to be made first. New blank nodes have labels that no
 * store holds. A quad may come again, though only after a great many others. */
bool sparql_next_quad(sparql_results *results, ld_quad *quad, bool *is_removal);
/* False if the results were cut short by the budget, a limit or damage. */
bool sparql_finish(sparql_results *results, ld_error *error);

/* Appends the plan, a line for each step, with the rows that were expected and those so far. */
void sparql_explain(const sparql_results *results, ld_buf *out);
