#include "index/renew.h"

#include "base/log.h"
#include "base/notify.h"
#include "base/parallel.h"
#include "base/stop.h"
#include "index/changelog.h"
#include "index/upkeep.h"
#include "store/renewal.h"
#include "store/rows.h"
#include "store/sources.h"

enum {
    RUN_ROWS = 4096,
    REPORT_SECONDS = 3
};

#define NO_SLOT UINT32_MAX

typedef struct {
    const char *name;
    bool salvages;
    bool is_asked_for;
    index_options options;
    index_commit_hook *hook; /* or NULL */
    void *hook_context;
    bool lost_records;
    store_renewal renewal;
    index_change *change;
    catalog_txn *old_catalog;

    const renewal_segment *reading;
    atomic_uint_least64_t next_doc;
    atomic_bool failed;

    _Atomic(const char *) stage;
    atomic_uint permille;
    GAsyncQueue *finished;

    GMutex lock;       /* guards the rest, and the old catalog */
    GHashTable *slots; /* of each source */
    ld_error error;
} renewer;

static void *report_progress(void *context) {
    renewer *self = context;
    do {
        ld_notify_starting();
        const char *stage = self->stage;
        if (stage && self->permille)
            ld_log("%s: %s, %u%%", self->name, stage, self->permille / 10);
        else if (stage)
            ld_log("%s: %s", self->name, stage);
    } while (!g_async_queue_timeout_pop(self->finished, (guint64)REPORT_SECONDS * G_USEC_PER_SEC));
    return NULL;
}

static void enter_stage(renewer *self, const char *stage) {
    self->permille = 0;
    self->stage = stage;
}

static uint32_t slot_of(renewer *self, ld_span source) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->lock);
    g_autofree char *name = ld_span_dup(source);
    void *known = NULL;
    if (g_hash_table_lookup_extended(self->slots, name, NULL, &known))
        return GPOINTER_TO_UINT(known);
    store_source old;
    store_source_get(self->old_catalog, source, &old);
    uint32_t slot =
        old.removed ? NO_SLOT : index_change_add(self->change, source, INDEX_REPLACE, 0);
    g_hash_table_insert(self->slots, g_steal_pointer(&name), GUINT_TO_POINTER(slot));
    return slot;
}

/* A segment whose own summary is damaged is known by its properties, which end with a space. */
static bool holds_summaries(const segment *file) {
    if (segment_summarise(file).bytes)
        return segment_summarise(file).shelf == STORE_DOCUMENTS;
    ld_span property = row_symbol_at(file, 0).text;
    ld_damage_forget();
    return !property.size || property.data[property.size - 1] == ' ';
}

/* For a row that may have been deleted: a subject has one live row, most likely its newest. */
static bool is_superseded(const renewer *self, ld_span subject) {
    const GArray *segments = self->renewal.segments;
    for (guint i = 0; i < segments->len; i++) {
        const renewal_segment *other = &g_array_index(segments, renewal_segment, i);
        if ((other <= self->reading && !other->deletions_known) ||
            holds_summaries(other->view.segment))
            continue;
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, other->view.segment, SECTION_SUBJECTS);
        bool live = dictionary_find(&subjects, subject) &&
                    !store_is_deleted(&other->view, subjects.ordinal);
        ld_damage_forget();
        if (live)
            return true;
    }
    return false;
}

/* One thread's reading of one segment. */
typedef struct {
    renewer *owner;
    index_feed *feed;
    row_reader *rows;
    uint32_t source, slot; /* the last that was met */
    ld_error error;
} copier;

/* Damage ends the row, since the reader may have lost its place. */
static bool give_up_row(copier *self) {
    if (!self->owner->salvages)
        return ld_damage_check(&self->error);
    row_reader_free(self->rows);
    ld_damage_forget();
    self->rows = row_reader_new();
    return true;
}

static bool copy_row(copier *self, uint32_t doc) {
    const renewal_segment *old = self->owner->reading;
    uint32_t count = row_open(self->rows, old->view.segment, doc)->stated_count;
    ld_span subject = row_subject(self->rows);
    if (!ld_damage_check(NULL))
        return give_up_row(self);
    if (!old->deletions_known && is_superseded(self->owner, subject))
        return true;
    row_statement statement;
    for (uint32_t i = 0; i < count && row_next(self->rows, &statement); i++) {
        ld_quad quad;
        ld_span source;
        row_resolve(self->rows, &statement, &quad, &source);
        /* A node or literal that is lost costs only the statements that name it. */
        if (!ld_damage_check(NULL)) {
            if (!self->owner->salvages)
                break;
            ld_damage_forget();
            continue;
        }
        if (statement.source != self->source)
            self->slot = slot_of(self->owner, source);
        self->source = statement.source;
        if (self->slot != NO_SLOT && !index_feed_add(self->feed, self->slot, &quad, &self->error))
            return false;
    }
    return ld_damage_check(NULL) || give_up_row(self);
}

