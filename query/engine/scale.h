/* The ranges of a facet: of one round width, or from the start of one year to that of another. */
#pragma once

#include "index/values.h"

/* A row's ranges are the bits of one word. */
enum {
    SCALE_MOST_RANGES = 64
};

/* Range i runs from edges[i] up to edges[i + 1]. */
typedef struct {
    double edges[SCALE_MOST_RANGES + 2];
    size_t count;
} scale;

/* The finest that covers both finite ends with about `limit` ranges at most. */
scale scale_over(value_line line, double least, double greatest, bool has_fractions, size_t limit);
