#include "store/row_writer.h"

#include "store/row_ids.h"

#include <zdict.h>
#include <zstd.h>

/* Training takes some tens of milliseconds, so a job with less than SAMPLE_BYTES of text goes
 * without a dictionary. A segment with less than WORTH_BYTES would not earn back its copy. */
enum {
    SAMPLE_BYTES = 3 << 20,
    TRAINING_BYTES = 1 << 20,
    WORTH_BYTES = 256 << 10,
    DICTIONARY_BYTES = 96 << 10,
    COMPRESSION_LEVEL = 3
};

typedef struct {
    ld_buf text;
    ld_buf sizes; /* size_t */
} samples;

/* It is followed by its ids and its text. */
typedef struct {
    uint32_t doc, statement;
    uint32_t ids_size, text_size;
    bool is_packed;
} held_block;

struct row_writer {
    segment_stream *blocks, *directory, *dictionary;
    uint32_t doc;        /* of the open row, or the next */
    uint32_t statements; /* put so far in this row */

    piece_writer piece;
    ld_buf piece_text;
    uint32_t piece_start; /* its first statement */
    ld_buf block, block_text;
    row_block block_start;
    row_recoder *recoder;

    row_dictionary *shared; /* NULL unless blocks are held */
    ld_buf held;
    bool is_sampling;
    samples sampled;
    ZSTD_CCtx *compressor;
    ld_buf frame;

    row_reader *reader; /* for a merge */
    GHashTable *alike;  /* its segments whose frames can be copied */
};

void row_dictionary_clear(row_dictionary *self) {
    g_bytes_unref(atomic_exchange(&self->bytes, NULL));
    self->sampled_bytes = 0;
}

/* Returns whether there is enough to train on. */
static bool add_sample(samples *self, ld_span text) {
    if (text.size) {
        text.size = MIN(text.size, SAMPLE_BYTES);
        ld_buf_put_span(&self->text, text);
        *LD_BUF_PUSH(&self->sizes, size_t) = text.size;
    }
    return self->text.size >= SAMPLE_BYTES;
}

static GBytes *train(const samples *self) {
    const size_t *sizes = LD_BUF_ITEMS(&self->sizes, size_t);
    unsigned count = 0;
    for (size_t total = 0; total < TRAINING_BYTES; count++)
        total += sizes[count];
    char *bytes = g_malloc(DICTIONARY_BYTES);
    size_t size = ZDICT_trainFromBuffer(bytes, DICTIONARY_BYTES, self->text.data, sizes, count);
    return g_bytes_new_take(bytes, ZDICT_isError(size) ? 0 : size);
}

