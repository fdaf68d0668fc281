/* A batch, step by step: recall what the store holds, read what has changed, judge it, commit. */
#include "importer/ingest.h"

#include "base/log.h"
#include "base/table.h"
#include "importer/batch/crew.h"
#include "importer/batch/guard.h"
#include "store/scratch.h"

#include <sys/stat.h>

typedef struct {
    ingester *owner;
    const ingest_batch *batch;
    ingest_progress *progress;
    import_job *jobs;
    store *target; /* both NULL if nothing is stored */
    index_change *change;
    bool notes_follow; /* the commit, as ingest_batch's `note` describes */
} batch_run;

ingester *ingester_new(const char *data, const ld_settings *settings, ld_error *error) {
    context_shelf *contexts = context_shelf_new(data, settings, error);
    if (!contexts)
        return NULL;
    ingester *self = g_new(ingester, 1);
    self->limits = (import_limits){
        .max_line = (uint64_t)ld_settings_number(settings, "import", "max_line"),
        .max_document = (uint64_t)ld_settings_number(settings, "import", "max_document"),
        .max_expansion = (uint64_t)ld_settings_number(settings, "import", "max_expansion"),
        .parser_memory = (uint64_t)ld_settings_number(settings, "import", "parser_memory")};
    self->options = index_options_from(settings);
    self->data = g_strdup(data);
    self->contexts = contexts;
    self->workers = worker_pool_new(&self->limits);
    return self;
}

void ingester_free(ingester *self) {
    worker_pool_free(self->workers);
    context_shelf_free(self->contexts);
    g_free(self->data);
    g_free(self);
}

bool ingest_supply_context(ingester *self, const char *url, const char *path, ld_error *error) {
    return context_shelf_supply(self->contexts, url, path, error);
}

bool ingest_cache_context(ingester *self, const char *url, const ingest_body *body,
                          ld_error *error) {
    stream_meter meter = {.limits = &self->limits};
    g_autoptr(stream) input = stream_of_body(body, &meter, error);
    return input && context_shelf_keep(self->contexts, url, input, error);
}

bool ingest_prolong_context(ingester *self, const char *url) {
    return context_shelf_prolong(self->contexts, url);
}

/* After the clock has been set back, every new job would count as overtaken. A queued job's time
 * never runs backwards, so only one that is not itself in the future needs this. */
static void follow_clock_change(import_job *job) {
    int64_t now_us = g_get_real_time();
    if (job->before.accepted_us > now_us + G_USEC_PER_SEC && job->document->accepted_us <= now_us)
        job->document->accepted_us = job->before.accepted_us + 1;
}

static bool recall_sources(const batch_run *run, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(run->target, error);
    if (!txn)
        return false;
    g_auto(ld_table) seen = LD_TABLE_OF(import_job *);
    for (import_job *job = run->jobs; job < run->jobs + run->batch->count; job++) {
        const char *source = job->document->source;
        if (store_source_get(txn, ld_span_of(source), &job->before))
            fingerprint_get(txn, source, &job->stored);
        follow_clock_change(job);
        /* What is stored says nothing of what another job of this batch will leave. */
        import_job **other = ld_table_add(&seen, ld_span_of(source));
        if (*other)
            job->stored.recipe = (*other)->stored.recipe = 0;
        *other = job;
    }
    return catalog_check(txn, error);
}

static uint64_t given_size(const ingest_document *document) {
    uint64_t size = 0;
    struct stat file;
    for (const ingest_body *body = &document->body; body; body = body->next) {
        if (body->origin == INGEST_FROM_FILE)
            size += stat(body->path, &file) == 0 ? (uint64_t)file.st_size : 0;
        else
            size += body->origin == INGEST_FROM_BYTES ? body->bytes.size : body->length;
    }
    return size;
}

static uint64_t recipe_of(const batch_run *run, const import_job *job, rdf_format format) {
    return fingerprint_recipe(job->document) +
           (format_uses_contexts(format) ? context_shelf_hash(run->owner->contexts) : 0);
}

static bool may_be_unchanged(const batch_run *run, const import_job *job) {
    const ingest_document *document = job->document;
    return job->stored.format && document->action == INDEX_REPLACE && !document->force &&
           !document->reread && !document->strict &&
           job->stored.recipe == recipe_of(run, job, job->stored.format);
}

/* Hashing is far quicker than parsing, so a body of the stored size is first only hashed. */
static bool is_known_unchanged(const batch_run *run, import_job *job) {
    if (!job->rereadable || !may_be_unchanged(run, job) ||
        given_size(job->document) != job->stored.bytes)
        return false;
    stream_meter meter = {
        .limits = &run->owner->limits, .interrupted = job_interrupted, .context = job};
    XXH128_hash_t hash = {0};
    for (const ingest_body *body = &job->document->body; body; body = body->next) {
        g_autoptr(stream) input = stream_of_body(body, &meter, NULL);
        if (!input || !stream_drain(input, NULL))
            return false;
        fingerprint_add_hash(&hash, stream_body_hash(input));
    }
    return XXH128_isEqual(hash, job->stored.hash);
}

