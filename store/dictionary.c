/* A dictionary's section:
 *
 *   data        each key's data, in key order
 *   entries     blocks of 32 keys: a varint offset of the first key's data, then its keys
 *   directory   for each block, and once more for the end: a 40-bit offset in entries, and its
 *               first key's first 8 bytes as a u64 that sorts as they do
 *   footer      56 bits of the offset of entries, a byte of dictionary_shape, u64 offset of
 *               directory, u32 number of keys
 *
 * A key is told by how it differs from the one before it in its block:
 *
 *   byte     bytes to cut << 4 | bytes to add; for 15 in either half, a varint has the rest
 *   bytes    those to add
 *   varint   size of data << 2 | count; for a count of 3, another varint has the rest
 *
 * Blank nodes and many IRIs end in a long run of hexadecimal digits. So the varint of bytes to add,
 * which counts from 14, is doubled, and one is added if a byte follows that says how many of the
 * last stand for two digits. Other IRIs have the same few endings, such as 17/production and
 * 18/production. So 14 in that half means that the bytes lie earlier in the block, and a byte of
 * their size and a varint of where they start take their place.
 *
 * Only DICTIONARY_WITH_DATA has offsets and sizes of data, and DICTIONARY_OF_KEYS has no counts.
 * Each row that is shown reads many literals, far apart, and few are sought. So the blocks of
 * DICTIONARY_OF_COUNTS have 8 keys, and its directory has only offsets.
 *
 * In format 1 both halves are alike, and the directory's offsets have 32 bits. */
#include "store/dictionary.h"

#include "base/reader.h"
#include "store/internal.h"

enum {
    NEAR_BLOCKS = 16,
    PREFETCHED_LINES = 6,
    OFFSET_BYTES = 5,
    FOOTER_BYTES = 20
};

enum {
    LONG_LENGTH = 15,
    ADDED_BEFORE = 14, /* and the least length that is long, of bytes to add */
    LEAST_REPEATED_BYTES = 4,
    LARGE_COUNT = 3,
    MOST_DIGIT_PAIRS = 255
};

static uint8_t block_bits_of(dictionary_shape shape) {
    return shape == DICTIONARY_OF_COUNTS ? 3 : 5;
}

static bool has_heads(dictionary_shape shape) {
    return shape != DICTIONARY_OF_COUNTS;
}

static char *write_rest(char *at, uint64_t value, uint64_t most) {
    return value < most ? at : ld_write_varint(at, value - most);
}

static inline uint64_t read_rest(ld_reader *reader, uint64_t value, uint64_t most) {
    return value < most ? value : most + ld_read_varint(reader);
}

/* The bytes to add, of which `*pairs` are packed digits. `block` is where their block starts. */
G_ALWAYS_INLINE static inline ld_span read_added(const dictionary_cursor *cursor, const char *block,
                                                 ld_reader *reader, unsigned half, size_t *pairs) {
    if (half < ADDED_BEFORE || cursor->offset_bytes != OFFSET_BYTES)
        return ld_read_bytes(reader, read_rest(reader, half, LONG_LENGTH));
    if (half == ADDED_BEFORE) {
        uint8_t size = ld_read_byte(reader);
        ld_reader earlier = {block, reader->end, false};
        ld_read_bytes(&earlier, ld_read_varint(reader));
        ld_span added = ld_read_bytes(&earlier, size);
        reader->failed |= earlier.failed;
        return added;
    }
    uint64_t rest = ld_read_varint(reader);
    *pairs = rest & 1 ? ld_read_byte(reader) : 0;
    return ld_read_bytes(reader, ADDED_BEFORE + (rest >> 1));
}

static bool is_digit(char byte) {
    return (uint8_t)(byte - '0') < 10 || (uint8_t)(byte - 'a') < 6;
}

/* How many pairs of digits to pack at its end. What is left must still be a long length. */
static size_t count_pairs(ld_span added) {
    size_t digits = 0, most = MIN(added.size - MIN(added.size, ADDED_BEFORE), MOST_DIGIT_PAIRS);
    while (digits < MIN(2 * most, added.size) && is_digit(added.data[added.size - 1 - digits]))
        digits++;
    return digits < 8 ? 0 : digits / 2;
}

static char *pack_digits(char *out, const char *digits, size_t pairs) {
    for (; pairs--; digits += 2)
        *out++ = (char)(((digits[0] & 15) + (digits[0] >> 6) * 9) << 4 |
                        ((digits[1] & 15) + (digits[1] >> 6) * 9));
    return out;
}

