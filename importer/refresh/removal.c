/* Deletes all the sources under a prefix, or those of a crawl. */
#include "importer/refresh/batch.h"

#include "importer/control/deletion.h"
#include "importer/links/crawls.h"
#include "importer/sources/bodies.h"

enum {
    SOURCES_PER_COMMIT = 50000
};

typedef struct {
    const store *target;
    int64_t accepted_us;
    GPtrArray *sources;
    ingest_document *documents;
    size_t count;
} removal;

static void forget_records(void *context, catalog_txn *txn) {
    const removal *work = context;
    for (size_t i = 0; i < work->count; i++) {
        const ingest_document *document = &work->documents[i];
        g_auto(source_record) record = {0};
        if (document->result.state != INGEST_DONE || !record_get(txn, document->source, &record))
            continue;
        if (record.asked_us <= work->accepted_us) {
            record_delete(txn, document->source, &record);
            body_forget(work->target, document->source);
        } else {
            /* A later refresh found it unchanged while this commit was being built. */
            record.due_ms = g_get_real_time() / 1000;
            record_put(txn, document->source, &record);
        }
    }
}

static bool remove_listed(const import_context *context, store *target, import_task *task,
                          removal work, int64_t *removed, ld_error *error) {
    const GPtrArray *sources = work.sources;
    bool ok = true;
    for (size_t first = 0; ok && first < sources->len; first += work.count) {
        work.count = MIN(sources->len - first, SOURCES_PER_COMMIT);
        work.documents = g_new(ingest_document, work.count);
        for (size_t i = 0; i < work.count; i++)
            work.documents[i] = (ingest_document){.source = sources->pdata[first + i],
                                                  .action = INDEX_REMOVE,
                                                  .accepted_us = work.accepted_us,
                                                  .cancel = &task->cancel};
        ingest_batch batch = {.documents = work.documents,
                              .count = work.count,
                              .stop = context->stop,
                              .hook = forget_records,
                              .hook_context = &work};
        ok = ingest_run(context->importer, target, &batch, error);
        for (ingest_document *document = work.documents; document < work.documents + work.count;
             document++) {
            *removed += (int64_t)document->result.removed;
            ingest_result_clear(&document->result);
        }
        g_free(work.documents);
    }
    return ok;
}

static bool delete_listed(const import_context *context, store *target, import_task *task,
                          int64_t *removed, size_t *kept, ld_error *error) {
    const queue_job *job = &task->entry->job;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    removal work = {.target = target, .accepted_us = job->accepted_us, .sources = sources};
    if (job->kind == QUEUE_DELETE_PREFIX)
        return deletion_list_under(target, job->source, job->accepted_us, sources, error) &&
               remove_listed(context, target, task, work, removed, error);
    uint64_t crawl;
    if (!crawls_find(target, job->source, &crawl, error))
        return false;
    /* The crawl may have fetched more since the deletion was accepted. */
    work.accepted_us = g_get_real_time();
    return crawls_list_own(target, crawl, sources, kept, error) &&
           remove_listed(context, target, task, work, removed, error) &&
           (task->cancel || crawls_forget(target, crawl, error));
}

bool batch_delete_many(const import_context *context, store *target, import_task *task) {
    ld_error error;
    int64_t removed = 0;
    size_t kept = 0;
    bool deleted = delete_listed(context, target, task, &removed, &kept, &error);
    g_autofree char *warning =
        kept ? g_strdup_printf(
                   "kept %zu document%s that another crawl, a refresh or a load also brought in",
                   kept, kept == 1 ? "" : "s")
             : NULL;
    if (!deleted)
        task_fail(task, error.message);
    else if (!task->cancel)
        task_decide(task, (queue_verdict){.action = QUEUE_END,
                                          .state = QUEUE_DONE,
                                          .removed = removed,
                                          .warning = warning});
    return !*context->stop;
}
