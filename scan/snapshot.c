#include "scan/snapshot.h"

const store_snapshot *scan_snapshot_take(store *source, ld_error *error) {
    STORE_SNAPSHOT snapshot = store_snapshot_take(source, error);
    if (snapshot && snapshot->outdated)
        store_fail_unmigrated(source, error);
    return snapshot && !snapshot->outdated ? store_snapshot_retain(snapshot) : NULL;
}
