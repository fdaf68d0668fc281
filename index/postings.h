/* Posting lists: rising docs, in packed blocks. index/postings/format.h describes the bytes, and
 * index/postings/cursor.h searches them. */
#pragma once

#include "base/buf.h"
#include "store/segment.h"

typedef struct {
    uint32_t count;       /* at least 1; the dictionary entry records it, not the list */
    const uint32_t *docs; /* below 2^31 */
    /* For a word's list; all three are NULL for a plain list. */
    const uint8_t *impacts;        /* from impact_of in index/impact.h */
    const uint32_t *frequencies;   /* at least 1 each */
    const uint32_t *position_gaps; /* for each doc in turn: its first position, then differences */
} postings_list;

/* `out` has no limit. */
void postings_encode(const postings_list *list, ld_buf *out);

#define POSTINGS_END UINT32_MAX

/* Decodes a whole plain list of `count` docs. False if it is damaged. */
bool postings_decode(segment_range data, uint32_t count, uint32_t *docs);
