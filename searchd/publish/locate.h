/* From a request's address to the stored subjects that it means. */
#pragma once

#include "query/session.h"
#include "searchd/publication.h"

/* The subjects of the document at this path and query, sorted; none if there is no such one. */
tree_set locate_document(session *access, const publication *owner, ld_span target);

/* Visits, in order, the subjects with statements that start with `prefix` and are not below `from`.
 */
void locate_each(session *access, ld_span prefix, ld_span from, backend_row_visitor *visit,
                 void *context);
