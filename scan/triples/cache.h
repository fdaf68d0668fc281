/* Keeps what scans derive from a snapshot for the next query on the same segments, within a share
 * of the server's memory. It holds indexes of stored statements, never the results of a query, and
 * it keeps no segment open. */
#pragma once

#include "store/store.h"

typedef struct {
    uint64_t identity[2]; /* of its segments and their deletions */
    uint64_t lineage;     /* of its oldest segment, which the next snapshot probably has too */
} snapshot_key;

snapshot_key snapshot_key_of(const store_snapshot *snapshot);

typedef struct {
    _Atomic(void *) value;      /* NULL until it is filled */
    atomic_bool is_claimed;     /* by a thread that means to fill it */
    atomic_uint_least64_t rent; /* the work that was done for want of it */
} cache_slot;

/* Finds or makes a slot, which lasts until it is released. Making the one with the empty name drops
 * what is kept for the snapshots that this one replaces. */
cache_slot *scan_cache_hold(const snapshot_key *key, unsigned kind, ld_span name);
void scan_cache_release(cache_slot *slot);
/* Takes over the value, and its charge on the thread's budget. False if there is no room. */
bool scan_cache_fill(cache_slot *slot, void *value, size_t bytes, GDestroyNotify destroy);
size_t scan_cache_capacity(void);
