/* Scores are whole numbers, so their sums never depend on the order of adding, and a bound that
 * prunes is exact. A word scores its rarity times its impact (index/impact.h). */
#pragma once

#include <stdint.h>

enum {
    SCORE_ONE = 2048,  /* what a caller sees as 1 */
    SCORE_RARITY = 64, /* for each unit of inverse document frequency */
    SCORE_PER_RANK = 32,
    SCORE_MAX_PRIOR = UINT8_MAX * SCORE_PER_RANK,
    SCORE_ADJACENT = 1536, /* for two query words side by side, in order */
    SCORE_NEAR = 640,      /* for two that are otherwise close, in one value */
    SCORE_TYPE_IMPACT = 24,

    SCORE_LIMIT = 1 << 29, /* no tree may be able to score more */
    SCORE_NO_FLOOR = 0,
};

static inline int32_t score_prior(uint8_t rank) {
    return rank * SCORE_PER_RANK;
}