static void unpack_digits(char *out, const char *packed, size_t pairs) {
    for (size_t i = 0; i < pairs; i++) {
        uint8_t high = (uint8_t)packed[i] >> 4, low = packed[i] & 15;
        out[2 * i] = (char)(high + (high > 9 ? 'a' - 10 : '0'));
        out[2 * i + 1] = (char)(low + (low > 9 ? 'a' - 10 : '0'));
    }
}

static uint64_t head_of(ld_span key) {
    uint64_t head = 0;
    if (key.size)
        memcpy(&head, key.data, MIN(key.size, sizeof head));
    return GUINT64_FROM_BE(head);
}

dictionary_writer dictionary_start(segment_writer *out, segment_section section) {
    return (dictionary_writer){.data = segment_writer_section(out, section),
                               .entries = segment_writer_spool(out),
                               .directory = segment_writer_spool(out),
                               .shape = section == SECTION_LITERALS   ? DICTIONARY_OF_COUNTS
                                        : section == SECTION_SUBJECTS ? DICTIONARY_OF_KEYS
                                                                      : DICTIONARY_WITH_DATA};
}

static void add_to_directory(dictionary_writer *writer, ld_span key) {
    ld_buf_put(&writer->directory->bytes, &(uint64_t){segment_stream_size(writer->entries)},
               OFFSET_BYTES);
    if (has_heads(writer->shape))
        ld_buf_put_u64(&writer->directory->bytes, head_of(key));
    segment_stream_drain(writer->directory);
}

static void start_block(dictionary_writer *writer, ld_span key) {
    segment_stream_drain(writer->entries);
    add_to_directory(writer, key);
    writer->block_start = writer->entries->bytes.size;
    memset(writer->endings, 0, sizeof writer->endings);
    if (writer->shape == DICTIONARY_WITH_DATA)
        ld_buf_put_varint(&writer->entries->bytes, writer->data_used);
    writer->last_key.size = 0;
}

/* NULL if such bytes are never repeated. */
static uint32_t *ending_of(dictionary_writer *writer, ld_span added) {
    if (added.size < LEAST_REPEATED_BYTES || added.size > UINT8_MAX)
        return NULL;
    uint32_t mixed = ld_load_u32(added.data) + 31 * ld_load_u32(added.data + added.size - 4);
    return &writer->endings[((mixed + (uint32_t)added.size) * 0x9e3779b1U >> 24) %
                            DICTIONARY_ENDINGS];
}

/* Also fills in the low half of `*lengths`. */
static char *write_added(dictionary_writer *writer, char *lengths, char *at, ld_span added,
                         bool starts_block) {
    const char *block = writer->entries->bytes.data + writer->block_start;
    uint32_t *ending = ending_of(writer, added);
    if (ending && *ending && block + *ending + added.size <= lengths &&
        memcmp(block + *ending, added.data, added.size) == 0) {
        *lengths |= ADDED_BEFORE;
        *at++ = (char)added.size;
        return ld_write_varint(at, *ending);
    }
    /* A seek compares a block's first key where it lies. */
    size_t pairs = starts_block ? 0 : count_pairs(added), size = added.size - pairs;
    *lengths = (char)(*lengths | (size < ADDED_BEFORE ? size : LONG_LENGTH));
    if (size >= ADDED_BEFORE)
        at = ld_write_varint(at, (size - ADDED_BEFORE) << 1 | (pairs > 0));
    if (pairs)
        *at++ = (char)pairs;
    else if (ending)
        *ending = (uint32_t)(at - block);
    return size ? pack_digits(mempcpy(at, added.data, size - pairs), added.data + size - pairs,
                              pairs)
                : at;
}

