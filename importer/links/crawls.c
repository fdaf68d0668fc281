/* "crawl" maps a crawl's key to 8 bytes of period, 8 of due time (0 for none) and its plan.
 * "crawl_run" maps a job's id, in decimal, to that key. */
#include "importer/links/crawls.h"

#include "base/reader.h"
#include "importer/links/pages.h"
#include "importer/sources/record.h"

enum {
    PAGES_A_COMMIT = 50000
};

typedef struct {
    int64_t every_ms, due_ms;
    ld_span plan;
} crawl_record;

static ld_span key_span(const uint64_t *crawl) {
    return (ld_span){(const char *)crawl, sizeof *crawl};
}

static crawl_record record_of(ld_span value) {
    ld_reader reader = ld_reader_of(value);
    crawl_record record = {.every_ms = (int64_t)ld_read_u64(&reader)};
    record.due_ms = (int64_t)ld_read_u64(&reader);
    record.plan = ld_read_rest(&reader);
    return record;
}

static crawl_record get_record(catalog_txn *txn, uint64_t crawl) {
    ld_span value = LD_SPAN("");
    catalog_get(txn, "crawl", key_span(&crawl), &value);
    return record_of(value);
}

static void put_schedule(catalog_txn *txn, uint64_t crawl, int64_t every_ms, ld_span plan) {
    g_auto(ld_buf) value = {0};
    ld_buf_put_u64(&value, (uint64_t)every_ms);
    ld_buf_put_u64(&value, every_ms ? (uint64_t)(g_get_real_time() / 1000 + every_ms) : 0);
    ld_buf_put_span(&value, plan);
    catalog_put(txn, "crawl", key_span(&crawl), ld_buf_span(&value));
}

bool crawls_note_run(store *target, int64_t run, const crawl_plan *plan, ld_error *error) {
    catalog_txn *txn = catalog_write(target, error);
    if (!txn)
        return false;
    uint64_t crawl = crawl_plan_key(plan);
    crawl_record old = get_record(txn, crawl);
    g_autofree char *text = plan->every_ms > 0 ? crawl_plan_write(plan) : NULL;
    if (plan->every_ms)
        put_schedule(txn, crawl, MAX(plan->every_ms, 0), ld_span_of(text));
    else
        put_schedule(txn, crawl, old.every_ms, old.plan);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, run);
    catalog_put(txn, "crawl_run", ld_span_of(id), key_span(&crawl));
    return catalog_commit(txn, error);
}

bool crawls_find(store *target, const char *run, uint64_t *crawl, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    ld_span value;
    if (!catalog_get(txn, "crawl_run", ld_span_of(run), &value) || value.size != sizeof *crawl)
        return catalog_check(txn, error) &&
               ld_fail(error, LD_NOT_FOUND, "the store %s has no crawl %s", store_name(target),
                       run);
    *crawl = ld_load_u64(value.data);
    return true;
}

typedef struct {
    GPtrArray *plans;
    int64_t first_ms;
} due_listing;

static bool list_if_due(void *context, ld_span key G_GNUC_UNUSED, ld_span value) {
    due_listing *list = context;
    crawl_record record = record_of(value);
    if (record.due_ms)
        list->first_ms = MIN(list->first_ms, record.due_ms);
    if (record.due_ms && record.due_ms <= g_get_real_time() / 1000)
        g_ptr_array_add(list->plans, ld_span_dup(record.plan));
    return true;
}

bool crawls_list_due(store *target, GPtrArray *plans, int64_t *first_ms, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    due_listing list = {plans, INT64_MAX};
    if (txn)
        catalog_scan(txn, "crawl", LD_SPAN(""), LD_SPAN(""), list_if_due, &list);
    *first_ms = list.first_ms;
    return txn && catalog_check(txn, error);
}

static bool list_crawl(void *crawls, ld_span key, ld_span value G_GNUC_UNUSED) {
    g_array_append_vals(crawls, key.data, 1);
    return true;
}

bool crawls_follow_clock(catalog_txn *txn, int64_t now_ms) {
    g_autoptr(GArray) crawls = g_array_new(false, false, sizeof(uint64_t));
    catalog_scan(txn, "crawl", LD_SPAN(""), LD_SPAN(""), list_crawl, crawls);
    bool changed = false;
    for (guint i = 0; i < crawls->len; i++) {
        uint64_t crawl = g_array_index(crawls, uint64_t, i);
        crawl_record record = get_record(txn, crawl);
        if (record.due_ms > now_ms + record.every_ms) {
            put_schedule(txn, crawl, record.every_ms, record.plan);
            changed = true;
        }
    }
    return changed;
}

