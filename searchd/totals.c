#include "searchd/totals.h"

#include "store/segment.h"
#include "store/sources.h"

bool searchd_totals_of(store *target, searchd_totals *totals, ld_error *error) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(target, error);
    g_autoptr(catalog_txn) txn = snapshot ? catalog_read(target, error) : NULL;
    if (!txn)
        return false;
    store_totals stored = store_totals_get(txn);
    *totals = (searchd_totals){.sources = stored.sources,
                               .quads = stored.quads,
                               .rows = snapshot->row_count,
                               .segments = snapshot->view_count,
                               .commit = snapshot->commit};
    for (size_t i = 0; i < snapshot->view_count; i++)
        totals->bytes += segment_file_bytes(snapshot->views[i].segment);
    return catalog_check(txn, error);
}
