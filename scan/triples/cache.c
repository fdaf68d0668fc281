#include "scan/triples/cache.h"

#include "base/budget.h"
#include "store/segment.h"

#include <xxhash.h>

enum {
    ENTRY_BYTES = 256
};

typedef struct {
    cache_slot slot;
    GList link; /* in `idle`, while nobody holds it */
    unsigned holders;
    snapshot_key key;
    unsigned kind;
    ld_span name;
    size_t bytes;
    GDestroyNotify destroy;
} entry;

static GMutex lock;
static GHashTable *entries;
static GQueue idle; /* the longest unused first */
static size_t total_bytes;

snapshot_key snapshot_key_of(const store_snapshot *snapshot) {
    snapshot_key key = {0};
    for (size_t i = 0; i < snapshot->view_count; i++) {
        const store_view *view = &snapshot->views[i];
        const char *path = segment_path(view->segment);
        uint64_t facts[] = {
            key.identity[0], key.identity[1], segment_seal_of(view->segment).checksum,
            XXH3_64bits(path, strlen(path)), view->deleted_count,
            /* An update's uncommitted snapshots can differ in which rows they delete. */
            view->deleted && snapshot->commit == UINT64_MAX
                ? XXH3_64bits(view->deleted, store_bitmap_bytes(view->row_count))
                : 0};
        XXH128_hash_t hash = XXH3_128bits(facts, sizeof facts);
        key = (snapshot_key){{hash.low64, hash.high64}, i ? key.lineage : facts[3]};
    }
    return key;
}

static guint hash_entry(const void *item) {
    const entry *self = item;
    return (guint)XXH3_64bits_withSeed(self->name.data, self->name.size, self->key.identity[0]);
}

static gboolean equal_entries(const void *one, const void *other) {
    const entry *a = one, *b = other;
    return !memcmp(&a->key, &b->key, sizeof a->key) && a->kind == b->kind &&
           ld_span_equal(a->name, b->name);
}

size_t scan_cache_capacity(void) {
    return ld_budget_cache_bytes() / 4 * 3;
}

static void drop(entry *self) {
    g_queue_unlink(&idle, &self->link);
    g_hash_table_remove(entries, self);
    total_bytes -= self->bytes;
    /* Its memory is no longer charged to any request. */
    ld_budget *budget = ld_budget_enter(NULL);
    if (self->destroy)
        self->destroy(self->slot.value);
    ld_budget_enter(budget);
    g_free((char *)self->name.data);
    g_free(self);
}

static bool make_room(size_t bytes) {
    while (total_bytes + bytes > scan_cache_capacity() && idle.head)
        drop(idle.head->data);
    return total_bytes + bytes <= scan_cache_capacity();
}

static void drop_superseded(const snapshot_key *key) {
    for (GList *link = idle.head, *next; link; link = next) {
        entry *old = link->data;
        next = link->next;
        if (old->key.lineage == key->lineage && memcmp(&old->key, key, sizeof *key) != 0)
            drop(old);
    }
}

cache_slot *scan_cache_hold(const snapshot_key *key, unsigned kind, ld_span name) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!entries)
        entries = g_hash_table_new(hash_entry, equal_entries);
    entry *found = g_hash_table_lookup(entries, &(entry){.key = *key, .kind = kind, .name = name});
    if (found && !found->holders)
        g_queue_unlink(&idle, &found->link);
    if (!found) {
        if (!name.size)
            drop_superseded(key);
        found = g_new0(entry, 1);
        found->link.data = found;
        found->key = *key;
        found->kind = kind;
        found->name = (ld_span){ld_span_dup(name), name.size};
        found->bytes = ENTRY_BYTES + name.size;
        make_room(found->bytes);
        total_bytes += found->bytes;
        g_hash_table_add(entries, found);
    }
    found->holders++;
    return &found->slot;
}

void scan_cache_release(cache_slot *slot) {
    entry *self = (entry *)slot;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!--self->holders)
        g_queue_push_tail_link(&idle, &self->link);
}

bool scan_cache_fill(cache_slot *slot, void *value, size_t bytes, GDestroyNotify destroy) {
    entry *self = (entry *)slot;
    g_mutex_lock(&lock);
    bool fits = bytes <= scan_cache_capacity() && make_room(bytes);
    if (fits) {
        total_bytes += bytes;
        self->bytes += bytes;
        self->destroy = destroy;
        slot->value = value;
    }
    g_mutex_unlock(&lock);
    if (fits)
        ld_budget_refund(bytes);
    return fits;
}
