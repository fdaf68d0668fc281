#include "store/row_ids.h"

enum {
    SIGHTING_BITS = 10,
    SEEN_WHOLE = 5, /* times, before a statement gets a pattern */
    SEEN_IN_PART = 2,
    MOST_ENTRY_BYTES = 5 * LD_VARINT_MAX_BYTES
};

/* What is known of a whole statement, or of all but its object. */
typedef struct {
    uint32_t hash;
    uint32_t block;  /* in which it was last seen */
    uint16_t uses;   /* there */
    uint8_t pattern; /* its number there plus one, or 0 */
} sighting;

struct row_recoder {
    uint32_t block;
    row_block_head head;
    piece_writer piece;
    ld_buf pieces;
    sighting sightings[1 << SIGHTING_BITS];
};

row_header row_map_header(const row_maps *maps, const row_header *header) {
    row_header mapped = *header;
    for (uint32_t i = 0; i < header->source_count; i++)
        mapped.sources[i] = row_map_id(maps, maps->objects[ROW_NODE], header->sources[i]);
    return mapped;
}

inline row_entry row_map_entry(const row_maps *maps, const row_entry *entry) {
    row_id_map nodes = maps->objects[ROW_NODE];
    return (row_entry){row_map_id(maps, maps->symbols, entry->property),
                       entry->kind,
                       row_map_id(maps, maps->objects[entry->kind], entry->object),
                       entry->text_size,
                       row_map_id(maps, nodes, entry->source),
                       entry->graph == ROW_NO_NODE ? ROW_NO_NODE
                                                   : row_map_id(maps, nodes, entry->graph)};
}

void piece_start(piece_writer *piece) {
    piece->ids.size = 0;
    piece->last = row_before_first(piece->base);
}

void piece_put_header(piece_writer *piece, const row_header *header) {
    uint32_t unstated = header->statement_count - header->stated_count;
    bool lists = header->source_count != 1 || header->sources[0] != piece->base;
    ld_buf_put_varint(&piece->ids,
                      (uint64_t)header->statement_count << 2 | (unstated > 0) << 1 | lists);
    if (unstated)
        ld_buf_put_varint(&piece->ids, unstated);
    if (lists)
        ld_buf_put_varint(&piece->ids, header->source_count);
    for (uint32_t i = 0; lists && i < header->source_count; i++)
        ld_buf_put_varint(&piece->ids, row_step(piece->base, header->sources[i]));
    if (header->source_count)
        piece->last.source = header->sources[0];
}

static inline bool moves(const piece_writer *piece, const row_entry *entry) {
    return entry->source != piece->last.source || entry->graph != piece->last.graph;
}

static inline bool repeats(const piece_writer *piece, const row_entry *entry) {
    return entry->property == piece->last.property && entry->kind == piece->last.kind &&
           entry->kind != ROW_TEXT && !moves(piece, entry);
}

static inline char *write_spelt_out(char *at, uint32_t base, const row_entry *entry,
                                    bool has_origin) {
    uint64_t property = entry->property;
    at = ld_write_varint(at,
                         has_origin || entry->kind == ROW_TEXT
                             ? (property << 3 | entry->kind << 1 | has_origin) << 2 | ROW_FORM_FULL
                             : (property << 1 | entry->kind) << 2 | ROW_FORM_PLAIN);
    bool has_graph = entry->graph != ROW_NO_NODE;
    if (has_origin)
        at = ld_write_varint(at, (uint64_t)row_step(base, entry->source) << 1 | has_graph);
    if (has_origin && has_graph)
        at = ld_write_varint(at, row_step(base, entry->graph));
    return ld_write_varint(at, entry->object);
}

static inline void end_entry(piece_writer *piece, const row_entry *entry, char *at) {
    if (entry->kind == ROW_TEXT)
        at = ld_write_varint(at, entry->text_size);
    piece->ids.size = (size_t)(at - piece->ids.data);
    piece->last = *entry;
}

inline void piece_put_entry(piece_writer *piece, const row_entry *entry) {
    char *at = ld_buf_reserve(&piece->ids, MOST_ENTRY_BYTES);
    uint64_t step = row_step(piece->last.object, entry->object);
    end_entry(piece, entry,
              repeats(piece, entry) ? ld_write_varint(at, step << 2 | ROW_FORM_REPEAT)
                                    : write_spelt_out(at, piece->base, entry, moves(piece, entry)));
}

static void put_piece(const piece_writer *piece, uint64_t text_size, ld_buf *out) {
    ld_buf_put_varint(out, piece->ids.size << 1 | (text_size > 0));
    if (text_size)
        ld_buf_put_varint(out, text_size);
    ld_buf_put_span(out, ld_buf_span(&piece->ids));
}

