/* The live rows of one segment that may match a pattern, in rising order, from any row on.
 *
 * Each condition is a list of rows, or any one of several. The shortest is read, and the others are
 * probed. Rows come a window at a time, and windows start small and double, so a page or a LIMIT
 * reads little, while a union of many lists is not gone through many times. */
#pragma once

#include "index/analysis.h"
#include "scan/rows/terms.h"
#include "store/store.h"

/* Start it as {0}, when it has no rows, and reuse it. */
typedef struct {
    uint64_t count; /* it gives no more rows than this */
    uint64_t work;  /* in about nanoseconds; its user may clear it */

    const store_view *view;
    ld_buf conditions, lists, docs;
    uint32_t from, end;
    uint64_t width, examined;
    analysis_words words;
} candidates;

void candidates_free(candidates *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(candidates, candidates_free)

/* Starts again with every row of the view. Conditions come before the first row is taken. */
void candidates_reset(candidates *self, const store_view *view);
static inline void candidates_end(candidates *self) {
    self->end = 0;
}

/* Keeps the rows that are in any of these lists, and perhaps more if there are several. */
void candidates_require_any(candidates *self, const index_list *lists, size_t count);
/* Keeps the rows that may have a triple with these terms. With a property and a literal that is not
 * long, it keeps just those that do. */
void candidates_require(candidates *self, const segment_terms *terms);

static inline bool candidates_has_more(const candidates *self) {
    return self->from < self->end && self->count;
}

/* Gives the number of the next rows that are not below `from`: 0 at the end, or once the budget has
 * stopped. They last until the next call. */
size_t candidates_next(candidates *self, uint32_t from, const uint32_t **docs);
/* About how many triples of the view have these terms, and 0 only if none does. It resets the
 * candidates, and uses them up. */
uint64_t candidates_estimate(candidates *self, const store_view *view, const segment_terms *terms);

/* Sorts a list of u32 docs, and drops the repeats. */
void docs_sort(ld_buf *docs);
