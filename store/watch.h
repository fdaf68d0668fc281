/* Lets a background task visit only the stores that may have work for it, so that thousands of idle
 * stores are neither opened nor read. A watch belongs to one thread at a time. */
#pragma once

#include "store/store.h"

/* A number that changes whenever any process commits to the store or replaces it, found without
 * opening the store. It is 0 for a moment after a change, when it cannot be relied on. */
uint64_t store_stamp(const char *data, const char *name);

typedef struct store_watch store_watch;

/* Does a task's work on one store. It may set `*again_ms` to the time, since 1970, at which there
 * will be more even if the store does not change. */
typedef bool store_tender(void *context, store *target, int64_t *again_ms, ld_error *error);

/* `data` and `stop` must outlive it. A store whose visit fails rests for `retry_ms`. */
store_watch *store_watch_new(const char *data, int64_t retry_ms, const atomic_bool *stop);
void store_watch_free(store_watch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_watch, store_watch_free)

/* Visits the stores that are new, that any process has changed, or whose time has come. It goes on
 * after a failure, and reports the last one along with the store's name. */
bool store_watch_round(store_watch *self, store_tender *tend, void *context, ld_error *error);
