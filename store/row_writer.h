/* Writes the sections of a segment that hold its rows' statements. */
#pragma once

#include "store/rows.h"

/* For each kind of id, what each becomes. An id that is out of range marks `file` as damaged. */
typedef struct {
    const uint32_t *ids;
    uint32_t count;
} row_id_map;

typedef struct {
    row_id_map symbols;
    row_id_map objects[ROW_TEXT + 1]; /* by row_object_kind */
    const segment *file;              /* NULL if the ids are not from one */
} row_maps;

static inline uint32_t row_map_id(const row_maps *maps, row_id_map map, uint32_t id) {
    if (G_LIKELY(id < map.count))
        return map.ids[id];
    segment_mark_damaged(maps->file);
    return 0;
}

row_header row_map_header(const row_maps *maps, const row_header *header);
row_entry row_map_entry(const row_maps *maps, const row_entry *entry);

/* Small blocks compress well only with a zstd dictionary. The segments of one job share the first
 * that is trained, so that a merge can copy their frames. Start it as {0}. */
typedef struct {
    GBytes *_Atomic bytes;
    atomic_size_t sampled_bytes;
    GMutex training;
} row_dictionary;
void row_dictionary_clear(row_dictionary *self);

typedef struct row_writer row_writer;

/* For rows whose ids are provisional: it holds them all until it is finished. */
row_writer *row_writer_new(segment_writer *out, row_dictionary *shared);
/* For the rows of these views, with their final ids: it holds next to nothing. */
row_writer *row_writer_new_merging(segment_writer *out, const store_view *const *views,
                                   size_t count);
void row_writer_free(row_writer *writer);

/* Each row is followed by the statements that its header counts. `text` is that of a ROW_TEXT. */
void row_writer_begin(row_writer *writer, const row_header *header);
void row_writer_put(row_writer *writer, const row_entry *entry, const char *text);
void row_writer_end(row_writer *writer);

/* For a merge: adds `count` rows of `maps->file`, from `first` on. */
void row_writer_copy(row_writer *writer, const row_maps *maps, uint32_t first, uint32_t count);

size_t row_writer_memory(const row_writer *writer);
/* Call it once, last. `maps` gives the final ids, and is NULL for a merge. */
void row_writer_finish(row_writer *writer, const row_maps *maps);

/* Builds SECTION_SYMBOLS or SECTION_TAGS. Start it as {0}. */
typedef struct {
    ld_buf offsets, entries;
} row_names;

/* Each gives the next id. */
uint32_t row_names_add_symbol(row_names *self, row_symbol symbol);
uint32_t row_names_add_tag(row_names *self, ld_span tag);
void row_names_write(const row_names *self, segment_stream *out);
void row_names_free(row_names *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_names, row_names_free)
