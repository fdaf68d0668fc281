/* A snapshot's stated statements as canonical N-Quads. */
#pragma once

#include "store/store.h"

/* Writes them all to `fd`, or those of `source` unless it is empty. A triple's graph is its source.
 * The bytes do not depend on the number of threads. Nothing read from a damaged block is written,
 * but a failure may come after some lines. */
bool index_export(const store_snapshot *snapshot, ld_span source, unsigned threads, int fd,
                  ld_error *error);
