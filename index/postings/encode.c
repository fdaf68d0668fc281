#include "index/postings.h"
#include "index/postings/format.h"

/* For a block's varints and width, and for the whole word that pack writes last. */
enum {
    SPARE_BYTES = 32
};

static unsigned width_of(const uint32_t *values, size_t count, uint32_t less) {
    uint32_t all = 0;
    for (size_t i = 0; i < count; i++)
        all |= values[i] - less;
    return all ? 32 - (unsigned)__builtin_clz(all) : 0;
}

static char *pack(char *out, const uint32_t *values, size_t count, uint32_t less, unsigned width) {
    if (!width)
        return out;
    uint64_t pending = 0;
    unsigned bits = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= (uint64_t)(values[i] - less) << bits;
        bits += width;
        memcpy(out, &pending, sizeof pending);
        out += bits / 8;
        pending >>= bits & ~7U;
        bits %= 8;
    }
    return out + (bits > 0);
}

static char *put_bitmap(char *out, const uint32_t *docs, uint32_t size) {
    *out++ = (char)POSTINGS_BITMAP;
    uint8_t *bits = (uint8_t *)out;
    size_t bytes = (docs[size - 1] - docs[0]) / 8 + 1;
    memset(bits, 0, bytes);
    for (uint32_t i = 0; i < size; i++)
        bits[(docs[i] - docs[0]) / 8] |= 1U << (docs[i] - docs[0]) % 8;
    return out + bytes;
}

static char *put_gaps(char *out, const uint32_t *docs, uint32_t size) {
    uint32_t gaps[POSTINGS_BLOCK];
    for (uint32_t i = 1; i < size; i++)
        gaps[i - 1] = docs[i] - docs[i - 1];
    unsigned width = width_of(gaps, size - 1, 1);
    *out++ = (char)width;
    return pack(out, gaps, size - 1, 1, width);
}

static void put_docs(const postings_list *list, uint32_t start, uint32_t size, ld_buf *out) {
    const uint32_t *docs = list->docs + start;
    char *begin = ld_buf_reserve(out, size * sizeof(uint32_t) + POSTINGS_BITMAP_BITS / 8);
    char *at = ld_write_varint(begin, start ? docs[0] - docs[-1] - 1 : docs[0]);
    /* Only a table tells where a bitmap ends. */
    bool is_dense = list->count > POSTINGS_BLOCK && docs[size - 1] - docs[0] < POSTINGS_BITMAP_BITS;
    if (size > 1)
        at = is_dense ? put_bitmap(at, docs, size) : put_gaps(at, docs, size);
    out->size += (size_t)(at - begin);
}

/* Returns the next block's position gaps. */
static const uint32_t *put_occurrences(const postings_list *list, uint32_t start, uint32_t size,
                                       const uint32_t *gaps, ld_buf *out) {
    const uint32_t *frequencies = list->frequencies + start;
    size_t gap_count = 0;
    for (uint32_t i = 0; i < size; i++)
        gap_count += frequencies[i];
    unsigned frequency_width = width_of(frequencies, size, 1);
    unsigned gap_width = width_of(gaps, gap_count, 0);

    char *begin = ld_buf_reserve(out, size + (size + gap_count) * sizeof(uint32_t) + SPARE_BYTES);
    char *at = begin;
    const uint8_t *impacts = list->impacts + start;
    for (uint32_t i = 0; i < size; i += 2)
        *at++ = (char)(impacts[i] | (i + 1 < size ? impacts[i + 1] << POSTINGS_IMPACT_WIDTH : 0));
    at = ld_write_varint(at, frequency_width * POSTINGS_WIDTHS + gap_width);
    at = pack(at, frequencies, size, 1, frequency_width);
    at = pack(at, gaps, gap_count, 0, gap_width);
    out->size += (size_t)(at - begin);
    return gaps + gap_count;
}

static void fill_table(const postings_list *list, uint32_t start, uint32_t size, uint32_t end,
                       char *table) {
    size_t block = start / POSTINGS_BLOCK, block_count = postings_block_count(list->count);
    memcpy(table + block * sizeof end, &list->docs[start + size - 1], sizeof end);
    memcpy(table + (block_count + block) * sizeof end, &end, sizeof end);
    if (!list->impacts)
        return;
    uint8_t largest = 0;
    for (uint32_t i = 0; i < size; i++)
        largest = MAX(largest, list->impacts[start + i]);
    table[2 * block_count * sizeof end + block] = (char)impact_levels[largest];
}

void postings_encode(const postings_list *list, ld_buf *out) {
    size_t table = out->size;
    size_t table_size = postings_table_size(postings_block_count(list->count), list->impacts);
    ld_buf_reserve(out, table_size);
    out->size += table_size;

    const uint32_t *gaps = list->position_gaps;
    for (uint32_t start = 0; start < list->count; start += POSTINGS_BLOCK) {
        uint32_t size = MIN(list->count - start, POSTINGS_BLOCK);
        put_docs(list, start, size, out);
        if (list->impacts)
            gaps = put_occurrences(list, start, size, gaps, out);
        if (table_size)
            fill_table(list, start, size, (uint32_t)(out->size - table - table_size),
                       out->data + table);
    }
}
