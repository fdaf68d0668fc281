/* Entries of several segments' dictionaries, such as the subjects of their matching rows, in the
 * order of their keys. That order outlasts merges, so a page can resume from a key. */
#pragma once

#include "store/dictionary.h"

/* Gives the number of its next rising ordinals that are not below `from`, or 0 at the end. They
 * must last until its next call. */
typedef size_t merge_filler(void *context, uint32_t from, const uint32_t **ordinals);

typedef struct {
    dictionary_cursor entry; /* the current one */
    void *context;

    merge_filler *fill; /* NULL once it has ended */
    const uint32_t *waiting;
    size_t waiting_count;
} merge_source;

/* Set `sources` to room for all that will be added, and leave the rest as {0}. */
typedef struct {
    merge_source *sources;
    size_t count;
    merge_source *given;
} key_merge;

/* Adds the entries whose keys sort after `after`, which is empty for all. */
void key_merge_add(key_merge *self, const segment *file, segment_section section, ld_span after,
                   merge_filler *fill, void *context);
/* NULL at the end. It lasts until the next call. */
const merge_source *key_merge_next(key_merge *self);
/* Removes the sources. It may be filled again. */
void key_merge_clear(key_merge *self);
