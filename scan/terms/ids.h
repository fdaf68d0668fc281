/* Terms as 64-bit ids.
 *
 * A store has no dictionary of all its terms, and a query builds none. A node that has a row is
 * always that row's number in the snapshot, so joins on subjects compare and index by small
 * integers. A plainly spelled xsd:integer is always its value. Any other term is the address of a
 * record of its text, and since a term may have several records, ids are compared by id_same.
 *
 *   bits 62-63   kind
 *   bits 48-61   of a record's hash, so that most unequal ids differ without a look at memory
 *   bits 0-47    its address
 *
 * A passing record dies with the batch that it came in, so a query that only streams holds little.
 * Whatever remembers an id calls id_keep. */
#pragma once

#include "base/table.h"
#include "base/term.h"
#include "scan/terms/types.h"
#include "store/dictionary.h"

typedef uint64_t term_id; /* 0 is unbound, and rows count from 1 */

typedef enum {
    ID_ROW,
    ID_INTEGER,
    ID_LASTING,
    ID_PASSING
} id_kind;

typedef struct {
    const literal_tag *tag; /* NULL for a node */
    uint32_t size, hash;
    char text[];
} term_record;

#define ID_INTEGER_LIMIT INT64_C(1000000000000000000) /* which neither sign reaches */

static inline id_kind id_kind_of(term_id id) {
    return (id_kind)(id >> 62);
}

static inline bool id_is_row(term_id id) {
    return id - 1 < UINT32_MAX;
}

static inline bool id_has_record(term_id id) {
    return id >> 63;
}

static inline const term_record *id_record(term_id id) {
    return (const term_record *)(uintptr_t)(id << 16 >> 16);
}

static inline term_id id_of_integer(int64_t number) {
    return (uint64_t)number << 2 >> 2 | (uint64_t)ID_INTEGER << 62;
}

static inline int64_t id_integer(term_id id) {
    return (int64_t)(id << 2) >> 2;
}

bool id_records_equal(const term_record *a, const term_record *b);

static inline bool id_same(term_id a, term_id b) {
    return a == b || (id_has_record(a & b) && (a ^ b) << 2 >> 50 == 0 &&
                      id_records_equal(id_record(a), id_record(b)));
}

static inline uint32_t id_hash(term_id id) {
    return id_has_record(id) ? id_record(id)->hash
                             : (uint32_t)((id ^ id >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Owns lasting records, and the tags of any. Start it as {0}. */
typedef struct {
    ld_arena records;
    ld_table tags;
    const literal_tag *last_tag;
} id_pool;

void id_pool_free(id_pool *pool);
const literal_tag *id_pool_tag(id_pool *pool, ld_span text);
/* The same term, with a record of the pool's own if it has one. */
term_id id_copy(id_pool *pool, term_id id);

static inline term_id id_keep(id_pool *pool, term_id id) {
    return id_kind_of(id) == ID_PASSING ? id_copy(pool, id) : id;
}

enum {
    ID_LANES = 8
};

/* One query's way between the terms and ids of a snapshot. */
typedef struct {
    const store_snapshot *snapshot;
    uint32_t *first_rows; /* the id of each view's doc 0, and then the end */
    id_pool pool;
    struct view_facts *facts; /* for each view, found when they are first needed */
    dictionary_cursor lanes[ID_LANES];
} id_space;

/* It retains the snapshot. LD_LIMIT if that has too many rows; close it either way. */
bool id_space_open(id_space *self, const store_snapshot *snapshot, ld_error *error);
void id_space_close(id_space *self);

static inline size_t id_view(const id_space *self, term_id row) {
    size_t low = 0;
    for (size_t count = self->snapshot->view_count; count > 1; count -= count / 2)
        low += self->first_rows[low + count / 2] <= row ? count / 2 : 0;
    return low;
}

/* 0 if the node has no row. */
term_id id_find_row(id_space *self, ld_span node);
/* Any record is a passing one in the arena, or if that is NULL a lasting one. */
term_id id_of_term(id_space *self, const ld_term *term, ld_arena *passing);
/* The same for a literal whose tag is from the space's pool. */
term_id id_of_literal(id_space *self, const literal_tag *tag, ld_span text, ld_arena *passing);
/* The same for a node that is known to have no row. */
term_id id_of_rowless(id_space *self, ld_span node, ld_arena *passing);
/* For a term of a query's text, where an IRI may address a blank node. */
term_id id_of_constant(id_space *self, const ld_term *term);

/* Borrows from the record, or writes in the arena. Rows are read quickest in rising order, so give
 * each sequence of ids its own number as `lane`. */
ld_term id_term(id_space *self, term_id id, unsigned lane, ld_arena *arena);
bool id_row_is_blank(id_space *self, term_id row);
/* The order of their subjects. False if only their texts can tell. */
bool id_rows_order(id_space *self, term_id a, term_id b, int *order);
/* Appends the id of each live row whose subject starts so. False if there are over `most`. */
bool id_list_rows(id_space *self, ld_span prefix, size_t most, ld_buf *rows);
