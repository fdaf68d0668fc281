#include "importer/refresh/batch.h"

#include "importer/harvest/edit.h"
#include "importer/harvest/harvest.h"
#include "importer/linked_context.h"
#include "importer/links/pages.h"
#include "importer/sources/holds.h"
#include "importer/sources/ledger.h"
#include "store/sources.h"

#include <unistd.h>

typedef struct {
    import_step import;
    import_task *task;
    harvest_edit *edit;    /* or NULL */
    int64_t accepted_us;   /* its place in the order of changes to its source */
    bool decided;          /* it has its verdict, and adds nothing to the commit */
    bool forgets_position; /* of its harvest, even though it is decided */
} step;

typedef struct {
    const import_context *context;
    store *target;
    ingest_document *document; /* for the step that is being planned */
    spool_file *pack;          /* of held bodies that are being accepted, or NULL */
} batch;

static const queue_verdict source_deleted = {
    .action = QUEUE_END, .state = QUEUE_CANCELLED, .error = "its source was deleted"};

static ingest_document *add_document(const batch *self, step *part, index_action action) {
    import_step *import = &part->import;
    const queue_job *job = &part->task->entry->job;
    const queue_item *item = &part->task->entry->item;
    import->document = self->document;
    *import->document =
        (ingest_document){.source = job->source,
                          .action = action,
                          .accepted_us = part->accepted_us,
                          .force = import->force || job->force || job->kind != QUEUE_REFRESH,
                          .fetches_contexts = job->kind == QUEUE_REFRESH,
                          .cancel = &part->task->cancel};
    if (action != INDEX_REMOVE && item->body.size)
        import->document->body = (ingest_body){.origin = INGEST_FROM_FILE_RANGE,
                                               .path = import->path,
                                               .offset = item->body.offset,
                                               .length = item->body.size,
                                               .base = item->base,
                                               .media_type = import->media_type};
    return import->document;
}

static void take_body(const batch *self, step *part) {
    const queue_item *item = &part->task->entry->item;
    part->import.body = item->body;
    part->import.path = spool_path(self->context->data, item->body.name);
    part->import.media_type = linked_context_attach(item->content_type, ld_span_of(item->links));
}

static void decide(step *part, queue_verdict verdict) {
    task_decide(part->task, verdict);
    part->decided = true;
}

static void follow_event(step *part, const source_record *record) {
    step_follow_record(&part->import, record);
    part->import.keeps_body = part->task->entry->item.outcome == QUEUE_FETCHED &&
                              record->content_us && record->url &&
                              !history_is_setback(record->events[0].result);
    /* The kept body is out of date now, and the changes are no body of the source. */
    if (part->import.keeps_body && !g_strcmp0(record->content_type, LEDGER_CHANGED_RECORDS)) {
        part->import.keeps_body = false;
        part->import.forgets_body = true;
    }
}

/* A job's validators were read when it was accepted, and the source may have changed since. */
static bool vouches_for_store(catalog_txn *txn, const queue_entry *entry,
                              const source_record *record) {
    return record_is_current(txn, entry->job.source, record) &&
           g_strcmp0(entry->job.etag, record->etag) == 0 &&
           g_strcmp0(entry->job.modified, record->modified) == 0;
}

/* After a revert the ledger no longer says what the store holds, so changes cannot be applied. */
static bool needs_whole_harvest(catalog_txn *txn, const queue_entry *entry) {
    store_source stored;
    return g_strcmp0(entry->item.content_type, LEDGER_CHANGED_RECORDS) == 0 &&
           entry->item.body.size > strlen(HARVEST_FIRST_LINE) &&
           store_source_get(txn, ld_span_of(entry->job.source), &stored) && stored.reverted;
}

static bool is_scheduled(const queue_job *job) {
    return g_strcmp0(job->detail, QUEUE_SCHEDULED) == 0;
}

/* Whether the last importer died between this job's commit and telling the queue. */
static bool was_committed(const queue_job *job, const source_record *record) {
    return record->events[0].job == job->id && record->events[0].run == job->run;
}

