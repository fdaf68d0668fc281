#include "store/rows.h"

#include "base/reader.h"
#include "store/internal.h"
#include "store/row_format.h"

#include <zstd.h>

/* Far above a block with the longest literal, and a bound on what a forged frame can ask for. */
#define MAX_BLOCK_BYTES ((size_t)1 << 30)

enum {
    CURSOR_SUBJECT,
    CURSOR_NODE,
    CURSOR_OBJECT,
    CURSOR_SOURCE,
    CURSOR_GRAPH,
    CURSOR_COUNT
};

struct row_reader {
    segment *file;
    uint32_t symbol_count;
    ld_span pieces, frame;
    ld_buf text; /* the frame, unpacked when a literal is first read */
    uint32_t block_index;
    row_block block_start, block_end; /* both zero while no block is held */

    uint32_t doc;
    row_header header;
    ld_reader piece;
    size_t text_offset; /* of the next literal */
    uint32_t tag_code;  /* of the last literal */
    uint32_t next_statement;
    uint32_t source, graph;
    uint32_t property_id;
    uint32_t tag_id; /* the code of `tag` */
    row_symbol property;
    ld_span tag;

    unsigned open_cursors; /* a bit for each */
    dictionary_cursor cursors[CURSOR_COUNT];
};

uint8_t row_flags(const segment *file, uint32_t doc) {
    const char *flags = segment_bytes(file, SECTION_ROW_FLAGS, doc, 1);
    return flags ? (uint8_t)*flags : 0;
}

uint32_t row_symbol_count(const segment *file) {
    const char *count = segment_bytes(file, SECTION_SYMBOLS, 0, sizeof(uint32_t));
    return count ? ld_load_u32(count) : 0;
}

static inline row_symbol symbol_of(const segment *file, uint64_t count, uint32_t id) {
    const char *offsets =
        id < count ? segment_bytes(file, SECTION_SYMBOLS, 4 + 4 * (uint64_t)id, 8) : NULL;
    uint32_t size = offsets ? ld_load_u32(offsets + 4) - ld_load_u32(offsets) : 0;
    const char *bytes =
        size >= 2 ? segment_bytes(file, SECTION_SYMBOLS, 8 + 4 * count + ld_load_u32(offsets), size)
                  : NULL;
    if (bytes && (uint8_t)bytes[0] <= LD_ROLE_OTHER && (uint8_t)bytes[1] <= ROW_CLAIMED)
        return (row_symbol){{bytes + 2, size - 2}, (ld_role)bytes[0], (row_flavour)bytes[1]};
    segment_mark_damaged(file);
    return (row_symbol){LD_SPAN(""), LD_ROLE_OTHER, ROW_STATED};
}

row_symbol row_symbol_at(const segment *file, uint32_t id) {
    return symbol_of(file, row_symbol_count(file), id);
}

row_reader *row_reader_new(void) {
    return g_new0(row_reader, 1);
}

static void switch_file(row_reader *reader, const segment *file) {
    for (unsigned i = 0; i < CURSOR_COUNT; i++)
        dictionary_close(&reader->cursors[i]);
    reader->open_cursors = 0;
    if (reader->file)
        segment_release(reader->file);
    reader->file = file ? segment_retain((segment *)file) : NULL;
    reader->block_start = reader->block_end = (row_block){0};
    reader->pieces.size = 0;
    reader->symbol_count = file ? row_symbol_count(file) : 0;
    reader->tag_id = 0;
    reader->property = (row_symbol){0};
}

void row_reader_free(row_reader *reader) {
    switch_file(reader, NULL);

    ld_buf_free(&reader->text);
    g_free(reader);
}

static row_block block_at(const segment *file, uint32_t index) {
    row_block block = {0};
    const char *bytes =
        segment_bytes(file, SECTION_ROW_DIRECTORY, index * sizeof block, sizeof block);
    if (bytes)
        memcpy(&block, bytes, sizeof block);
    return block;
}

static bool starts_after(row_block block, uint32_t doc, uint32_t statement) {
    return block.doc > doc || (block.doc == doc && block.statement > statement);
}

static uint32_t find_block(const segment *file, uint32_t doc, uint32_t statement) {
    uint32_t low = 0;
    uint32_t count =
        (uint32_t)(segment_section_size(file, SECTION_ROW_DIRECTORY) / sizeof(row_block));
    while (count > 1) {
        uint32_t half = count / 2;
        low += starts_after(block_at(file, low + half), doc, statement) ? 0 : half;
        count -= half;
    }
    return low;
}

