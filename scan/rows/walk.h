/* The triples of one row that have a pattern's terms, and the statements of each: its origins.
 *
 * It compares ids, and so reads no text. Where that would take long it leaps by text instead, since
 * a row is sorted, so a hub is nearly as quick as any other row. */
#pragma once

#include "scan/rows/terms.h"

/* Start it as {0}, and reuse it. */
typedef struct {
    row_reader *reader;
    const row_entry *at; /* after a move that returned true */
    uint64_t reads;      /* statements decoded since the row was opened */

    const segment_terms *terms;
    uint32_t index, count;
    bool has_triple, has_met_property;
    row_entry triple;
    ld_buf text; /* of the triple's object, where that is needed */
} row_walk;

void walk_free(row_walk *self);

/* The terms must last until the next open. */
void walk_open(row_walk *self, const segment_terms *terms, uint32_t doc);
/* Before the first triple is taken, passes those that come before this one. */
void walk_resume(row_walk *self, ld_span property, const ld_term *object);

/* Moves to the first statement of the next triple. */
bool walk_next_triple(row_walk *self);
/* Each moves within the triple: to its next statement, or to its first from this source on, which
 * is a node's ordinal. */
bool walk_next_origin(row_walk *self);
bool walk_seek_source(row_walk *self, uint32_t source);

/* Moves to the next triple whose object is a long literal, and gives that as walk_object does. */
bool walk_next_long_literal(row_walk *self, ld_term *literal);
/* In place of taking them: about how many triples there are, and 0 only if there are none. */
uint32_t walk_count(row_walk *self);

/* The current statement's object, which lasts until the reader's next call. */
ld_term walk_object(row_walk *self);
/* As a row orders one property's objects: literals first, then by text, then by tag. */
int walk_compare_objects(const ld_term *a, const ld_term *b);
