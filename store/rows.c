#include "store/rows.h"

#include "base/reader.h"
#include "store/internal.h"
#include "store/row_format_1.h"

#include <zstd.h>

/* Far above a block with the longest literal, and a bound on what a forged frame can ask for. */
#define MAX_BLOCK_BYTES ((size_t)1 << 30)

enum {
    CURSOR_SUBJECT,
    CURSOR_NODE,
    CURSOR_OBJECT,
    CURSOR_SOURCE,
    CURSOR_GRAPH,
    CURSOR_LITERAL,
    CURSOR_COUNT
};

struct row_reader {
    segment *file;
    bool is_format_1;
    uint32_t symbol_count;
    row_stored_block block; /* all zeros while none is held */
    uint32_t block_index;
    /* The block's pieces from that of `rest_doc` on, so that reading in order steps over none. */
    ld_reader rest;
    uint32_t rest_doc;
    size_t rest_text;
    ld_reader pieces; /* all of them */
    row_block_head head;
    ld_buf text; /* the frame, unpacked when a literal is first read */

    uint32_t doc;
    row_header header;
    row_piece piece;
    size_t text_end; /* of the last entry's text */
    uint32_t next_statement;
    uint32_t property_id; /* of `property`, plus one */
    row_symbol property;
    ld_buf last_text; /* of row_next_text, after the ids of its property and tag */

    unsigned open_cursors; /* a bit for each */
    dictionary_cursor cursors[CURSOR_COUNT];
};

uint8_t row_flags(const segment *file, uint32_t doc) {
    const char *flags = segment_bytes(file, SECTION_ROW_FLAGS, doc, 1);
    return flags ? (uint8_t)*flags : 0;
}

static uint32_t entry_count(const segment *file, segment_section section) {
    const char *count = segment_bytes(file, section, 0, sizeof(uint32_t));
    return count ? ld_load_u32(count) : 0;
}

/* Its data is NULL if it is damaged. */
static inline ld_span entry_at(const segment *file, segment_section section, uint64_t count,
                               uint32_t id) {
    const char *offsets = id < count ? segment_bytes(file, section, 4 + 4 * (uint64_t)id, 8) : NULL;
    if (!offsets)
        return (ld_span){0};
    uint32_t start = ld_load_u32(offsets), size = ld_load_u32(offsets + 4) - start;
    return (ld_span){segment_bytes(file, section, 8 + 4 * count + start, size), size};
}

uint32_t row_symbol_count(const segment *file) {
    return entry_count(file, SECTION_SYMBOLS);
}

static inline row_symbol symbol_of(const segment *file, uint64_t count, uint32_t id) {
    ld_span entry = entry_at(file, SECTION_SYMBOLS, count, id);
    const uint8_t *bytes = (const uint8_t *)entry.data;
    if (bytes && entry.size >= 2 && bytes[0] <= LD_ROLE_OTHER && bytes[1] <= ROW_CLAIMED)
        return (row_symbol){ld_span_from(entry, 2), (ld_role)bytes[0], (row_flavour)bytes[1]};
    segment_mark_damaged(file);
    return (row_symbol){LD_SPAN(""), LD_ROLE_OTHER, ROW_STATED};
}

row_symbol row_symbol_at(const segment *file, uint32_t id) {
    return symbol_of(file, row_symbol_count(file), id);
}

uint32_t row_tag_count(const segment *file) {
    return entry_count(file, SECTION_TAGS);
}

ld_span row_tag_at(const segment *file, uint32_t id) {
    ld_span tag = id ? entry_at(file, SECTION_TAGS, row_tag_count(file), id) : LD_SPAN("");
    if (tag.data)
        return tag;
    segment_mark_damaged(file);
    return LD_SPAN("");
}

static ld_span key_at(dictionary_cursor *cursor, uint32_t ordinal) {
    if (dictionary_seek_ordinal(cursor, ordinal))
        return cursor->key;
    segment_mark_damaged(cursor->data.segment);
    return LD_SPAN("");
}

ld_term row_literal_at(dictionary_cursor *literals, uint32_t ordinal) {
    ld_span key = key_at(literals, ordinal);
    if (!key.size)
        return (ld_term){key, key, true};
    return (ld_term){ld_span_from(key, 1), row_tag_at(literals->data.segment, literals->count),
                     true};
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
    reader->block = (row_stored_block){0};
    reader->is_format_1 = file && segment_is_of_format_1(file);
    reader->symbol_count = file ? row_symbol_count(file) : 0;
    reader->property_id = 0;
}

void row_reader_free(row_reader *reader) {
    switch_file(reader, NULL);

    ld_buf_free(&reader->text);
    ld_buf_free(&reader->last_text);
    g_free(reader);
}

