/* What a store consists of, read from its catalog alone, so that it works when files are lost. */
#pragma once

#include "store/segment.h"
#include "store/sources.h"

typedef struct {
    char *path;
    segment_seal seal;
} store_file;

typedef struct {
    store_totals totals;
    uint64_t segments;
    uint64_t bytes; /* of the files */
    GArray *files;  /* store_file: the segments, and ranks that are kept beside them */
} store_inventory;

/* The files stay only until the next commit. Start the inventory as {0}. */
bool store_inventory_take(store *self, store_inventory *inventory, ld_error *error);
void store_inventory_clear(store_inventory *inventory);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(store_inventory, store_inventory_clear)
