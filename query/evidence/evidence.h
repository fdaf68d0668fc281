/* Which sources support a graph. The graph is split into molecules, the finest pieces that can be
 * put together again after their blank nodes are renamed apart, and each is sought in every source.
 */
#pragma once

#include "query/tree.h"
#include "scan/snapshot.h"

enum {
    EVIDENCE_MAX_TRIPLES = 100000,
    EVIDENCE_MAX_BYTES = 64 << 20, /* of the graph's terms, and again of its molecules' */
    EVIDENCE_MAX_MOLECULE_TRIPLES = 4000,
};

typedef struct evidence_graph evidence_graph;
evidence_graph *evidence_graph_new(void);
void evidence_graph_free(evidence_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evidence_graph, evidence_graph_free)

/* Copies the triple, unless it is a repeat. Its graph is ignored; a blank node is a variable, and a
 * skolem IRI is the stored node. LD_LIMIT once the graph is too large. */
bool evidence_graph_add(evidence_graph *graph, const ld_quad *quad, ld_error *error);

typedef struct {
    uint64_t work_limit; /* in the steps of scan/ordered/pattern.h; 0 for none */
    /* As in search_request. */
    void (*put_source)(void *context, ld_span source, ld_buf *out);
    void *source_context;
} evidence_options;

typedef struct {
    tree_set triples; /* N-Triples lines with no line end, in the graph's order */
    tree_set sources; /* sorted */
} evidence_molecule;

typedef struct {
    bool supported; /* every molecule has a source */
    const evidence_molecule *molecules;
    size_t count;
    ld_arena memory;
} evidence_answer;

/* The answer owns all its text. LD_LIMIT names the limit that the graph passed. */
evidence_answer *evidence_find(const store_snapshot *snapshot, const evidence_graph *graph,
                               const evidence_options *options, ld_error *error);
void evidence_answer_free(evidence_answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evidence_answer, evidence_answer_free)

/* Appends the body of /evidence. */
void evidence_answer_json(const evidence_answer *answer, ld_buf *out);
