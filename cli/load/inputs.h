/* The documents that the arguments of `load` stand for. */
#pragma once

#include "base/arena.h"
#include "importer/ingest.h"

typedef struct {
    /* Set these, and leave the rest {0}. */
    const char *data;   /* the data folder, which is never loaded */
    const char *source; /* of all the files, or NULL for a source each */
    const char *format;
    bool strict, force;

    GArray *documents;  /* of ingest_document; `body.name` is the path to show */
    GPtrArray *folders; /* the URL of each folder that was named, ending with a slash */
    uint64_t bytes;     /* to read, unless `endless` */
    bool endless;       /* one is a pipe */

    ld_arena arena;
    GHashTable *seen;
    ingest_body *last_body;
    int64_t accepted_us;
} load_inputs;

void load_inputs_free(load_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(load_inputs, load_inputs_free)

/* Each path is a file, a folder or "-". */
bool load_inputs_find(load_inputs *inputs, char **paths, ld_error *error);
/* Adds a removal for each source under the folders whose file is gone. Without `force`, it refuses
 * to do so for an empty folder. */
bool load_inputs_add_vanished(load_inputs *inputs, store *target, ld_error *error);

static inline ingest_document *load_document(const load_inputs *inputs, size_t index) {
    return &g_array_index(inputs->documents, ingest_document, index);
}
