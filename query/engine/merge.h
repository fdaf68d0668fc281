/* Matches from several segments, in the order of their keys in one dictionary. */
#pragma once

#include "query/engine/match/matcher.h"
#include "scan/rows/merge.h"

typedef struct {
    call *call;
    segment_section section;
    uint8_t hidden;
    key_merge keys;
    struct merged_matches *matches; /* for each of its sources */
} merge;

/* Of subjects, leaving out deleted and `hidden` rows; or of nodes. There is room for a source from
 * each segment. */
merge merge_new(call *owner, segment_section section, uint8_t hidden);
/* Removes the sources. It may be filled again. */
void merge_clear(merge *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(merge, merge_clear)

/* Adds the matches whose keys sort after `after`, which is empty for all. */
void merge_add(merge *self, matcher *matches, ld_span after);
/* NULL at the end, or once the work is used up. It lasts until the next call. */
const merge_source *merge_next(merge *self);
backend_ref merge_ref(const merge_source *source);