static ld_span span_of(GBytes *bytes) {
    return (ld_span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static void end_sampling(row_writer *writer, ld_span dictionary) {
    ld_buf_put_span(&writer->dictionary->bytes, dictionary);
    ZSTD_CCtx_loadDictionary(writer->compressor, dictionary.data, dictionary.size);
    ld_buf_free(&writer->sampled.text);
    ld_buf_free(&writer->sampled.sizes);
    writer->is_sampling = false;
}

row_writer *row_writer_new(segment_writer *out, row_dictionary *shared) {
    row_writer *writer = g_new(row_writer, 1);
    *writer = (row_writer){.blocks = segment_writer_section(out, SECTION_ROW_BLOCKS),
                           .directory = segment_writer_section(out, SECTION_ROW_DIRECTORY),
                           .dictionary = segment_writer_section(out, SECTION_ROW_DICTIONARY),
                           .recoder = row_recoder_new(),
                           .shared = shared,
                           .is_sampling = true,
                           .compressor = ZSTD_createCCtx()};
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_dictIDFlag, 0);
    return writer;
}

static ld_span dictionary_of(const store_view *view) {
    return segment_range_read(segment_whole(view->segment, SECTION_ROW_DICTIONARY));
}

static bool has_deleted_row(const store_view *view, const row_stored_block *block) {
    for (uint32_t doc = block->start.doc; doc <= block->end.doc && doc < view->row_count; doc++)
        if (store_is_deleted(view, doc))
            return true;
    return false;
}

static bool sample_view(row_writer *writer, const store_view *view) {
    for (uint32_t i = 0; i < row_block_count(view->segment); i++) {
        row_stored_block block = row_block_at(view->segment, i);
        if (!block.frame.size || has_deleted_row(view, &block))
            continue;
        row_unpack_frame(view->segment, block.frame, &writer->frame);
        if (add_sample(&writer->sampled, ld_buf_span(&writer->frame)))
            return true;
    }
    return false;
}

/* A dictionary holds scraps of text, so it is kept only where nothing has been deleted. */
row_writer *row_writer_new_merging(segment_writer *out, const store_view *const *views,
                                   size_t count) {
    row_writer *writer = row_writer_new(out, NULL);
    writer->reader = row_reader_new();
    writer->alike = g_hash_table_new(NULL, NULL);
    const store_view *largest = views[0];
    bool has_deleted = false, is_sampled = false;
    for (size_t i = 0; i < count; i++) {
        has_deleted |= views[i]->deleted_count > 0;
        if (segment_file_bytes(views[i]->segment) > segment_file_bytes(largest->segment))
            largest = views[i];
    }
    ld_span dictionary = has_deleted ? LD_SPAN("") : dictionary_of(largest);
    for (size_t i = 0; i < count && !dictionary.size && !is_sampled; i++)
        is_sampled = sample_view(writer, views[i]);
    g_autoptr(GBytes) trained = is_sampled ? train(&writer->sampled) : NULL;
    dictionary = trained ? span_of(trained) : dictionary;
    end_sampling(writer, dictionary);
    for (size_t i = 0; i < count; i++)
        if (ld_span_equal(dictionary, dictionary_of(views[i])))
            g_hash_table_add(writer->alike, views[i]->segment);
    return writer;
}

void row_writer_free(row_writer *writer) {
    ld_buf *buffers[] = {&writer->piece.ids,     &writer->piece_text, &writer->block,
                         &writer->block_text,    &writer->held,       &writer->sampled.text,
                         &writer->sampled.sizes, &writer->frame};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    row_recoder_free(writer->recoder);
    ZSTD_freeCCtx(writer->compressor);
    g_clear_pointer(&writer->reader, row_reader_free);
    g_clear_pointer(&writer->alike, g_hash_table_unref);
    g_free(writer);
}

/* The frame lasts until the next call. */
static ld_span pack(row_writer *writer, ld_span text) {
    if (!text.size)
        return text;
    size_t room = ZSTD_compressBound(text.size);
    writer->frame.size = 0;
    char *frame = ld_buf_reserve(&writer->frame, room);
    size_t size = ZSTD_compress2(writer->compressor, frame, room, text.data, text.size);
    if (ZSTD_isError(size))
        g_error("cannot compress rows: %s", ZSTD_getErrorName(size));
    return (ld_span){frame, size};
}

static void mark_block(row_writer *writer, uint32_t doc, uint32_t statement) {
    row_block start = {doc, statement, segment_stream_size(writer->blocks)};
    segment_stream_put(writer->directory, (ld_span){(const char *)&start, sizeof start});
}

static void send_block(row_writer *writer, const row_maps *maps, row_block start, ld_span ids,
                       ld_span frame) {
    mark_block(writer, start.doc, start.statement);
    row_ids_recode(writer->recoder, maps, ids, start.statement == 0, &writer->blocks->bytes);
    segment_stream_put(writer->blocks, frame);
    segment_stream_drain(writer->blocks);
}

static void sample_for_job(row_writer *writer, ld_span text) {
    row_dictionary *shared = writer->shared;
    add_sample(&writer->sampled, text);
    if (atomic_fetch_add(&shared->sampled_bytes, text.size) >= SAMPLE_BYTES &&
        writer->sampled.text.size >= TRAINING_BYTES) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&shared->training);
        if (!shared->bytes)
            shared->bytes = train(&writer->sampled);
    }
    if (shared->bytes && writer->sampled.text.size >= WORTH_BYTES)
        end_sampling(writer, span_of(shared->bytes));
}

static void hold_block(row_writer *writer, ld_span text) {
    if (writer->is_sampling && text.size)
        sample_for_job(writer, text);
    text = writer->is_sampling ? text : pack(writer, text);
    held_block head = {writer->block_start.doc, writer->block_start.statement,
                       (uint32_t)writer->block.size, (uint32_t)text.size, !writer->is_sampling};
    ld_buf_put(&writer->held, &head, sizeof head);
    ld_buf_put_span(&writer->held, ld_buf_span(&writer->block));
    ld_buf_put_span(&writer->held, text);
}

static void end_block(row_writer *writer) {
    ld_span text = ld_buf_span(&writer->block_text);
    if (writer->block.size && writer->shared)
        hold_block(writer, text);
    else if (writer->block.size)
        send_block(writer, NULL, writer->block_start, ld_buf_span(&writer->block),
                   pack(writer, text));
    writer->block.size = writer->block_text.size = 0;
}

static size_t block_size(const row_writer *writer) {
    return writer->block.size + writer->block_text.size;
}

static size_t piece_size(const row_writer *writer) {
    return writer->piece.ids.size + writer->piece_text.size;
}

static void end_piece(row_writer *writer, bool alone) {
    if (alone || block_size(writer) + piece_size(writer) > 2 * ROW_BLOCK_BYTES)
        end_block(writer);
    if (!writer->block.size)
        writer->block_start = (row_block){writer->doc, writer->piece_start, 0};
    piece_end(&writer->piece, writer->piece_text.size, &writer->block);
    ld_buf_put_span(&writer->block_text, ld_buf_span(&writer->piece_text));
    if (alone)
        end_block(writer);
    writer->piece_text.size = 0;
    writer->piece_start = writer->statements;
    piece_start(&writer->piece);
}

