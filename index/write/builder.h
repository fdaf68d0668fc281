/* Builds one segment in memory from rows: it stores each, and decides what the index holds of it.
 */
#pragma once

#include "index/write/statement.h"
#include "store/commit.h"

typedef struct builder builder;

builder *builder_new(store_shelf shelf);
/* Subjects come in rising order, and statements are sorted. */
void builder_add(builder *self, const draft_row *row);
/* About the most that it will have held, if it ends now. */
size_t builder_memory(const builder *self);
/* Both free it. The caller releases the segment. */
segment *builder_write(builder *self, store_work *work, ld_error *error);
void builder_free(builder *self);
