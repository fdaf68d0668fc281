/* What changed in a store, from its journal (index/journal.h), as JSON. */
#pragma once

#include "base/json.h"
#include "query/label.h"

enum {
    CHANGES_DEFAULT_LIMIT = 1000,
    CHANGES_MAX_LIMIT = 10000
};

/* Text is borrowed, and NULL if it was not given. */
typedef struct {
    const char *since;  /* a cursor, a date or time, a period such as 1d, or "now" */
    const char *before; /* the same, for a list that goes back from there */
    const char *iri;    /* only this entity's last change, with its statements */
    size_t limit;       /* of changes, or of the statements of one */
    label_languages languages;
    /* Appends a source as this reader may see it. NULL is for the operator, who sees sources whole,
     * and the names of what was removed. */
    void (*put_source)(void *context, ld_span source, ld_buf *out);
    void *source_context;
} changes_request;

/* Writes {"changes":[…],"next","more"}. LD_USAGE for a bad request, and LD_NOT_FOUND if the list
 * does not reach back as far as `since`. */
bool changes_report(query_context *context, store *source, const changes_request *request,
                    ld_json *json, ld_error *error);
