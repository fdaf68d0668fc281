/* Writes the ids of blocks of rows (store/row_format.h). Private to store/.
 *
 * A block is first drafted with no patterns, since neither its rows nor their final ids are yet
 * known. row_ids_recode then gives it both those ids and its patterns. */
#pragma once

#include "store/row_format.h"
#include "store/row_writer.h"

/* One piece, as it is being written. */
typedef struct {
    ld_buf ids;
    uint32_t base;
    row_entry last;
} piece_writer;

void piece_start(piece_writer *piece);
void piece_put_header(piece_writer *piece, const row_header *header);
void piece_put_entry(piece_writer *piece, const row_entry *entry);
/* Appends it to a drafted block, which may be empty. */
void piece_end(const piece_writer *piece, uint64_t text_size, ld_buf *block);

/* It learns from each block which patterns will pay in the next. */
typedef struct row_recoder row_recoder;
row_recoder *row_recoder_new(void);
void row_recoder_free(row_recoder *self);

/* Appends the sized ids that those of a drafted or stored block become. `maps` may be NULL. */
void row_ids_recode(row_recoder *self, const row_maps *maps, ld_span ids, bool has_headers,
                    ld_buf *out);
