/* The distinct words of a segment. This is the import's hottest table, so a short word lies in its
 * slot, and finding it costs one multiplication and at most one cache miss. Start it with
 * word_table_new. */
#pragma once

#include "base/table.h"

typedef struct {
    uint32_t stem; /* the numbers of its TERM_STEM and TERM_NODE_STEM, or 0 until needed */
    uint32_t node_stem;
    uint32_t occurrences : 31; /* 0 if it is only the stem of others */
    uint32_t is_stem : 1;      /* its own, so those two terms have its very text */
} word_record;

typedef struct {
    uint32_t size; /* 0 in an empty slot */
    char text[16]; /* then zeros; after word_table_sort, the address of a longer word */
    word_record record;
} word_slot;

typedef struct {
    word_slot *slots;
    unsigned shift; /* 64 less the bits of a slot's index */
    size_t count;
    uint64_t seeds[2];
    ld_table long_words;
} word_table;

word_table word_table_new(void);
/* Leaves it empty, and fit only to be freed again. */
void word_table_free(word_table *table);
size_t word_table_memory(const word_table *table);

/* Records and keys stay good while this many words are added; a new table has room for 256. */
void word_table_reserve(word_table *table, size_t words);

typedef struct {
    uint64_t halves[2];
    size_t slot;
} word_key;

static inline size_t word_home(const word_table *table, const uint64_t halves[2]) {
    __uint128_t product =
        (__uint128_t)(halves[0] ^ table->seeds[0]) * (halves[1] ^ table->seeds[1]);
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0x9e3779b97f4a7c15U >> table->shift;
}

/* The word is not empty, has no NUL, and 16 bytes of it can be read. Announce a batch of words
 * before adding them, so that their cache misses overlap. */
static inline word_key word_announce(const word_table *table, ld_span word) {
    static const uint8_t masks[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                      255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = masks + 16 - MIN(word.size, 16);
    word_key key = {{ld_load_u64(word.data) & ld_load_u64(mask),
                     ld_load_u64(word.data + 8) & ld_load_u64(mask + 8)},
                    0};
    key.slot = word_home(table, key.halves);
    __builtin_prefetch(&table->slots[key.slot]);
    return key;
}

static inline word_record *word_add(word_table *table, ld_span word, const word_key *key) {
    if (G_UNLIKELY(word.size > sizeof table->slots->text))
        return ld_table_add(&table->long_words, word);
    for (size_t at = key->slot;; at = (at + 1) & (UINT64_MAX >> table->shift)) {
        word_slot *slot = &table->slots[at];
        if (G_LIKELY(memcmp(slot->text, key->halves, sizeof slot->text) == 0))
            return &slot->record;
        if (!slot->size) {
            slot->size = (uint32_t)word.size;
            memcpy(slot->text, key->halves, sizeof slot->text);
            table->count++;
            return &slot->record;
        }
    }
}

/* Leaves `count` slots, with every word in byte order. No word can be added afterwards. */
void word_table_sort(word_table *table);

static inline ld_span word_slot_text(const word_slot *slot) {
    const char *text = slot->text;
    if (slot->size > sizeof slot->text)
        memcpy((void *)&text, slot->text, sizeof text);
    return (ld_span){text, slot->size};
}
