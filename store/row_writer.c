#include "store/row_writer.h"

#include "base/reader.h"
#include "store/row_format.h"

#include <zdict.h>
#include <zstd.h>

/* Small blocks compress well only with a dictionary. Training one takes some tens of milliseconds,
 * so blocks wait until there are SAMPLE_BYTES of text, and a smaller segment goes without. */
enum {
    SAMPLE_BYTES = 3 << 20,
    TRAINING_BYTES = 1 << 20,
    DICTIONARY_BYTES = 96 << 10,
    COMPRESSION_LEVEL = 3
};

struct row_writer {
    dictionary_writer subjects;
    ld_buf flags;
    ld_buf symbol_offsets;
    ld_buf symbols;

    row_header header;
    ld_buf piece, piece_text;
    row_block piece_start;
    uint32_t statements; /* put so far in this row */
    row_entry last;

    ld_buf block, block_text;
    row_block block_start;
    ld_buf directory;
    ld_buf frames;

    bool sampling;
    ld_buf waiting_ids; /* sized, for each block that waits */
    ld_buf samples;
    ld_buf sample_sizes; /* size_t */
    ld_buf dictionary;
    ZSTD_CCtx *compressor;
};

row_writer *row_writer_new(void) {
    row_writer *writer = g_new0(row_writer, 1);
    writer->sampling = true;
    writer->compressor = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_dictIDFlag, 0);
    return writer;
}

void row_writer_free(row_writer *writer) {
    ld_buf subjects = dictionary_finish(&writer->subjects);
    ld_buf *buffers[] = {&subjects,           &writer->flags,        &writer->symbol_offsets,
                         &writer->symbols,    &writer->piece,        &writer->block,
                         &writer->frames,     &writer->directory,    &writer->samples,
                         &writer->dictionary, &writer->sample_sizes, &writer->piece_text,
                         &writer->block_text, &writer->waiting_ids};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    ZSTD_freeCCtx(writer->compressor);
    g_free(writer);
}

uint32_t row_writer_add_symbol(row_writer *writer, row_symbol symbol) {
    ld_buf_put_u32(&writer->symbol_offsets, (uint32_t)writer->symbols.size);
    ld_buf_put_byte(&writer->symbols, symbol.role);
    ld_buf_put_byte(&writer->symbols, symbol.flavour);
    ld_buf_put_span(&writer->symbols, symbol.text);
    return (uint32_t)LD_BUF_COUNT(&writer->symbol_offsets, uint32_t) - 1;
}

static void put_block(row_writer *writer, size_t index, ld_span ids, ld_span text) {
    LD_BUF_ITEMS(&writer->directory, row_block)[index].offset = (uint32_t)writer->frames.size;
    ld_buf_put_sized(&writer->frames, ids);
    if (!text.size)
        return;
    size_t room = ZSTD_compressBound(text.size);
    size_t size = ZSTD_compress2(writer->compressor, ld_buf_reserve(&writer->frames, room), room,
                                 text.data, text.size);
    if (ZSTD_isError(size))
        g_error("cannot compress rows: %s", ZSTD_getErrorName(size));
    writer->frames.size += size;
}

static void make_dictionary(row_writer *writer) {
    const size_t *sizes = LD_BUF_ITEMS(&writer->sample_sizes, size_t);
    unsigned count = 0;
    for (size_t total = 0; total < TRAINING_BYTES; count++)
        total += sizes[count];
    size_t size = ZDICT_trainFromBuffer(ld_buf_reserve(&writer->dictionary, DICTIONARY_BYTES),
                                        DICTIONARY_BYTES, writer->samples.data, sizes, count);
    writer->dictionary.size = ZDICT_isError(size) ? 0 : size;
    ZSTD_CCtx_loadDictionary(writer->compressor, writer->dictionary.data, writer->dictionary.size);
}

static void end_sampling(row_writer *writer) {
    if (writer->samples.size >= SAMPLE_BYTES)
        make_dictionary(writer);
    ld_reader ids = ld_reader_of(ld_buf_span(&writer->waiting_ids));
    ld_reader text = ld_reader_of(ld_buf_span(&writer->samples));
    for (size_t i = 0; i < LD_BUF_COUNT(&writer->sample_sizes, size_t); i++) {
        size_t size = LD_BUF_ITEMS(&writer->sample_sizes, size_t)[i];
        put_block(writer, i, ld_read_sized(&ids), ld_read_bytes(&text, size));
    }
    ld_buf_free(&writer->samples);
    ld_buf_free(&writer->waiting_ids);
    writer->sampling = false;
}

static void end_block(row_writer *writer) {
    if (!writer->block.size)
        return;
    size_t index = LD_BUF_COUNT(&writer->directory, row_block);
    *LD_BUF_PUSH(&writer->directory, row_block) = writer->block_start;
    if (writer->sampling) {
        ld_buf_put_sized(&writer->waiting_ids, ld_buf_span(&writer->block));
        ld_buf_put_span(&writer->samples, ld_buf_span(&writer->block_text));
        *LD_BUF_PUSH(&writer->sample_sizes, size_t) = writer->block_text.size;
        if (writer->samples.size >= SAMPLE_BYTES)
            end_sampling(writer);
    } else {
        put_block(writer, index, ld_buf_span(&writer->block), ld_buf_span(&writer->block_text));
    }
    writer->block.size = writer->block_text.size = 0;
}

static size_t piece_size(const row_writer *writer) {
    return writer->piece.size + writer->piece_text.size;
}