void piece_end(const piece_writer *piece, uint64_t text_size, ld_buf *block) {
    if (!block->size) {
        ld_buf_put_varint(block, piece->base);
        ld_buf_put_byte(block, 0);
    }
    put_piece(piece, text_size, block);
}

row_recoder *row_recoder_new(void) {
    return g_new0(row_recoder, 1);
}

void row_recoder_free(row_recoder *self) {
    ld_buf_free(&self->piece.ids);
    ld_buf_free(&self->pieces);
    g_free(self);
}

static inline bool differs_in_object_only(const row_entry *one, const row_entry *other) {
    return one->property == other->property && one->kind == other->kind &&
           one->source == other->source && one->graph == other->graph;
}

/* The pattern for what has this hash, or NULL. It gets one once it has been seen `often` in this
 * block or the last. */
static inline const row_entry *pattern_for(row_recoder *self, const row_entry *wanted,
                                           uint32_t hash, unsigned often) {
    sighting *seen = &self->sightings[hash >> (32 - SIGHTING_BITS)];
    unsigned uses = seen->hash == hash && self->block - seen->block <= 1 ? seen->uses : 0;
    if (seen->hash != hash || seen->block != self->block)
        *seen = (sighting){.hash = hash, .block = self->block};
    seen->uses++;
    row_block_head *head = &self->head;
    if (!seen->pattern && uses >= often && head->pattern_count < ROW_PATTERNS) {
        head->patterns[head->pattern_count] = *wanted;
        seen->pattern = (uint8_t)++head->pattern_count;
    }
    const row_entry *pattern = seen->pattern ? &head->patterns[seen->pattern - 1] : NULL;
    return pattern && differs_in_object_only(pattern, wanted) ? pattern : NULL;
}

static inline void recode_entry(row_recoder *self, const row_entry *entry) {
    piece_writer *piece = &self->piece;
    row_entry wanted = *entry;
    if (!moves(piece, entry))
        wanted.source = wanted.graph = ROW_NO_NODE;
    const uint32_t mixer = 0x9e3779b1;
    uint32_t hash = ((wanted.property * 4 + wanted.kind) * mixer + wanted.source) * mixer;
    const row_entry *pattern =
        pattern_for(self, &wanted, (hash + wanted.object + 1) * mixer, SEEN_WHOLE);
    if (!pattern && !repeats(piece, entry))
        pattern = pattern_for(self, &wanted, hash, SEEN_IN_PART);
    if (!pattern) {
        piece_put_entry(piece, entry);
        return;
    }
    uint32_t step = row_step(pattern->object, entry->object);
    char *at = ld_buf_reserve(&piece->ids, MOST_ENTRY_BYTES);
    *at++ = (char)((pattern - self->head.patterns) << 3 | (step > 0) << 2 | ROW_FORM_PATTERN);
    end_entry(piece, entry, step ? ld_write_varint(at, step) : at);
}

static void recode_piece(row_recoder *self, const row_maps *maps, row_piece piece,
                         bool has_header) {
    piece_start(&self->piece);
    if (has_header) {
        row_header header;
        row_read_header(&piece, &header);
        header = maps ? row_map_header(maps, &header) : header;
        piece_put_header(&self->piece, &header);
    }
    while (ld_reader_more(&piece.ids)) {
        row_read_entry(&piece);
        row_entry entry = maps ? row_map_entry(maps, &piece.entry) : piece.entry;
        recode_entry(self, &entry);
    }
    put_piece(&self->piece, piece.text_size, &self->pieces);
}

void row_ids_recode(row_recoder *self, const row_maps *maps, ld_span ids, bool has_headers,
                    ld_buf *out) {
    ld_reader block = ld_reader_of(ids);
    row_block_head given;
    row_read_block_head(&block, &given);
    /* Any number will do for a base, and that of a block with no source is no node. */
    uint32_t base = maps && given.base < maps->objects[ROW_NODE].count
                        ? maps->objects[ROW_NODE].ids[given.base]
                        : given.base;
    self->piece.base = base;
    self->block++;
    self->head.pattern_count = self->pieces.size = 0;
    while (ld_reader_more(&block))
        recode_piece(self, maps, row_read_piece(&block, &given), has_headers);

    char head[(1 + ROW_PATTERNS) * MOST_ENTRY_BYTES], *at = ld_write_varint(head, base);
    *at++ = (char)self->head.pattern_count;
    for (uint32_t i = 0; i < self->head.pattern_count; i++) {
        const row_entry *pattern = &self->head.patterns[i];
        at = write_spelt_out(at, base, pattern, pattern->source != ROW_NO_NODE);
    }
    ld_buf_put_varint(out, (size_t)(at - head) + self->pieces.size);
    ld_buf_put(out, head, (size_t)(at - head));
    ld_buf_put_span(out, ld_buf_span(&self->pieces));
}
