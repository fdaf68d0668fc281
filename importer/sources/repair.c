#include "importer/sources/repair.h"

#include "importer/sources/bodies.h"
#include "importer/sources/reparse.h"
#include "index/renew.h"
#include "store/damage.h"
#include "store/sources.h"

static GPtrArray *new_list(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

bool repair_examine(const char *data, store *target, const index_options *options,
                    store_inventory *inventory, GPtrArray *faults, ld_error *error) {
    if (!index_check(target, options, inventory, faults, error))
        return false;
    bodies_check(target, false, faults);
    if (!faults->len)
        store_damage_clear(data, store_name(target));
    return true;
}

void repair_report_clear(repair_report *report) {
    g_clear_pointer(&report->incomplete, g_ptr_array_unref);
    g_clear_pointer(&report->lost_bodies, g_ptr_array_unref);
    g_clear_pointer(&report->lost_held_bodies, g_ptr_array_unref);
    g_clear_pointer(&report->lost_schedules, g_ptr_array_unref);
}

static bool needs_salvage(const char *data, const char *name, const index_options *options,
                          bool *needed, ld_error *error) {
    ld_error cause;
    g_autoptr(store) target = store_open(data, name, STORE_READ, &cause);
    g_auto(store_inventory) inventory = {0};
    g_autoptr(GPtrArray) faults = new_list();
    bool looked = target && index_check(target, options, &inventory, faults, &cause);
    ld_damage_forget();
    *needed = !looked || faults->len;
    return looked || cause.status == LD_DAMAGED || ld_fail_as(error, &cause);
}

/* A ledger that has lost entries cannot be told from a whole one, so each is made anew. */
static void forget_positions(catalog_txn *txn) {
    g_autoptr(GPtrArray) sources = new_list();
    record_list(txn, NULL, SIZE_MAX, sources);
    for (guint i = 0; i < sources->len; i++) {
        g_auto(source_record) record = {0};
        if (record_get(txn, sources->pdata[i], &record) && record_is_harvested(&record)) {
            record.etag = NULL;
            record_put(txn, sources->pdata[i], &record);
        }
    }
}

static void mend_schedules(void *report, catalog_txn *txn) {
    record_mend_due(txn, ((repair_report *)report)->lost_schedules);
    forget_positions(txn);
}

/* Without its validators, the next refresh gets the whole body. */
static bool forget_validators(store *target, const GPtrArray *sources, ld_error *error) {
    catalog_txn *txn = catalog_write(target, error);
    for (guint i = 0; txn && i < sources->len; i++) {
        g_auto(source_record) record = {0};
        if (record_get(txn, sources->pdata[i], &record)) {
            record.etag = record.modified = NULL;
            record_put(txn, sources->pdata[i], &record);
        }
    }
    return txn && catalog_commit(txn, error);
}

static bool drop_damaged_bodies(store *target, repair_report *report, ld_error *error) {
    g_autoptr(GPtrArray) faults = new_list();
    bodies_check(target, false, faults);
    if (!faults->len)
        return true;
    report->was_damaged = true;
    catalog_txn *txn = catalog_read(target, error);
    if (!txn)
        return false;
    g_autoptr(GPtrArray) sources = new_list();
    record_list(txn, NULL, SIZE_MAX, sources);
    if (!catalog_finish(txn, error))
        return false;
    for (guint i = 0; i < sources->len; i++) {
        if (body_is_damaged(target, sources->pdata[i], false))
            g_ptr_array_add(report->lost_bodies, g_strdup(sources->pdata[i]));
        if (body_is_damaged(target, sources->pdata[i], true))
            g_ptr_array_add(report->lost_held_bodies, g_strdup(sources->pdata[i]));
    }
    if (!forget_validators(target, report->lost_bodies, error))
        return false;
    bodies_check(target, true, faults);
    return true;
}

static bool note_if_incomplete(void *sources, ld_span url, const store_source *source) {
    if (source->incomplete)
        g_ptr_array_add(sources, ld_span_dup(url));
    return true;
}

static bool list_incomplete(store *target, GPtrArray *sources, ld_error *error) {
    catalog_txn *txn = catalog_read(target, error);
    g_ptr_array_set_size(sources, 0);
    if (txn)
        store_sources_scan(txn, LD_SPAN(""), LD_SPAN(""), note_if_incomplete, sources);
    return txn && catalog_finish(txn, error);
}

bool repair_store(const char *data, const char *name, const ld_settings *settings,
                  const atomic_bool *stop, repair_report *report, ld_error *error) {
    *report = (repair_report){.incomplete = new_list(),
                              .lost_bodies = new_list(),
                              .lost_held_bodies = new_list(),
                              .lost_schedules = new_list()};
    index_options options = index_options_from(settings);
    options.stop = stop;
    if (!needs_salvage(data, name, &options, &report->was_damaged, error))
        return false;
    bool sound = report->was_damaged ? index_salvage(data, name, &options, mend_schedules, report,
                                                     &report->lost_records, error)
                                     : index_migrate(data, name, &options, error);
    g_autoptr(store) target = sound ? store_open(data, name, STORE_READ, error) : NULL;
    if (!target || !drop_damaged_bodies(target, report, error) ||
        !list_incomplete(target, report->incomplete, error))
        return false;
    store_damage_clear(data, name);
    reparse_totals totals = {0};
    if (report->incomplete->len &&
        !reparse_sources(data, settings, target, report->incomplete, stop, &totals, error))
        return false;
    report->restored = totals.reparsed;
    return list_incomplete(target, report->incomplete, error);
}
