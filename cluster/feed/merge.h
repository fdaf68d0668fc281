/* Until its segments are merged, OpenSearch keeps a second copy of each document that it was sent,
 * and a dictionary for each segment. That is over a third of a new index. */
#pragma once

#include "cluster/client.h"

enum {
    CLUSTER_LEAST_MERGED_ROWS = 25000
};

/* Starts a merge of a large index that has just been filled, which may first take half a minute.
 * The index works without it, so a failure is only a warning. */
void cluster_merge_index(const cluster_caller *caller, const char *index, uint64_t rows);
