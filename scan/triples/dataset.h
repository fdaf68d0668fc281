/* The graphs that a query sees. A statement's graph is the one that it was given, or else its
 * source, under the name that the reader is shown. Several stored names may thus be one graph, and
 * a stored name that is not shown matches nothing. */
#pragma once

#include "index/reader.h"
#include "scan/graphs.h"
#include "scan/terms/ids.h"

/* Rows that may have statements in a graph. */
typedef struct graph_rows {
    size_t view;
    index_list docs;
    struct graph_rows *next;
} graph_rows;

typedef struct {
    term_id id;
    bool is_merged, is_named; /* part of the default graph, and open to GRAPH */
    bool is_known_to_exist;
    bool has_own_rows;
    graph_rows *rows;
    uint64_t last_triple; /* a scan's mark, to give each triple once */
} graph_info;

/* Set the first four, leave the rest as {0}, and open it. */
typedef struct {
    id_space *ids;
    scan_dataset given;
    scan_graph_namer *put_graph; /* or NULL */
    void *context;

    bool merges_all; /* the default graph is the whole store */
    ld_buf merged;   /* graph_info *, if they are given */
    ld_table by_name, by_origin;
    bool has_renamed_rows;
    ld_buf shown;
} dataset;

void dataset_open(dataset *self);
void dataset_close(dataset *self);

/* Each result lasts as long as the dataset. The first gives NULL for a literal. */
graph_info *dataset_graph(dataset *self, term_id name);
graph_info *dataset_graph_of(dataset *self, size_t view, row_reader *reader, uint32_t source,
                             uint32_t graph);
const graph_rows *dataset_rows(dataset *self, graph_info *graph);
/* Appends a graph_info * for each named graph, and for some that have become empty. */
void dataset_list_named(dataset *self, ld_buf *graphs);
