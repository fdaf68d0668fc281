#include "index/postings/cursor.h"

#define NO_BLOCK UINT32_MAX

static bool give_up(postings_cursor *cursor) {
    segment_mark_damaged(cursor->blocks.segment);
    cursor->block_count = 0;
    cursor->block = NO_BLOCK;
    return false;
}

static ld_span block_bytes(const postings_cursor *cursor, uint32_t block) {
    if (!cursor->table)
        return segment_range_read(cursor->blocks);
    const char *end = cursor->table + ((size_t)cursor->block_count + block) * sizeof(uint32_t);
    uint32_t start = block ? ld_load_u32(end - sizeof(uint32_t)) : 0;
    return segment_range_read(segment_range_part(cursor->blocks, start, ld_load_u32(end) - start));
}

static inline postings_patches read_patches(ld_reader *reader, uint8_t form) {
    if (!(form & POSTINGS_PATCHED))
        return (postings_patches){0};
    uint8_t count = ld_read_byte(reader), width = ld_read_byte(reader);
    reader->failed |= width > 32;
    return (postings_patches){
        ld_read_bytes(reader, count + postings_packed_size(count, width)).data, count, width};
}

/* `docs` were summed from gaps of this width. */
static void apply_patches(postings_patches patches, unsigned width, uint32_t *docs, uint32_t size) {
    uint32_t added[POSTINGS_BLOCK] = {0};
    for (size_t i = 0; i < patches.count; i++)
        added[(uint8_t)patches.slots[i] % POSTINGS_BLOCK] =
            (uint32_t)((uint64_t)postings_packed_at(patches.slots + patches.count, i, patches.width)
                       << width);
    typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    const four zero = {0};
    four before = zero;
    uint32_t slot = 0;
    for (; slot + 4 <= size; slot += 4) {
        four sums = *(const four *)&added[slot];
        sums += __builtin_shufflevector(zero, sums, 0, 4, 5, 6);
        sums += __builtin_shufflevector(zero, sums, 0, 1, 4, 5);
        *(four *)&docs[slot] += before + sums;
        before += __builtin_shufflevector(sums, sums, 3, 3, 3, 3);
    }
    for (uint32_t sum = before[0]; slot < size; slot++)
        docs[slot] += sum += added[slot];
}

static const char *read_impacts(ld_reader *reader, uint8_t form, uint32_t size) {
#define TIMES_4(value) value, value, value, value
#define ALL(code)                                                                                  \
    { TIMES_4(TIMES_4(TIMES_4(17 * (code)))) }
    static const uint8_t alike[IMPACT_CODES + 1][POSTINGS_BLOCK / 2] = {
        ALL(0), ALL(1), ALL(2),  ALL(3),  ALL(4),  ALL(5),  ALL(6),  ALL(7),
        ALL(8), ALL(9), ALL(10), ALL(11), ALL(12), ALL(13), ALL(14), ALL(15)};
    return form & POSTINGS_ONE_IMPACT
               ? (const char *)alike[ld_read_byte(reader) % IMPACT_CODES]
               : ld_read_bytes(reader, postings_packed_size(size, POSTINGS_IMPACT_WIDTH)).data;
}

bool postings_open_block(postings_cursor *cursor, uint32_t block) {
    if (block >= cursor->block_count)
        return false;
    if (block == cursor->block)
        return true;
    ld_reader reader = ld_reader_of(block_bytes(cursor, block));
    cursor->block = block;
    cursor->size = MIN(cursor->count - block * POSTINGS_BLOCK, POSTINGS_BLOCK);
    cursor->first = (uint32_t)ld_read_varint(&reader);
    cursor->first += block ? postings_block_last(cursor, block - 1) + 1 : 0;
    cursor->last = postings_block_last(cursor, block);
    uint8_t form = cursor->size > 1 ? ld_read_byte(&reader) : 0;
    cursor->width = form % POSTINGS_PATCHED;
    cursor->has_docs = cursor->has_starts = false;

    uint32_t span = cursor->last - cursor->first;
    bool is_bitmap = cursor->width == POSTINGS_BITMAP;
    size_t size = is_bitmap ? span / 8 + 1 : postings_packed_size(cursor->size - 1, cursor->width);
    cursor->bits = reader.at;
    ld_read_bytes(&reader, size);
    cursor->patches = read_patches(&reader, is_bitmap ? 0 : form);
    if (cursor->is_word)
        cursor->impact_codes = read_impacts(&reader, form, cursor->size);
    cursor->positions = reader.at;
    cursor->block_end = reader.end;
    if (reader.failed ||
        (is_bitmap ? !cursor->table || span >= POSTINGS_BITMAP_BITS : cursor->width > 32))
        return give_up(cursor);
    return true;
}

const uint32_t *postings_docs(postings_cursor *cursor) {
    if (cursor->has_docs)
        return cursor->docs;
    cursor->has_docs = true;
    cursor->docs[0] = cursor->first;
    if (cursor->width == POSTINGS_BITMAP)
        cursor->kernels->list_bits(cursor->bits, cursor->size, cursor->first, cursor->docs);
    else if (cursor->size > 1)
        cursor->kernels->sum_packed(cursor->bits, cursor->width, cursor->size - 1, cursor->first,
                                    cursor->docs + 1);
    if (cursor->patches.count)
        apply_patches(cursor->patches, cursor->width, cursor->docs, cursor->size);
    for (size_t i = cursor->size; i < POSTINGS_BLOCK; i++)
        cursor->docs[i] = INT32_MAX;
    return cursor->docs;
}

