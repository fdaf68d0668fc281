/* The values that the parameter `columns` asks for, for the rows of a table or the hits of a page.
 * Failures are left in the session. */
#pragma once

#include "query/search.h"
#include "query/table/cells.h"

typedef struct {
    span_list names;
    cell_reader reader;
    const property_path *paths[CELLS_MAX_COLUMNS];
    path_graph graphs[CELLS_MAX_COLUMNS]; /* of the batch, for the paths that are not direct */
} column_set;

/* It borrows the session, and the request's languages. */
void columns_open(column_set *self, session *access, const search_request *request);
void columns_close(column_set *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(column_set, columns_close)

/* For a search for documents: fails if there are any columns. */
void columns_refuse_documents(column_set *self);
/* Follows the paths for a batch of rows together. */
void columns_load(column_set *self, tree_set subjects);
/* Fills the reader's cells for the batch's row at this place, which `rows` has just opened. */
void columns_read(column_set *self, backend_rows *rows, size_t place);
/* Notes each column that none of these sorted subjects has a value for. `rows` says what they are.
 */
void columns_note_empty(column_set *self, tree_set subjects, const char *rows);

/* Gives each of the answer's hits its cells. */
void columns_add_to_page(session *access, const search_request *request, search_answer *answer);
/* Appends the member `columns`. */
void columns_json(struct ld_json *json, tree_set names, const cell *cells);
