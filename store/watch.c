/* A commit sets the modification time of its catalog. That time is coarse, and is set before the
 * commit can be read. So a store is visited in every round until its time has stood still for a
 * while, and once more after any commit that is still under way. */
#include "store/watch.h"

#include "store/internal.h"

#include <xxhash.h>

enum {
    SETTLE_MS = 2000,
    /* A visit may have left work to another process, which then died. */
    LONGEST_REST_MS = 60 * 60 * 1000,
    CLOCK_JUMP_MS = 10000,
    /* Looking at a catalog takes some microseconds, so this keeps to under 1% of a core. */
    LOOK_US_PER_STORE = 1000,
};

typedef struct {
    ino_t inode;
    struct timespec modified;
    int64_t due_ms;
    bool failed;
    int64_t listed_us;
} watched;

struct store_watch {
    const char *data;
    int64_t retry_ms;
    const atomic_bool *stop;
    GHashTable *stores; /* name to watched */
    int64_t looked_us;
    int64_t clock_offset_ms; /* from the monotonic clock to the calendar's */
};

static struct stat catalog_of(const char *data, const char *name) {
    g_autofree char *path = g_build_filename(data, "stores", name, CATALOG_FILE, NULL);
    struct stat file = {0};
    stat(path, &file);
    return file;
}

static bool is_settled_at(struct timespec changed, int64_t now_ms) {
    return ABS(now_ms - changed.tv_sec * 1000) > SETTLE_MS;
}

uint64_t store_stamp(const char *data, const char *name) {
    struct stat file = catalog_of(data, name);
    if (!file.st_ino || !is_settled_at(file.st_ctim, g_get_real_time() / 1000))
        return 0;
    return XXH3_64bits_withSeed(&file.st_ctim, sizeof file.st_ctim, file.st_ino);
}

store_watch *store_watch_new(const char *data, int64_t retry_ms, const atomic_bool *stop) {
    store_watch *self = g_new(store_watch, 1);
    *self = (store_watch){.data = data,
                          .retry_ms = retry_ms,
                          .stop = stop,
                          .stores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return self;
}

void store_watch_free(store_watch *self) {
    g_hash_table_unref(self->stores);
    g_free(self);
}

static void look_at(store_watch *self, const char *name) {
    watched *entry = g_hash_table_lookup(self->stores, name);
    if (!entry)
        g_hash_table_insert(self->stores, g_strdup(name), entry = g_new0(watched, 1));
    struct stat file = catalog_of(self->data, name);
    bool was_written = file.st_mtim.tv_sec != entry->modified.tv_sec ||
                       file.st_mtim.tv_nsec != entry->modified.tv_nsec;
    if (file.st_ino != entry->inode || (was_written && !entry->failed))
        entry->due_ms = 0;
    entry->inode = file.st_ino;
    entry->modified = file.st_mtim;
    entry->listed_us = self->looked_us;
}

static gboolean is_gone(G_GNUC_UNUSED void *name, void *entry, void *self) {
    return ((watched *)entry)->listed_us != ((store_watch *)self)->looked_us;
}

static void look(store_watch *self) {
    int64_t now_us = g_get_monotonic_time();
    int64_t offset_ms = (g_get_real_time() - now_us) / 1000;
    if (ABS(offset_ms - self->clock_offset_ms) > CLOCK_JUMP_MS)
        g_hash_table_remove_all(self->stores);
    self->clock_offset_ms = offset_ms;
    if (now_us - self->looked_us < (int64_t)g_hash_table_size(self->stores) * LOOK_US_PER_STORE)
        return;
    self->looked_us = now_us;
    g_auto(GStrv) names = store_names(self->data);
    for (char **name = names; *name; name++)
        look_at(self, *name);
    g_hash_table_foreach_remove(self->stores, is_gone, self);
}

static bool visit(store_watch *self, const char *name, watched *entry, store_tender *tend,
                  void *context, ld_error *error) {
    int64_t now_ms = g_get_real_time() / 1000;
    int64_t again_ms = now_ms + LONGEST_REST_MS;
    g_autoptr(store) target = store_open(self->data, name, STORE_READ, error);
    bool is_dropped = target ? !target->env : error->status == LD_NOT_FOUND;
    bool is_settled = is_settled_at(entry->modified, now_ms);
    if (target && target->env && is_settled)
        environment_settle(target->env);
    entry->failed = !is_dropped && !(target && tend(context, target, &again_ms, error));
    if (entry->failed)
        entry->due_ms = g_get_real_time() / 1000 + self->retry_ms;
    else
        entry->due_ms = is_settled ? MIN(again_ms, now_ms + LONGEST_REST_MS) : 0;
    return !entry->failed;
}

bool store_watch_round(store_watch *self, store_tender *tend, void *context, ld_error *error) {
    look(self);
    int64_t now_ms = g_get_real_time() / 1000;
    bool well = true;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, self->stores);
    for (void *name, *entry; !*self->stop && g_hash_table_iter_next(&entries, &name, &entry);) {
        ld_error cause = {0};
        if (((watched *)entry)->due_ms <= now_ms &&
            !visit(self, name, entry, tend, context, &cause))
            well = ld_fail(error, cause.status, "the store %s: %s", (char *)name, cause.message);
    }
    return well;
}
