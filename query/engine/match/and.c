/* Intersection and negation. */
#include "query/engine/match/matcher.h"

/* The first child leads, and the others filter its batches, rarest first. */
typedef struct {
    matcher base;
    size_t count;
    matcher *children[];
} and_matcher;

static void and_keep(matcher *base, batch *docs) {
    const and_matcher *self = (and_matcher *)base;
    for (size_t i = 0; i < self->count && docs->count; i++)
        self->children[i]->keep(self->children[i], docs);
}

static uint32_t and_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    const and_matcher *self = (and_matcher *)base;
    matcher *leader = self->children[0];
    int32_t to_come = base->top_score - leader->top_score;
    uint32_t resume = leader->next(leader, from, floor - to_come, out);
    for (size_t i = 1; i < self->count && out->count; i++) {
        matcher *child = self->children[i];
        if (i == 1 || self->children[i - 1]->top_score)
            batch_drop_below(out, base->in, floor - to_come);
        if (out->count)
            child->keep(child, out);
        to_come -= child->top_score;
    }
    return resume;
}

static bool goes_before(const matcher *a, const matcher *b) {
    return !a->next == !b->next ? a->cost < b->cost : !b->next;
}

static void adopt(and_matcher *self, matcher *child) {
    size_t place = self->count++;
    for (; place && goes_before(child, self->children[place - 1]); place--)
        self->children[place] = self->children[place - 1];
    self->children[place] = child;
    if (!place) {
        self->base.next = child->next ? and_next : NULL;
        self->base.cost = child->cost;
    }
    self->base.top_score = MIN(self->base.top_score + child->top_score, SCORE_LIMIT);
}

/* Flattening lets a cheap filter run before a phrase's positions are read. */
static matcher *const *parts_of(matcher *const *child, size_t *count) {
    const and_matcher *inner = (*child)->keep == and_keep ? (and_matcher *)*child : NULL;
    *count = inner ? inner->count : 1;
    return inner ? inner->children : child;
}

matcher *match_and(const scope *in, matcher *const *children, size_t count) {
    size_t total = 0, part_count = 0;
    for (size_t i = 0; i < count; i++, total += part_count) {
        if (!children[i])
            return NULL;
        parts_of(&children[i], &part_count);
    }
    if (count <= 1)
        return count ? children[0] : match_all(in, 0);

    and_matcher *self = call_alloc(in->call, sizeof *self + total * sizeof(matcher *));
    *self = (and_matcher){.base = {.keep = and_keep, .in = in}};
    for (size_t i = 0; i < count; i++) {
        matcher *const *parts = parts_of(&children[i], &part_count);
        for (size_t part = 0; part < part_count; part++)
            adopt(self, parts[part]);
    }
    return &self->base;
}

matcher *match_leading(matcher *any) {
    if (!any || any->next)
        return any;
    return match_and(any->in, (matcher *[]){match_all(any->in, 0), any}, 2);
}

typedef struct {
    matcher base;
    matcher *child;
} not_matcher;

static void not_keep(matcher *base, batch *docs) {
    matcher *child = ((not_matcher *)base)->child;
    batch unwanted;
    batch_copy_docs(&unwanted, docs);
    child->keep(child, &unwanted);
    unwanted.docs[unwanted.count] = POSTINGS_END;
    size_t kept = 0;
    for (size_t i = 0, count = docs->count; i < count; i++)
        kept = batch_put(docs, kept, docs->docs[i], docs->scores[i],
                         docs->docs[i] != unwanted.docs[i - kept]);
    docs->count = kept;
}

matcher *match_not(const scope *in, matcher *child) {
    if (!child)
        return match_all(in, 0);
    not_matcher *self = CALL_NEW(in->call, not_matcher, 1);
    *self = (not_matcher){{NULL, not_keep, in, in->doc_count, 0}, child};
    return &self->base;
}
