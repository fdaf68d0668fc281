/* Moves forward through a row's stated statements. They are sorted, so a jump costs the logarithm
 * of its length, and a hub is nearly as quick as any other row. */
#pragma once

#include "query/backend.h"

/* A place among statements. Parts that are left out, from the end, match anything. */
typedef struct {
    ld_span property;
    const ld_term *object;
    ld_span source;
    bool past; /* the place after all that match, not before them */
} walk_key;

typedef struct {
    backend_rows *rows;
    uint32_t index, count;
    row_statement at;
    uint64_t reads; /* statements decoded */
} row_walk;

/* Starts at the first statement of the row that `rows` has just opened. */
row_walk walk_begin(backend_rows *rows, const backend_row *row);

static inline bool walk_has_more(const row_walk *walk) {
    return walk->index < walk->count;
}

/* Each says whether the walk is at a statement. The key must not borrow an object from the row. */
bool walk_next(row_walk *walk);
bool walk_jump(row_walk *walk, uint32_t index);
bool walk_advance(row_walk *walk, const walk_key *key);

/* The current statement's object, which lasts until the reader's next call. */
ld_term walk_object(row_walk *walk);
/* As a row orders one property's objects: literals first, then by text, then by tag. */
int walk_compare_objects(const ld_term *a, const ld_term *b);
