/* What the makers of views share. */
#pragma once

#include "query/vocabulary/usage.h"
#include "query/vocabulary/view.h"

typedef struct {
    session access;
    const search_request *request;
    vocabulary_view *view;
} view_builder;

/* Runs `fill`, which leaves failures in the session. */
vocabulary_view *view_build(query_context *context, backend *data, const search_request *request,
                            void (*fill)(view_builder *self), ld_error *error);

typedef enum {
    COUNTED_IN_STORE,    /* "statements" and "documents" */
    COUNTED_IN_DOCUMENT, /* "statements" */
    COUNTED_IN_SAMPLE,   /* "subjects" */
} counted_in;

/* Each sorts what it is given, and lists the first. */
void list_terms(view_builder *self, const char *key, const char *title, used_terms *terms,
                counted_in where);
void list_namespaces(view_builder *self, used_terms *namespaces, counted_in where);
/* The same, after giving each term its use in the whole store. */
void list_terms_by_use(view_builder *self, const char *key, const char *title, used_terms *terms);
/* The documents that have any of the facts and match the filter, the greatest count first. */
void list_documents(view_builder *self, const char *key, const char *title, tree_set facts,
                    const tree_node *filter);

tree_node *instances_of(view_builder *self, ld_span iri);
uint64_t count_rows(view_builder *self, const tree_node *tree);
