#include "importer/sources/withholding.h"

#include "base/damage.h"
#include "base/log.h"
#include "base/prefixes.h"
#include "base/rdf/iri.h"
#include "base/table.h"
#include "base/text.h"
#include "base/times.h"
#include "importer/sources/reparse.h"
#include "index/change.h"
#include "store/sources.h"

#include <unistd.h>

enum {
    MOST_REMAINING = 100
};

static size_t item_count(const withholding_report *report) {
    return LD_BUF_COUNT(&report->items, withholding_item);
}

static withholding_item *item_at(const withholding_report *report, size_t index) {
    return &LD_BUF_ITEMS(&report->items, withholding_item)[index];
}

void withholding_report_clear(withholding_report *report) {
    for (size_t i = 0; i < item_count(report); i++) {
        g_ptr_array_unref(item_at(report, i)->sources);
        g_ptr_array_unref(item_at(report, i)->remaining);
    }
    g_clear_pointer(&report->load_again, g_ptr_array_unref);
    g_clear_pointer(&report->reverted, g_ptr_array_unref);
    ld_buf_free(&report->items);
    ld_arena_free(&report->text);
}

static bool add_item(void *context, withheld_rule rule, int64_t since_us) {
    withholding_report *report = context;
    rule.iri = ld_arena_copy(&report->text, rule.iri);
    *LD_BUF_PUSH(&report->items, withholding_item) =
        (withholding_item){rule, since_us, 0, g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func(g_free)};
    return true;
}

/* ---- Reading the request ---- */

static bool read_iri(const ld_prefixes *prefixes, const char *typed, ld_buf *out, ld_error *error) {
    ld_span text = ld_span_of(typed);
    ld_span_take(&text, LD_SPAN("\xEF\xBB\xBF"));
    text = ld_span_trim(text);
    out->size = 0;
    if (!ld_prefixes_expand(prefixes, text, out))
        ld_buf_put_span(out, text);
    ld_span iri = ld_buf_span(out);
    g_autofree char *shown = ld_printable(text);
    if (ld_span_starts(iri, LD_SPAN("_:")) || ld_span_starts(iri, LD_SPAN(LD_SKOLEM_PREFIX)))
        return ld_fail(error, LD_USAGE,
                       "%.200s is a blank node, which may have another label in the next version; "
                       "withhold its record, or the property that links to it",
                       shown);
    return (ld_iri_is_absolute(iri) && g_utf8_validate_len(iri.data, iri.size, NULL) &&
            !strpbrk(ld_buf_text(out), "<>\t\r\n")) ||
           ld_fail(error, LD_USAGE, "\"%.200s\" is not an absolute IRI or a prefixed name", shown);
}

static bool read_items(const ld_prefixes *prefixes, withheld_kind kind, const char *const *typed,
                       withholding_report *report, ld_error *error) {
    g_auto(ld_buf) iri = {0};
    g_auto(ld_table) seen = {0};
    for (; typed && *typed; typed++) {
        if (!read_iri(prefixes, *typed, &iri, error))
            return false;
        if (!ld_table_find(&seen, ld_buf_span(&iri)))
            add_item(report, (withheld_rule){kind, ld_buf_span(&iri)}, 0);
        ld_table_add(&seen, ld_buf_span(&iri));
    }
    return true;
}

static bool read_request(const withholding_request *request, withholding_report *report,
                         ld_error *error) {
    g_autoptr(ld_prefixes) prefixes = ld_prefixes_new(request->settings, error);
    return prefixes && read_items(prefixes, WITHHELD_RECORD, request->records, report, error) &&
           read_items(prefixes, WITHHELD_PROPERTY, request->properties, report, error) &&
           (item_count(report) || ld_fail(error, LD_USAGE, "name a record or a property"));
}

/* ---- Doing and listing ---- */

static void add_source(void *sources, ld_span source) {
    g_ptr_array_add(sources, ld_span_dup(source));
}

static void describe_items(catalog_txn *txn, withholding_report *report) {
    for (size_t i = 0; i < item_count(report); i++) {
        withholding_item *item = item_at(report, i);
        item->since_us = withheld_since(txn, item->rule);
        withheld_scan_sources(txn, item->rule, add_source, item->sources);
    }
}

bool withholding_list(store *target, withholding_report *report, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    withheld_scan(txn, WITHHELD_RECORD, add_item, report);
    withheld_scan(txn, WITHHELD_PROPERTY, add_item, report);
    describe_items(txn, report);
    return catalog_check(txn, error);
}

/* Freed with g_free. */
static withheld_rule *rules_of(const withholding_report *report) {
    withheld_rule *rules = g_new(withheld_rule, item_count(report));
    for (size_t i = 0; i < item_count(report); i++)
        rules[i] = item_at(report, i)->rule;
    return rules;
}

