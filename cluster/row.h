/* A row that stands alone, as a document of the cluster holds it. Numbers are varints.
 *
 *   the flags, the rank, the counts of row_header, and its sources' ids
 *   the number of texts, and each, sized. An id is a place in this list; 0 is the subject
 *   each statement: its property's id, role and flavour, its source's id, its graph's id plus one,
 *   and its node's id plus one, or else 0, its tag's id and its sized text */
#pragma once

#include "store/rows.h"

enum {
    ROW_REACHES = 4
};

/* Appends the row, with about `reach` bytes of each property's values and ROW_REACHES times that in
 * all, so that one huge property crowds out no other. False if anything was left out. */
bool whole_row_encode(row_reader *reader, const store_view *view, uint32_t doc, size_t reach,
                      ld_buf *out);

/* A document holds the bytes as text that needs no escapes in JSON. Printable ASCII stands for
 * itself, and any other byte is the character 256 places on. Unlike base64, that spells a word the
 * same wherever it lies, so the cluster can compress it. Both append. */
void whole_row_spell(ld_span bytes, ld_buf *text);
void whole_row_unspell(ld_span text, ld_buf *bytes);

typedef struct {
    uint8_t flags, rank;
    row_header header;
    uint32_t text_count;
    ld_span *texts;
    row_statement *statements; /* ids are places in `texts` */
} whole_row;

/* The result borrows from the bytes, and its arrays are freed by whole_row_clear, even if it
 * returns false because the bytes are not a row. */
bool whole_row_decode(ld_span bytes, whole_row *row);
void whole_row_clear(whole_row *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(whole_row, whole_row_clear)

/* As row_resolve. */
void whole_row_resolve(const whole_row *row, const row_statement *statement, ld_quad *quad,
                       ld_span *source);
