/* Builds the sections of a segment that hold its rows, all but those of the nodes. */
#pragma once

#include "store/rows.h"

typedef struct row_writer row_writer;

row_writer *row_writer_new(void);
void row_writer_free(row_writer *writer);

/* Gives the next symbol id. The caller adds each symbol once. */
uint32_t row_writer_add_symbol(row_writer *writer, row_symbol symbol);

#define ROW_NO_TAG UINT32_MAX

/* A statement by its ids. */
typedef struct {
    uint32_t property;
    uint32_t node; /* ROW_NO_NODE for a literal */
    uint32_t tag;
    uint32_t source;
    uint32_t graph;
    ld_span text;
} row_entry;

/* Subjects come in rising order, and each is followed by the statements that its header counts. */
void row_writer_begin(row_writer *writer, ld_span subject, uint8_t flags, const row_header *header);
void row_writer_put(row_writer *writer, const row_entry *entry);
void row_writer_end(row_writer *writer);

size_t row_writer_memory(const row_writer *writer);
/* Call it once, last. */
void row_writer_finish(row_writer *writer, ld_buf sections[SECTION_COUNT]);