static void plan_refresh(batch *self, catalog_txn *txn, step *part) {
    const queue_entry *entry = part->task->entry;
    const queue_job *job = &entry->job;
    const queue_item *item = &entry->item;
    const refresh_rules *rules = &self->context->rules;
    g_auto(source_record) record = {0};
    record_get(txn, job->source, &record);
    take_body(self, part);
    /* A schedule only repeats an earlier request. With a time of its own, it would overtake the
     * deletion of a prefix that was still waiting its turn. It does follow the stored body, which
     * may be being parsed again. */
    if (is_scheduled(job))
        part->accepted_us = record_next_time(txn, job->source, &record);
    if (was_committed(job, &record)) {
        decide(part, rules_verdict(rules, entry, &record.events[0]));
        follow_event(part, &record);
        part->import.keeps_body &= is_scheduled(job) ? record_is_current(txn, job->source, &record)
                                                     : record.content_us == job->accepted_us;
    } else if (is_scheduled(job) && !record.url) {
        decide(part, source_deleted);
    } else if (item->outcome == QUEUE_NOT_MODIFIED &&
               (!vouches_for_store(txn, entry, &record) ||
                body_is_damaged(self->target, job->source, false))) {
        decide(part, (queue_verdict){.action = QUEUE_REFETCH});
        if (!job->etag && !job->modified)
            task_fail(part->task, "the server answered 304 to a request with no condition");
    } else if (needs_whole_harvest(txn, entry)) {
        decide(part, (queue_verdict){.action = QUEUE_REFETCH});
        part->forgets_position = true;
    } else if (item->body.size && access(part->import.path, F_OK) != 0) {
        decide(part, (queue_verdict){.action = QUEUE_REFETCH});
    } else if (item->outcome == QUEUE_FETCHED) {
        ingest_document *document = add_document(self, part, INDEX_REPLACE);
        document->end_unmarked = item->end_unmarked;
        document->read_last_time = (uint64_t)record.held.statements;
    } else if (rules_say_gone(rules, &record, item, g_get_real_time() / 1000)) {
        add_document(self, part, INDEX_REMOVE)->absence =
            item->outcome == QUEUE_GONE ? "the server says that it is gone (HTTP 410)"
                                        : "the server has long said that it is missing (HTTP 404)";
    }
}

/* Makes the entry look as if the held answer had just been fetched. */
static void deliver_held(const batch *self, step *part, const held_change *held,
                         const spool_place *body) {
    import_task *task = part->task;
    task->entry->item = (queue_item){.outcome = held->removes ? QUEUE_GONE : QUEUE_FETCHED,
                                     .http_status = (int)held->http_status,
                                     .base = task_keep(task, held->base),
                                     .content_type = task_keep(task, held->content_type),
                                     .etag = task_keep(task, held->etag),
                                     .modified = task_keep(task, held->modified),
                                     .body = *body};
    take_body(self, part);
    part->accepted_us = held->accepted_us;
}

static void finish_acceptance(const batch *self, step *part, const source_record *record) {
    queue_entry *entry = part->task->entry;
    decide(part, rules_verdict(&self->context->rules, entry, &record->events[0]));
    follow_event(part, record);
    part->import.forgets_body |= !g_strcmp0(record->content_type, LEDGER_CHANGED_RECORDS);
    part->import.keeps_body = record->url && !part->import.forgets_body &&
                              body_restore_held(self->target, entry->job.source, record->hash,
                                                self->pack, &part->import.body, &(ld_error){0});
}

static void plan_acceptance(batch *self, catalog_txn *txn, step *part) {
    const queue_job *job = &part->task->entry->job;
    g_auto(source_record) record = {0};
    record_get(txn, job->source, &record);
    spool_place body = {0};
    ld_error error;
    if (!self->pack)
        self->pack = spool_file_open(self->context->data, 0, &error);
    if (self->pack && holds_recall(self->target, job, &record, self->pack, &body, &error)) {
        deliver_held(self, part, &record.held, &body);
        add_document(self, part, record.held.removes ? INDEX_REMOVE : INDEX_REPLACE)
            ->body.base_is_public = record.held.base_is_public;
    } else if (was_committed(job, &record)) {
        finish_acceptance(self, part, &record);
    } else {
        task_fail(part->task, error.message);
        part->decided = true;
    }
}

