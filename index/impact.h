/* The part of BM25F that a row decides alone. Lengths are measured against fixed usual lengths, not
 * a store's averages, so a posting's impact holds for good, a merge never changes it, and the
 * largest impact in a block is an exact bound. A word scores its impact times its rarity. */
#pragma once

#include <stdint.h>

typedef enum {
    FIELD_LABEL, /* prefLabel, label, name, or a title that serves as the name */
    FIELD_ALT_LABEL,
    FIELD_IRI,
    FIELD_ANCHOR,
    FIELD_TEXT, /* every other literal, a part's included */
    FIELD_COUNT,
} index_field;

/* What one row holds of one word. */
typedef struct {
    /* Names and anchors count by their best value, so a label in 100 languages counts once. */
    float best_name; /* the largest impact_name_weight, or 0 */
    uint32_t text_frequency;
} impact_evidence;

static inline float impact_name_weight(index_field field, uint32_t words_in_name) {
    static const float weights[FIELD_COUNT] = {12, 8, 6, 5, 0};
    return weights[field] / (0.4F + 0.6F * (float)words_in_name / 2.5F);
}

/* The weight of one occurrence in a row that has this many words of FIELD_TEXT. */
static inline float impact_text_weight(uint32_t words_in_text) {
    return 1 / (0.5F + 0.5F * (float)words_in_text / 60);
}

enum {
    IMPACT_MAX = 53,
    IMPACT_CODES = 16,
};

/* A posting keeps one of these, in four bits. They lie closest where text of ordinary length and
 * names of one to four words fall. */
static const uint8_t impact_levels[IMPACT_CODES] = {4,  8,  10, 12, 14, 17, 21, 26,
                                                    31, 35, 38, 41, 44, 47, 50, IMPACT_MAX};

/* The index in impact_levels of the nearest level. */
static inline uint8_t impact_of(impact_evidence evidence, float text_weight) {
    /* Text saturates by itself first, so that no amount of it outweighs a name. */
    float text = (float)evidence.text_frequency * text_weight;
    float frequency = evidence.best_name + 3 * text / (text + 2);
    int doubled = (int)(2 + 124 * frequency / (frequency + 5)), code = 0;
    while (code < IMPACT_CODES - 1 && doubled >= impact_levels[code] + impact_levels[code + 1])
        code++;
    return (uint8_t)code;
}