static void copy_runs(void *context, unsigned number) {
    renewer *self = context;
    const store_view *view = &self->reading->view;
    copier mine = {
        self, index_change_feed(self->change, number), row_reader_new(), ROW_NO_NODE, NO_SLOT, {0}};
    bool well = true;
    for (uint64_t first; well && !self->failed &&
                         (first = atomic_fetch_add(&self->next_doc, RUN_ROWS)) < view->row_count;) {
        well = ld_may_go_on(self->options.stop, &mine.error);
        for (uint32_t doc = (uint32_t)first; well && doc < MIN(first + RUN_ROWS, view->row_count);
             doc++)
            well = store_is_deleted(view, doc) || copy_row(&mine, doc);
    }
    row_reader_free(mine.rows);
    if (!well && !atomic_exchange(&self->failed, true))
        self->error = mine.error;
}

static bool copy_statements(renewer *self, ld_error *error) {
    g_autoptr(catalog_txn) txn = self->old_catalog = catalog_read(self->renewal.old, error);
    if (!txn)
        return false;
    const GArray *segments = self->renewal.segments;
    for (guint i = 0; i < segments->len && !self->failed; i++) {
        self->permille = 1000 * i / segments->len;
        self->reading = &g_array_index(segments, renewal_segment, i);
        self->next_doc = 0;
        if (!holds_summaries(self->reading->view.segment))
            ld_run_parallel(
                MIN(self->options.threads, self->reading->view.row_count / RUN_ROWS + 1), copy_runs,
                self);
    }
    return self->failed ? ld_fail_as(error, &self->error) : catalog_check(txn, error);
}

static bool fill(renewer *self, ld_error *error) {
    enter_stage(self, "reading statements");
    const GArray *segments = self->renewal.segments;
    for (guint i = 0; self->salvages && i < segments->len; i++)
        self->options.may_have_dead_rows |=
            !g_array_index(segments, renewal_segment, i).deletions_known;
    /* Only such rows can have withheld statements. */
    if (self->options.may_have_dead_rows &&
        !withheld_copy(self->renewal.old, self->renewal.fresh, error))
        return false;
    g_autoptr(index_change) change = self->change =
        index_change_new(self->renewal.fresh, &self->options, error);
    if (!change || !copy_statements(self, error))
        return false;
    enter_stage(self, "indexing");
    return index_change_commit(change, NULL, NULL, error);
}

static void adjust_catalog(void *context, catalog_txn *txn, uint64_t commit) {
    const renewer *self = context;
    changelog_restart(txn, commit);
    /* What a repair loses is not listed, nor is anything from before format 2. */
    if (self->salvages || !journal_get(txn).newest_us)
        journal_leave_gap(txn);
    if (self->hook)
        self->hook(self->hook_context, txn);
}

static bool rebuild(renewer *self, ld_error *error) {
    if (!store_renewal_begin(&self->renewal, self->salvages, error) || !fill(self, error))
        return false;
    enter_stage(self, "merging and ranking");
    return index_upkeep(self->renewal.fresh, INDEX_UPKEEP_ALL, &self->options, error) &&
           store_renewal_commit(&self->renewal, self->salvages, adjust_catalog, self, error);
}

/* A store that cannot be read is left to whatever meets it next. */
static bool is_due_to_migrate(const char *data, const char *name) {
    g_autoptr(store) target = store_open(data, name, STORE_READ, NULL);
    g_autoptr(catalog_txn) txn =
        target && !store_is_read_only(target) ? catalog_read(target, NULL) : NULL;
    bool is_old = txn && catalog_is_of_format_1(txn);
    STORE_SNAPSHOT snapshot = txn && !is_old ? store_snapshot_take(target, NULL) : NULL;
    ld_damage_forget();
    return is_old || (snapshot && snapshot->outdated);
}

static bool renew(renewer *self, const char *data, ld_error *error) {
    g_autoptr(GHashTable) slots = self->slots =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GAsyncQueue) finished = self->finished = g_async_queue_new();
    self->options.permille = &self->permille;
    self->options.journal = (journal_limits){0};
    self->options.is_renewal = true;
    g_mutex_init(&self->lock);
    GThread *reporter = g_thread_new("progress", report_progress, self);
    bool done = store_renewal_lock(&self->renewal, data, self->name, error);
    /* Another process may have migrated it while this one waited. */
    if (done && (self->salvages || self->is_asked_for || is_due_to_migrate(data, self->name))) {
        if (!self->salvages && !self->is_asked_for)
            ld_log("%s: migrating the store to the current format", self->name);
        done = rebuild(self, error);
    }
    self->lost_records = self->renewal.lost_records;
    store_renewal_end(&self->renewal);
    g_async_queue_push(finished, self);
    g_thread_join(reporter);
    g_mutex_clear(&self->lock);
    ld_damage_forget();
    return done;
}

bool index_migrate(const char *data, const char *name, const index_options *options,
                   ld_error *error) {
    ld_error cause;
    return !is_due_to_migrate(data, name) ||
           renew(&(renewer){.name = name, .options = *options}, data, &cause) ||
           ld_fail(error, cause.status, "cannot migrate the store \"%s\": %s", name, cause.message);
}

bool index_renew(const char *data, const char *name, const index_options *options,
                 ld_error *error) {
    return renew(&(renewer){.name = name, .is_asked_for = true, .options = *options}, data, error);
}

bool index_salvage(const char *data, const char *name, const index_options *options,
                   index_commit_hook *hook, void *context, bool *lost_records, ld_error *error) {
    renewer self = {
        .name = name, .salvages = true, .options = *options, .hook = hook, .hook_context = context};
    bool done = renew(&self, data, error);
    *lost_records = self.lost_records;
    return done;
}
