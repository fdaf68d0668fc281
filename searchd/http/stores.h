/* Keeps the stores that requests read open between them. Safe from any thread. */
#pragma once

#include "store/store.h"

typedef struct http_stores http_stores;
typedef struct {
    store *store;
} http_held_store;

http_stores *http_stores_new(const char *data);
void http_stores_free(http_stores *stores);
http_held_store *http_stores_hold(http_stores *stores, const char *name, ld_error *error);
void http_stores_release(http_held_store *held);
/* Lets go of dropped stores and merged segments, so that their disk space returns while idle. */
void http_stores_tidy(http_stores *stores);
