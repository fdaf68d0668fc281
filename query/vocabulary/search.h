/* Searching for terms and documents. Queries are parsed, resolved and relaxed as for entities. A
 * term is a row among the entities; a document is a summary, and its resolution's `access` is the
 * session over those. */
#pragma once

#include "query/answer/answer.h"
#include "query/vocabulary/usage.h"

/* The kind that the request asks for, or that its clauses imply. */
search_kind vocabulary_kind(resolution *self, const syntax_node *root);
/* Resolves `is:`, `ns:` and `uses:`, and any clause about documents. NULL for other clauses. */
const tree_node *vocabulary_clause(resolution *self, const syntax_node *clause,
                                   search_reading *reading);

/* The rows that match `own`, and the wdt: properties whose twins match `named`. */
const tree_node *terms_or_their_twins(session *self, const tree_node *own, const tree_node *named);

/* Each takes the request as it was made for entities, and ranks in its own way. */
backend_result search_terms(resolution *self, backend_request request);
backend_result search_documents(resolution *self, backend_request request);
/* Fills the answer's hits, which are terms or documents. */
void vocabulary_shape(resolution *self, const backend_hit *found, size_t count,
                      search_answer *answer);

/* ---- Between these files ---- */

/* The documents that use or define any of the terms, or that are one of them. */
const tree_node *documents_mentioning(resolution *self, ld_span iri);
const tree_node *documents_ontologies(resolution *self);
/* A term's use as a class or as a property, if the query asks for one of them. */
usage usage_as_asked(const resolution *query, ld_span iri);
/* Whether a row that is flagged as a term is still used or declared as one. */
bool term_is_live(session *self, ld_span iri);
/* "class" or "property". */
const char *term_kind(session *self, ld_span iri, uint8_t flags);
