/* The snapshot that a scan may read. */
#pragma once

#include "store/store.h"

/* As store_snapshot_take, but it refuses a store whose index is yet to be built again. */
const store_snapshot *scan_snapshot_take(store *source, ld_error *error);
