#include "importer/sources/revert.h"

#include "base/table.h"
#include "importer/sources/record.h"
#include "index/journal.h"
#include "store/sources.h"

#include <xxhash.h>

typedef struct {
    const char *source;
    index_change *change;
    uint32_t slot;
    int64_t commit_us;
    store_source before;
    ld_table edited; /* the hashes of the statements that were met */
    ld_buf scratch;
    bool failed;
    ld_error error;
} reversal;

/* An update may add a statement and take it away again. Only its first step tells what was there.
 */
static bool was_met(reversal *self, const journal_statement *statement) {
    if (!(statement->flags & JOURNAL_IN_EDIT))
        return false;
    self->scratch.size = 0;
    ld_put_quad(&self->scratch, &statement->quad);
    XXH128_hash_t hash = XXH3_128bits(self->scratch.data, self->scratch.size);
    bool *met = ld_table_add(&self->edited, (ld_span){(const char *)&hash, sizeof hash});
    bool was = *met;
    *met = true;
    return was;
}

static bool undo_entry(void *context, journal_entry *entry) {
    reversal *self = context;
    if (entry->place.time_us != self->commit_us)
        return false;
    index_feed *feed = index_change_feed(self->change, 0);
    for (journal_statement step = {0}; !self->failed && journal_next_statement(entry, &step);)
        if (!(step.flags & JOURNAL_OF_PART) &&
            ld_span_equal(step.source, ld_span_of(self->source)) && !was_met(self, &step))
            self->failed = !(step.flags & JOURNAL_CAME ? index_feed_remove : index_feed_add)(
                feed, self->slot, &step.quad, &self->error);
    return !self->failed;
}

static bool find_last_change(reversal *self, catalog_txn *txn, ld_error *error) {
    ld_span source = ld_span_of(self->source);
    if (!store_source_get(txn, source, &self->before))
        return ld_fail(error, LD_NOT_FOUND, "there is no source %s", self->source);
    self->commit_us = journal_last_change(txn, source);
    if (!self->commit_us)
        return ld_fail(error, LD_NOT_FOUND, "%s has no earlier version", self->source);
    return journal_has_commit(txn, self->commit_us) ||
           ld_fail(error, LD_NOT_FOUND,
                   "the earlier version of %s is not kept, since its last change was too long ago "
                   "or too large for the [changes] settings, or held what is now withheld",
                   self->source);
}

static bool feed_reversal(reversal *self, store *target, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn || !find_last_change(self, txn, error))
        return false;
    self->slot = index_change_add(self->change, ld_span_of(self->source), INDEX_APPEND,
                                  self->before.accepted_us);
    journal_scan(txn, (journal_place){.time_us = self->commit_us}, undo_entry, self);
    return self->failed ? ld_fail_as(error, &self->error) : catalog_check(txn, error);
}

static void record_reversal(void *context, catalog_txn *txn) {
    const reversal *self = context;
    const index_outcome *outcome = index_change_outcome(self->change, self->slot);
    store_source stored;
    store_source_get(txn, ld_span_of(self->source), &stored);
    stored.reverted = !self->before.reverted;
    store_source_put(txn, ld_span_of(self->source), &stored);
    g_auto(source_record) record = {0};
    record_get(txn, self->source, &record);
    record_add_event(&record, &(history_event){.time_us = g_get_real_time(),
                                               .result = HISTORY_REVERTED,
                                               .quads = (int64_t)outcome->quads,
                                               .added = (int64_t)outcome->added,
                                               .removed = (int64_t)outcome->removed});
    record_put(txn, self->source, &record);
}

bool revert_source(store *target, const index_options *options, const char *source,
                   index_outcome *outcome, ld_error *error) {
    g_autoptr(index_change) change = index_change_new(target, options, error);
    /* The preview keeps other writers out, so the change that is found stays the last. */
    STORE_SNAPSHOT current = change ? index_change_preview(change, error) : NULL;
    reversal self = {.source = source, .change = change, .edited = LD_TABLE_OF(bool)};
    bool fed = current && feed_reversal(&self, target, error);
    ld_table_free(&self.edited);
    ld_buf_free(&self.scratch);
    if (!fed || !index_change_commit(change, record_reversal, &self, error))
        return false;
    *outcome = *index_change_outcome(change, self.slot);
    return true;
}

void revert_json(const char *source, const index_outcome *outcome, ld_json *json) {
    ld_json_object(json, NULL);
    ld_json_text(json, "source", source);
    ld_json_int(json, "quads", (int64_t)outcome->quads);
    ld_json_int(json, "added", (int64_t)outcome->added);
    ld_json_int(json, "removed", (int64_t)outcome->removed);
    ld_json_end_object(json);
}