void dictionary_add(dictionary_writer *writer, ld_span key, uint32_t count) {
    ld_buf *entries = &writer->entries->bytes;
    bool starts_block = writer->key_count++ % (1U << block_bits_of(writer->shape)) == 0;
    if (starts_block)
        start_block(writer, key);
    size_t shared = ld_span_shared(key, ld_buf_span(&writer->last_key));
    size_t cut = writer->last_key.size - shared;
    ld_span added = ld_span_from(key, shared);
    char *start = ld_buf_reserve(entries, added.size + 6 * LD_VARINT_MAX_BYTES);
    *start = (char)(MIN(cut, LONG_LENGTH) << 4);
    char *at =
        write_added(writer, start, write_rest(start + 1, cut, LONG_LENGTH), added, starts_block);
    if (writer->shape == DICTIONARY_WITH_DATA) {
        uint64_t data_size = segment_stream_size(writer->data) - writer->data_used;
        at = ld_write_varint(at, data_size << 2 | MIN(count, LARGE_COUNT));
        at = write_rest(at, count, LARGE_COUNT);
        writer->data_used += data_size;
        segment_stream_drain(writer->data);
    } else if (writer->shape == DICTIONARY_OF_COUNTS) {
        at = ld_write_varint(at, count);
    }
    entries->size += (size_t)(at - start);
    writer->last_key.size = shared;
    ld_buf_put_span(&writer->last_key, added);
}

void dictionary_finish(dictionary_writer *writer) {
    add_to_directory(writer, LD_SPAN(""));
    segment_stream *section = writer->data;
    uint64_t entries_offset = segment_stream_size(section);
    segment_stream_put_spool(section, writer->entries);
    uint64_t directory_offset = segment_stream_size(section);
    segment_stream_put_spool(section, writer->directory);
    ld_buf_put_u64(&section->bytes, entries_offset | (uint64_t)writer->shape << 56);
    ld_buf_put_u64(&section->bytes, directory_offset);
    ld_buf_put_u32(&section->bytes, writer->key_count);
    segment_stream_end(writer->entries);
    segment_stream_end(writer->directory);
    segment_stream_end(section);
    ld_buf_free(&writer->last_key);
}

static const char *bytes_at(const dictionary_cursor *cursor, uint64_t offset, uint64_t size) {
    return segment_bytes(cursor->data.segment, cursor->data.section, offset, size);
}

void dictionary_open(dictionary_cursor *cursor, const segment *file, segment_section section) {
    memset(cursor, 0, offsetof(dictionary_cursor, short_key));
    cursor->data = (segment_range){file, section, 0, 0};
    cursor->offset_bytes = segment_is_of_format_1(file) ? sizeof(uint32_t) : OFFSET_BYTES;
    const char *footer =
        bytes_at(cursor, segment_section_size(file, section) - FOOTER_BYTES, FOOTER_BYTES);
    if (footer) {
        cursor->entries_offset = ld_load_u64(footer) & UINT64_MAX >> 8;
        cursor->shape = (uint8_t)footer[7];
        cursor->block_bits = block_bits_of(cursor->shape);
        cursor->directory_offset = ld_load_u64(footer + 8);
        cursor->key_count = ld_load_u32(footer + 16);
    }
}

void dictionary_close(dictionary_cursor *cursor) {
    if (cursor->long_key)
        g_clear_pointer(&cursor->long_key, g_free);
}

static uint32_t last_slot(const dictionary_cursor *cursor) {
    return (1U << cursor->block_bits) - 1;
}

static bool reach_end(dictionary_cursor *cursor) {
    cursor->positioned = true;
    cursor->ordinal = cursor->key_count;
    return false;
}

static size_t directory_stride(const dictionary_cursor *cursor) {
    return cursor->offset_bytes + (has_heads(cursor->shape) ? sizeof(uint64_t) : 0);
}

/* With the next one after it. */
static const char *directory_entry(const dictionary_cursor *cursor, uint32_t block) {
    size_t stride = directory_stride(cursor);
    return bytes_at(cursor, cursor->directory_offset + block * stride, 2 * stride);
}

static uint64_t offset_at(const dictionary_cursor *cursor, const char *entry) {
    return ld_load_u64(entry) & UINT64_MAX >> (64 - 8 * cursor->offset_bytes);
}

static ld_reader read_block(const dictionary_cursor *cursor, uint32_t block) {
    const char *entry = directory_entry(cursor, block);
    if (!entry)
        return (ld_reader){0};
    uint64_t start = offset_at(cursor, entry);
    uint64_t size = offset_at(cursor, entry + directory_stride(cursor)) - start;
    return ld_reader_of((ld_span){bytes_at(cursor, cursor->entries_offset + start, size), size});
}

enum {
    COPY_BYTES = 32
};

