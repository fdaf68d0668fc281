#include "searchd/http/stores.h"

struct http_stores {
    const char *data;
    GMutex lock;
    GHashTable *open; /* name to http_held_store */
};

static void close_held(void *held) {
    store_close(((http_held_store *)held)->store);
}

static void release(void *held) {
    g_atomic_rc_box_release_full(held, close_held);
}

void http_stores_release(http_held_store *held) {
    release(held);
}

http_stores *http_stores_new(const char *data) {
    http_stores *stores = g_new0(http_stores, 1);
    stores->data = data;
    g_mutex_init(&stores->lock);
    stores->open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
    return stores;
}

void http_stores_free(http_stores *stores) {
    g_hash_table_destroy(stores->open);
    g_mutex_clear(&stores->lock);
    g_free(stores);
}

static http_held_store *hold_if_open(http_stores *stores, const char *name) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&stores->lock);
    http_held_store *held = g_hash_table_lookup(stores->open, name);
    return held ? g_atomic_rc_box_acquire(held) : NULL;
}

http_held_store *http_stores_hold(http_stores *stores, const char *name, ld_error *error) {
    http_held_store *held = hold_if_open(stores, name);
    if (held && store_is_current(held->store))
        return held;
    g_clear_pointer(&held, release);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&stores->lock);
    g_hash_table_remove(stores->open, name);
    store *opened = store_open(stores->data, name, STORE_READ, error);
    if (!opened)
        return NULL;
    held = g_atomic_rc_box_new(http_held_store);
    held->store = opened;
    g_hash_table_insert(stores->open, g_strdup(name), g_atomic_rc_box_acquire(held));
    return held;
}

static GPtrArray *hold_current(http_stores *stores) {
    GPtrArray *current = g_ptr_array_new_with_free_func(release);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&stores->lock);
    GHashTableIter entries;
    void *held = NULL;
    g_hash_table_iter_init(&entries, stores->open);
    while (g_hash_table_iter_next(&entries, NULL, &held)) {
        if (store_is_current(((http_held_store *)held)->store))
            g_ptr_array_add(current, g_atomic_rc_box_acquire(held));
        else
            g_hash_table_iter_remove(&entries);
    }
    return current;
}

void http_stores_tidy(http_stores *stores) {
    g_autoptr(GPtrArray) current = hold_current(stores);
    for (guint i = 0; i < current->len; i++) {
        const http_held_store *held = current->pdata[i];
        /* Taking the newest snapshot makes the store forget the one before. */
        const store_snapshot *newest = store_snapshot_take(held->store, NULL);
        store_snapshot_release_held(&newest);
    }
}
