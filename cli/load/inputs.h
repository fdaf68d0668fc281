/* The documents that the arguments of `load` stand for. */
#pragma once

#include "base/arena.h"
#include "importer/ingest.h"
#include "store/scratch.h"

#define LOAD_NO_DOCUMENT SIZE_MAX

/* A path by which a file was reached. Every text is a URL. */
typedef struct {
    const char *url;
    const char *source; /* that it leads to; NULL if it has vanished */
    size_t document;    /* of that source */
    const char *former; /* the source that it led to at the last load */
    size_t removal;     /* the document that removes that one, or LOAD_NO_DOCUMENT */
} load_name;

/* Both URLs end with a slash. */
typedef struct {
    const char *url;  /* of its real path */
    const char *name; /* of its path as it was given */
} load_folder;

typedef struct {
    /* Set these, and leave the rest {0}. */
    const char *data;   /* the data folder, which is never loaded */
    const char *source; /* of all the files, or NULL for a source each */
    const char *base;   /* the IRI at which the one path stands, or NULL */
    const char *format;
    bool strict, force;

    scratch_array documents; /* of ingest_document; `body.name` is the path to show */
    GArray *folders;         /* of load_folder, for each that was named */
    scratch_array names;     /* of load_name; none with `source` */
    uint64_t bytes;          /* to read, unless `endless` */
    bool endless;            /* one is a pipe */

    ld_arena arena;
    ld_buf texts;      /* of scratch_array, each filled without moving */
    size_t based_size; /* of the path that `base` is for, without its final slashes */
    GHashTable *seen;  /* by URL, until load_inputs_close; a file's value is its document's index */
    char *working_folder;
    ingest_body *last_body;
    int64_t accepted_us;
} load_inputs;

void load_inputs_free(load_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(load_inputs, load_inputs_free)

/* Each path is a file, a folder or "-". */
bool load_inputs_find(load_inputs *inputs, char **paths, ld_error *error);
/* Adds a document that removes the source, which lasts until the next is added. */
ingest_document *load_add_removal(load_inputs *inputs, const char *source, const char *absence);
/* Frees what only the adding of documents needs. */
void load_inputs_close(load_inputs *inputs);
/* Whether there is no longer anything at a file: URL. */
bool load_has_vanished(const char *url);

static inline ingest_document *load_document(const load_inputs *inputs, size_t index) {
    return &LD_BUF_ITEMS(&inputs->documents, ingest_document)[index];
}

static inline size_t load_document_count(const load_inputs *inputs) {
    return LD_BUF_COUNT(&inputs->documents, ingest_document);
}

static inline load_name *load_name_at(const load_inputs *inputs, size_t index) {
    return &LD_BUF_ITEMS(&inputs->names, load_name)[index];
}

static inline size_t load_name_count(const load_inputs *inputs) {
    return LD_BUF_COUNT(&inputs->names, load_name);
}