static char *room_for_key(dictionary_cursor *cursor, size_t shared, size_t size) {
    if (G_LIKELY(!cursor->long_key && size + COPY_BYTES <= sizeof cursor->short_key))
        return cursor->short_key;
    if (size + COPY_BYTES > cursor->long_key_capacity) {
        bool moves = !cursor->long_key;
        cursor->long_key_capacity = 2 * size + COPY_BYTES;
        cursor->long_key = g_realloc(cursor->long_key, cursor->long_key_capacity);
        if (moves)
            memcpy(cursor->long_key, cursor->short_key, shared);
    }
    return cursor->long_key;
}

static inline bool is_below(ld_span key, ld_span wanted, size_t matched) {
    return matched < wanted.size &&
           (matched == key.size || (uint8_t)key.data[matched] < (uint8_t)wanted.data[matched]);
}

/* Reads an entry as far as its count. Whether a length is long is all but random, so the usual
 * entries take no branch on that. They may look into the segment's slack. */
G_ALWAYS_INLINE static inline ld_span read_change(const dictionary_cursor *cursor,
                                                  ld_reader *reader, uint64_t *cut, size_t *pairs) {
    const uint8_t *at = (const uint8_t *)reader->at;
    if (G_LIKELY(ld_reader_more(reader) && cursor->offset_bytes == OFFSET_BYTES)) {
        size_t high = at[0] >> 4, low = at[0] & 15;
        size_t cuts_long = (high + 1) >> 4, adds_long = (low + 1) >> 4;
        size_t cut_rest = at[1] & -cuts_long, added_rest = at[1 + cuts_long] & -adds_long;
        size_t head = 1 + cuts_long + adds_long, size = low - adds_long + (added_rest >> 1);
        if (G_LIKELY(!((cut_rest & 0x80) | (added_rest & 0x81)) && low != ADDED_BEFORE &&
                     head + size <= (size_t)(reader->end - reader->at))) {
            *cut = high + cut_rest;
            reader->at += head + size;
            return (ld_span){reader->at - size, size};
        }
    }
    uint8_t lengths = ld_read_byte(reader);
    *cut = read_rest(reader, lengths >> 4, LONG_LENGTH);
    return read_added(cursor, cursor->block_start, reader, lengths & 15, pairs);
}

/* Reads the next `steps` entries of the current block, or stops early at one that is not below
 * `wanted`, if that is not NULL. `*matched` is then how many bytes the key shares with it. */
G_ALWAYS_INLINE static inline bool read_entries(dictionary_cursor *cursor, unsigned steps,
                                                const ld_span *wanted, size_t *matched) {
    ld_reader reader = {cursor->at, cursor->block_end, false};
    ld_span key = cursor->key;
    uint64_t offset = cursor->data.offset;
    uint64_t size = cursor->data.size;
    uint64_t count = 0;
    dictionary_shape shape = cursor->shape;
    while (steps--) {
        uint64_t cut = 0;
        size_t pairs = 0;
        ld_span rest = read_change(cursor, &reader, &cut, &pairs);
        if (shape == DICTIONARY_WITH_DATA) {
            uint64_t packed = ld_read_varint(&reader);
            count = read_rest(&reader, packed & 3, LARGE_COUNT);
            offset += size;
            size = packed >> 2;
        } else if (shape == DICTIONARY_OF_COUNTS) {
            count = ld_read_varint(&reader);
        }
        size_t shared = key.size - cut;
        if (G_UNLIKELY(reader.failed || cut > key.size || pairs > rest.size)) {
            segment_mark_damaged(cursor->data.segment);
            return reach_end(cursor);
        }
        char *room = room_for_key(cursor, shared, shared + rest.size + pairs);
        /* A copy of fixed size needs no call, and the segment's slack makes it safe. */
        memcpy(room + shared, rest.data, COPY_BYTES);
        if (rest.size > COPY_BYTES)
            memcpy(room + shared, rest.data, rest.size);
        if (G_UNLIKELY(pairs)) {
            unpack_digits(room + shared + rest.size - pairs, rest.data + rest.size - pairs, pairs);
            rest = (ld_span){room + shared, rest.size + pairs};
        }
        key = (ld_span){room, shared + rest.size};
        cursor->ordinal++;
        /* A key that keeps the byte at which the last one fell below is below too. */
        if (!wanted || shared > *matched)
            continue;
        *matched = shared + ld_span_shared(rest, ld_span_from(*wanted, shared));
        if (!is_below(key, *wanted, *matched))
            break;
    }
    cursor->at = reader.at;
    cursor->key = key;
    cursor->count = (uint32_t)count;
    cursor->data.offset = offset;
    cursor->data.size = size;
    return true;
}

