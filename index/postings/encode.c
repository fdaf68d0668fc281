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

/* Patches take longer to read, so they must save a third. */
static unsigned choose_width(const uint32_t *gaps, uint32_t count, unsigned widest) {
    enum {
        PATCH_BITS = 8,
        HEAD_BITS = 24
    };
    unsigned best = widest, least_bits = count * widest * 2 / 3;
    if (least_bits <= HEAD_BITS + PATCH_BITS + widest)
        return best;
    uint8_t of_width[POSTINGS_WIDTHS] = {0};
    for (uint32_t i = 0; i < count; i++)
        of_width[31 - __builtin_clz(2 * gaps[i] + 1)]++;
    for (unsigned width = widest, patches = 0; width--;) {
        patches += of_width[width + 1];
        unsigned bits = count * width + HEAD_BITS + patches * (PATCH_BITS + widest - width);
        best = bits < least_bits ? width : best;
        least_bits = MIN(bits, least_bits);
    }
    return best;
}

static char *put_gaps(char *out, const uint32_t *docs, uint32_t size) {
    uint32_t gaps[POSTINGS_BLOCK], count = size - 1;
    gaps[0] = 0; /* or gcc fears that a block of one doc passes it unset */
    for (uint32_t i = 0; i < count; i++)
        gaps[i] = docs[i + 1] - docs[i] - 1;
    unsigned widest = width_of(gaps, count, 0), width = choose_width(gaps, count, widest);
    *out++ = (char)(width | (width < widest ? POSTINGS_PATCHED : 0));
    if (width == widest)
        return pack(out, gaps, count, 0, width);
    uint32_t high[POSTINGS_BLOCK], patches = 0;
    uint8_t slots[POSTINGS_BLOCK];
    for (uint32_t i = 0; i < count; i++) {
        slots[patches] = (uint8_t)(i + 1);
        high[patches] = gaps[i] >> width;
        patches += high[patches] > 0;
        gaps[i] &= (1U << width) - 1;
    }
    out = pack(out, gaps, count, 0, width);
    *out++ = (char)patches;
    *out++ = (char)(widest - width);
    return pack(mempcpy(out, slots, patches), high, patches, 0, widest - width);
}

static bool has_one_impact(const postings_list *list, uint32_t start, uint32_t size) {
    return list->impacts && size > 1 &&
           memcmp(list->impacts + start, list->impacts + start + 1, size - 1) == 0;
}

static void put_docs(const postings_list *list, uint32_t start, uint32_t size,
                     const postings_table *table, ld_buf *out) {
    const uint32_t *docs = list->docs + start;
    char *begin = ld_buf_reserve(out, size * sizeof(uint32_t) + POSTINGS_BITMAP_BITS / 8);
    char *at = ld_write_varint(begin, docs[0] - (table ? table->next_doc : 0)), *form = at;
    /* Only a table tells where a bitmap ends. */
    bool is_dense = table && docs[size - 1] - docs[0] < POSTINGS_BITMAP_BITS;
    if (size > 1)
        at = is_dense ? put_bitmap(at, docs, size) : put_gaps(at, docs, size);
    if (has_one_impact(list, start, size))
        *form = (char)(*form | POSTINGS_ONE_IMPACT);
    out->size += (size_t)(at - begin);
}

/* Returns the next block's numbers. */
static const uint32_t *put_numbers(const postings_list *list, uint32_t start, uint32_t size,
                                   const uint32_t *numbers, ld_buf *out) {
    const uint32_t *frequencies = list->frequencies + start;
    size_t count = 0;
    for (uint32_t i = 0; i < size; i++)
        count += frequencies[i];
    char *begin = ld_buf_reserve(out, size + (size + count) * sizeof(uint32_t) + SPARE_BYTES);
    char *at = begin;
    uint32_t least = 0;
    if (has_one_impact(list, start, size)) {
        *at++ = (char)list->impacts[start];
    } else if (list->impacts) {
        const uint8_t *impacts = list->impacts + start;
        for (uint32_t i = 0; i < size; i += 2)
            *at++ =
                (char)(impacts[i] | (i + 1 < size ? impacts[i + 1] << POSTINGS_IMPACT_WIDTH : 0));
    } else {
        least = UINT32_MAX;
        for (size_t i = 0; i < count; i++)
            least = MIN(least, numbers[i]);
        at = ld_write_varint(at, least);
    }
    unsigned frequency_width = width_of(frequencies, size, 1);
    unsigned number_width = width_of(numbers, count, least);
    at = ld_write_varint(at, frequency_width * POSTINGS_WIDTHS + number_width);
    at = pack(at, frequencies, size, 1, frequency_width);
    at = pack(at, numbers, count, least, number_width);
    out->size += (size_t)(at - begin);
    return numbers + count;
}

void postings_encode_part(const postings_list *part, postings_table *table, ld_buf *blocks) {
    const uint32_t *numbers = part->numbers;
    for (uint32_t start = 0; start < part->count; start += POSTINGS_BLOCK) {
        uint32_t size = MIN(part->count - start, POSTINGS_BLOCK);
        size_t before = blocks->size;
        put_docs(part, start, size, table, blocks);
        if (part->frequencies)
            numbers = put_numbers(part, start, size, numbers, blocks);
        table->size += blocks->size - before;
        table->next_doc = part->docs[start + size - 1] + 1;
        ld_buf_put_u32(&table->lasts, table->next_doc - 1);
        ld_buf_put_u32(&table->ends, (uint32_t)table->size);
        if (!part->impacts)
            continue;
        uint8_t largest = 0;
        for (uint32_t i = 0; i < size; i++)
            largest = MAX(largest, part->impacts[start + i]);
        ld_buf_put_byte(&table->impacts, impact_levels[largest]);
    }
}

void postings_table_finish(postings_table *table, char *out) {
    ld_buf *parts[] = {&table->lasts, &table->ends, &table->impacts};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        out = mempcpy(out, ld_buf_span(parts[i]).data, parts[i]->size);
        ld_buf_free(parts[i]);
    }
    *table = (postings_table){0};
}

void postings_encode(const postings_list *list, ld_buf *out) {
    if (list->count <= POSTINGS_BLOCK) {
        put_docs(list, 0, list->count, NULL, out);
        if (list->frequencies)
            put_numbers(list, 0, list->count, list->numbers, out);
        return;
    }
    size_t start = out->size;
    ld_buf_extend(out, postings_table_size(postings_block_count(list->count), list->impacts));
    postings_table table = {0};
    postings_encode_part(list, &table, out);
    postings_table_finish(&table, out->data + start);
}
