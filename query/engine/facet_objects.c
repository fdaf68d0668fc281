#include "query/engine/facets.h"

/* Past this, the cache starts again. It holds no segment open. */
enum {
    CACHE_BYTES = 64 << 20,
    ENTRY_BYTES = 256
};

static GMutex cache_lock;
static GHashTable *cache;
static size_t cache_bytes;

static GBytes *cached(const char *key) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
    GBytes *objects = cache ? g_hash_table_lookup(cache, key) : NULL;
    return objects ? g_bytes_ref(objects) : NULL;
}

static void remember(const char *key, GBytes *objects) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&cache_lock);
    if (!cache)
        cache =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    if (cache_bytes > CACHE_BYTES) {
        g_hash_table_remove_all(cache);
        cache_bytes = 0;
    }
    cache_bytes += g_bytes_get_size(objects) + ENTRY_BYTES;
    g_hash_table_replace(cache, g_strdup(key), g_bytes_ref(objects));
}

/* False if it stopped early. */
static bool scan_nodes(const scope *in, uint32_t property_id, ld_buf *objects) {
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    uint32_t seen = 0;
    for (; dictionary_next(&nodes) && call_spend(in->call, WORK_KEY / 2); seen++) {
        index_links links = index_links_at(&nodes);
        uint64_t linking = 0;
        while (index_links_next(&links) && links.property_id <= property_id) {
            linking += links.docs.count;
            if (links.property_id == property_id)
                *LD_BUF_PUSH(objects, facet_object) =
                    (facet_object){nodes.ordinal, links.docs.count, (uint32_t)links.docs.data.size,
                                   links.docs.data.offset};
        }
        if (links.property_id < property_id && linking != nodes.count)
            return false;
    }
    return seen && seen == nodes.key_count;
}

GBytes *facet_objects(const scope *in, uint32_t property_id) {
    char key[64];
    g_snprintf(key, sizeof key, "%" G_GINT64_MODIFIER "x %x", segment_seal_of(in->file).checksum,
               property_id);
    GBytes *objects = cached(key);
    if (objects)
        return objects;
    ld_buf found = {0};
    bool is_whole = scan_nodes(in, property_id, &found);
    objects = g_bytes_new(found.data, found.size);
    ld_buf_free(&found);
    if (is_whole)
        remember(key, objects);
    return objects;
}
