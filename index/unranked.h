/* How many statements were added or removed since the store was last ranked: a u64 under the key
 * "unranked" of the catalog's table "meta". */
#pragma once

#include "base/reader.h"
#include "store/catalog.h"

static inline uint64_t index_unranked(catalog_txn *txn) {
    ld_span value = {0};
    catalog_get(txn, "meta", LD_SPAN("unranked"), &value);
    ld_reader reader = ld_reader_of(value);
    return ld_read_u64(&reader);
}

static inline void index_unranked_add(catalog_txn *txn, int64_t statements) {
    uint64_t total = (uint64_t)MAX((int64_t)index_unranked(txn) + statements, 0);
    if (statements)
        catalog_put(txn, "meta", LD_SPAN("unranked"), (ld_span){(char *)&total, sizeof total});
}
