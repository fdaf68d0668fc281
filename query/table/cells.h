/* An entity's values for some columns, each a set of properties. Its parts' values count too. */
#pragma once

#include "base/table.h"
#include "query/names/labels.h"
#include "query/paths/graph.h"

enum {
    CELLS_MAX_COLUMNS = 64
};

typedef struct {
    ld_term term;  /* a blank node is given as its skolem IRI */
    ld_span label; /* of a linked entity */
} cell_value;

/* Distinct values: literals, then links, each in byte order, unless a list gives them an order. */
typedef struct cell {
    cell_value *items;
    size_t count, capacity;
    bool has_list;
} cell;

typedef struct {
    session *access;
    const label_languages *languages;
    ld_table properties; /* of uint64_t: a bit for each column that has it */
    size_t count;
    cell cells[CELLS_MAX_COLUMNS];
} cell_reader;

/* It borrows both arguments. */
void cell_reader_open(cell_reader *self, session *access, const label_languages *languages);
void cell_reader_close(cell_reader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_reader, cell_reader_close)

/* One column too many fails the session. */
void cell_reader_add(cell_reader *self, tree_set properties);
/* Fills the cells, in the session's arena, from the row that `rows` has just opened. */
void cell_reader_read(cell_reader *self, backend_rows *rows);
/* After that, fills a column that has no properties with the values of the graph's path. */
void cell_reader_follow(cell_reader *self, size_t column, path_graph *graph, path_value *start);