static void record_deletion(catalog_txn *txn, step *part) {
    const char *source = part->task->entry->job.source;
    const ingest_result *result = &part->import.document->result;
    if (result->status != LD_OK) {
        task_fail(part->task, result->message);
        return;
    }
    g_auto(source_record) record = {0};
    part->import.forgets_body = result->state != INGEST_OVERTAKEN;
    if (part->import.forgets_body && record_get(txn, source, &record))
        record_delete(txn, source, &record);
    task_decide(part->task, (queue_verdict){.action = QUEUE_END,
                                            .state = QUEUE_DONE,
                                            .removed = (int64_t)result->removed});
}

static history_event event_of(const step *part, const store_source *stored, ld_buf *scratch) {
    const queue_entry *entry = part->task->entry;
    history_event event = rules_event_without_body(&entry->item, (int64_t)stored->quads);
    const ingest_result *result = part->import.document ? &part->import.document->result : NULL;
    if (result && (entry->item.outcome == QUEUE_FETCHED || result->state == INGEST_HELD)) {
        event = history_event_of(result, scratch);
    } else if (result && result->state == INGEST_DONE && result->existed) {
        event.result = HISTORY_REMOVED;
        event.removed = (int64_t)result->removed;
        event.quads = 0;
    }
    if (result && result->state == INGEST_NEEDS_CONTEXT) {
        scratch->size = 0;
        ld_buf_printf(scratch, "cannot get its JSON-LD context %s: %s", result->context_url,
                      entry->context_problem ? entry->context_problem : "it leads to too many");
        event.message = ld_buf_text(scratch);
    }
    if (entry->job.page && event.result == HISTORY_DONE && result) {
        if (result->existed && !event.added && !event.removed)
            event.result = HISTORY_UNCHANGED;
        event.skipped += entry->item.skipped;
        event.message = entry->item.error ? entry->item.error : event.message;
    }
    event.job = entry->job.id;
    event.run = entry->job.run;
    event.http_status = entry->item.http_status;
    return event;
}

static bool awaits_context(step *part) {
    const queue_entry *entry = part->task->entry;
    const ingest_result *result = &part->import.document->result;
    bool awaits = result->state == INGEST_NEEDS_CONTEXT && !entry->context_problem &&
                  entry->waits < IMPORT_MAX_CONTEXT_WAITS;
    if (awaits)
        task_decide(part->task,
                    (queue_verdict){.action = QUEUE_AWAIT, .context_url = result->context_url});
    return awaits;
}

static void remember_body(source_record *record, const step *part, const store_source *stored) {
    const queue_entry *entry = part->task->entry;
    record->content_us = stored->accepted_us;
    memcpy(record->hash, part->import.document->result.hash, sizeof record->hash);
    record->etag = entry->item.etag;
    record->modified = entry->item.modified;
    record->base = entry->item.base;
    record->content_type = part->import.media_type;
}

static void record_refresh(const batch *self, catalog_txn *txn, step *part) {
    const queue_entry *entry = part->task->entry;
    const queue_job *job = &entry->job;
    const queue_item *item = &entry->item;
    g_auto(source_record) record = {0};
    record_get(txn, job->source, &record);
    if (part->import.document && awaits_context(part))
        return;
    store_source stored;
    bool is_stored = store_source_get(txn, ld_span_of(job->source), &stored) && !stored.removed;
    g_auto(ld_buf) scratch = {0};
    history_event event = event_of(part, &stored, &scratch);
    const ingest_result *result = part->import.document ? &part->import.document->result : NULL;
    if (is_scheduled(job) && !record.url && !is_stored) {
        task_decide(part->task, source_deleted);
        return;
    }
    if (result && result->state == INGEST_OVERTAKEN && !is_stored) {
        /* A later deletion has taken the record away too, and it must stay away. */
        task_decide(part->task, rules_verdict(&self->context->rules, entry, &event));
        return;
    }
    bool good_body = result && item->outcome == QUEUE_FETCHED &&
                     (result->state == INGEST_DONE || result->state == INGEST_UNCHANGED);
    if (good_body && (job->kind == QUEUE_REFRESH || record.url)) {
        remember_body(&record, part, &stored);
        page_note_refresh(txn, job->source, item->base);
        if (part->edit)
            harvest_edit_record(part->edit, txn);
    }
    rules_update(&self->context->rules, &record, entry, &event, part->import.document, is_stored);
    record_put(txn, job->source, &record);
    task_decide(part->task, rules_verdict(&self->context->rules, entry, &event));
    follow_event(part, &record);
    part->import.keeps_body &= good_body;
}

