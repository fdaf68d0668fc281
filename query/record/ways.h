/* The ways from a record, through its parts, to a property that counts as its own. */
#pragma once

#include "query/session.h"

/* The last step of a way. */
typedef struct record_way {
    const struct record_way *before; /* NULL if it starts at the record */
    ld_span property;
    bool is_inverse;
} record_way;

typedef struct {
    record_way *items;
    size_t count, capacity;
} record_way_list;

/* Adds the ways from this node to any of some sorted properties, unless the list has them. They
 * live in the session's arena. */
void record_add_ways(session *access, ld_span node, tree_set properties, record_way_list *ways);
