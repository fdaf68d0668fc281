/* A parsed query, as the standard's algebra. Abbreviations are gone: lists, blank nodes, reifiers
 * and every path but a repeated one have become triple patterns over nameless variables, and each
 * aggregate has become a variable that its group binds. All of it lies in the query's arena. */
#pragma once

#include "base/arena.h"
#include "scan/triples/places.h"
#include "sparql/sparql.h"
#include "sparql/syntax/builtins.h"
#include "sparql/syntax/variables.h"

typedef struct quad_pattern quad_pattern;

typedef struct {
    enum {
        NODE_NONE,
        NODE_TERM,
        NODE_VARIABLE,
        NODE_BLANK, /* only in a template, where it is new for each row */
        NODE_TRIPLE /* a triple term that is not constant */
    } kind;
    union {
        ld_term term;
        unsigned number; /* of the variable or blank node */
        const quad_pattern *triple;
    };
} pattern_node;

struct quad_pattern {
    pattern_node places[PLACE_COUNT]; /* only a template has a graph */
    bool is_removal;
    quad_pattern *next;
};

typedef struct pattern pattern;

typedef struct expression {
    builtin operation;
    pattern_node node; /* OP_NODE's term or variable, or the IRI that OP_CALL names */
    const pattern *exists;
    struct expression *arguments, *next;
    unsigned depth;
} expression;

typedef struct aggregate {
    builtin operation;
    bool is_distinct;
    const expression *argument; /* NULL for COUNT(*) */
    ld_span separator;
    variable result;
    struct aggregate *next;
} aggregate;

typedef struct {
    uint64_t line, column;
} text_position;

/* An item of SELECT, GROUP BY or ORDER BY. */
typedef struct binding {
    const expression *value; /* NULL if it is just the variable */
    variable target;
    bool is_descending;
    text_position position;
    struct binding *next;
} binding;

typedef struct {
    const pattern *where;
    bool is_grouped, is_distinct;
    binding *keys;
    aggregate *aggregates;
    expression *having;    /* a list */
    const pattern *values; /* or NULL */
    binding *columns, *order;
    uint64_t offset, limit; /* UINT64_MAX for no limit */
} selection;

typedef enum {
    PATTERN_TRIPLE,
    PATTERN_CLOSURE, /* a path with *, + or ? */
    PATTERN_GROUP,   /* its children in order, and then its filters */
    PATTERN_UNION,
    PATTERN_GRAPH,
    PATTERN_VALUES,
    PATTERN_SELECT,
    PATTERN_SERVICE,
    /* These three apply to all that precedes them in their group. */
    PATTERN_OPTIONAL,
    PATTERN_MINUS,
    PATTERN_BIND,
} pattern_kind;

struct pattern {
    pattern_kind kind;
    /* A triple's terms, a closure's two ends, the name after GRAPH, or as object BIND's variable */
    pattern_node places[PLACE_COUNT];
    pattern *children, *next; /* OPTIONAL, MINUS, GRAPH and a closure have one, which is a group */
    expression *expressions;  /* a group's filters, or BIND's value */
    union {
        struct {
            variable from, to; /* the ends of one step, in the child */
            bool may_be_empty, may_repeat;
            bool is_nested; /* in another closure */
        } closure;
        struct {
            const variable *variables;
            const pattern_node *cells; /* row by row */
            size_t width, height;
        } values;
        const selection *select;
    };
    variable_set possible;  /* in scope after it */
    variable_set certain;   /* bound in each of its solutions */
    variable_set mentioned; /* anywhere inside it */
};

struct sparql_query {
    sparql_form form;
    ld_span base;
    scan_dataset dataset;
    selection select;       /* for every form, with the variables that it needs as columns */
    quad_pattern *template; /* for DESCRIBE, only subjects */
    const ld_span *names;   /* of each variable; empty if the text gave it none */
    unsigned variable_count;
    bool uses_service;
    bool is_random; /* some expression differs each time that it is evaluated */
    const ld_span *columns;
    size_t column_count;
    const sparql_operation *operations;
    size_t operation_count;
    ld_arena arena;
};

/* Adds the variables of a node, or those that an expression mentions. */
void node_variables(const pattern_node *node, variable_set *set);
void expression_variables(const expression *self, variable_set *set);

static inline pattern_node variable_node(variable number) {
    return (pattern_node){NODE_VARIABLE, .number = number};
}
