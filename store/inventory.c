#include "store/inventory.h"

#include "store/internal.h"

typedef struct {
    const store *owner;
    store_inventory *inventory;
} listing;

static void add_file(listing *list, ld_span name, segment_seal seal) {
    store_file file = {segment_file_path(list->owner, name), seal};
    g_array_append_val(list->inventory->files, file);
    list->inventory->bytes += seal.bytes;
}

static bool add_segment(void *context, ld_span name, ld_span value) {
    listing *list = context;
    segment_record record = segment_record_read(value);
    add_file(list, name, record.seal);
    if (!ld_span_equal(record.ranks, name))
        add_file(list, record.ranks, record.ranks_seal);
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
    return catalog_check(txn, error);
}

void store_inventory_clear(store_inventory *inventory) {
    if (!inventory->files)
        return;
    for (size_t i = 0; i < inventory->files->len; i++)
        g_free(g_array_index(inventory->files, store_file, i).path);
    g_array_unref(inventory->files);
}