static size_t directory_stride(const segment *file) {
    return segment_is_of_format_1(file) ? ROW_1_DIRECTORY_ENTRY_BYTES : sizeof(row_block);
}

static row_block block_start(const segment *file, size_t stride, uint32_t index) {
    row_block block = {0};
    const char *bytes = segment_bytes(file, SECTION_ROW_DIRECTORY, index * stride, stride);
    if (bytes)
        memcpy(&block, bytes, sizeof block);
    if (stride < sizeof block)
        block.offset &= UINT32_MAX;
    return block;
}

uint32_t row_block_count(const segment *file) {
    size_t entries = segment_section_size(file, SECTION_ROW_DIRECTORY) / directory_stride(file);
    return (uint32_t)MAX(entries, 1) - 1;
}

static bool starts_after(row_block block, uint32_t doc, uint32_t statement) {
    return block.doc > doc || (block.doc == doc && block.statement > statement);
}

static uint32_t find_block(const segment *file, uint32_t doc, uint32_t statement) {
    uint32_t low = 0;
    uint32_t count = row_block_count(file) + 1;
    size_t stride = directory_stride(file);
    while (count > 1) {
        uint32_t half = count / 2;
        low += starts_after(block_start(file, stride, low + half), doc, statement) ? 0 : half;
        count -= half;
    }
    return low;
}

uint32_t row_find_block(const segment *file, uint32_t doc) {
    return find_block(file, doc, 0);
}

void rows_discard_before(const segment *file, uint32_t doc) {
    row_block block = block_start(file, directory_stride(file), find_block(file, doc, 0));
    segment_discard((segment_range){file, SECTION_ROW_BLOCKS, 0, block.offset});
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

row_stored_block row_block_at(const segment *file, uint32_t index) {
    size_t stride = directory_stride(file);
    row_stored_block block = {.start = block_start(file, stride, index),
                              .end = block_start(file, stride, index + 1)};
    ld_reader bytes = ld_reader_of(segment_range_read((segment_range){
        file, SECTION_ROW_BLOCKS, block.start.offset, block.end.offset - block.start.offset}));
    block.ids = ld_read_sized(&bytes);
    block.frame = ld_read_rest(&bytes);
    return bytes.failed ? (row_stored_block){0} : block;
}

static void load_block(row_reader *reader, uint32_t index) {
    reader->block = row_block_at(reader->file, index);
    reader->block_index = index;
    reader->pieces = ld_reader_of(reader->block.ids);
    if (!reader->is_format_1)
        row_read_block_head(&reader->pieces, &reader->head);
    reader->rest_doc = UINT32_MAX;
    reader->text.size = 0;
}

void row_unpack_frame(const segment *file, ld_span frame, ld_buf *text) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    text->size = 0;
    /* The extra room lets zstd copy in whole vectors to the very end. */
    if (size <= MAX_BLOCK_BYTES &&
        ZSTD_decompress_usingDDict(thread_decompressor(), ld_buf_reserve(text, size + 64),
                                   size + 64, frame.data, frame.size,
                                   segment_row_dictionary((segment *)file)) == size)
        text->size = size;
}

static bool fail(row_reader *reader) {
    segment_mark_damaged(reader->file);
    reader->header = (row_header){0};
    return false;
}

/* Moves to the start of the piece that holds this statement of the open row. */
static bool enter_piece(row_reader *reader, uint32_t statement) {
    uint32_t doc = reader->doc;
    const row_stored_block *block = &reader->block;
    if (block->ids.size && block->end.doc == doc && block->end.statement == statement)
        load_block(reader, reader->block_index + 1);
    else if (starts_after(block->start, doc, statement) ||
             !starts_after(block->end, doc, statement))
        load_block(reader, find_block(reader->file, doc, statement));
    ld_reader *pieces = &reader->rest;
    if (doc < reader->rest_doc) {
        *pieces = reader->pieces;
        reader->rest_doc = MIN(block->start.doc, doc);
        reader->rest_text = 0;
    }
    ld_reader rest = *pieces;
    size_t text = reader->rest_text;
    for (uint32_t before = doc - reader->rest_doc; before && !rest.failed; before--)
        text +=
            (reader->is_format_1 ? row_1_read_piece(&rest) : row_read_piece(&rest, &reader->head))
                .text_size;
    reader->piece =
        reader->is_format_1 ? row_1_read_piece(&rest) : row_read_piece(&rest, &reader->head);
    *pieces = rest;
    reader->rest_doc = doc + 1;
    reader->text_end = text;
    reader->rest_text = text + reader->piece.text_size;
    reader->next_statement = block->start.statement;
    if (reader->next_statement == 0)
        (reader->is_format_1 ? row_1_read_header : row_read_header)(&reader->piece,
                                                                    &reader->header);
    return (!pieces->failed && !reader->piece.ids.failed) || fail(reader);
}

