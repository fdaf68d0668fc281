/* A named store: the folder DATA/stores/NAME, which holds a catalog and immutable segments. Any
 * number of threads and processes may use one at once. */
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <stdatomic.h>

typedef struct store store;
typedef struct segment segment;

typedef enum {
    STORE_READ,   /* an unknown store is LD_NOT_FOUND, but "default" reads as empty */
    STORE_CREATE, /* makes the data folder and the store if they are missing */
} store_mode;

/* Opening a store that this process has open gives the same object, and each open needs its close.
 * A bad name is LD_USAGE; a data folder of a newer format is refused. Never use one after fork. */
store *store_open(const char *data, const char *name, store_mode mode, ld_error *error);
void store_close(store *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store, store_close)

/* For services. While this is on, the stores that were used last stay open after they are closed,
 * as many as the process's limits allow, so opening one again takes a single system call. */
void store_keep_idle(bool keep);
/* Call it now and then while they are kept. It lets go of stores that were dropped or have been
 * idle for ten minutes, and of merged segments, so that their memory and disk space return. */
void store_tidy(void);

bool store_check_name(const char *name, ld_error *error);
/* Makes the data folder, or checks that this version can use it. */
bool store_prepare_data(const char *data, ld_error *error);
/* LD_NOT_FOUND unless it is a data folder. */
bool store_find_data(const char *data, ld_error *error);
/* Writes the folder's file "format" again if it holds no number. */
bool store_mend_format(const char *data, ld_error *error);
/* The error for a store that is used in a way that needs its migration. Returns false. */
bool store_fail_unmigrated(const store *self, ld_error *error);
/* The stores that exist, sorted; freed with g_strfreev. */
char **store_names(const char *data);
const char *store_name(const store *self);
const char *store_folder(const store *self);
/* False once the store was dropped, and for a "default" that was missing when it was opened. */
bool store_is_current(const store *self);
/* Whether it was opened only to be read, since its catalog cannot be written. */
bool store_is_read_only(const store *self);
/* Whether its rows were built under other [model] settings than those of this process. */
bool store_has_other_models(store *self);

/* One segment as a snapshot sees it. A row's number in its segment is called its doc. */
typedef struct {
    segment *segment;
    uint32_t row_count; /* deleted rows included */
    uint32_t deleted_count;
    const uint64_t *deleted; /* a bit for each row; NULL if none is deleted */
    segment *ranks;          /* the file that holds SECTION_RANKS, often `segment` itself */
} store_view;

/* Rows are kept on two shelves, in separate segments. */
typedef enum {
    STORE_ENTITIES,
    STORE_DOCUMENTS
} store_shelf;

/* The store as one commit left it. A subject has at most one live row on a shelf. */
typedef struct store_snapshot {
    uint64_t commit;
    size_t view_count;
    const char *store_name;  /* never freed */
    const store_view *views; /* oldest first */
    uint64_t row_count;      /* live rows, parts and placeholders included */
    bool outdated; /* its index was derived another way, so only its rows can be trusted */
    /* The summaries of the sources (index/documents.h), as a snapshot whose own `documents` is
     * NULL. */
    const struct store_snapshot *documents;
} store_snapshot;

static inline const store_snapshot *store_shelf_of(const store_snapshot *whole, store_shelf shelf) {
    return shelf == STORE_DOCUMENTS ? whole->documents : whole;
}

/* The newest snapshot, shared and quick to get. Its segments stay readable until it is released.
 * The store keeps the last one that it gave out. */
const store_snapshot *store_snapshot_take(store *self, ld_error *error);
/* A snapshot that no commit made, of these entities. Its `commit` is UINT64_MAX. */
const store_snapshot *store_snapshot_of_views(const store_view *views, size_t count,
                                              const store_snapshot *documents);
const store_snapshot *store_snapshot_retain(const store_snapshot *snapshot);
void store_snapshot_release(const store_snapshot *snapshot);
static inline void store_snapshot_release_held(const store_snapshot **snapshot) {
    if (*snapshot)
        store_snapshot_release(*snapshot);
}
/* STORE_SNAPSHOT snapshot = store_snapshot_take(...); is released at the end of its scope. */
#define STORE_SNAPSHOT __attribute__((cleanup(store_snapshot_release_held))) const store_snapshot *

static inline bool store_is_deleted(const store_view *view, uint32_t doc) {
    return view->deleted && (view->deleted[doc / 64] >> (doc % 64) & 1);
}

/* The size of a bitmap of this many rows, in whole words. */
size_t store_bitmap_bytes(uint32_t row_count);
/* The view of the segment with this name, or NULL. */
const store_view *store_view_named(const store_view *views, size_t count, const char *name);

/* Finds a subject's live row. */
bool store_find_row(const store_snapshot *snapshot, ld_span subject, const store_view **view,
                    uint32_t *doc);

/* A store runs one large job at a time, and one small job or commit at a time, across processes.
 * Take the large lock first. Under the commit lock, reads see the newest commit. Returns the
 * descriptor that holds the lock until closed, or -1: LD_UNAVAILABLE if it is held and `wait` is
 * false, LD_CANCELLED once `*stop` (or NULL) is set. */
typedef enum {
    STORE_LOCK_LARGE,
    STORE_LOCK_COMMIT
} store_lock_kind;
int store_lock(store *self, store_lock_kind kind, bool wait, const atomic_bool *stop,
               ld_error *error);
