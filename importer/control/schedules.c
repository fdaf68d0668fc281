#include "importer/control/schedules.h"

#include "importer/control/requests.h"
#include "importer/links/crawls.h"
#include "importer/sources/rules.h"

#include <time.h>

bool schedule_parse_every(const char *text, int64_t *every_ms, ld_error *error) {
    ld_error cause;
    if (!ld_parse_setting(LD_SETTING_PERIOD, text, every_ms, &cause))
        return ld_fail(error, LD_USAGE, "every: %s", cause.message);
    if (!*every_ms)
        *every_ms = QUEUE_EVERY_NEVER;
    return *every_ms == QUEUE_EVERY_NEVER || *every_ms >= 1000 ||
           ld_fail(error, LD_USAGE, "every must be at least 1s, or never");
}

bool schedule_parse_at(schedule_text typed, int64_t *at, ld_error *error) {
    *at = 0;
    if (!typed.at)
        return true;
    struct tm time = {0};
    const char *rest = strptime(typed.at, "%H:%M", &time);
    if (!rest || *rest)
        return ld_fail(error, LD_USAGE, "at must be a time of day, such as 03:00");
    int64_t every_ms = 0;
    if (typed.every && !schedule_parse_every(typed.every, &every_ms, error))
        return false;
    *at = 1 + time.tm_hour * 60 + time.tm_min;
    return (every_ms > 0 && every_ms % (G_TIME_SPAN_DAY / 1000) == 0) ||
           ld_fail(error, LD_USAGE, "at needs every to be whole days or weeks, such as 1d");
}

char *schedule_format_at(int64_t at) {
    return at ? g_strdup_printf("%02d:%02d", (int)(at - 1) / 60, (int)(at - 1) % 60) : NULL;
}

static bool change_one(catalog_txn *txn, const char *typed, int64_t every_ms, int64_t at,
                       ld_error *error) {
    g_autofree char *source = request_source_named(typed, error);
    g_auto(source_record) record = {0};
    if (!source)
        return false;
    if (!record_get(txn, source, &record) || !record.url)
        return ld_fail(error, LD_NOT_FOUND, "%s has never been refreshed, so it has no schedule",
                       source);
    if (catalog_get(txn, "declared", ld_span_of(source), &(ld_span){0}))
        return ld_fail(error, LD_USAGE,
                       "%s is declared in the settings, so change its schedule there", source);
    record.every_ms = MAX(every_ms, 0);
    record.at = at;
    /* A refresh that was asked for earlier must not bring its own schedule back. */
    record.asked_us = MAX(record.asked_us, g_get_real_time());
    int64_t turn_ms = rules_next_turn(source, &record, g_get_real_time() / 1000);
    /* A stale source keeps its early second look. */
    record.due_ms = record.stale && record.due_ms ? MIN(record.due_ms, turn_ms) : turn_ms;
    record_put(txn, source, &record);
    return true;
}

bool schedule_change(store *target, const char *const *sources, schedule_text typed,
                     ld_error *error) {
    int64_t every_ms = 0;
    int64_t at = 0;
    if (!typed.every)
        return ld_fail(error, LD_USAGE, "a schedule needs every, such as 1d or never");
    if (!schedule_parse_every(typed.every, &every_ms, error) ||
        !schedule_parse_at(typed, &at, error))
        return false;
    g_autoptr(catalog_txn) txn = catalog_write(target, error);
    for (; txn && *sources; sources++)
        if (!change_one(txn, *sources, every_ms, at, error))
            return false;
    return txn && catalog_commit(g_steal_pointer(&txn), error);
}

bool schedule_change_crawl(store *target, const char *run, schedule_text typed, ld_error *error) {
    int64_t every_ms = 0;
    uint64_t crawl = 0;
    if (!typed.every || typed.at)
        return ld_fail(error, LD_USAGE, "a crawl's schedule needs every, and has no time of day");
    return schedule_parse_every(typed.every, &every_ms, error) &&
           crawls_find(target, run, &crawl, error) &&
           (every_ms == QUEUE_EVERY_NEVER ? crawls_unschedule(target, crawl, error)
                                          : crawls_set_period(target, crawl, every_ms, error));
}

void schedule_note_at(catalog_txn *txn, const char *source, int64_t at) {
    g_auto(source_record) record = {0};
    record_get(txn, source, &record);
    if (record.at != at) {
        record.at = at;
        record_put(txn, source, &record);
    }
}

bool schedule_has_any(store *target, bool *has_any, ld_error *error) {
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
    int64_t crawl_ms = INT64_MAX;
    g_autoptr(catalog_txn) txn =
        crawls_list_due(target, plans, &crawl_ms, error) ? catalog_read(target, error) : NULL;
    *has_any = txn && MIN(crawl_ms, record_first_due(txn)) != INT64_MAX;
    return txn && catalog_check(txn, error);
}
