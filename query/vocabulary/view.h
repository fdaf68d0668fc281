/* The views of a term, of a document and of a whole store. Each is a few figures and a few ranked
 * lists, so one writer serves them all. */
#pragma once

#include "base/json.h"
#include "query/search.h"

enum {
    VIEW_MAX_COUNTS = 6,
    VIEW_MAX_LISTS = 10,
};

typedef struct {
    ld_span iri; /* or a host, a format or a suffix */
    ld_span label;
    search_count counts[3]; /* up to the first whose name is NULL */
    ld_span prefix;         /* of a term's namespace, if it has one */
} view_item;

typedef struct {
    const char *key;   /* in JSON */
    const char *title; /* for people */
    uint64_t total;
    view_item *items; /* the first of them */
    size_t count, capacity;
} view_list;

/* It owns its text. */
typedef struct {
    ld_span iri, label; /* empty for a store */
    const char *kind;
    ld_span description;
    ld_span name_space; /* of a term; the one that a document defines; or empty */
    search_count counts[VIEW_MAX_COUNTS];
    size_t count_count;
    view_list lists[VIEW_MAX_LISTS];
    size_t list_count;
    ld_arena memory;
} vocabulary_view;

/* Of the request they heed `query`, which is the IRI or URL, `limit`, which is for each list, the
 * languages and `put_source`. LD_NOT_FOUND if the store has no such term or document. */
typedef vocabulary_view *view_maker(query_context *context, backend *data,
                                    const search_request *request, ld_error *error);
view_maker view_term, view_document;
/* The store's namespaces, classes and properties. */
view_maker view_store;

void view_free(vocabulary_view *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vocabulary_view, view_free)

view_list *view_add_list(vocabulary_view *view, const char *key, const char *title, uint64_t total);
/* Copies the item's text. */
void view_add_item(vocabulary_view *view, view_list *list, view_item item);
void view_add_count(vocabulary_view *view, const char *name, uint64_t value);
/* Writes its members into the open object. */
void view_json(const vocabulary_view *view, ld_json *json);
