/* A store's statistics. */
#pragma once

#include "base/rdf/writer.h"
#include "query/vocabulary/view.h"

/* view_store, with the totals and the sources by site, format and suffix. A limit of 0 gives only
 * the totals, which costs nothing; lists take one pass over the sources. */
vocabulary_view *census_take(query_context *context, store *source, const search_request *request,
                             ld_error *error);
/* Says that this IRI is a void:Dataset, and how many different triples the store has. */
bool census_write_dataset(store *source, ld_span dataset, ld_rdf_writer *writer, ld_error *error);
/* Adds the census to that description. */
void census_write_void(const vocabulary_view *census, ld_span dataset, ld_rdf_writer *writer);
