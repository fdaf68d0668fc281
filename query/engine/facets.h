/* Counts over a search's matches, which are a bitmap for each segment, or NULL for none. */
#pragma once

#include "query/engine/match/matcher.h"

/* The counts live as long as the back end. Follow it with call_check. */
backend_facet_counts facet_count(call *work, const backend_facet *facet, uint64_t *const *matches);

/* The rest is shared by the files that count. */

static inline bool facet_has(const scope *in, const uint64_t *matches, uint32_t doc) {
    if (G_UNLIKELY(doc >= in->doc_count)) {
        segment_mark_damaged(in->file);
        return false;
    }
    return matches[doc / 64] >> doc % 64 & 1;
}

/* `properties` has a set for each segment. */
void facet_count_ranges(call *work, const property_set *properties, uint64_t *const *matches,
                        size_t limit, backend_facet_counts *counts);