bool dictionary_seek_ordinal(dictionary_cursor *cursor, uint32_t ordinal) {
    if (ordinal >= cursor->key_count)
        return reach_end(cursor);
    if (!cursor->positioned || ordinal < cursor->ordinal ||
        ordinal >> cursor->block_bits != cursor->ordinal >> cursor->block_bits) {
        ld_reader block = read_block(cursor, ordinal >> cursor->block_bits);
        /* Each entry tells where the next starts, so the waits for memory would not overlap. */
        for (size_t line = 1; line < PREFETCHED_LINES; line++)
            __builtin_prefetch(block.at + MIN(64 * line, (size_t)(block.end - block.at)));
        cursor->block_start = block.at;
        cursor->data.offset = cursor->shape == DICTIONARY_WITH_DATA ? ld_read_varint(&block) : 0;
        cursor->data.size = 0;
        cursor->key.size = 0;
        cursor->at = block.at;
        cursor->block_end = block.end;
        cursor->ordinal = (ordinal & ~last_slot(cursor)) - 1;
    }
    cursor->positioned = true;
    return ordinal == cursor->ordinal ||
           read_entries(cursor, ordinal - cursor->ordinal, NULL, NULL);
}

bool dictionary_next(dictionary_cursor *cursor) {
    return dictionary_seek_ordinal(cursor, cursor->positioned ? cursor->ordinal + 1 : 0);
}

static bool block_starts_after(const dictionary_cursor *cursor, uint32_t block, ld_span key,
                               uint64_t head) {
    if (has_heads(cursor->shape)) {
        const char *entry = directory_entry(cursor, block);
        uint64_t block_head = entry ? ld_load_u64(entry + cursor->offset_bytes) : 0;
        if (block_head != head)
            return block_head > head;
    }
    ld_reader reader = read_block(cursor, block);
    if (cursor->shape == DICTIONARY_WITH_DATA)
        ld_read_varint(&reader);
    unsigned half = ld_read_byte(&reader) & 15;
    return ld_span_compare(read_added(cursor, reader.at, &reader, half, &(size_t){0}), key) > 0;
}

bool dictionary_seek(dictionary_cursor *cursor, ld_span key) {
    uint64_t head = head_of(key);
    uint32_t first = 0; /* no key before this one is the answer */
    uint32_t low = 0;
    uint32_t high =
        (uint32_t)(((uint64_t)cursor->key_count + last_slot(cursor)) >> cursor->block_bits);
    /* Joins look up rising keys, which are often near the last one: gallop from there. */
    if (cursor->positioned && cursor->ordinal < cursor->key_count &&
        ld_span_compare(cursor->key, key) <= 0) {
        low = cursor->ordinal >> cursor->block_bits;
        for (uint32_t step = 1; step <= NEAR_BLOCKS && step < high - low; step *= 4) {
            if (block_starts_after(cursor, low + step, key, head))
                high = low + step;
            else
                low += step;
        }
        first = cursor->ordinal;
    }
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (block_starts_after(cursor, middle, key, head))
            high = middle;
        else
            low = middle;
    }
    if (!dictionary_seek_ordinal(cursor, MAX(first, low << cursor->block_bits)))
        return false;
    size_t matched = ld_span_shared(cursor->key, key);
    uint32_t last = MIN(cursor->ordinal | last_slot(cursor), cursor->key_count - 1);
    if (is_below(cursor->key, key, matched) && last > cursor->ordinal &&
        !read_entries(cursor, last - cursor->ordinal, &key, &matched))
        return false;
    /* The next block starts after the key. */
    return !is_below(cursor->key, key, matched) || dictionary_next(cursor);
}

bool dictionary_find(dictionary_cursor *cursor, ld_span key) {
    return dictionary_seek(cursor, key) && ld_span_equal(cursor->key, key);
}

void dictionary_discard_passed(const dictionary_cursor *cursor) {
    segment_range whole = segment_whole(cursor->data.segment, cursor->data.section);
    if (cursor->ordinal >= cursor->key_count) {
        segment_discard(segment_range_part(whole, 0, cursor->directory_offset));
        return;
    }
    const char *entry = directory_entry(cursor, cursor->ordinal >> cursor->block_bits);
    segment_discard(segment_range_part(whole, 0, cursor->data.offset));
    if (entry)
        segment_discard(
            segment_range_part(whole, cursor->entries_offset, offset_at(cursor, entry)));
}
