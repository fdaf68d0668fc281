/* What the files of this folder share. */
#pragma once

#include "base/table.h"
#include "base/vocabulary.h"
#include "query/evidence/evidence.h"
#include "scan/ordered/pattern.h"

#define NO_VARIABLE UINT32_MAX

enum {
    SUBJECT,
    OBJECT,
    ENDS
};

/* Each distinct term is kept once, so terms are compared by address. */
typedef struct {
    ld_term term; /* as the store spells it */
    uint32_t variable;
} graph_term;

typedef struct {
    const graph_term *ends[ENDS];
    const graph_term *property;
    ld_span line;
} graph_triple;

struct evidence_graph {
    ld_table terms; /* of graph_term */
    ld_table lines;
    ld_buf triples; /* of graph_triple */
    uint32_t variable_count;
    size_t bytes;
    ld_buf scratch;
};

static inline const graph_triple *graph_triple_at(const evidence_graph *graph, uint32_t index) {
    return LD_BUF_ITEMS(&graph->triples, graph_triple) + index;
}

static inline uint32_t graph_size(const evidence_graph *graph) {
    return (uint32_t)LD_BUF_COUNT(&graph->triples, graph_triple);
}

/* The table's copy of a term; a new one is no variable. */
graph_term *graph_intern(ld_table *terms, const ld_term *term, ld_buf *scratch);

/* Disjoint sets: each item names another of its set, and the root names itself. */
static inline uint32_t sets_root(uint32_t *parents, uint32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

/* Indexes of the graph's triples, rising. */
typedef struct {
    uint32_t *triples;
    size_t count;
} triple_list;

/* Fills `molecules` with triple_list, whose indexes are in the arena. */
bool molecules_split(const evidence_graph *graph, pattern_scanner *scanner, ld_arena *arena,
                     ld_buf *molecules, ld_error *error);

typedef struct matcher matcher;
matcher *matcher_new(const evidence_graph *graph, pattern_scanner *scanner);
void matcher_free(matcher *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(matcher, matcher_free)

/* The sources that hold the molecule, which it reorders. They last until the next call, and are
 * incomplete if the scanner's work is spent. */
bool matcher_sources(matcher *self, triple_list molecule, tree_set *sources, ld_error *error);