static void begin_feeding(const batch_run *run, import_job *job) {
    const ingest_document *document = job->document;
    job->feeds = run->change != NULL;
    if (job->feeds)
        job->slot = index_change_add(run->change, ld_span_of(document->source), document->action,
                                     document->accepted_us);
}

static void stop_feeding(const batch_run *run, import_job *job) {
    if (job->feeds)
        index_change_drop(run->change, job->slot);
    job->feeds = false;
}

/* Returns whether its bodies must be read. */
static bool plan(const batch_run *run, import_job *job) {
    ingest_document *document = job->document;
    if (!is_known_unchanged(run, job)) {
        begin_feeding(run, job);
        return document->action != INDEX_REMOVE;
    }
    if (document->observer.quad || document->observer.link)
        return true;
    job->hash = job->stored.hash;
    job->format = job->stored.format;
    document->result.bytes = job->stored.bytes;
    run->progress->bytes += job->stored.bytes;
    run->progress->documents++;
    return false;
}

static void judge(const batch_run *run, import_job *job) {
    ingest_result *result = &job->document->result;
    job_finish(job);
    result->format = format_name(job->format);
    XXH128_canonicalFromHash((XXH128_canonical_t *)result->hash, job->hash);
    if (job_interrupted(job))
        job_refuse(job, INGEST_CANCELLED, LD_CANCELLED, "cancelled");
    else if (may_be_unchanged(run, job) && XXH128_isEqual(job->hash, job->stored.hash))
        result->state = INGEST_UNCHANGED;
    else if (run->change && !job->feeds)
        job_refuse(job, INGEST_FAILED, LD_IO, "it changed while it was being read");
    else
        guard_judge(job);
}

static bool feed_removals(const batch_run *run, const import_job *job, ld_error *error) {
    const ingest_document *document = job->document;
    for (size_t i = 0; job->feeds && i < document->removal_count; i++)
        if (!index_feed_remove(index_change_feed(run->change, 0), job->slot, &document->removals[i],
                               error))
            return false;
    return true;
}

static bool read_and_judge(const batch_run *run, ld_error *error) {
    import_job *end = run->jobs + run->batch->count;
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (import_job *job = run->jobs; job < end; job++)
        if (plan(run, job))
            g_ptr_array_add(unread, job);
    bool read = !unread->len || crew_read(run->owner, (import_job **)unread->pdata, unread->len,
                                          run->change, run->progress, error);
    for (import_job *job = run->jobs; job < end; job++)
        judge(run, job);
    guard_judge_groups(run->jobs, run->batch->count);
    for (import_job *job = run->jobs; job < end; job++) {
        if (job->document->result.state != INGEST_DONE)
            stop_feeding(run, job);
        read = read && feed_removals(run, job, error);
    }
    const atomic_bool *stop = run->batch->stop;
    return read &&
           (!stop || !*stop || ld_fail(error, LD_CANCELLED, "stopped; nothing was changed"));
}

static void record_applied(const batch_run *run, import_job *job, catalog_txn *txn) {
    const ingest_document *document = job->document;
    const ingest_result *result = &document->result;
    fingerprint print = {job->hash,
                         result->bytes,
                         recipe_of(run, job, job->format),
                         document->accepted_us,
                         job->format,
                         result->read,
                         result->skipped};
    job->is_printed = document->action == INDEX_REPLACE;
    fingerprint_put(txn, document->source, job->is_printed ? &print : NULL);
}

/* The source takes this job's time, so that an older job cannot change it afterwards. */
static void record_unchanged(import_job *job, store_source *source, catalog_txn *txn) {
    ingest_document *document = job->document;
    fingerprint print;
    if (source->accepted_us > document->accepted_us)
        return;
    if (!fingerprint_get(txn, document->source, &print) || !XXH128_isEqual(print.hash, job->hash)) {
        job_refuse(job, INGEST_FAILED, LD_IO, "another job changed the source meanwhile");
        return;
    }
    print.accepted_us = source->accepted_us = document->accepted_us;
    store_source_put(txn, ld_span_of(document->source), source);
    fingerprint_put(txn, document->source, &print);
}

static void note_job(const batch_run *run, import_job *job, catalog_txn *txn) {
    const ingest_document *document = job->document;
    store_source source;
    store_source_get(txn, ld_span_of(document->source), &source);
    bool is_done = document->result.state == INGEST_DONE;
    /* After the commit, a later job may have left notes of its own. */
    if (is_done && run->notes_follow && source.accepted_us > document->accepted_us)
        return;
    if (is_done)
        record_applied(run, job, txn);
    else if (document->result.state == INGEST_UNCHANGED)
        record_unchanged(job, &source, txn);
    if (run->batch->note)
        run->batch->note(document, txn);
}

