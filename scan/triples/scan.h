/* The triples that match a pattern, as ids. All that SPARQL reads of segments passes through here.
 *
 * A scan can always read the segments themselves. But one property's triples are far quicker to
 * join once they are a relation in memory, so each scan notes the work that it did for a property,
 * and when that adds up to the cost of building the relation, it is built and cached. So a few
 * look-ups never wait for an index, and many never cost more than twice what they had to. */
#pragma once

#include "scan/graphs.h"
#include "scan/triples/places.h"
#include "scan/triples/relation.h"

/* What one query's scans share. It borrows its arguments. `put_graph` may be NULL. */
typedef struct scan_source scan_source;
scan_source *scan_source_new(id_space *ids, scan_dataset given, scan_graph_namer *put_graph,
                             void *context);
void scan_source_free(scan_source *self);

typedef struct {
    term_id terms[PLACE_COUNT]; /* 0 where any will do */
    bool in_named_graphs;       /* else in the default graph, and then there is no GRAPH term */
    uint8_t wanted;             /* a bit for each place without a term whose ids are needed */
    bool may_count;             /* triples that agree in those places may come as one */
    bool needs_no_counts;       /* and how many they were does not matter */
    bool may_stop_early;
    float expected_scans; /* like it, in this query */
} scan_request;

/* Triples, with an array for each wanted place. */
typedef struct {
    uint32_t count;
    const uint32_t *subjects;
    const term_id *places[PLACE_COUNT];
    const uint32_t *starts; /* if not NULL, the nth stands for starts[n + 1] - starts[n] triples */
} scan_run;

typedef struct scan scan;
scan *scan_new(scan_source *source);
void scan_free(scan *self);

/* The request's ids must last while it is read. */
void scan_start(scan *self, const scan_request *request);
/* False at the end, or once the budget has stopped. The arrays last until the next call. */
bool scan_next(scan *self, scan_run *run);
/* Passing ids last until this call. Make it soon once the scan is full. */
void scan_release(scan *self);
bool scan_is_full(const scan *self);
/* The relation that answers such requests whatever their subject and object, if one is at hand. */
const relation *scan_relation(scan *self, const scan_request *request, bool needs_objects);

/* How many triples of the request's property each subject has, for a request with no other term.
 * False if only scans can tell. It is quickest for rising subjects, and uses up the scan. */
bool scan_count_subjects(scan *self, const scan_request *request, const term_id *subjects,
                         size_t count, uint32_t *counts);

/* Whether the term is a subject or object in the request's graph. It uses up the scan. */
bool scan_has_node(scan *self, const scan_request *request, term_id node);
bool scan_has_graph(scan *self, term_id name);
/* The names of the named graphs. They last as long as the source. */
const term_id *scan_graphs(scan *self, size_t *count);

/* Roughly how many triples have these terms, in any graph, and how many different terms they have
 * in each place. */
typedef struct {
    double count;
    double distinct[GRAPH];
} scan_estimate;
scan_estimate scan_estimate_of(scan_source *source, const term_id terms[PLACE_COUNT]);