bool withholding_add(const withholding_request *request, withholding_report *report,
                     ld_error *error) {
    if (!read_request(request, report, error))
        return false;
    report->is_added = true;
    size_t count = item_count(report);
    g_autofree withheld_rule *rules = rules_of(report);
    g_autofree uint64_t *removed = g_new(uint64_t, count);
    index_options options = index_options_from(request->settings);
    options.stop = request->stop;
    if (!index_withhold(request->target, &options, rules, count, removed, error))
        return false;
    STORE_SNAPSHOT rows = store_snapshot_take(request->target, error);
    for (size_t i = 0; rows && i < count; i++) {
        item_at(report, i)->removed = removed[i];
        if (rules[i].kind == WITHHELD_RECORD)
            withheld_list_remains(rows, rules[i].iri, MOST_REMAINING,
                                  item_at(report, i)->remaining);
    }
    g_autoptr(catalog_txn) txn =
        rows && ld_damage_check(error) ? catalog_read(request->target, error) : NULL;
    if (txn)
        describe_items(txn, report);
    return txn && catalog_check(txn, error);
}

/* ---- Undoing ---- */

/* A removed source is marked too, since a revert may bring it back. */
static void mark_incomplete(catalog_txn *txn, const char *name, ld_table *seen,
                            withholding_report *report) {
    store_source source;
    if (ld_table_find(seen, ld_span_of(name)) || !store_source_get(txn, ld_span_of(name), &source))
        return;
    ld_table_add(seen, ld_span_of(name));
    source.incomplete = true;
    store_source_put(txn, ld_span_of(name), &source);
    if (!source.removed)
        g_ptr_array_add(source.reverted ? report->reverted : report->load_again, g_strdup(name));
}

static bool remove_rules(store *target, withholding_report *report, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_write(target, error);
    if (!txn)
        return false;
    describe_items(txn, report);
    g_auto(ld_table) seen = {0};
    for (size_t i = 0; i < item_count(report); i++) {
        const withholding_item *item = item_at(report, i);
        if (!item->since_us)
            return catalog_check(txn, error) &&
                   ld_fail(error, LD_NOT_FOUND,
                           "the %s %.*s is not withheld, so nothing was undone",
                           withholding_kind_name(item->rule.kind), LD_SPAN_ARGS(item->rule.iri));
        for (guint at = 0; at < item->sources->len; at++)
            mark_incomplete(txn, item->sources->pdata[at], &seen, report);
    }
    g_autofree withheld_rule *rules = rules_of(report);
    withheld_remove(txn, rules, item_count(report));
    return catalog_commit(g_steal_pointer(&txn), error);
}

static bool keep_incomplete(store *target, GPtrArray *sources, ld_error *error) {
    catalog_txn *txn = catalog_read(target, error);
    for (guint i = sources->len; txn && i-- > 0;) {
        store_source source;
        store_source_get(txn, ld_span_of(sources->pdata[i]), &source);
        if (!source.incomplete)
            g_ptr_array_remove_index(sources, i);
    }
    return txn && catalog_finish(txn, error);
}

bool withholding_undo(const withholding_request *request, withholding_report *report,
                      ld_error *error) {
    report->is_undone = true;
    report->load_again = g_ptr_array_new_with_free_func(g_free);
    report->reverted = g_ptr_array_new_with_free_func(g_free);
    store *target = request->target;
    /* A change that holds this lock has read the list for the last time. */
    int lock = read_request(request, report, error)
                   ? store_lock(target, STORE_LOCK_COMMIT, true, request->stop, error)
                   : -1;
    if (lock < 0)
        return false;
    bool removed = remove_rules(target, report, error);
    close(lock);
    guint lacking = report->load_again->len;
    reparse_totals totals;
    if (!removed ||
        !reparse_sources(request->data, request->settings, target, report->load_again,
                         request->stop, &totals, error) ||
        !keep_incomplete(target, report->load_again, error))
        return false;
    report->restored = lacking - report->load_again->len;
    return true;
}

/* ---- Reporting ---- */

const char *withholding_kind_name(withheld_kind kind) {
    return kind == WITHHELD_PROPERTY ? "property" : "record";
}

static void put_texts(ld_json *json, const char *key, const GPtrArray *texts) {
    ld_json_array(json, key);
    for (guint i = 0; i < texts->len; i++)
        ld_json_text(json, NULL, texts->pdata[i]);
    ld_json_end_array(json);
}

void withholding_json(const withholding_report *report, ld_json *json) {
    ld_json_object(json, NULL);
    ld_json_array(json, report->is_undone ? "undone" : "withheld");
    for (size_t i = 0; i < item_count(report); i++) {
        const withholding_item *item = item_at(report, i);
        ld_json_object(json, NULL);
        ld_json_span(json, "iri", item->rule.iri);
        ld_json_text(json, "kind", withholding_kind_name(item->rule.kind));
        ld_json_text(json, "since", ld_format_time(item->since_us / 1000).text);
        put_texts(json, "sources", item->sources);
        if (report->is_added) {
            ld_json_int(json, "removed", (int64_t)item->removed);
            put_texts(json, "remaining", item->remaining);
        }
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
    if (report->is_undone) {
        ld_json_int(json, "restored", (int64_t)report->restored);
        put_texts(json, "load_again", report->load_again);
        put_texts(json, "reverted", report->reverted);
    }
    ld_json_end_object(json);
}
