/* The rows of format 1, which are read only to migrate, check, export or repair them. They differ
 * from store/row_format.h as follows.
 *
 * Every literal is in its block's frame, and its tag is a symbol. SECTION_NODE_ORDINALS gives the
 * ordinal of each node id, in as few whole bytes as the number of nodes needs. A row_block's offset
 * has 32 bits. A block has no base or patterns, and each piece is a varint size of its text, and
 * its sized ids.
 *
 * The ids of a row's first piece start with varints: statements, those not stated, listed sources,
 * and each listed source's node id. A link with the same property and origin as the statement
 * before is one varint, its node's id << 1 | 1. Any other statement is three:
 *
 *   head     (the property's symbol id + 1, or 0 if unchanged) << 3 | literal << 2 | origin << 1
 *   origin   if there is one: source << 1 | has a graph, and then the graph's node id. The source
 *            is its place among those listed, or ROW_LISTED_SOURCES + its node id.
 *   object   a node's id; or the size of a literal's text << 1 | has another tag, and then that
 *            tag's symbol id + 1, or 0 for none */
#pragma once

#include "store/row_format.h"

enum {
    ROW_1_DIRECTORY_ENTRY_BYTES = 12
};

static inline row_piece row_1_read_piece(ld_reader *block) {
    uint64_t text_size = ld_read_varint(block);
    return (row_piece){.ids = ld_reader_of(ld_read_sized(block)), .text_size = text_size};
}

static inline void row_1_read_header(row_piece *piece, row_header *header) {
    header->statement_count = (uint32_t)ld_read_varint(&piece->ids);
    header->stated_count = header->statement_count - (uint32_t)ld_read_varint(&piece->ids);
    uint64_t listed = ld_read_varint(&piece->ids);
    header->source_count = (uint32_t)MIN(listed, ROW_LISTED_SOURCES);
    for (uint32_t i = 0; i < header->source_count; i++)
        header->sources[i] = (uint32_t)ld_read_varint(&piece->ids);
}

static inline void row_1_read_entry(row_piece *piece, const row_header *header) {
    row_entry *entry = &piece->entry;
    uint64_t head = ld_read_varint(&piece->ids);
    bool repeats = head & 1;
    if (!repeats && head & 2) {
        uint64_t number = ld_read_varint(&piece->ids), source = number >> 1;
        entry->source = source < ROW_LISTED_SOURCES ? header->sources[source]
                                                    : (uint32_t)(source - ROW_LISTED_SOURCES);
        entry->graph = number & 1 ? (uint32_t)ld_read_varint(&piece->ids) : ROW_NO_NODE;
    }
    if (!repeats && head >> 3)
        entry->property = (uint32_t)(head >> 3) - 1;
    uint64_t number = repeats ? head >> 1 : ld_read_varint(&piece->ids);
    entry->kind = !repeats && head & 4 ? ROW_TEXT : ROW_NODE;
    if (entry->kind == ROW_TEXT && number & 1)
        piece->tag = (uint32_t)ld_read_varint(&piece->ids);
    entry->object = entry->kind == ROW_TEXT ? piece->tag : (uint32_t)number;
    entry->text_size = entry->kind == ROW_TEXT ? (uint32_t)(number >> 1) : 0;
}

static inline ld_span row_1_tag(const segment *file, uint32_t tag) {
    return tag ? row_symbol_at(file, tag - 1).text : LD_SPAN("");
}

/* ROW_NO_NODE if it is damaged. */
static inline uint32_t row_1_ordinal(const segment *file, uint32_t node_count, uint32_t node) {
    size_t width = (g_bit_storage(node_count) + 7) / 8;
    const char *ordinal = segment_bytes(file, SECTION_NODE_ORDINALS, node * width, width);
    return ordinal ? ld_load_u32(ordinal) & UINT32_MAX >> (32 - 8 * width) : ROW_NO_NODE;
}
