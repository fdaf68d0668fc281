/* A run: groups sorted by subject, in memory or in a scratch file. A group is a u32 size and a
 * subject, then a u32 size and a body that only its writer understands. */
#pragma once

#include "base/sort.h"
#include "store/commit.h"

static inline ld_span group_subject(const char *group) {
    return ld_sort_text(group);
}

static inline ld_span group_body(const char *group) {
    return ld_sort_text(group + sizeof(uint32_t) + ld_load_u32(group));
}

static inline size_t group_size(const char *group) {
    ld_span body = group_body(group);
    return (size_t)(body.data + body.size - group);
}

typedef struct {
    size_t bytes;   /* of its groups */
    ld_span filter; /* of its subjects, once it is sorted */

    /* In memory. */
    ld_buf groups;
    ld_buf items; /* ld_sort_item, whose key is its group's offset until the run is sorted */
    ld_buf own_filter;

    /* In a file. */
    ld_span file;
    ld_buf block_offsets; /* for each, two u64: in the file, and of its subject in `marks` */
    const char *marks;
} run;

void run_free(run *self);
/* Call it after the last group is added. */
void run_sort(run *self);
/* Copies a sorted run from memory to a file, as a new run. Either way the caller frees that. */
bool run_spill(const run *self, bool compress, store_work *work, run *spilled, ld_error *error);

/* Gives back the room of most groups between these subjects, which must not be sought again. */
void run_discard(const run *self, ld_span first, ld_span last);

/* Subjects at even steps through the run, which last as long as it does. */
size_t run_mark_count(const run *self);
ld_span run_mark(const run *self, size_t index);

typedef struct {
    const run *run;
    const char *group; /* NULL at the end; it lasts until the next move */
    size_t index;      /* of the item, or of the block */
    ld_span block;
    ld_buf unpacked;
} run_cursor;

/* Moves to the first group whose subject is not below this one. */
void run_seek(run_cursor *cursor, ld_span subject);
void run_next(run_cursor *cursor);

/* A quick test that is seldom wrong, and never when it says no. */
uint64_t run_hash(ld_span subject);
bool run_may_have(const run *self, uint64_t hash);
