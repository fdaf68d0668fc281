#include "query/pattern/walk.h"

#include "store/row_order.h"

/* A seek reads its block from the start, so short distances are better walked. */
enum {
    SHORT_DISTANCE = 48
};

static bool read_current(row_walk *walk) {
    walk->reads++;
    if (walk_has_more(walk) && !walk->rows->next(walk->rows, &walk->at))
        walk->index = walk->count;
    return walk_has_more(walk);
}

row_walk walk_begin(backend_rows *rows, const backend_row *row) {
    row_walk walk = {.rows = rows, .count = row->header->stated_count};
    read_current(&walk);
    return walk;
}

bool walk_next(row_walk *walk) {
    walk->index++;
    return read_current(walk);
}

bool walk_jump(row_walk *walk, uint32_t index) {
    walk->index = index;
    if (walk_has_more(walk))
        walk->rows->seek(walk->rows, index);
    return read_current(walk);
}

ld_term walk_object(row_walk *walk) {
    if (walk->at.node == ROW_NO_NODE)
        return walk->at.object;
    return (ld_term){.text = walk->rows->node(walk->rows, walk->at.node)};
}

int walk_compare_objects(const ld_term *a, const ld_term *b) {
    int order = b->is_literal - a->is_literal;
    order = order ? order : ld_span_compare(a->text, b->text);
    return order ? order : ld_span_compare(a->tag, b->tag);
}

typedef struct {
    const walk_key *key;
    ld_role role;
    uint64_t order;         /* 0 until it is needed */
    uint32_t last_property; /* statements come in runs of one property */
    int last_verdict;
} target;

static int compare_properties(target *to, const row_symbol *property) {
    if (ld_span_equal(property->text, to->key->property))
        return 0;
    if (!to->order) {
        to->role = ld_property_role(to->key->property);
        to->order = row_property_order(to->key->property, to->role);
    }
    if (property->role != to->role)
        return property->role < to->role ? -1 : 1;
    uint64_t order = row_property_order(property->text, property->role);
    if (order != to->order)
        return order < to->order ? -1 : 1;
    return ld_span_compare(property->text, to->key->property);
}

static bool is_before(row_walk *walk, target *to) {
    const walk_key *key = to->key;
    if (walk->at.property_id != to->last_property) {
        to->last_property = walk->at.property_id;
        to->last_verdict = compare_properties(to, &walk->at.property);
    }
    int order = to->last_verdict;
    if (!order && key->object) {
        ld_term object = walk_object(walk);
        order = walk_compare_objects(&object, key->object);
    }
    if (!order && key->source.size)
        order = ld_span_compare(walk->rows->node(walk->rows, walk->at.source), key->source);
    return order ? order < 0 : key->past;
}

/* Strides double until one overshoots, and then halve. */
static void gallop(row_walk *walk, target *to) {
    uint32_t low = walk->index;
    uint32_t high = walk->count;
    for (uint64_t stride = SHORT_DISTANCE; high - low > SHORT_DISTANCE / 4;) {
        uint32_t probe = low + (uint32_t)MIN(stride, (high - low) / 2);
        if (walk_jump(walk, probe) && is_before(walk, to)) {
            low = probe + 1;
            stride *= 4;
        } else {
            high = probe;
        }
    }
    walk_jump(walk, low);
}

bool walk_advance(row_walk *walk, const walk_key *key) {
    target to = {.key = key, .last_property = UINT32_MAX};
    for (unsigned steps = 1; walk_has_more(walk) && is_before(walk, &to); steps++) {
        if (steps == SHORT_DISTANCE && walk->count - walk->index > SHORT_DISTANCE)
            gallop(walk, &to);
        else
            walk_next(walk);
    }
    return walk_has_more(walk);
}
