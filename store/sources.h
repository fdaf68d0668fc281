/* The catalog's record of each source. */
#pragma once

#include "store/catalog.h"

typedef struct {
    uint64_t quads;      /* distinct statements stored */
    int64_t accepted_us; /* when the job that last changed it was asked for */
    int64_t updated_us;  /* when that job committed */
    bool removed;        /* the record stays, so that an older job cannot bring the source back */
    /* It may lack statements, after a repair or an undone withholding, until it is replaced. */
    bool incomplete;
    bool reverted; /* its last change was undone, so its kept body is not what it holds */
} store_source;

/* Whether its bytes must be read again although they are unchanged. Those of a reverted source are
 * the version that was turned down. */
static inline bool store_source_needs_reading(const store_source *source) {
    return source->incomplete && !source->reverted;
}

/* False, with `*source` cleared, if there is no record. */
bool store_source_get(catalog_txn *txn, ld_span url, store_source *source);
/* Also keeps the totals. */
void store_source_put(catalog_txn *txn, ld_span url, const store_source *source);

/* As catalog_scan, over the sources that are not removed. */
typedef bool store_source_visitor(void *context, ld_span url, const store_source *source);
void store_sources_scan(catalog_txn *txn, ld_span prefix, ld_span after,
                        store_source_visitor *visit, void *context);

typedef struct {
    uint64_t sources;
    uint64_t quads;
} store_totals;
store_totals store_totals_get(catalog_txn *txn);
