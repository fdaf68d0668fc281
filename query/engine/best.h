/* The best hits so far, over all segments. */
#pragma once

#include "query/engine/sort.h"

typedef struct {
    uint64_t merit; /* the score, then the rank, then the size */
    const scope *in;
    uint32_t doc;
    bool is_exact_name;
    ld_span subject; /* read only to part a tie between segments */
    sort_key key;
} best_hit;

/* A heap with the worst hit on top. */
typedef struct {
    call *call;
    best_hit *hits;
    size_t count, limit;
    bool is_sorted, descending;
    best_hit loser; /* the last that was not admitted */
} best_hits;

best_hits best_hits_new(call *owner, const backend_request *request);

/* The hit that a newcomer must beat, or NULL while there is room. */
static inline const best_hit *best_hits_worst(const best_hits *self) {
    return self->count && self->count == self->limit ? &self->hits[0] : NULL;
}

/* No doc can get in whose score and prior add up to less than this. */
static inline int32_t best_hits_floor(const best_hits *self) {
    const best_hit *worst = self->is_sorted ? NULL : best_hits_worst(self);
    return worst ? (int32_t)(worst->merit >> 16) : SCORE_NO_FLOOR;
}

/* Offers a batch, whose scores lack the prior. `keys` is NULL unless the request sorts. */
void best_hits_offer(best_hits *self, const scope *in, const batch *docs, sorter *keys,
                     bool are_exact_names);
/* Empties it into the result. */
void best_hits_finish(best_hits *self, backend_result *result);
