/* A set of tuples of ids, which it numbers from 0 in the order that they came. It serves groups,
 * DISTINCT, hash joins and the nodes that a path has reached. */
#pragma once

#include "scan/terms/ids.h"

#define ID_SET_ABSENT UINT32_MAX

/* Set the first members, and leave the rest as {0}. */
typedef struct {
    size_t width;
    id_pool *pool; /* which keeps passing ids */

    uint32_t count, mask;
    ld_buf tuples;
    ld_buf slots; /* a hash << 32 | its tuple's number + 1 */
} id_set;

/* Each leaves it empty and usable. */
void id_set_free(id_set *set);
void id_set_clear(id_set *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(id_set, id_set_free)

/* The tuple's number, which is the old `count` if it is new. */
uint32_t id_set_add(id_set *set, const term_id *tuple);
uint32_t id_set_find(const id_set *set, const term_id *tuple);
/* Adds `count` tuples that are given column by column, and overlaps their waits for memory. */
void id_set_add_columns(id_set *set, const term_id *const *columns, size_t count,
                        uint32_t *numbers);

static inline bool id_set_add_new(id_set *set, const term_id *tuple) {
    uint32_t before = set->count;
    return id_set_add(set, tuple) == before;
}

/* It lasts until the next add. */
static inline const term_id *id_set_at(const id_set *set, uint32_t number) {
    return LD_BUF_ITEMS(&set->tuples, term_id) + (size_t)number * set->width;
}