/* An acceptance that fails says nothing about the source, so only its job hears of it. */
static void record_acceptance(const batch *self, catalog_txn *txn, step *part) {
    const ingest_result *result = &part->import.document->result;
    if (result->state == INGEST_DONE)
        record_refresh(self, txn, part);
    else
        task_fail(part->task, result->message ? result->message : HOLDS_OUTDATED);
}

static void plan(void *work, import_step *import, catalog_txn *txn, ingest_document *document) {
    batch *self = work;
    step *part = (step *)import;
    const queue_job *job = &part->task->entry->job;
    self->document = document;
    import->source = g_strdup(job->source);
    part->accepted_us = job->accepted_us;
    /* A try that was not committed may have left a verdict. */
    task_decide(part->task, (queue_verdict){.action = QUEUE_DROP});
    if (job->kind == QUEUE_DELETE)
        add_document(self, part, INDEX_REMOVE);
    else if (job->kind == QUEUE_ACCEPT)
        plan_acceptance(self, txn, part);
    else
        plan_refresh(self, txn, part);
    ld_error error;
    if (import->document && !harvest_edit_plan(self->target, txn, document, &part->edit, &error)) {
        import->document = NULL;
        task_fail(part->task, error.message);
        part->decided = true;
    }
}

static void forget_position(catalog_txn *txn, const char *source) {
    g_auto(source_record) known = {0};
    if (record_get(txn, source, &known)) {
        known.etag = NULL;
        record_put(txn, source, &known);
    }
}

static void record(void *work, import_step *import, catalog_txn *txn) {
    step *part = (step *)import;
    queue_kind kind = part->task->entry->job.kind;
    if (part->forgets_position)
        forget_position(txn, import->source);
    if (part->decided)
        return;
    if (kind == QUEUE_DELETE)
        record_deletion(txn, part);
    else if (kind == QUEUE_ACCEPT)
        record_acceptance(work, txn, part);
    else
        record_refresh(work, txn, part);
}

static void reset(import_step *import) {
    step *part = (step *)import;
    part->decided = part->forgets_position = false;
    g_clear_pointer(&part->edit, harvest_edit_free);
}

/* The catalog may be unwritable too, so only the job hears of it. */
static void give_up(void *work, import_step *import, const ld_error *cause) {
    import_task *task = ((step *)import)->task;
    history_event event = {.result = HISTORY_FAILED,
                           .transient =
                               cause->status == LD_IO && task->entry->job.kind == QUEUE_REFRESH,
                           .message = cause->message};
    task_decide(task, rules_verdict(&((batch *)work)->context->rules, task->entry, &event));
}

bool batch_import(const import_context *context, store *target, import_task *const *tasks,
                  size_t count) {
    static const import_kind jobs = {plan, record, NULL, reset, give_up, false};
    batch self = {.context = context, .target = target};
    g_autofree step *parts = g_new0(step, count);
    g_autofree import_step **steps = g_new(import_step *, count);
    for (size_t i = 0; i < count; i++) {
        parts[i].task = tasks[i];
        steps[i] = &parts[i].import;
    }
    bool imported = pipeline_import(context, target, &jobs, &self, steps, count, &(ld_error){0});
    spool_file_close(self.pack);
    return imported;
}
