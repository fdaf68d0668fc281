/* What accepting a held change would take from its source, and what it would bring. */
#pragma once

#include "base/json.h"
#include "importer/ingest.h"
#include "query/label.h"

typedef struct {
    const char *data;
    const ld_settings *settings;
    store *target;
    const char *source;
    query_context *queries;
    label_languages languages;
} preview_request;

/* Writes {"source","job","removes","quads","would_go","would_come"}. The last two each have a
 * number of `statements`, and `examples` with different subjects. It parses the held body, and
 * changes nothing. LD_NOT_FOUND if nothing is held, and LD_LIMIT for a source too large to compare
 * in memory. */
bool preview_held(const preview_request *request, ld_json *json, ld_error *error);