static void free_decompressor(void *decompressor) {
    ZSTD_freeDCtx(decompressor);
}

static ZSTD_DCtx *thread_decompressor(void) {
    static GPrivate kept = G_PRIVATE_INIT(free_decompressor);
    ZSTD_DCtx *decompressor = g_private_get(&kept);
    if (!decompressor)
        g_private_set(&kept, decompressor = ZSTD_createDCtx());
    return decompressor;
}

static void load_block(row_reader *reader, uint32_t index) {
    row_block start = block_at(reader->file, index);
    row_block end = block_at(reader->file, index + 1);
    ld_reader block = ld_reader_of(segment_range_read((segment_range){
        reader->file, SECTION_ROW_BLOCKS, start.offset, end.offset - start.offset}));
    reader->pieces = ld_read_sized(&block);
    reader->frame = ld_read_rest(&block);
    reader->text.size = 0;
    reader->block_index = index;
    reader->block_start = block.failed ? (row_block){0} : start;
    reader->block_end = block.failed ? (row_block){0} : end;
}

static void unpack_text(row_reader *reader) {
    ld_span frame = reader->frame;
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    /* The extra room lets zstd copy in whole vectors to the very end. */
    if (size <= MAX_BLOCK_BYTES &&
        ZSTD_decompress_usingDDict(thread_decompressor(), ld_buf_reserve(&reader->text, size + 64),
                                   size + 64, frame.data, frame.size,
                                   segment_row_dictionary(reader->file)) == size)
        reader->text.size = size;
}

static void read_header(row_reader *reader) {
    row_header *header = &reader->header;
    header->statement_count = (uint32_t)ld_read_varint(&reader->piece);
    header->stated_count = header->statement_count - (uint32_t)ld_read_varint(&reader->piece);
    uint64_t listed = ld_read_varint(&reader->piece);
    header->source_count = (uint32_t)MIN(listed, ROW_LISTED_SOURCES);
    for (uint32_t i = 0; i < header->source_count; i++)
        header->sources[i] = (uint32_t)ld_read_varint(&reader->piece);
}

static bool fail(row_reader *reader) {
    segment_mark_damaged(reader->file);
    reader->header = (row_header){0};
    return false;
}

/* Moves to the start of the piece that holds this statement of the open row. */
static bool enter_piece(row_reader *reader, uint32_t statement) {
    uint32_t doc = reader->doc;
    if (reader->pieces.size && reader->block_end.doc == doc &&
        reader->block_end.statement == statement)
        load_block(reader, reader->block_index + 1);
    else if (starts_after(reader->block_start, doc, statement) ||
             !starts_after(reader->block_end, doc, statement))
        load_block(reader, find_block(reader->file, doc, statement));
    ld_reader pieces = ld_reader_of(reader->pieces);
    reader->text_offset = reader->tag_code = 0;
    for (uint32_t before = reader->block_start.doc; before < doc && !pieces.failed; before++) {
        reader->text_offset += ld_read_varint(&pieces);
        ld_read_sized(&pieces);
    }
    ld_read_varint(&pieces);
    reader->piece = ld_reader_of(ld_read_sized(&pieces));
    reader->next_statement = reader->block_start.statement;
    if (reader->next_statement == 0)
        read_header(reader);
    return (!pieces.failed && !reader->piece.failed) || fail(reader);
}

const row_header *row_open(row_reader *reader, const segment *file, uint32_t doc) {
    if (reader->file != file)
        switch_file(reader, file);
    reader->doc = doc;
    enter_piece(reader, 0);
    return &reader->header;
}

static void read_literal(row_reader *reader, uint64_t number, ld_term *literal) {
    if (number & 1)
        reader->tag_code = (uint32_t)ld_read_varint(&reader->piece);
    if (reader->tag_code && reader->tag_code != reader->tag_id) {
        reader->tag_id = reader->tag_code;
        reader->tag = symbol_of(reader->file, reader->symbol_count, reader->tag_code - 1).text;
    }
    size_t size = number >> 1;
    if (size && !reader->text.size)
        unpack_text(reader);
    *literal = (ld_term){LD_SPAN(""), reader->tag_code ? reader->tag : LD_SPAN(""), true};
    if (size && reader->text_offset <= reader->text.size &&
        size <= reader->text.size - reader->text_offset)
        literal->text = (ld_span){reader->text.data + reader->text_offset, size};
    reader->piece.failed |= literal->text.size != size;
    reader->text_offset += size;
}

