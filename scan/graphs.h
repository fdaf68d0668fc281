/* The graphs that a query asks for, and the names by which its reader knows them. */
#pragma once

#include "base/buf.h"

typedef struct {
    bool is_given; /* if not, it stands for every graph of the store */
    const ld_span *names;
    size_t count;
} scan_graph_names;

/* FROM gives both halves, even if one is empty. WITH gives only the first. */
typedef struct {
    scan_graph_names merged; /* into the default graph */
    scan_graph_names named;
} scan_dataset;

/* Appends the name by which this reader knows a graph, which is a source's URL or a name from the
 * data. A query sees and matches only these names. It may change only a file: URL, or a name that
 * holds "?", "#" or "@". */
typedef void scan_graph_namer(void *context, ld_span name, bool is_source, ld_buf *out);
