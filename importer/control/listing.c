#include "importer/control/listing.h"

#include "base/url.h"

typedef enum {
    ANY_STATE,
    HELD,
    FAILING,
    SCHEDULED,
    UNSCHEDULED,
    HARVESTED,
    INCOMPLETE,
    REVERTED,
} source_state;
static const char *const state_names[] = {
    "", "held", "failing", "scheduled", "unscheduled", "harvested", "incomplete", "reverted"};

/* -1 for an unknown name. */
static int state_named(const char *name) {
    int state = G_N_ELEMENTS(state_names) - 1;
    while (state >= 0 && strcmp(state_names[state], name ? name : "") != 0)
        state--;
    return state;
}

bool sources_check_state(const char *name, ld_error *error) {
    return state_named(name) >= 0 || ld_fail(error, LD_USAGE, "state must be " SOURCES_STATES);
}

typedef struct {
    catalog_txn *txn;
    const sources_page *page;
    source_state state;
    GHashTable *troubled; /* those that came first, and must not come again */
    GPtrArray *chosen;
    size_t seen;
} selection;

static bool is_stored(catalog_txn *txn, const char *url, store_source *stored) {
    if (store_source_get(txn, ld_span_of(url), stored) && !stored->removed)
        return true;
    *stored = (store_source){0};
    return false;
}

static bool is_in_state(const selection *self, const char *url) {
    store_source stored;
    g_auto(source_record) record = {0};
    is_stored(self->txn, url, &stored);
    record_get(self->txn, url, &record);
    const bool is[] = {
        [ANY_STATE] = true,
        [HELD] = sources_trouble(&record) == ALARM_HELD,
        [FAILING] = sources_trouble(&record) == ALARM_FAILING,
        [SCHEDULED] = record.every_ms != 0,
        [UNSCHEDULED] = !record.every_ms,
        [HARVESTED] = record_is_harvested(&record),
        [INCOMPLETE] = stored.incomplete,
        [REVERTED] = stored.reverted,
    };
    return is[self->state];
}

static bool is_full(const selection *self) {
    return self->chosen->len >= self->page->limit;
}

static bool is_narrowed(const selection *self) {
    return self->page->prefix || self->page->contains || self->state;
}

static void consider(selection *self, const char *url) {
    const sources_page *page = self->page;
    if ((page->prefix && !g_str_has_prefix(url, page->prefix)) ||
        (page->contains && !strcasestr(url, page->contains)) ||
        (self->state && !is_in_state(self, url)))
        return;
    if (self->seen++ >= page->offset && !is_full(self))
        g_ptr_array_add(self->chosen, g_strdup(url));
}

static bool consider_stored(void *context, ld_span url, G_GNUC_UNUSED const store_source *source) {
    selection *self = context;
    g_autofree char *name = ld_span_dup(url);
    if (!g_hash_table_contains(self->troubled, name))
        consider(self, name);
    /* The store knows its whole total, but not that of a part. */
    return is_narrowed(self) || !is_full(self);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_alarm(void *sources, ld_span source, G_GNUC_UNUSED source_alarm state,
                       G_GNUC_UNUSED int64_t succeeded_us) {
    g_ptr_array_add(sources, ld_span_dup(source));
}

/* Returns how many of them have nothing stored. */
static size_t select_troubled(selection *self) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    record_list_held(self->txn, 0, SIZE_MAX, sources);
    g_ptr_array_sort(sources, by_text);
    record_scan_alarms(self->txn, list_alarm, sources);
    size_t unstored = 0;
    for (guint i = 0; i < sources->len; i++) {
        if (!g_hash_table_add(self->troubled, g_strdup(sources->pdata[i])))
            continue;
        consider(self, sources->pdata[i]);
        unstored += !is_stored(self->txn, sources->pdata[i], &(store_source){0});
    }
    return unstored;
}

static void select_all(selection *self) {
    bool only_troubled = self->state == HELD || self->state == FAILING;
    size_t unstored = only_troubled || self->page->troubled_first ? select_troubled(self) : 0;
    if (only_troubled)
        return;
    store_sources_scan(self->txn, ld_span_of(self->page->prefix), LD_SPAN(""), consider_stored,
                       self);
    if (!is_narrowed(self))
        self->seen = store_totals_get(self->txn).sources + unstored;
    g_autoptr(GPtrArray) scheduled = g_ptr_array_new_with_free_func(g_free);
    record_list_due(self->txn, INT64_MAX, SIZE_MAX, scheduled);
    g_ptr_array_sort(scheduled, by_text);
    for (guint i = 0; i < scheduled->len; i++) {
        const char *url = scheduled->pdata[i];
        if (!g_hash_table_contains(self->troubled, url) &&
            !is_stored(self->txn, url, &(store_source){0}))
            consider(self, url);
    }
}

size_t sources_visit(catalog_txn *txn, const sources_page *page, sources_visitor *visit,
                     void *context) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) troubled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    selection self = {txn, page, MAX(state_named(page->state), 0), troubled, chosen, 0};
    store_source stored;
    g_auto(source_record) record = {0};
    g_autofree char *tidied = page->url ? ld_url_source(page->url, NULL) : NULL;
    const char *url = tidied && !is_stored(txn, page->url, &stored) ? tidied : page->url;
    if (!url)
        select_all(&self);
    else if (is_stored(txn, url, &stored) || record_get(txn, url, &record))
        consider(&self, url);
    for (guint i = 0; i < chosen->len; i++) {
        record_clear(&record);
        is_stored(txn, chosen->pdata[i], &stored);
        record_get(txn, chosen->pdata[i], &record);
        visit(context, chosen->pdata[i], &stored, &record);
    }
    return self.seen;
}