void row_writer_begin(row_writer *writer, const row_header *header) {
    if (block_size(writer) > ROW_BLOCK_BYTES * 7 / 8 ||
        writer->doc - writer->block_start.doc >= ROW_BLOCK_ROWS)
        end_block(writer);
    if (!writer->block.size)
        writer->piece.base = header->source_count ? header->sources[0] : 0;
    writer->statements = writer->piece_start = 0;
    piece_start(&writer->piece);
    piece_put_header(&writer->piece, header);
}

void row_writer_put(row_writer *writer, const row_entry *entry, const char *text) {
    /* Cutting before a long literal keeps it out of the way of the label. */
    if (piece_size(writer) + entry->text_size > 2 * ROW_BLOCK_BYTES &&
        writer->statements > writer->piece_start)
        end_piece(writer, true);
    writer->statements++;
    piece_put_entry(&writer->piece, entry);
    if (entry->text_size)
        ld_buf_put(&writer->piece_text, text, entry->text_size);
}

void row_writer_end(row_writer *writer) {
    end_piece(writer, writer->piece_start > 0);
    writer->doc++;
}

static void copy_row(row_writer *writer, const row_maps *maps, uint32_t doc) {
    row_header header = row_map_header(maps, row_open(writer->reader, maps->file, doc));
    row_writer_begin(writer, &header);
    for (const row_entry *stored; (stored = row_next_entry(writer->reader));) {
        row_entry entry = row_map_entry(maps, stored);
        ld_span text = entry.text_size ? row_entry_literal(writer->reader).text : LD_SPAN("");
        entry.text_size = (uint32_t)text.size;
        row_writer_put(writer, &entry, text.data);
    }
    row_writer_end(writer);
}

/* Copies the block that starts with this doc, if it has whole rows and none from `end` on. Returns
 * how many. */
static uint32_t copy_block(row_writer *writer, const row_maps *maps, uint32_t index, uint32_t doc,
                           uint32_t end) {
    row_stored_block block = row_block_at(maps->file, index);
    if (block.start.doc != doc || block.start.statement || block.end.statement ||
        block.end.doc <= doc || block.end.doc > end ||
        (block.frame.size && !g_hash_table_contains(writer->alike, maps->file)))
        return 0;
    end_block(writer);
    send_block(writer, maps, (row_block){.doc = writer->doc}, block.ids, block.frame);
    writer->doc += block.end.doc - doc;
    return block.end.doc - doc;
}

void row_writer_copy(row_writer *writer, const row_maps *maps, uint32_t first, uint32_t count) {
    /* Copying among short runs would leave scraps of blocks between the copies. */
    bool copies_blocks = count >= 8 * ROW_BLOCK_ROWS;
    uint32_t index = copies_blocks ? row_find_block(maps->file, first) : 0;
    for (uint32_t doc = first, end = first + count; doc < end;) {
        uint32_t copied = copies_blocks ? copy_block(writer, maps, index, doc, end) : 0;
        if (copied) {
            doc += copied;
            index++;
        } else {
            copy_row(writer, maps, doc++);
            index = copies_blocks ? row_find_block(maps->file, doc) : 0;
        }
    }
}

size_t row_writer_memory(const row_writer *writer) {
    return writer->held.size + writer->sampled.text.size;
}

void row_writer_finish(row_writer *writer, const row_maps *maps) {
    end_block(writer);
    for (ld_reader held = ld_reader_of(ld_buf_span(&writer->held)); ld_reader_more(&held);) {
        held_block head;
        memcpy(&head, held.at, sizeof head);
        held.at += sizeof head;
        ld_span ids = ld_read_bytes(&held, head.ids_size);
        ld_span text = ld_read_bytes(&held, head.text_size);
        send_block(writer, maps, (row_block){head.doc, head.statement, 0}, ids,
                   head.is_packed ? text : pack(writer, text));
    }
    ld_buf_free(&writer->held);
    mark_block(writer, writer->doc, 0);
    segment_stream_end(writer->blocks);
    segment_stream_end(writer->directory);
}

uint32_t row_names_add_tag(row_names *self, ld_span tag) {
    ld_buf_put_u32(&self->offsets, (uint32_t)self->entries.size);
    ld_buf_put_span(&self->entries, tag);
    return (uint32_t)LD_BUF_COUNT(&self->offsets, uint32_t) - 1;
}

uint32_t row_names_add_symbol(row_names *self, row_symbol symbol) {
    uint32_t id =
        row_names_add_tag(self, (ld_span){(char[]){(char)symbol.role, (char)symbol.flavour}, 2});
    ld_buf_put_span(&self->entries, symbol.text);
    return id;
}

void row_names_write(const row_names *self, segment_stream *out) {
    ld_buf_put_u32(&out->bytes, (uint32_t)LD_BUF_COUNT(&self->offsets, uint32_t));
    segment_stream_put(out, ld_buf_span(&self->offsets));
    ld_buf_put_u32(&out->bytes, (uint32_t)self->entries.size);
    segment_stream_put(out, ld_buf_span(&self->entries));
    segment_stream_end(out);
}

void row_names_free(row_names *self) {
    ld_buf_free(&self->offsets);
    ld_buf_free(&self->entries);
}
