/* The answers of the Reconciliation API 0.2. Entities, types and properties go by their whole IRIs;
 * a property may also be asked for as in a query. */
#pragma once

#include "base/json.h"
#include "query/label.h"

enum {
    RECONCILE_DEFAULT_LIMIT = 5,
    RECONCILE_MAX_LIMIT = 100,
};

/* For one request. It borrows both arguments. The first failure sticks and what is written after it
 * means nothing, so end with reconciler_finish. */
typedef struct reconciler reconciler;
reconciler *reconciler_new(query_context *context, backend *data, label_languages languages);
bool reconciler_finish(reconciler *self, ld_error *error);
void reconciler_free(reconciler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reconciler, reconciler_free)

typedef struct {
    ld_span text;
    bool is_entity; /* the text is its id */
} reconcile_value;

/* An entity agrees with it by having any of the values. */
typedef struct {
    const char *id;
    const reconcile_value *values;
    size_t value_count;
} reconcile_property;

typedef struct {
    ld_span name; /* it may be empty if there are properties */
    tree_set types;
    bool needs_all_types;
    const reconcile_property *properties;
    size_t property_count;
    size_t limit;
} reconcile_query;

/* Writes "result", the candidates, best first. */
void reconcile_candidates(reconciler *self, const reconcile_query *query, ld_json *json);

typedef struct {
    const char *id;
    size_t limit; /* of values; 0 for all */
} reconcile_column;

/* Writes "meta" and "rows". The ids are NUL-terminated and distinct, and so are the columns'. */
void reconcile_extend(reconciler *self, tree_set ids, const reconcile_column *columns, size_t count,
                      ld_json *json);
/* Writes "properties": those that the type's entities have most often. The type may be empty. */
void reconcile_propose(reconciler *self, ld_span type, size_t limit, ld_json *json);
/* Writes "defaultTypes": the commonest classes of the best ranked entities. */
void reconcile_default_types(reconciler *self, ld_json *json);

typedef enum {
    RECONCILE_ENTITIES,
    RECONCILE_TYPES,
    RECONCILE_PROPERTIES
} reconcile_kind;

/* Writes "result", one page of what starts so. */
void reconcile_suggest(reconciler *self, reconcile_kind kind, const char *prefix, size_t skipped,
                       ld_json *json);
/* Appends a small HTML page that has no links or scripts. */
void reconcile_preview(reconciler *self, ld_span id, ld_buf *out);
