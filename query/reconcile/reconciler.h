/* What the files of this folder share. */
#pragma once

#include "query/answer/answer.h"
#include "query/reconcile/reconcile.h"
#include "query/table/cells.h"

struct reconciler {
    ld_arena arena;       /* for one query or row */
    ld_arena pair_memory; /* for comparing two values */
    size_t comparisons;
    session access;
    search_request request;
    resolution no_query;
    shaper page;
};

/* The node that an id stands for, whole or prefixed; empty if it is not an IRI. */
ld_span reconciler_node(reconciler *self, ld_span id);
tree_set reconciler_properties(reconciler *self, const char *id);
/* The members of a type, or of any type below it. */
const tree_node *reconciler_members(reconciler *self, ld_span type);
/* An entity's label, types and the start of its description. */
search_hit reconciler_show(reconciler *self, backend_ref row);
/* Writes "id", "name" and "description", and the types under this key. */
void reconciler_put_entity(const search_hit *entity, const char *types_key, ld_json *json);
/* Writes a class or property as an object. */
void reconciler_put_term(reconciler *self, ld_span iri, ld_json *json);

/* ---- likeness.c ---- */

/* As analysis_name_key gives it, in the arena. */
ld_span likeness_key(session *access, ld_span name);
/* The key's folded words, without the spelling. */
static inline ld_span likeness_words(ld_span key) {
    return ld_span_of(key.data);
}
/* Whether a row that the index lists under the name's words has that name, symbols and all. */
bool likeness_has_name(session *access, backend_ref row, ld_span name);
/* From 0 to 1, by the pairs of letters that two runs of folded words share. */
double likeness_of_words(ld_span words, ld_span other);

/* Rows that may have one of the values; likeness_agrees decides. */
const tree_node *likeness_rows_with(reconciler *self, tree_set properties,
                                    const reconcile_property *asked);
bool likeness_agrees(reconciler *self, const cell *stored, const reconcile_property *asked);