bool crawls_unschedule(store *target, uint64_t crawl, ld_error *error) {
    catalog_txn *txn = catalog_write(target, error);
    if (txn)
        put_schedule(txn, crawl, 0, LD_SPAN(""));
    return txn && catalog_commit(txn, error);
}

bool crawls_get_period(store *target, uint64_t crawl, int64_t *every_ms, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    *every_ms = txn ? get_record(txn, crawl).every_ms : 0;
    return txn && catalog_check(txn, error);
}

bool crawls_set_period(store *target, uint64_t crawl, int64_t every_ms, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_write(target, error);
    if (!txn)
        return false;
    crawl_record old = get_record(txn, crawl);
    if (!old.every_ms)
        return ld_fail(error, LD_USAGE, "this crawl has no schedule; start it again with one");
    put_schedule(txn, crawl, every_ms, old.plan);
    return catalog_commit(g_steal_pointer(&txn), error);
}

typedef struct {
    catalog_txn *txn;
    uint64_t crawl;
    GArray *others;
    GPtrArray *found;
    size_t documents;
} listing;

static bool list_other(void *context, ld_span key, ld_span value G_GNUC_UNUSED) {
    listing *list = context;
    if (!ld_span_equal(key, key_span(&list->crawl)))
        g_array_append_vals(list->others, key.data, 1);
    return true;
}

/* A load is the one event that has no job. */
static bool was_asked_for(catalog_txn *txn, const char *source) {
    g_auto(source_record) record = {0};
    bool asked = record_get(txn, source, &record) && record.url;
    for (size_t i = 0; i < record.event_count; i++)
        asked |= !record.events[i].job;
    return asked;
}

static bool list_if_own(void *context, ld_span url, const crawled_page *page) {
    listing *list = context;
    list->documents += page->source.size > 0;
    crawled_page other;
    for (guint i = 0; i < list->others->len; i++)
        if (page_get(list->txn, g_array_index(list->others, uint64_t, i), url, &other) &&
            other.source.size)
            return true;
    g_autofree char *source = ld_span_dup(page->source);
    if (*source && !was_asked_for(list->txn, source))
        g_ptr_array_add(list->found, g_steal_pointer(&source));
    return true;
}

bool crawls_list_own(store *target, uint64_t crawl, GPtrArray *sources, size_t *shared,
                     ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(uint64_t));
    listing list = {txn, crawl, others, sources, 0};
    guint before = sources->len;
    catalog_scan(txn, "crawl", LD_SPAN(""), LD_SPAN(""), list_other, &list);
    pages_scan(txn, crawl, list_if_own, &list);
    *shared += list.documents - (sources->len - before);
    return catalog_check(txn, error);
}

static bool list_page(void *found, ld_span url, const crawled_page *page G_GNUC_UNUSED) {
    g_ptr_array_add(found, ld_span_dup(url));
    return ((GPtrArray *)found)->len < PAGES_A_COMMIT;
}

static bool list_run(void *context, ld_span key, ld_span value) {
    listing *list = context;
    if (ld_span_equal(value, key_span(&list->crawl)))
        g_ptr_array_add(list->found, ld_span_dup(key));
    return true;
}

static void forget_runs(catalog_txn *txn, uint64_t crawl) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
    catalog_scan(txn, "crawl_run", LD_SPAN(""), LD_SPAN(""), list_run,
                 &(listing){.crawl = crawl, .found = runs});
    for (guint i = 0; i < runs->len; i++)
        catalog_delete(txn, "crawl_run", ld_span_of(runs->pdata[i]));
    catalog_delete(txn, "crawl", key_span(&crawl));
}

bool crawls_forget(store *target, uint64_t crawl, ld_error *error) {
    for (bool more = true; more;) {
        catalog_txn *txn = catalog_write(target, error);
        if (!txn)
            return false;
        g_autoptr(GPtrArray) urls = g_ptr_array_new_with_free_func(g_free);
        pages_scan(txn, crawl, list_page, urls);
        for (guint i = 0; i < urls->len; i++)
            page_delete(txn, crawl, ld_span_of(urls->pdata[i]));
        more = urls->len == PAGES_A_COMMIT;
        if (!more)
            forget_runs(txn, crawl);
        if (!catalog_commit(txn, error))
            return false;
    }
    return true;
}
