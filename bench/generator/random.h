/* Seeded random numbers (SplitMix64). Every statement has its own stream, derived from what it is
 * about, so statements can be written in any order and with no memory of the others. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} dice;

static inline uint64_t dice_roll(dice *self) {
    uint64_t bits = self->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline dice dice_for(uint64_t seed, uint64_t topic, uint64_t number) {
    dice mixer = {seed * 0xd1342543de82ef95U + (topic << 40) + number};
    return (dice){dice_roll(&mixer)};
}

static inline uint64_t dice_below(dice *self, uint64_t limit) {
    return dice_roll(self) % limit;
}

/* Above 0 and below 1. */
static inline double dice_share(dice *self) {
    return ((double)(int64_t)(dice_roll(self) >> 12) + 0.5) * 0x1p-52;
}

/* Zipf's law: rank r, from 0, is drawn in proportion to 1 / (r + flatness). */
typedef struct {
    double flatness;
    double log_span;
} zipf;

static inline zipf zipf_over(uint64_t ranks, double flatness) {
    return (zipf){flatness, log2(((double)ranks + flatness) / flatness)};
}

static inline uint64_t dice_rank(dice *self, zipf law) {
    return (uint64_t)(int64_t)(law.flatness * (exp2(dice_share(self) * law.log_span) - 1));
}
