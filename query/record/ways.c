#include "query/record/ways.h"

#include "query/record/walk.h"

enum {
    MOST_DEPTH = 8
};

typedef struct {
    record_walk walk;
    tree_set properties;
    record_way_list *ways;
    ld_span passed[MOST_DEPTH]; /* the nodes on the way so far */
} way_finder;

static bool is_same_way(const record_way *a, const record_way *b) {
    if (!a || !b)
        return a == b;
    return a->is_inverse == b->is_inverse && ld_span_equal(a->property, b->property) &&
           is_same_way(a->before, b->before);
}

static void add_way(way_finder *self, const record_way *way) {
    for (size_t i = 0; i < self->ways->count; i++)
        if (is_same_way(&self->ways->items[i], way))
            return;
    *LIST_PUSH(self->walk.access->arena, self->ways) = *way;
}

static void go_through(way_finder *self, ld_span node, const record_way *before, size_t depth) {
    for (size_t i = 0; i < depth; i++)
        if (ld_span_equal(self->passed[i], node))
            return;
    self->passed[depth] = node;
    node_statements own = walk_read(&self->walk, node, (node_choice){.only_of_part = depth > 0});
    for (const node_statement *each = own.items; each < own.items + own.count; each++) {
        record_way *way = LD_ARENA_NEW(self->walk.access->arena, record_way, 1);
        *way = (record_way){before, each->property, each->is_claim};
        if (!each->is_claim && sorted_set_has(self->properties, each->property))
            add_way(self, way);
        else if (!each->object.is_literal && depth + 1 < MOST_DEPTH)
            go_through(self, each->object.text, way, depth + 1);
    }
}

void record_add_ways(session *access, ld_span node, tree_set properties, record_way_list *ways) {
    way_finder self = {record_walk_of(access, NULL), properties, ways, {{0}}};
    go_through(&self, node, NULL, 0);
}
