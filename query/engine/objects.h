/* What one property links to in one segment. The index has no such list, so it comes from a scan of
 * the segment's nodes, and is kept for later requests. It is cut short if the work runs out. */
#pragma once

#include "query/engine/memo.h"

typedef struct {
    uint32_t ordinal; /* in SECTION_NODES; rising */
    memo_list docs;
} property_object;

/* An array of property_object, which the caller releases. */
GBytes *objects_of(const scope *in, uint32_t property_id);

/* Appends to `lists` those of the property's links to any of the nodes, which are in order. */
void objects_among(const scope *in, uint32_t property_id, tree_set nodes, ld_buf *lists);