static void read_origin(row_reader *reader) {
    uint64_t number = ld_read_varint(&reader->piece);
    uint64_t source = number >> 1;
    reader->source = source < ROW_LISTED_SOURCES ? reader->header.sources[source]
                                                 : (uint32_t)(source - ROW_LISTED_SOURCES);
    reader->graph = number & 1 ? (uint32_t)ld_read_varint(&reader->piece) : ROW_NO_NODE;
}

bool row_next(row_reader *reader, row_statement *statement) {
    if (reader->next_statement >= reader->header.statement_count)
        return false;
    uint32_t index = reader->next_statement;
    if (!ld_reader_more(&reader->piece) &&
        (!enter_piece(reader, index) || reader->next_statement != index))
        return fail(reader);
    uint64_t first = ld_read_varint(&reader->piece);
    uint64_t number = first >> 1;
    bool repeats = first & ROW_BIT_REPEATS;
    first = repeats ? 0 : first;
    if (first & ROW_BIT_ORIGIN)
        read_origin(reader);
    if (first >> 3) {
        reader->property_id = (uint32_t)(first >> 3) - 1;
        reader->property = symbol_of(reader->file, reader->symbol_count, reader->property_id);
    }
    statement->property_id = reader->property_id;
    statement->property = reader->property;
    statement->source = reader->source;
    statement->graph = reader->graph;
    if (!repeats)
        number = ld_read_varint(&reader->piece);
    statement->node = first & ROW_BIT_LITERAL ? ROW_NO_NODE : (uint32_t)number;
    if (first & ROW_BIT_LITERAL)
        read_literal(reader, number, &statement->object);
    else
        statement->object = (ld_term){LD_SPAN(""), LD_SPAN(""), false};
    reader->next_statement++;
    return !reader->piece.failed || fail(reader);
}

void row_seek(row_reader *reader, uint32_t index) {
    if (index >= reader->header.statement_count) {
        reader->next_statement = reader->header.statement_count;
        return;
    }
    if (index < reader->next_statement || !starts_after(reader->block_end, reader->doc, index))
        enter_piece(reader, index);
    row_statement skipped;
    while (reader->next_statement < index && row_next(reader, &skipped))
        continue;
}

static dictionary_cursor *cursor_of(row_reader *reader, unsigned which) {
    dictionary_cursor *cursor = &reader->cursors[which];
    if (!(reader->open_cursors & 1U << which)) {
        reader->open_cursors |= 1U << which;
        dictionary_open(cursor, reader->file,
                        which == CURSOR_SUBJECT ? SECTION_SUBJECTS : SECTION_NODES);
    }
    return cursor;
}

static ld_span key_at(dictionary_cursor *cursor, uint32_t ordinal) {
    if (dictionary_seek_ordinal(cursor, ordinal))
        return cursor->key;
    segment_mark_damaged(cursor->data.segment);
    return LD_SPAN("");
}

static ld_span node_text(row_reader *reader, unsigned which, uint32_t node) {
    dictionary_cursor *nodes = cursor_of(reader, which);
    size_t width = row_ordinal_bytes(nodes->key_count);
    const char *ordinal = segment_bytes(reader->file, SECTION_NODE_ORDINALS, node * width, width);
    return ordinal ? key_at(nodes, ld_load_u32(ordinal) & UINT32_MAX >> (32 - 8 * width))
                   : LD_SPAN("");
}

ld_span row_subject(row_reader *reader) {
    return key_at(cursor_of(reader, CURSOR_SUBJECT), reader->doc);
}

ld_span row_node(row_reader *reader, uint32_t node) {
    return node_text(reader, CURSOR_NODE, node);
}

void row_resolve(row_reader *reader, const row_statement *statement, ld_quad *quad,
                 ld_span *source) {
    quad->subject = row_subject(reader);
    quad->predicate = statement->property.text;
    quad->object = statement->object;
    if (!statement->object.is_literal)
        quad->object.text = node_text(reader, CURSOR_OBJECT, statement->node);
    quad->graph = statement->graph == ROW_NO_NODE
                      ? LD_SPAN("")
                      : node_text(reader, CURSOR_GRAPH, statement->graph);
    *source = node_text(reader, CURSOR_SOURCE, statement->source);
}
