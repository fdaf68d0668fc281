/* The parts of sections that both a builder and a merge write. index/reader.c and index/objects.c
 * describe their bytes. */
#pragma once

#include "index/objects.h"
#include "index/reader.h"

/* Writes the summary. Call it last. */
void sections_finish(segment_writer *out, segment_summary summary);

/* SECTION_VALUES and its directory. */
typedef struct {
    segment_stream *values, *directory;
    uint32_t doc;
} value_table;

value_table value_table_start(segment_writer *out);
void value_table_add(value_table *self, ld_span texts_of_doc);
void value_table_finish(value_table *self);

/* SECTION_LITERALS, SECTION_NUMBERS and its directory. Literals come in the order of their ids. */
typedef struct {
    dictionary_writer dictionary;
    segment_stream *values, *directory;
    uint32_t value_count, number_count;
    uint64_t group[OBJECT_VALUE_GROUP];
    ld_buf key;
} literal_table;

literal_table literal_table_start(segment_writer *out);
void literal_table_add(literal_table *self, value_line line, double value, ld_span text,
                       uint32_t tag);
void literal_table_finish(literal_table *self);

/* SECTION_NODE_DOCS or SECTION_DOC_NODES. */
typedef struct {
    segment_stream *out;
    uint64_t bits;
    uint32_t count, before;
} ranked_bits;

static inline ranked_bits ranked_bits_start(segment_writer *out, segment_section section) {
    return (ranked_bits){.out = segment_writer_section(out, section)};
}
void ranked_bits_add(ranked_bits *self, bool is_set);
void ranked_bits_finish(ranked_bits *self);

/* What goes before a list of `size` bytes. `step` is from the node's last property. */
void sections_put_link_head(ld_buf *out, uint32_t step, uint32_t count, uint64_t size);
void sections_put_property_head(ld_buf *out, const index_property *property);
