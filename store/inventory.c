#include "store/inventory.h"

#include "base/reader.h"
#include "store/internal.h"

typedef struct {
    const store *owner;
    store_inventory *inventory;
} listing;

static void add_file(listing *list, ld_span name, segment_seal seal) {
    store_file file = {
        g_strdup_printf("%s/" SEGMENTS_FOLDER "/%.*s", list->owner->folder, LD_SPAN_ARGS(name)),
        seal};
    g_array_append_val(list->inventory->files, file);
    list->inventory->bytes += seal.bytes;
}

/* store/snapshot.c describes the record. */
static bool add_segment(void *context, ld_span name, ld_span value) {
    listing *list = context;
    ld_reader record = ld_reader_of(value);
    segment_seal seals[2];
    for (size_t i = 0; i < G_N_ELEMENTS(seals); i++) {
        ld_read_bytes(&record, i * (sizeof(uint32_t) + sizeof(uint64_t)));
        seals[i].bytes = ld_read_u64(&record);
        seals[i].checksum = ld_read_u64(&record);
    }
    ld_span ranks = ld_read_rest(&record);
    add_file(list, name, seals[0]);
    if (!ld_span_equal(ranks, name))
        add_file(list, ranks, seals[1]);
    list->inventory->segments++;
    return true;
}

bool store_inventory_take(store *self, store_inventory *inventory, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(self, error);
    if (!txn)
        return false;
    inventory->totals = store_totals_get(txn);
    inventory->files = g_array_new(FALSE, FALSE, sizeof(store_file));
    catalog_scan(txn, "segment", LD_SPAN(""), LD_SPAN(""), add_segment,
                 &(listing){self, inventory});
    return true;
}

void store_inventory_clear(store_inventory *inventory) {
    if (!inventory->files)
        return;
    for (size_t i = 0; i < inventory->files->len; i++)
        g_free(g_array_index(inventory->files, store_file, i).path);
    g_array_unref(inventory->files);
}
