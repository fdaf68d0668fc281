#include "index/write/sections.h"

void sections_finish(segment_writer *out, segment_summary summary) {
    summary.bytes = sizeof summary;
    for (segment_section section = 0; section < SECTION_COUNT; section++)
        summary.bytes += segment_stream_size(segment_writer_section(out, section));
    ld_buf_put(&segment_writer_section(out, SECTION_SUMMARY)->bytes, &summary, sizeof summary);
}

value_table value_table_start(segment_writer *out) {
    return (value_table){segment_writer_section(out, SECTION_VALUES),
                         segment_writer_section(out, SECTION_VALUE_DIRECTORY), 0};
}

static void mark_group(value_table *self) {
    ld_buf_put(&self->directory->bytes, &(uint64_t){segment_stream_size(self->values)},
               INDEX_VALUE_OFFSET_BYTES);
    segment_stream_drain(self->directory);
}

void value_table_add(value_table *self, ld_span texts_of_doc) {
    if (self->doc++ % INDEX_VALUE_GROUP == 0)
        mark_group(self);
    ld_buf_put_sized(&self->values->bytes, texts_of_doc);
    segment_stream_drain(self->values);
}

void value_table_finish(value_table *self) {
    mark_group(self);
    segment_stream_end(self->values);
    segment_stream_end(self->directory);
}

literal_table literal_table_start(segment_writer *out) {
    return (literal_table){.dictionary = dictionary_start(out, SECTION_LITERALS),
                           .values = segment_writer_section(out, SECTION_NUMBERS),
                           .directory = segment_writer_section(out, SECTION_NUMBER_DIRECTORY)};
}

static void put_values(literal_table *self, size_t count) {
    uint64_t least = UINT64_MAX, bits = 0;
    for (size_t i = 0; i < count; i++)
        least = MIN(least, self->group[i]);
    for (size_t i = 0; i < count; i++)
        bits |= self->group[i] - least;
    unsigned shift = bits ? (unsigned)__builtin_ctzll(bits) : 0;
    object_value_group group = {least, segment_stream_size(self->values), shift,
                                (g_bit_storage(bits >> shift) - 1) / 8};
    segment_stream_put(self->directory, (ld_span){(const char *)&group, sizeof group});
    for (size_t i = 0; i < count; i++)
        ld_buf_put(&self->values->bytes, &(uint64_t){(self->group[i] - least) >> shift},
                   group.size_less_one + 1U);
    segment_stream_drain(self->values);
}

void literal_table_add(literal_table *self, value_line line, double value, ld_span text,
                       uint32_t tag) {
    self->key.size = 0;
    ld_buf_put_byte(&self->key, line);
    ld_buf_put_span(&self->key, text);
    dictionary_add(&self->dictionary, ld_buf_span(&self->key), tag);
    self->number_count += line == VALUE_NUMBER;
    if (line == VALUE_NONE)
        return;
    self->group[self->value_count++ % OBJECT_VALUE_GROUP] = object_value_key(value);
    if (self->value_count % OBJECT_VALUE_GROUP == 0)
        put_values(self, OBJECT_VALUE_GROUP);
}

void literal_table_finish(literal_table *self) {
    dictionary_finish(&self->dictionary);
    if (self->value_count % OBJECT_VALUE_GROUP)
        put_values(self, self->value_count % OBJECT_VALUE_GROUP);
    ld_buf_put_u32(&self->directory->bytes, self->value_count);
    ld_buf_put_u32(&self->directory->bytes, self->number_count);
    segment_stream_end(self->directory);
    segment_stream_end(self->values);
    ld_buf_free(&self->key);
}

static void put_word(ranked_bits *self) {
    ld_buf_put_u64(&self->out->bytes, self->bits);
    ld_buf_put_u32(&self->out->bytes, self->before);
    segment_stream_drain(self->out);
    self->before += (uint32_t)__builtin_popcountll(self->bits);
    self->bits = 0;
}

void ranked_bits_add(ranked_bits *self, bool is_set) {
    self->bits |= (uint64_t)is_set << self->count++ % 64;
    if (self->count % 64 == 0)
        put_word(self);
}

void ranked_bits_finish(ranked_bits *self) {
    if (self->count % 64)
        put_word(self);
    segment_stream_end(self->out);
}

void sections_put_link_head(ld_buf *out, uint32_t step, uint32_t count, uint64_t size) {
    ld_buf_put_varint(out, (uint64_t)step << 1 | (count > 1));
    if (count > 1) {
        ld_buf_put_varint(out, count);
        ld_buf_put_varint(out, size);
    }
}

void sections_put_property_head(ld_buf *out, const index_property *property) {
    ld_buf_put_varint(out, property->id);
    ld_buf_put_varint(out, property->statements);
    ld_buf_put_varint(out, property->literals);
    ld_buf_put_varint(out, property->distinct);
}