static void note_twin(import_job *job, catalog_txn *txn) {
    ingest_result *result = &job->document->result;
    g_autofree char *twin = fingerprint_add_twin(txn, job->document->source, job->hash);
    result->twin = twin && result->quads ? ld_printable(ld_span_of(twin)) : NULL;
}

/* Each note may change a page of the catalog, and those stay in memory until they are committed. */
static size_t notes_at_once(const batch_run *run) {
    return MAX(run->owner->options.memory / (16 << 10), 1);
}

/* Leaves NULL on failure. */
static bool count_note(const batch_run *run, size_t number, catalog_txn **txn, ld_error *error) {
    if (run->notes_follow && (number + 1) % notes_at_once(run) == 0)
        *txn = catalog_commit(*txn, error) ? catalog_write(run->target, error) : NULL;
    return *txn != NULL;
}

/* Writes fingerprints, twins and the caller's notes. Returns the transaction that is then open,
 * which is `txn` unless the notes follow the commit; or NULL. */
static catalog_txn *write_notes(const batch_run *run, catalog_txn *txn, ld_error *error) {
    g_autofree ld_sort_item *printed = g_new(ld_sort_item, run->batch->count);
    size_t printed_count = 0;
    for (size_t i = 0; i < run->batch->count; i++) {
        import_job *job = &run->jobs[i];
        note_job(run, job, txn);
        if (job->is_printed)
            printed[printed_count++] =
                (ld_sort_item){(uint64_t)fingerprint_twin_order(job->hash) << 32 | i, job};
        if (!count_note(run, i, &txn, error))
            return NULL;
    }
    ld_sort_by_key(printed, printed_count);
    for (size_t i = 0; i < printed_count; i++) {
        note_twin((import_job *)printed[i].value, txn);
        if (!count_note(run, i, &txn, error))
            return NULL;
    }
    return txn;
}

/* Without its notes, a source is only read again by the next load. */
static void write_notes_afterwards(const batch_run *run) {
    ld_error error;
    catalog_txn *txn = catalog_write(run->target, &error);
    if (!txn || !(txn = write_notes(run, txn, &error)) || !catalog_commit(txn, &error))
        ld_warn("the data is loaded, but some sources lack their history: %s", error.message);
}

static void take_outcome(const batch_run *run, const import_job *job, catalog_txn *txn) {
    ingest_result *result = &job->document->result;
    const index_outcome *outcome = job->feeds ? index_change_outcome(run->change, job->slot) : NULL;
    if (outcome && outcome->applied) {
        result->existed = outcome->existed;
        result->quads = outcome->quads;
        result->added = outcome->added;
        result->removed = outcome->removed;
        return;
    }
    store_source source;
    result->existed =
        store_source_get(txn, ld_span_of(job->document->source), &source) && !source.removed;
    result->quads = source.quads;
    if (outcome)
        result->state = INGEST_OVERTAKEN;
}

static void record_results(void *context, catalog_txn *txn) {
    const batch_run *run = context;
    for (size_t i = 0; i < run->batch->count; i++)
        take_outcome(run, &run->jobs[i], txn);
    if (!run->notes_follow)
        write_notes(run, txn, NULL);
    if (run->batch->hook)
        run->batch->hook(run->batch->hook_context, txn);
}

static bool commit_batch(batch_run *run, ld_error *error) {
    index_options options = run->owner->options;
    options.stop = run->batch->stop;
    options.permille = &run->progress->permille;
    g_autoptr(index_change) change = run->change = index_change_new(run->target, &options, error);
    if (!change || !recall_sources(run, error) || !read_and_judge(run, error))
        return false;
    run->progress->writing = true;
    return index_change_commit(change, record_results, run, error);
}

bool ingest_run(ingester *self, store *target, const ingest_batch *batch, ld_error *error) {
    ingest_progress unwatched = {0};
    g_auto(scratch_array) jobs = {.folder = store_folder(target)};
    scratch_array_reserve(&jobs, batch->count * sizeof(import_job));
    for (size_t i = 0; i < batch->count; i++)
        job_init(SCRATCH_PUSH(&jobs, import_job), &batch->documents[i], batch->stop);
    batch_run run = {.owner = self,
                     .batch = batch,
                     .progress = batch->progress ? batch->progress : &unwatched,
                     .jobs = LD_BUF_ITEMS(&jobs, import_job),
                     .target = target};
    run.notes_follow = batch->note && batch->count > notes_at_once(&run);
    if (!commit_batch(&run, error))
        return false;
    if (run.notes_follow)
        write_notes_afterwards(&run);
    return true;
}

bool ingest_parse(ingester *self, ingest_document *document, ld_error *error) {
    ingest_progress unwatched = {0};
    import_job job;
    job_init(&job, document, NULL);
    batch_run run = {.owner = self,
                     .batch = &(ingest_batch){.documents = document, .count = 1},
                     .progress = &unwatched,
                     .jobs = &job};
    const ingest_result *result = &document->result;
    return read_and_judge(&run, error) &&
           (result->state == INGEST_DONE || ld_fail(error, result->status, "%s", result->message));
}
