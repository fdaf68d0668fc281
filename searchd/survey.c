#include "searchd/survey.h"

#include "store/marks.h"
#include "store/watch.h"

typedef struct {
    uint64_t stamp;
    bool has_totals;
    bool has_no_alarms; /* the few stores that have any are read each time */
    searchd_totals totals;
} findings;

/* Dropped stores would otherwise stay for ever. */
enum {
    MOST_REMEMBERED = 100000
};

static GMutex lock;
static GHashTable *remembered; /* a store's name to its findings */

static findings recall(const char *data, const char *name) {
    uint64_t stamp = store_stamp(data, name);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    const findings *found = remembered ? g_hash_table_lookup(remembered, name) : NULL;
    return found && stamp && found->stamp == stamp ? *found : (findings){.stamp = stamp};
}

static void remember(const char *name, const findings *found) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!remembered)
        remembered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (g_hash_table_size(remembered) == MOST_REMEMBERED)
        g_hash_table_remove_all(remembered);
    g_hash_table_insert(remembered, g_strdup(name), g_memdup2(found, sizeof *found));
}

bool survey_totals(const char *data, const char *name, searchd_totals *totals) {
    findings found = recall(data, name);
    if (!found.has_totals) {
        g_autoptr(store) target = store_open(data, name, STORE_READ, NULL);
        found.has_totals = target && searchd_totals_of(target, &found.totals, NULL);
        remember(name, &found);
    }
    *totals = found.totals;
    return found.has_totals;
}

bool survey_alarms(const char *data, const char *name, bool redact, store_alarms *alarms) {
    findings found = recall(data, name);
    if (found.has_no_alarms) {
        g_autofree char *folder = g_build_filename(data, "stores", name, NULL);
        alarms->is_paused = store_has_mark(folder, STORE_MARK_PAUSED);
        return true;
    }
    g_autoptr(store) target = store_open(data, name, STORE_READ, NULL);
    if (!target || !store_alarms_get(target, redact, alarms, NULL))
        return false;
    found.has_no_alarms = !alarms->failing && !alarms->held;
    remember(name, &found);
    return true;
}
