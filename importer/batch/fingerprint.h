/* The catalog's memory of the bytes that each source was last read from. */
#pragma once

#include "importer/ingest.h"
#include "importer/syntax/format.h"

#include <xxhash.h>

typedef struct {
    XXH128_hash_t hash; /* the sum of its bodies' hashes */
    uint64_t bytes;
    uint64_t recipe;     /* of everything else that decides what those bytes mean */
    int64_t accepted_us; /* it is out of date once the source's own time differs */
    rdf_format format;
    uint64_t read, skipped; /* statements and bad lines; 0 if they were not recorded */
} fingerprint;

void fingerprint_add_hash(XXH128_hash_t *sum, XXH128_hash_t hash);
uint64_t fingerprint_recipe(const ingest_document *document);

/* False, with `*print` cleared, unless it describes what the source holds now. */
bool fingerprint_get(catalog_txn *txn, const char *source, fingerprint *print);
/* NULL removes it. */
void fingerprint_put(catalog_txn *txn, const char *source, const fingerprint *print);
/* Lists the source under its new hash, and gives another source that was read from the same bytes,
 * or NULL; freed with g_free. */
char *fingerprint_add_twin(catalog_txn *txn, const char *source, XXH128_hash_t hash);
/* Calls that come in the order of this number change few pages of the catalog. */
static inline uint32_t fingerprint_twin_order(XXH128_hash_t hash) {
    return GUINT32_TO_BE((uint32_t)hash.low64);
}
