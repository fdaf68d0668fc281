/* A store's size, for /stats and /metrics. */
#pragma once

#include "store/store.h"

typedef struct {
    uint64_t sources;
    uint64_t quads;
    uint64_t rows; /* subjects, parts and terms */
    uint64_t segments;
    uint64_t bytes;
    uint64_t commit;
} searchd_totals;

bool searchd_totals_of(store *target, searchd_totals *totals, ld_error *error);