/* What a table would have said. */
static void describe_only_block(postings_cursor *cursor) {
    if (!postings_open_block(cursor, 0))
        return;
    cursor->last = postings_docs(cursor)[cursor->size - 1];
    for (uint32_t i = 0; cursor->is_word && i < cursor->size; i++)
        cursor->only_impact = MAX(cursor->only_impact, postings_impact_at(cursor->impact_codes, i));
}

void postings_open(postings_cursor *cursor, segment_range data, uint32_t count, bool is_word) {
    memset(cursor, 0, offsetof(postings_cursor, docs));
    cursor->count = count;
    cursor->block_count = postings_block_count(count);
    cursor->block = NO_BLOCK;
    cursor->is_word = is_word;
    cursor->kernels = postings_kernels_get();

    size_t table_size = postings_table_size(cursor->block_count, is_word);
    cursor->blocks = segment_range_part(data, table_size, data.size);
    if (!table_size) {
        describe_only_block(cursor);
        return;
    }
    ld_span table = segment_range_read(segment_range_part(data, 0, table_size));
    if (table.size == table_size)
        cursor->table = table.data;
    else
        give_up(cursor);
}

uint32_t postings_find_block(const postings_cursor *cursor, uint32_t doc) {
    if (!cursor->table)
        return doc <= cursor->last ? 0 : cursor->block_count;
    return postings_gallop(cursor->table, cursor->block_count, cursor->block, doc);
}

postings_found postings_find(postings_cursor *cursor, const uint32_t *docs, size_t count,
                             postings_hit *hits) {
    if (!postings_open_block(cursor, postings_find_block(cursor, docs[0])))
        return (postings_found){0};
    if (cursor->width == POSTINGS_BITMAP)
        return cursor->kernels->find_in_bitmap(cursor->bits, cursor->first, cursor->last, docs,
                                               count, hits);
    return cursor->kernels->find_in_array(postings_docs(cursor), cursor->last, docs, count, hits);
}

void postings_prefetch(const postings_cursor *cursor, const uint32_t *docs, size_t count) {
    enum {
        LINE_BYTES = 64,
        LINES = 3
    };
    uint32_t blocks = cursor->block_count;
    if (count < 2 || blocks < 2 ||
        (uint64_t)(docs[count - 1] - docs[0]) * blocks <
            count * postings_block_last(cursor, blocks - 1) / 2)
        return;
    const char *ends = cursor->table + blocks * sizeof(uint32_t);
    const char *bytes = cursor->table + postings_table_size(blocks, cursor->is_word);
    for (uint32_t i = 0, block = cursor->block; i < count; i++) {
        block = postings_gallop(cursor->table, blocks, block, docs[i]);
        const char *start =
            bytes + (block ? ld_load_u32(ends + (block - 1) * sizeof(uint32_t)) : 0);
        for (size_t line = 0; line < LINES; line++)
            __builtin_prefetch(start + line * LINE_BYTES);
    }
}

bool postings_find_numbers(postings_cursor *cursor) {
    ld_reader reader = {cursor->positions, cursor->block_end, false};
    uint64_t widths = ld_read_varint(&reader);
    uint64_t width = widths / POSTINGS_WIDTHS;
    const char *frequencies = reader.at;
    ld_read_bytes(&reader, postings_packed_size(cursor->size, width));
    if (reader.failed || width > 32)
        return give_up(cursor);

    cursor->starts[0] = 0;
    if (width || cursor->is_word)
        cursor->kernels->sum_packed(frequencies, width, cursor->size, 0, cursor->starts + 1);
    else
        cursor->starts[cursor->size] = cursor->size;
    /* Wider ones could wrap round. */
    for (uint32_t i = 0; width > 24 && i < cursor->size; i++)
        reader.failed |= cursor->starts[i + 1] <= cursor->starts[i];
    cursor->position_width = widths % POSTINGS_WIDTHS;
    cursor->positions = reader.at;
    ld_read_bytes(&reader,
                  postings_packed_size(cursor->starts[cursor->size], cursor->position_width));
    cursor->has_starts = !reader.failed;
    return cursor->has_starts || give_up(cursor);
}

postings_positions postings_positions_at(postings_cursor *cursor, unsigned slot) {
    if (!cursor->has_starts && !postings_find_numbers(cursor))
        return (postings_positions){0};
    return (postings_positions){0, cursor->starts[slot], cursor->starts[slot + 1],
                                cursor->position_width, cursor->positions};
}

/* Most lists are a few docs long, and a cursor would cost more than they do. */
static bool decode_only_block(segment_range data, uint32_t count, uint32_t *docs) {
    ld_reader reader = ld_reader_of(segment_range_read(data));
    docs[0] = (uint32_t)ld_read_varint(&reader);
    uint8_t form = count > 1 ? ld_read_byte(&reader) : 0, width = form % POSTINGS_PATCHED;
    const char *bits = reader.at;
    ld_read_bytes(&reader, postings_packed_size(count - 1, width));
    postings_patches patches = read_patches(&reader, form);
    if (reader.failed || width > 32) {
        segment_mark_damaged(data.segment);
        return false;
    }
    for (uint32_t i = 1; i < count; i++)
        docs[i] = docs[i - 1] + postings_packed_at(bits, i - 1, width) + 1;
    if (patches.count)
        apply_patches(patches, width, docs, count);
    return true;
}

bool postings_decode(segment_range data, uint32_t count, uint32_t *docs) {
    if (count <= POSTINGS_BLOCK)
        return !count || decode_only_block(data, count, docs);
    postings_cursor cursor;
    postings_open(&cursor, data, count, false);
    for (uint32_t block = 0; postings_open_block(&cursor, block); block++)
        memcpy(docs + (size_t)block * POSTINGS_BLOCK, postings_docs(&cursor),
               cursor.size * sizeof *docs);
    return cursor.block_count > 0;
}
