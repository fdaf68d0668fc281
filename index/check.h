/* Verifies a store while it is in use. */
#pragma once

#include "index/change.h"
#include "store/inventory.h"

/* Checks every file against its checksums, that every live row decodes, and that each source has as
 * many statements as the catalog records. It adds a sentence to `faults`, freed with g_free, for
 * each file or source that fails, and fills the inventory. False if it could not look. */
bool index_check(store *target, const index_options *options, store_inventory *inventory,
                 GPtrArray *faults, ld_error *error);
