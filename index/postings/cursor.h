/* Reads a posting list a block at a time, in any order, decoding only what is asked for. A damaged
 * list ends early, and is reported as store/segment.h says. */
#pragma once

#include "index/postings.h"
#include "index/postings/kernels.h"

/* The high bits of a block's wide gaps. */
typedef struct {
    const char *slots; /* the bits follow them */
    uint8_t count, width;
} postings_patches;

/* It needs no closing. */
typedef struct {
    uint32_t count;
    uint32_t block_count;
    const postings_kernels *kernels;

    /* The open block. A doc's index in it is its slot. */
    uint32_t block;
    uint32_t size;
    uint32_t first, last;
    const char *impact_codes; /* for postings_impact_at; NULL for a plain list */

    /* For index/column.h, and otherwise private. */
    bool is_word, has_docs, has_starts;
    uint8_t width, position_width, only_impact;
    postings_patches patches;
    segment_range blocks;
    const char *table, *bits, *block_end, *positions;
    uint32_t docs[POSTINGS_BLOCK + KERNEL_SPARE];
    uint32_t starts[POSTINGS_BLOCK + 1 + KERNEL_SPARE];
} postings_cursor;

void postings_open(postings_cursor *cursor, segment_range data, uint32_t count, bool is_word);

/* These three open no block. */
static inline uint32_t postings_block_last(const postings_cursor *cursor, uint32_t block) {
    return cursor->table ? ld_load_u32(cursor->table + block * sizeof(uint32_t)) : cursor->last;
}
/* A word's largest impact in each block. */
static inline const uint8_t *postings_block_impacts(const postings_cursor *cursor) {
    return cursor->table
               ? (const uint8_t *)cursor->table + 2 * sizeof(uint32_t) * cursor->block_count
               : &cursor->only_impact;
}
/* The first block whose last doc is not below `doc`, or block_count. */
uint32_t postings_find_block(const postings_cursor *cursor, uint32_t doc);

/* False if there is no such block. */
bool postings_open_block(postings_cursor *cursor, uint32_t block);
/* The open block's docs, and their impacts. */
const uint32_t *postings_docs(postings_cursor *cursor);

static inline void postings_impacts(const postings_cursor *cursor,
                                    uint8_t impacts[POSTINGS_BLOCK]) {
    cursor->kernels->expand_impacts(cursor->impact_codes, cursor->size, impacts);
}

/* Opens the block that could hold docs[0], and seeks the rising `docs` there, as far as its last.
 * It takes none if the list ends before them. `count` is from 1 to 65,536. */
postings_found postings_find(postings_cursor *cursor, const uint32_t *docs, size_t count,
                             postings_hit *hits);

/* If these rising docs lie in different blocks, asks for them all now, so that the waits for memory
 * overlap. Opening a block is otherwise mostly that wait. */
void postings_prefetch(const postings_cursor *cursor, const uint32_t *docs, size_t count);

/* Finds where each doc's numbers start in the open block, once. Where a column has one object
 * for each doc, only the end is set. False if it is damaged. */
bool postings_find_numbers(postings_cursor *cursor);

/* One doc's positions. They last as long as the segment. */
typedef struct {
    uint32_t position; /* after postings_next_position */
    uint32_t index, end;
    unsigned width;
    const char *bits;
} postings_positions;

postings_positions postings_positions_at(postings_cursor *cursor, unsigned slot);

static inline bool postings_next_position(postings_positions *positions) {
    if (positions->index == positions->end)
        return false;
    positions->position +=
        postings_packed_at(positions->bits, positions->index++, positions->width);
    return true;
}

/* The first of `count` rising, unaligned u32s that is not below `target`, or `count`. It is
 * quickest when that is at or soon after `hint`. */
static inline uint32_t postings_gallop(const void *values, uint32_t count, uint32_t hint,
                                       uint32_t target) {
    const char *bytes = values;
    const size_t stride = sizeof(uint32_t);
    bool is_ahead = hint && hint <= count && ld_load_u32(bytes + (hint - 1) * stride) < target;
    size_t low = is_ahead ? hint : 0, step = 1;
    while (low + step <= count && ld_load_u32(bytes + (low + step - 1) * stride) < target) {
        low += step;
        step *= 2;
    }
    for (step /= 2; step; step /= 2) {
        size_t probe = MIN(low + step, count);
        low = ld_load_u32(bytes + (probe - 1) * stride) < target ? probe : low;
    }
    return (uint32_t)low;
}
