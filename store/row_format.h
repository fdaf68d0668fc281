/* The bytes of rows.
 *
 * A short literal is stored once, in SECTION_LITERALS, and rows hold its ordinal. Its key there is
 * a byte for its line (index/objects.h) and its text, and its count is its tag's id.
 *
 * SECTION_ROW_BLOCKS holds blocks of about ROW_BLOCK_BYTES before compression. A block has a piece
 * for each row. A larger row is cut into several pieces, each alone in its block. A block is its
 * sized ids, then a zstd frame of the text of its long literals, if it has any. The ids lie outside
 * the frame, so that a merge can change them and copy the frame.
 *
 * The ids start with a base, which is the id of a source. Sources and graphs are told as steps from
 * it; a step is a varint of twice its size, less one if it goes down. Then come a byte that counts
 * the block's patterns, and each of those as a statement. Each piece then has a varint of its size
 * << 1 | has text, the varint size of any text, and that many bytes. A row's first piece starts
 * with:
 *
 *   varint   statements << 2 | some are not stated << 1 | lists other sources than just the base
 *   varint   those not stated, if there are any
 *   varint   the number of sources and a step for each, if they are listed
 *
 * Each statement is told by how it differs from the one before it in its piece. Before the first,
 * the source is the first that the piece lists, or else the base, and there is no graph. The low
 * two bits of a statement's first byte are its form, and but for a pattern it starts a varint:
 *
 *   ROW_FORM_PLAIN     above them is the property's symbol id << 1 | row_object_kind, and the
 *                      object's varint follows
 *   ROW_FORM_PATTERN   above them is a pattern's number << 1 | has a step. The statement is that
 *                      pattern, but for any step of its object, which follows. Neighbouring rows
 *                      are alike, so most statements take this form.
 *   ROW_FORM_REPEAT    only the object differs, by the step above them
 *   ROW_FORM_FULL      above them is property << 3 | row_object_kind << 1 | has a new origin. That
 *                      is the source's step << 1 | has a graph, and any graph's step. Then comes
 *                      the object.
 *
 * In a piece, a ROW_TEXT ends with the size of its text.
 *
 * SECTION_ROW_DIRECTORY holds a row_block for each block, and one more that marks the end.
 *
 * SECTION_SYMBOLS and SECTION_TAGS each hold a u32 count, then count + 1 u32 offsets from the end
 * of those, then the entries. A symbol is a byte of role, a byte of flavour, and its text. */
#pragma once

#include "base/reader.h"
#include "store/rows.h"

enum {
    ROW_BLOCK_BYTES = 2560,
    ROW_BLOCK_ROWS = 32 /* since a reader steps over those before its own */
};
enum {
    ROW_FORM_PLAIN,
    ROW_FORM_PATTERN,
    ROW_FORM_REPEAT,
    ROW_FORM_FULL,
    ROW_PATTERNS = 32
};

typedef struct {
    uint32_t doc;       /* of its first piece */
    uint32_t statement; /* the index in that row of the piece's first statement */
    uint64_t offset;
} row_block;

static inline uint32_t row_step(uint32_t from, uint32_t to) {
    uint32_t step = to - from;
    return step << 1 ^ -(step >> 31);
}

static inline uint32_t row_after_step(uint32_t from, uint64_t step) {
    return from + ((uint32_t)step >> 1 ^ -((uint32_t)step & 1));
}

/* What the pieces of a block share. A pattern that keeps the origin has no source. */
typedef struct {
    uint32_t base;
    uint32_t pattern_count;
    row_entry patterns[ROW_PATTERNS];
} row_block_head;

/* One piece, as it is being read. */
typedef struct {
    ld_reader ids;
    uint64_t text_size;
    const row_block_head *head;
    row_entry entry; /* the last that was read */
    uint32_t tag;    /* the last, in format 1 */
} row_piece;

static inline row_entry row_before_first(uint32_t source) {
    return (row_entry){.kind = ROW_TEXT, .source = source, .graph = ROW_NO_NODE};
}