const row_header *row_open(row_reader *reader, const segment *file, uint32_t doc) {
    if (reader->file != file)
        switch_file(reader, file);
    reader->doc = doc;
    reader->last_text.size = 0;
    enter_piece(reader, 0);
    return &reader->header;
}

const row_entry *row_next_entry(row_reader *reader) {
    uint32_t index = reader->next_statement;
    if (index >= reader->header.statement_count)
        return NULL;
    bool has_piece = ld_reader_more(&reader->piece.ids) ||
                     (enter_piece(reader, index) && reader->next_statement == index);
    if (reader->is_format_1)
        row_1_read_entry(&reader->piece, &reader->header);
    else
        row_read_entry(&reader->piece);
    reader->text_end += reader->piece.entry.text_size;
    reader->next_statement++;
    return (has_piece && !reader->piece.ids.failed) || fail(reader) ? &reader->piece.entry : NULL;
}

static dictionary_cursor *cursor_of(row_reader *reader, unsigned which) {
    dictionary_cursor *cursor = &reader->cursors[which];
    if (!(reader->open_cursors & 1U << which)) {
        reader->open_cursors |= 1U << which;
        dictionary_open(cursor, reader->file,
                        which == CURSOR_SUBJECT   ? SECTION_SUBJECTS
                        : which == CURSOR_LITERAL ? SECTION_LITERALS
                                                  : SECTION_NODES);
    }
    return cursor;
}

ld_term row_entry_literal(row_reader *reader) {
    const row_entry *entry = &reader->piece.entry;
    if (entry->kind == ROW_LITERAL)
        return row_literal_at(cursor_of(reader, CURSOR_LITERAL), entry->object);
    ld_term literal = {LD_SPAN(""),
                       (reader->is_format_1 ? row_1_tag : row_tag_at)(reader->file, entry->object),
                       true};
    if (!entry->text_size)
        return literal;
    if (!reader->text.size)
        row_unpack_frame(reader->file, reader->block.frame, &reader->text);
    if (reader->text_end <= reader->text.size && entry->text_size <= reader->text_end)
        literal.text =
            (ld_span){reader->text.data + reader->text_end - entry->text_size, entry->text_size};
    else
        fail(reader);
    return literal;
}

bool row_next(row_reader *reader, row_statement *statement) {
    const row_entry *entry = row_next_entry(reader);
    if (!entry)
        return false;
    if (entry->property + 1 != reader->property_id || !reader->property_id) {
        reader->property = symbol_of(reader->file, reader->symbol_count, entry->property);
        /* One that is damaged is read again, so that each of its statements is marked. */
        reader->property_id = reader->property.text.size ? entry->property + 1 : 0;
    }
    bool is_node = entry->kind == ROW_NODE;
    *statement = (row_statement){entry->property,
                                 reader->property,
                                 is_node ? (ld_term){LD_SPAN(""), LD_SPAN(""), false}
                                         : row_entry_literal(reader),
                                 is_node ? entry->object : ROW_NO_NODE,
                                 entry->source,
                                 entry->graph};
    return reader->header.statement_count > 0;
}

bool row_next_text(row_reader *reader, uint32_t property_id, ld_term *literal) {
    ld_buf *last = &reader->last_text;
    for (const row_entry *entry; (entry = row_next_entry(reader));) {
        if (entry->property != property_id || entry->kind != ROW_TEXT)
            continue;
        uint64_t ids = (uint64_t)property_id << 32 | entry->object;
        *literal = row_entry_literal(reader);
        if (last->size && ld_load_u64(last->data) == ids &&
            ld_span_equal(ld_span_from(ld_buf_span(last), sizeof ids), literal->text))
            continue;
        last->size = 0;
        ld_buf_put_u64(last, ids);
        ld_buf_put_span(last, literal->text);
        return true;
    }
    return false;
}

void row_seek(row_reader *reader, uint32_t index) {
    if (index >= reader->header.statement_count) {
        reader->next_statement = reader->header.statement_count;
        return;
    }
    if (index < reader->next_statement || !starts_after(reader->block.end, reader->doc, index))
        enter_piece(reader, index);
    while (reader->next_statement < index && row_next_entry(reader))
        continue;
}

static ld_span node_text(row_reader *reader, unsigned which, uint32_t node) {
    dictionary_cursor *nodes = cursor_of(reader, which);
    return key_at(nodes,
                  reader->is_format_1 ? row_1_ordinal(reader->file, nodes->key_count, node) : node);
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
