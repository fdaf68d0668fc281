#include "importer/control/deletion.h"

#include "base/url.h"
#include "importer/control/requests.h"
#include "importer/links/crawls.h"
#include "store/sources.h"

static bool list_stored(void *context, ld_span url, G_GNUC_UNUSED const store_source *source) {
    g_ptr_array_add(context, ld_span_dup(url));
    return true;
}

bool deletion_list_under(store *target, const char *prefix, int64_t accepted_us, GPtrArray *sources,
                         ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) recorded = g_ptr_array_new_with_free_func(g_free);
    store_sources_scan(txn, ld_span_of(prefix), LD_SPAN(""), list_stored, stored);
    record_list(txn, prefix, SIZE_MAX, recorded);
    for (guint i = 0; i < stored->len + recorded->len; i++) {
        bool from_records = i >= stored->len;
        char **source =
            (char **)(from_records ? &recorded->pdata[i - stored->len] : &stored->pdata[i]);
        g_auto(source_record) record = {0};
        if (ld_url_is_under(ld_span_of(*source), ld_span_of(prefix)) &&
            record_get(txn, *source, &record) == from_records && record.asked_us <= accepted_us)
            g_ptr_array_add(sources, g_steal_pointer(source));
    }
    return catalog_check(txn, error);
}

static bool list_doomed(store *target, queue_kind kind, const char *typed, GPtrArray *sources,
                        size_t *kept, ld_error *error) {
    uint64_t crawl = 0;
    if (kind == QUEUE_DELETE_CRAWL)
        return crawls_find(target, typed, &crawl, error) &&
               crawls_list_own(target, crawl, sources, kept, error);
    g_autofree char *named = kind == QUEUE_DELETE ? request_source_in(target, typed, error)
                                                  : request_prefix_named(typed, error);
    if (!named)
        return false;
    if (kind == QUEUE_DELETE_PREFIX)
        return deletion_list_under(target, named, INT64_MAX, sources, error);
    g_ptr_array_add(sources, g_steal_pointer(&named));
    return true;
}

bool deletion_measure(store *target, queue_kind kind, const char *const *targets, size_t count,
                      deletion_size *size, ld_error *error) {
    *size = (deletion_size){0};
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        if (!list_doomed(target, kind, targets[i], sources, &size->kept, error))
            return false;
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    for (guint i = 0; txn && i < sources->len; i++) {
        char *source = sources->pdata[i];
        g_auto(source_record) record = {0};
        store_source stored;
        bool is_stored = store_source_get(txn, ld_span_of(source), &stored) && !stored.removed;
        if ((is_stored || record_get(txn, source, &record)) && g_hash_table_add(counted, source)) {
            size->sources++;
            size->quads += stored.quads;
        }
    }
    return txn && catalog_check(txn, error);
}

void deletion_size_json(const store *target, const deletion_size *size, ld_json *json) {
    ld_json_object(json, NULL);
    ld_json_text(json, "store", store_name(target));
    ld_json_int(json, "sources", (int64_t)size->sources);
    ld_json_int(json, "quads", (int64_t)size->quads);
    ld_json_int(json, "kept", (int64_t)size->kept);
    ld_json_end_object(json);
}
