/* Union, scored by the sum or by the best. */
#include "query/engine/match/matcher.h"

/* A child's matches that are not yet merged. It has no others before `resume`. */
typedef struct {
    batch waiting;
    size_t at;
    uint32_t resume;
} branch;

typedef struct {
    matcher base;
    bool sums;
    branch *branches; /* made when it first leads */
    size_t count;
    matcher *children[];
} or_matcher;

static int32_t combine(const or_matcher *self, int32_t a, int32_t b) {
    return self->sums ? a + b : MAX(a, b);
}

static void or_keep(matcher *base, batch *docs) {
    const or_matcher *self = (or_matcher *)base;
    int32_t scores[BATCH_DOCS];
    size_t count = docs->count, kept = 0;
    memset(scores, -1, count * sizeof *scores);
    for (size_t child = 0; child < self->count; child++) {
        batch found;
        batch_copy_docs(&found, docs);
        self->children[child]->keep(self->children[child], &found);
        for (size_t i = 0, at = 0; i < found.count; i++) {
            while (docs->docs[at] != found.docs[i])
                at++;
            scores[at] = combine(self, MAX(scores[at], 0), found.scores[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        kept = batch_put(docs, kept, docs->docs[i], docs->scores[i] + scores[i], scores[i] >= 0);
    docs->count = kept;
}

static void refill(or_matcher *self, size_t index, uint32_t from, int32_t floor) {
    branch *side = &self->branches[index];
    matcher *child = self->children[index];
    if (side->at < side->waiting.count || side->resume == POSTINGS_END)
        return;
    if (self->sums)
        floor -= self->base.top_score - child->top_score;
    side->at = side->waiting.count = 0;
    if (floor > child->top_score + score_prior(child->in->top_rank)) {
        side->resume = POSTINGS_END;
    } else {
        side->resume = child->next(child, MAX(side->resume, from), floor, &side->waiting);
        batch_drop_below(&side->waiting, child->in, floor);
    }
    /* The merge stops at this. */
    side->waiting.docs[side->waiting.count] = side->resume;
}

static uint32_t head_of(const branch *side) {
    return side->waiting.docs[side->at];
}

static uint32_t or_next(matcher *base, uint32_t from, int32_t floor, batch *out) {
    or_matcher *self = (or_matcher *)base;
    if (!self->branches) {
        self->branches = call_alloc(base->in->call, self->count * sizeof(branch));
        for (size_t i = 0; i < self->count; i++)
            self->branches[i].waiting.count = self->branches[i].at = self->branches[i].resume = 0;
    }
    uint32_t known = POSTINGS_END, doc = POSTINGS_END;
    for (size_t i = 0; i < self->count; i++) {
        refill(self, i, from, floor);
        known = MIN(known, self->branches[i].resume);
        doc = MIN(doc, head_of(&self->branches[i]));
    }
    size_t count = 0;
    while (doc < known && count < BATCH_DOCS) {
        uint32_t following = POSTINGS_END;
        int32_t score = 0;
        for (branch *side = self->branches; side < self->branches + self->count; side++) {
            bool has_it = head_of(side) == doc;
            score = combine(self, score, side->waiting.scores[side->at] & -(int32_t)has_it);
            side->at += has_it;
            following = MIN(following, head_of(side));
        }
        count = batch_put(out, count, doc, score, true);
        doc = following;
    }
    out->count = count;
    call_spend(base->in->call, (count + 1) * self->count * 2);
    return doc;
}

static matcher *or_new(const scope *in, matcher *const *children, size_t count, bool sums) {
    or_matcher *self = call_alloc(in->call, sizeof *self + count * sizeof(matcher *));
    *self = (or_matcher){.base = {or_next, or_keep, in, 0, 0}, .sums = sums};
    for (size_t i = 0; i < count; i++) {
        if (!children[i])
            continue;
        self->children[self->count++] = children[i];
        self->base.cost += children[i]->cost;
        self->base.top_score =
            MIN(combine(self, self->base.top_score, children[i]->top_score), SCORE_LIMIT);
        if (!children[i]->next)
            self->base.next = NULL;
    }
    if (self->count <= 1)
        return self->count ? self->children[0] : NULL;
    return &self->base;
}

matcher *match_or(const scope *in, matcher *const *children, size_t count) {
    return or_new(in, children, count, true);
}

matcher *match_best(const scope *in, matcher *const *children, size_t count) {
    return or_new(in, children, count, false);
}