static inline row_piece row_read_piece(ld_reader *block, const row_block_head *shared) {
    uint64_t head = ld_read_varint(block);
    uint64_t text_size = head & 1 ? ld_read_varint(block) : 0;
    return (row_piece){ld_reader_of(ld_read_bytes(block, head >> 1)), text_size, shared,
                       row_before_first(shared->base), 0};
}

static inline void row_read_header(row_piece *piece, row_header *header) {
    uint64_t head = ld_read_varint(&piece->ids);
    header->statement_count = (uint32_t)(head >> 2);
    header->stated_count = (uint32_t)((head >> 2) - (head & 2 ? ld_read_varint(&piece->ids) : 0));
    uint64_t listed = head & 1 ? ld_read_varint(&piece->ids) : 1;
    header->source_count = (uint32_t)MIN(listed, ROW_LISTED_SOURCES);
    header->sources[0] = piece->head->base;
    for (uint32_t i = 0; head & 1 && i < header->source_count; i++)
        header->sources[i] = row_after_step(piece->head->base, ld_read_varint(&piece->ids));
    piece->entry.source = header->sources[0];
}

/* For ROW_FORM_PLAIN and ROW_FORM_FULL. */
static inline void row_read_spelt_out(ld_reader *ids, uint32_t base, row_entry *entry) {
    uint64_t head = ld_read_varint(ids);
    bool is_full = (head & 3) == ROW_FORM_FULL;
    head >>= 2;
    if (is_full && head & 1) {
        uint64_t source = ld_read_varint(ids);
        entry->source = row_after_step(base, source >> 1);
        entry->graph = source & 1 ? row_after_step(base, ld_read_varint(ids)) : ROW_NO_NODE;
    }
    entry->property = (uint32_t)(is_full ? head >> 3 : head >> 1);
    entry->kind = is_full ? MIN(head >> 1 & 3, ROW_TEXT) : head & 1;
    entry->object = (uint32_t)ld_read_varint(ids);
}

static inline void row_read_block_head(ld_reader *block, row_block_head *head) {
    head->base = (uint32_t)ld_read_varint(block);
    uint8_t count = ld_read_byte(block);
    head->pattern_count = MIN(count, ROW_PATTERNS);
    for (uint32_t i = 0; i < head->pattern_count; i++) {
        head->patterns[i] = row_before_first(ROW_NO_NODE);
        row_read_spelt_out(block, head->base, &head->patterns[i]);
    }
}

static inline void row_read_pattern(row_piece *piece) {
    row_entry *entry = &piece->entry;
    uint8_t first = (uint8_t)*piece->ids.at++;
    piece->ids.failed |= first >> 3 >= piece->head->pattern_count;
    if (piece->ids.failed)
        return;
    const row_entry *pattern = &piece->head->patterns[first >> 3];
    entry->property = pattern->property;
    entry->kind = pattern->kind;
    entry->object = row_after_step(pattern->object, first & 4 ? ld_read_varint(&piece->ids) : 0);
    if (pattern->source != ROW_NO_NODE) {
        entry->source = pattern->source;
        entry->graph = pattern->graph;
    }
}

static inline void row_read_entry(row_piece *piece) {
    row_entry *entry = &piece->entry;
    unsigned form = ld_reader_more(&piece->ids) ? *piece->ids.at & 3 : ROW_FORM_REPEAT;
    if (form == ROW_FORM_REPEAT)
        entry->object = row_after_step(entry->object, ld_read_varint(&piece->ids) >> 2);
    else if (form == ROW_FORM_PATTERN)
        row_read_pattern(piece);
    else
        row_read_spelt_out(&piece->ids, piece->head->base, entry);
    entry->text_size = entry->kind == ROW_TEXT ? (uint32_t)ld_read_varint(&piece->ids) : 0;
}

/* A block as it is stored. The spans borrow from the segment. */
typedef struct {
    row_block start, end;
    ld_span ids, frame;
} row_stored_block;

uint32_t row_block_count(const segment *file);
/* The block in which a row starts. */
uint32_t row_find_block(const segment *file, uint32_t doc);
/* All zeros if it is damaged. */
row_stored_block row_block_at(const segment *file, uint32_t index);
/* Replaces `text`, which is left empty if the frame is damaged. */
void row_unpack_frame(const segment *file, ld_span frame, ld_buf *text);
