/* A list is cut into blocks of POSTINGS_BLOCK docs. One of several blocks starts with a table:
 *
 *     u32 for each block    its last doc
 *     u32 for each block    where it ends, counted from the end of the table
 *     byte for each block   its largest impact (a word's list only)
 *
 * A block:
 *
 *     varint   its first doc, less the doc after the previous block's last
 *     byte     the width of its gaps in bits or POSTINGS_BITMAP, plus POSTINGS_PATCHED and
 *              POSTINGS_ONE_IMPACT; a single doc has neither this nor the next
 *     bits     each later doc's gap, less one; or a bit for each doc from its first to its last
 *
 * Like subjects lie together, so many lists are runs with a few leaps between, which would make
 * every gap wide. In a patched block the gaps lack the bits above their width, and these follow:
 *
 *     byte     how many gaps have such bits
 *     byte     the width of those bits
 *     bytes    the slot of the doc after each such gap
 *     bits     those of each such gap
 *
 * Then, for a word:
 *
 *     4 bits each doc     its index in impact_levels; or one byte, if they are all the same
 *     varint              POSTINGS_WIDTHS times the width of frequencies, plus that of positions
 *     bits                each doc's frequency, less one
 *     bits                position gaps
 *
 * or for a column (index/column.h), which can be read as a plain list too:
 *
 *     varint              its least object
 *     the rest as for a word, with each doc's count of objects, and those objects less the least
 *
 * Each run of bits starts on a byte, low bits first. Fixed widths let a reader reach one doc's
 * positions without decoding the others', and impacts are tested without decoding any doc. */
#pragma once

#include "base/reader.h"
#include "index/impact.h"

enum {
    POSTINGS_BLOCK = 128,
    POSTINGS_BITMAP = 63,
    POSTINGS_PATCHED = 64,
    POSTINGS_ONE_IMPACT = 128,
    POSTINGS_BITMAP_BITS = 1024, /* a block that spans no more docs than this is a bitmap */
    POSTINGS_WIDTHS = 33,
    POSTINGS_IMPACT_WIDTH = 4,
};

static inline uint32_t postings_block_count(uint32_t count) {
    return (count + POSTINGS_BLOCK - 1) / POSTINGS_BLOCK;
}

static inline size_t postings_table_size(uint32_t block_count, bool is_word) {
    return block_count > 1 ? (size_t)block_count * (2 * sizeof(uint32_t) + is_word) : 0;
}

static inline size_t postings_packed_size(size_t count, unsigned width) {
    return (count * width + 7) / 8;
}

/* It reads up to 8 bytes past the value. */
static inline uint32_t postings_packed_at(const char *bits, size_t index, unsigned width) {
    size_t bit = index * width;
    return (uint32_t)(ld_load_u64(bits + bit / 8) >> bit % 8 & ((UINT64_C(1) << width) - 1));
}

static inline uint8_t postings_impact_code(const char *codes, size_t slot) {
    return (uint8_t)codes[slot / 2] >> slot % 2 * POSTINGS_IMPACT_WIDTH & 15;
}

static inline uint8_t postings_impact_at(const char *codes, size_t slot) {
    return impact_levels[postings_impact_code(codes, slot)];
}
