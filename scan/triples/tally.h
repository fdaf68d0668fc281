/* How many of a segment's live triples have each subject, property or object, from its columns. A
 * query that only counts then looks at each term once, and in the order that it is stored. */
#pragma once

#include "index/objects.h"
#include "index/reader.h"
#include "scan/triples/places.h"

/* Writes a u32 for each doc, symbol or object id over `counts`, for one property or, if that is
 * NULL, for all. Long literals are all counted under `in_row`, and their docs, with repeats and in
 * no order, are appended to `long_docs`. */
void tally_view(const store_view *view, const index_property *property, unsigned place,
                const object_reader *objects, ld_buf *counts, ld_buf *long_docs);
