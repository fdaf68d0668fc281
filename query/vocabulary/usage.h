/* How much terms and namespaces are used, from the sources' summaries (index/documents.h). All
 * counts are exact for the session's data. Every call takes the session over the entities. */
#pragma once

#include "index/documents.h"
#include "query/session.h"

typedef struct {
    uint64_t documents;
    uint64_t statements;
} usage;

typedef struct {
    ld_span iri;
    usage used;
} used_term;

typedef struct {
    used_term *items;
    size_t count, capacity;
} used_terms;

/* The summaries' property for this fact, in the session's arena. */
ld_span usage_property(session *self, document_fact fact, ld_span iri);
/* Adds those for each of the IRIs. */
void usage_add_properties(session *self, document_fact fact, tree_set iris, span_list *list);

usage usage_of(session *self, document_fact fact, ld_span iri);
/* As a class or as a property, whichever is the greater. */
usage usage_of_term(session *self, ld_span iri);
/* The documents that use a namespace, but for those that mainly define it. */
uint64_t usage_by_others(session *self, ld_span name_space);
/* Adds every IRI that some document has this fact for. */
void usage_list(session *self, document_fact fact, used_terms *list);
/* Most statements first, then by IRI. */
void used_terms_sort(used_terms *list);
