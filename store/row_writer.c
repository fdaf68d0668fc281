#include "store/row_writer.h"

#include "store/row_format.h"

#include <zdict.h>
#include <zstd.h>

/* Small blocks compress well only with a dictionary. The first SAMPLE_BYTES wait to make one; a
 * segment that is smaller than that goes without. */
enum {
    SAMPLE_BYTES = 1 << 20,
    DICTIONARY_BYTES = 48 << 10,
    COMPRESSION_LEVEL = 1
};

struct row_writer {
    dictionary_writer subjects;
    ld_buf flags;
    ld_buf symbol_offsets;
    ld_buf symbols;

    ld_buf piece;
    row_block piece_start;
    uint32_t statements; /* put so far in this row */
    uint32_t source, graph;

    ld_buf block;
    row_block block_start;
    ld_buf directory;
    ld_buf frames;

    bool sampling;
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
    ld_buf *buffers[] = {&subjects,           &writer->flags,       &writer->symbol_offsets,
                         &writer->symbols,    &writer->piece,       &writer->block,
                         &writer->frames,     &writer->directory,   &writer->samples,
                         &writer->dictionary, &writer->sample_sizes};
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

static void compress_block(row_writer *writer, size_t index, ld_span block) {
    LD_BUF_ITEMS(&writer->directory, row_block)[index].offset = (uint32_t)writer->frames.size;
    size_t room = ZSTD_compressBound(block.size);
    size_t size = ZSTD_compress2(writer->compressor, ld_buf_reserve(&writer->frames, room), room,
                                 block.data, block.size);
    if (ZSTD_isError(size))
        g_error("cannot compress rows: %s", ZSTD_getErrorName(size));
    writer->frames.size += size;
}

/* Evenly spaced excerpts, with entropy tables fitted to the whole sample. Searching for the best
 * excerpts takes ten times as long and gains little. */
static void make_dictionary(row_writer *writer) {
    enum {
        EXCERPTS = 64,
        EXCERPT_BYTES = DICTIONARY_BYTES / EXCERPTS
    };
    g_auto(ld_buf) excerpts = {0};
    for (size_t i = 0; i < EXCERPTS; i++)
        ld_buf_put(&excerpts, writer->samples.data + i * (SAMPLE_BYTES / EXCERPTS), EXCERPT_BYTES);
    size_t size = ZDICT_finalizeDictionary(
        ld_buf_reserve(&writer->dictionary, DICTIONARY_BYTES), DICTIONARY_BYTES, excerpts.data,
        excerpts.size, writer->samples.data, LD_BUF_ITEMS(&writer->sample_sizes, size_t),
        (unsigned)LD_BUF_COUNT(&writer->sample_sizes, size_t),
        (ZDICT_params_t){.compressionLevel = COMPRESSION_LEVEL});
    writer->dictionary.size = ZDICT_isError(size) ? 0 : size;
    ZSTD_CCtx_loadDictionary(writer->compressor, writer->dictionary.data, writer->dictionary.size);
}

static void end_sampling(row_writer *writer) {
    if (writer->samples.size >= SAMPLE_BYTES)
        make_dictionary(writer);
    ld_span rest = ld_buf_span(&writer->samples);
    for (size_t i = 0; i < LD_BUF_COUNT(&writer->sample_sizes, size_t); i++) {
        size_t size = LD_BUF_ITEMS(&writer->sample_sizes, size_t)[i];
        compress_block(writer, i, (ld_span){rest.data, size});
        rest = ld_span_from(rest, size);
    }
    ld_buf_free(&writer->samples);
    writer->sampling = false;
}

static void end_block(row_writer *writer) {
    if (!writer->block.size)
        return;
    size_t index = LD_BUF_COUNT(&writer->directory, row_block);
    *LD_BUF_PUSH(&writer->directory, row_block) = writer->block_start;
    if (writer->sampling) {
        ld_buf_put_span(&writer->samples, ld_buf_span(&writer->block));
        *LD_BUF_PUSH(&writer->sample_sizes, size_t) = writer->block.size;
        if (writer->samples.size >= SAMPLE_BYTES)
            end_sampling(writer);
    } else {
        compress_block(writer, index, ld_buf_span(&writer->block));
    }
    writer->block.size = 0;
}

static void end_piece(row_writer *writer, bool alone) {
    if (alone || writer->block.size + writer->piece.size / 2 > ROW_BLOCK_BYTES)
        end_block(writer);
    if (!writer->block.size)
        writer->block_start = writer->piece_start;
    ld_buf_put_sized(&writer->block, ld_buf_span(&writer->piece));
    if (alone)
        end_block(writer);
    writer->piece.size = 0;
    writer->piece_start.statement = writer->statements;
    writer->source = ROW_NO_NODE;
}

void row_writer_begin(row_writer *writer, ld_span subject, uint8_t flags,
                      const row_header *header) {
    writer->piece_start = (row_block){.doc = writer->subjects.key_count};
    writer->statements = 0;
    writer->source = ROW_NO_NODE;
    dictionary_add(&writer->subjects, subject, 0);
    ld_buf_put_byte(&writer->flags, flags);
    ld_buf_put_varint(&writer->piece, header->statement_count);
    ld_buf_put_varint(&writer->piece, header->stated_count);
    ld_buf_put_varint(&writer->piece, header->source_count);
    for (uint32_t i = 0; i < header->source_count; i++)
        ld_buf_put_varint(&writer->piece, header->sources[i]);
}

void row_writer_put(row_writer *writer, const row_entry *entry) {
    /* Cutting before a long literal keeps it out of the way of the label. */
    if (writer->piece.size + entry->text.size > 2 * ROW_BLOCK_BYTES &&
        writer->statements > writer->piece_start.statement)
        end_piece(writer, true);
    bool is_literal = entry->node == ROW_NO_NODE;
    bool moves = entry->source != writer->source || entry->graph != writer->graph;
    char *start = ld_buf_reserve(&writer->piece, 5 * LD_VARINT_MAX_BYTES);
    char *at =
        ld_write_varint(start, (uint64_t)entry->property << 2 | (is_literal ? ROW_BIT_LITERAL : 0) |
                                   (moves ? ROW_BIT_ORIGIN : 0));
    if (moves) {
        at = ld_write_varint(at, writer->source = entry->source);
        at = ld_write_varint(at, (uint32_t)((writer->graph = entry->graph) + 1));
    }
    at = ld_write_varint(at, is_literal ? (uint32_t)(entry->tag + 1) : entry->node);
    writer->piece.size += (size_t)(at - start);
    if (is_literal)
        ld_buf_put_sized(&writer->piece, entry->text);
    writer->statements++;
}

void row_writer_end(row_writer *writer) {
    end_piece(writer, writer->piece_start.statement > 0);
}

size_t row_writer_memory(const row_writer *writer) {
    return writer->frames.size + writer->samples.size + writer->subjects.entries.size +
           writer->symbols.size + writer->directory.size + writer->flags.size;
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
