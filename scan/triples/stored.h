/* A scan of the segments themselves. In each it takes the candidates, and then reads the least that
 * proves a match: nothing more for a list of links, else the property's column, and the row only
 * for graphs, long literals or an open property.
 *
 * stored.c chooses the rows, and stored_triples.c reads them. */
#pragma once

#include "index/column.h"
#include "scan/rows/candidates.h"
#include "scan/rows/walk.h"
#include "scan/triples/source.h"

enum {
    RUN_TRIPLES = 512,
    /* Costs, in about nanoseconds. */
    LIST_WORK = 800,
    ROW_WORK = 300,
    STATEMENT_WORK = 10,
    COLUMN_WORK = 60,
    TERM_WORK = 200
};

/* Set the source, and leave the rest as {0}. */
typedef struct {
    scan_source *source;
    ld_arena passing;
    uint64_t work; /* its user may clear it */

    scan_request request;
    const property_info *property; /* or NULL */
    graph_info *graph;             /* or NULL */
    ld_term object;
    ld_arena object_text;
    bool ignores_graphs;

    /* The segment in hand. */
    size_t view, next_view, end_view;
    segment_terms terms;
    uint32_t symbol; /* of the column or the links that are read */
    enum {
        READ_NOTHING,
        READ_COLUMN,
        READ_ROWS
    } reading;
    bool wants_only_long_literals;
    object_reader objects;
    column_cursor column;
    const index_property *column_of;
    row_walk walk;

    /* What is left of its rows. */
    index_links links;
    candidates rows;
    bool reads_whole_column;
    uint32_t next_block;
    uint32_t only_doc;
    ld_buf listed; /* docs with long literals, or the lists of graphs */
    const uint32_t *docs;
    size_t docs_left;
    ld_buf tally;
    size_t tallied;

    ld_buf subjects, places[PLACE_COUNT], starts;
} stored_scan;

void stored_scan_clear(stored_scan *self);
/* As scan_start and scan_next. The property is the request's, if it has one. */
void stored_scan_start(stored_scan *self, const scan_request *request,
                       const property_info *property);
bool stored_scan_next(stored_scan *self, scan_run *run);

/* As scan_count_subjects, from the property's columns. */
void stored_count_subjects(stored_scan *self, const scan_request *request,
                           const property_info *property, const term_id *subjects, size_t count,
                           uint32_t *counts);

/* ---- stored_triples.c. Each adds to the run. ---- */

void stored_read_doc(stored_scan *self, uint32_t doc);
/* False if the column has no such block. */
bool stored_read_block(stored_scan *self, uint32_t block);
void stored_read_tally(stored_scan *self);
void stored_put_count(stored_scan *self, uint32_t symbol, uint64_t count);

static inline const store_view *stored_view(const stored_scan *self) {
    return &self->source->ids->snapshot->views[self->view];
}

static inline bool stored_wants(const stored_scan *self, unsigned place) {
    return self->request.wanted >> place & 1;
}

static inline object_reader *stored_objects(stored_scan *self) {
    if (G_UNLIKELY(self->objects.file != stored_view(self)->segment)) {
        objects_close(&self->objects);
        objects_open(&self->objects, stored_view(self)->segment);
    }
    return &self->objects;
}
