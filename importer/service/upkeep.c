/* Small merges have a thread of their own, so that they keep up while a large one runs. */
#include "importer/service/upkeep.h"

#include "base/log.h"
#include "index/upkeep.h"

enum {
    /* Other processes change stores too, and send no nudge. */
    LOOK_MICROSECONDS = 2 * G_USEC_PER_SEC,
    AFTER_FAILURE_MICROSECONDS = 60 * G_USEC_PER_SEC,
};

typedef struct {
    upkeep *owner;
    index_upkeep_scope scope;
    GThread *thread;
} keeper;

struct upkeep {
    const char *data;
    index_options options;
    keeper keepers[2];
    GMutex mutex;
    GCond changed;
    bool nudged;
};

static bool tend_stores(const keeper *self) {
    g_auto(GStrv) names = store_names(self->owner->data);
    bool all_well = true;
    for (char **name = names; *name && !*self->owner->options.stop; name++) {
        ld_error error;
        g_autoptr(store) target = store_open(self->owner->data, *name, STORE_READ, NULL);
        if (target && !index_upkeep(target, self->scope, &self->owner->options, &error) &&
            error.status != LD_CANCELLED) {
            ld_warn("cannot merge the store %s: %s", *name, error.message);
            all_well = false;
        }
    }
    return all_well;
}

static void *keep(void *argument) {
    const keeper *self = argument;
    upkeep *owner = self->owner;
    while (!*owner->options.stop) {
        bool well = tend_stores(self);
        bool eager = well && self->scope == INDEX_UPKEEP_SMALL;
        int64_t until =
            g_get_monotonic_time() + (well ? LOOK_MICROSECONDS : AFTER_FAILURE_MICROSECONDS);
        g_mutex_lock(&owner->mutex);
        while (!*owner->options.stop && !(eager && owner->nudged) &&
               g_cond_wait_until(&owner->changed, &owner->mutex, until))
            continue;
        owner->nudged &= !eager;
        g_mutex_unlock(&owner->mutex);
    }
    return NULL;
}

upkeep *upkeep_start(const char *data, const ld_settings *settings, const atomic_bool *stop) {
    upkeep *self = g_new0(upkeep, 1);
    self->data = data;
    self->options = index_options_from(settings);
    self->options.stop = stop;
    g_mutex_init(&self->mutex);
    g_cond_init(&self->changed);
    for (size_t i = 0; i < G_N_ELEMENTS(self->keepers); i++) {
        self->keepers[i] = (keeper){self, i ? INDEX_UPKEEP_ALL : INDEX_UPKEEP_SMALL, NULL};
        self->keepers[i].thread = g_thread_new("upkeep", keep, &self->keepers[i]);
    }
    return self;
}

void upkeep_nudge(upkeep *self) {
    g_mutex_lock(&self->mutex);
    self->nudged = true;
    g_cond_broadcast(&self->changed);
    g_mutex_unlock(&self->mutex);
}

void upkeep_join(upkeep *self) {
    upkeep_nudge(self);
    for (size_t i = 0; i < G_N_ELEMENTS(self->keepers); i++)
        g_thread_join(self->keepers[i].thread);
    g_mutex_clear(&self->mutex);
    g_cond_clear(&self->changed);
    g_free(self);
}