static void start_piece(row_writer *writer) {
    writer->piece.size = writer->piece_text.size = 0;
    writer->piece_start.statement = writer->statements;
    writer->last = (row_entry){.property = UINT32_MAX, .tag = ROW_NO_TAG, .source = ROW_NO_NODE};
}

static void end_piece(row_writer *writer, bool alone) {
    if (alone ||
        writer->block.size + writer->block_text.size + piece_size(writer) / 2 > ROW_BLOCK_BYTES)
        end_block(writer);
    if (!writer->block.size)
        writer->block_start = writer->piece_start;
    ld_buf_put_varint(&writer->block, writer->piece_text.size);
    ld_buf_put_sized(&writer->block, ld_buf_span(&writer->piece));
    ld_buf_put_span(&writer->block_text, ld_buf_span(&writer->piece_text));
    if (alone)
        end_block(writer);
}

void row_writer_begin(row_writer *writer, ld_span subject, uint8_t flags,
                      const row_header *header) {
    writer->piece_start.doc = writer->subjects.key_count;
    writer->statements = 0;
    writer->header = *header;
    start_piece(writer);
    dictionary_add(&writer->subjects, subject, 0);
    ld_buf_put_byte(&writer->flags, flags);
    ld_buf_put_varint(&writer->piece, header->statement_count);
    ld_buf_put_varint(&writer->piece, header->statement_count - header->stated_count);
    ld_buf_put_varint(&writer->piece, header->source_count);
    for (uint32_t i = 0; i < header->source_count; i++)
        ld_buf_put_varint(&writer->piece, header->sources[i]);
}

static char *write_origin(char *at, const row_header *header, const row_entry *entry) {
    uint64_t source = (uint64_t)entry->source + ROW_LISTED_SOURCES;
    for (uint32_t i = 0; i < header->source_count; i++)
        source = header->sources[i] == entry->source ? i : source;
    at = ld_write_varint(at, source << 1 | (entry->graph != ROW_NO_NODE));
    return entry->graph != ROW_NO_NODE ? ld_write_varint(at, entry->graph) : at;
}

void row_writer_put(row_writer *writer, const row_entry *entry) {
    /* Cutting before a long literal keeps it out of the way of the label. */
    if (piece_size(writer) + entry->text.size > 2 * ROW_BLOCK_BYTES &&
        writer->statements > writer->piece_start.statement) {
        end_piece(writer, true);
        start_piece(writer);
    }
    row_entry *last = &writer->last;
    bool is_literal = entry->node == ROW_NO_NODE;
    bool moves = entry->source != last->source || entry->graph != last->graph;
    uint64_t property = entry->property == last->property ? 0 : (uint64_t)entry->property + 1;
    writer->statements++;
    if (!is_literal && !moves && !property) {
        ld_buf_put_varint(&writer->piece, (uint64_t)entry->node << 1 | ROW_BIT_REPEATS);
        return;
    }
    char *start = ld_buf_reserve(&writer->piece, 5 * LD_VARINT_MAX_BYTES);
    char *at = ld_write_varint(start, property << 3 | (is_literal ? ROW_BIT_LITERAL : 0) |
                                          (moves ? ROW_BIT_ORIGIN : 0));
    if (moves)
        at = write_origin(at, &writer->header, entry);
    bool retags = is_literal && entry->tag != last->tag;
    at = ld_write_varint(at, is_literal ? entry->text.size << 1 | retags : entry->node);
    if (retags)
        at = ld_write_varint(at, (uint32_t)((last->tag = entry->tag) + 1));
    writer->piece.size += (size_t)(at - start);
    ld_buf_put_span(&writer->piece_text, entry->text);
    last->property = entry->property;
    last->source = entry->source;
    last->graph = entry->graph;
}

void row_writer_end(row_writer *writer) {
    end_piece(writer, writer->piece_start.statement > 0);
}

size_t row_writer_memory(const row_writer *writer) {
    return writer->frames.size + writer->samples.size + writer->waiting_ids.size +
           writer->subjects.entries.size + writer->symbols.size + writer->directory.size +
           writer->flags.size;
}

static ld_buf take(ld_buf *buf) {
    ld_buf taken = *buf;
    *buf = (ld_buf){0};
    return taken;
}

void row_writer_finish(row_writer *writer, ld_buf sections[SECTION_COUNT]) {
    end_block(writer);
    if (writer->sampling)
        end_sampling(writer);
    *LD_BUF_PUSH(&writer->directory, row_block) =
        (row_block){writer->subjects.key_count, 0, (uint32_t)writer->frames.size};
    sections[SECTION_SUBJECTS] = dictionary_finish(&writer->subjects);
    sections[SECTION_ROW_BLOCKS] = take(&writer->frames);
    sections[SECTION_ROW_DIRECTORY] = take(&writer->directory);
    sections[SECTION_ROW_DICTIONARY] = take(&writer->dictionary);
    sections[SECTION_ROW_FLAGS] = take(&writer->flags);
    ld_buf *symbols = &sections[SECTION_SYMBOLS];
    ld_buf_put_u32(symbols, (uint32_t)LD_BUF_COUNT(&writer->symbol_offsets, uint32_t));
    ld_buf_put_span(symbols, ld_buf_span(&writer->symbol_offsets));
    ld_buf_put_u32(symbols, (uint32_t)writer->symbols.size);
    ld_buf_put_span(symbols, ld_buf_span(&writer->symbols));
}
