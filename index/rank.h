/* PageRank over the links between entities. */
#pragma once

#include "index/change.h"

/* Ranks every row, and commits the ranks beside their segments. The caller holds
 * STORE_LOCK_LARGE; segments that small commits add meanwhile keep the ranks they have. */
bool index_rank(store *target, const index_options *options, ld_error *error);
