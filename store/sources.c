/* Table "source": URL to u64 quads, u64 accepted_us, u64 updated_us, and a byte, 1 if removed.
 * Table "meta", key "totals": u64 sources, u64 quads. */
#include "store/sources.h"

#include "base/buf.h"
#include "base/reader.h"
#include "store/internal.h"

static store_source decode(catalog_txn *txn, ld_span value) {
    ld_reader reader = ld_reader_of(value);
    store_source source;
    source.quads = ld_read_u64(&reader);
    source.accepted_us = (int64_t)ld_read_u64(&reader);
    source.updated_us = (int64_t)ld_read_u64(&reader);
    source.removed = ld_read_byte(&reader);
    if (reader.failed || ld_reader_more(&reader))
        catalog_mark_damaged(txn);
    return source;
}

bool store_source_get(catalog_txn *txn, ld_span url, store_source *source) {
    ld_span value = {0};
    bool found = catalog_get(txn, "source", url, &value);
    *source = found ? decode(txn, value) : (store_source){0};
    return found;
}

store_totals store_totals_get(catalog_txn *txn) {
    ld_span value = {0};
    catalog_get(txn, "meta", LD_SPAN("totals"), &value);
    ld_reader reader = ld_reader_of(value);
    uint64_t sources = ld_read_u64(&reader);
    return (store_totals){sources, ld_read_u64(&reader)};
}

void store_source_put(catalog_txn *txn, ld_span url, const store_source *source) {
    store_source earlier;
    bool existed = store_source_get(txn, url, &earlier) && !earlier.removed;
    store_totals totals = store_totals_get(txn);
    g_auto(ld_buf) value = {0};
    ld_buf_put_u64(&value, source->quads);
    ld_buf_put_u64(&value, (uint64_t)source->accepted_us);
    ld_buf_put_u64(&value, (uint64_t)source->updated_us);
    ld_buf_put_byte(&value, source->removed);
    catalog_put(txn, "source", url, ld_buf_span(&value));

    value.size = 0;
    ld_buf_put_u64(&value, totals.sources + !source->removed - existed);
    ld_buf_put_u64(&value, totals.quads + source->quads - earlier.quads);
    catalog_put(txn, "meta", LD_SPAN("totals"), ld_buf_span(&value));
}

typedef struct {
    catalog_txn *txn;
    store_source_visitor *visit;
    void *context;
} source_scan;

static bool visit_record(void *context, ld_span url, ld_span value) {
    const source_scan *scan = context;
    store_source source = decode(scan->txn, value);
    return source.removed || scan->visit(scan->context, url, &source);
}

void store_sources_scan(catalog_txn *txn, ld_span prefix, ld_span after,
                        store_source_visitor *visit, void *context) {
    catalog_scan(txn, "source", prefix, after, visit_record, &(source_scan){txn, visit, context});
}
