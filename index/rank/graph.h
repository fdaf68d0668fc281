/* The links between a snapshot's rows, listed by their target. A row's number is its doc plus the
 * row counts of the views before its own. */
#pragma once

#include "base/stop.h"
#include "index/change.h"
#include "store/commit.h"

/* Numbers, as records:
 *
 *     target, count, then `count` rows that link to it
 *
 * A target with very many links has several records, one after another. */
typedef struct {
    const uint32_t *start;
    const uint32_t *end;
    ld_buf held; /* the same bytes, unless they are mapped from a scratch file */
} rank_links;

typedef struct {
    uint32_t row_count;
    uint32_t *first_rows; /* for each view */
    unsigned piece_count;
    rank_links *pieces; /* end to end, they have the targets in order of subject */
} rank_graph;

/* Holds about `memory` bytes of links at most, and the rest in scratch files. Start the graph as
 * {0}, and clear it even after a failure. */
bool rank_graph_read(rank_graph *graph, const store_snapshot *snapshot, store_work *work,
                     const index_options *options, size_t memory, ld_error *error);
void rank_graph_clear(rank_graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rank_graph, rank_graph_clear)
