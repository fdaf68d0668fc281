#include "importer/sources/reparse.h"

#include "base/log.h"
#include "importer/sources/bodies.h"
#include "store/sources.h"

enum {
    BATCH_SOURCES = 2000,
    BATCH_BYTES = 1 << 30
};

typedef struct {
    const char *data;
    store *target;
    ingester *importer;
    const atomic_bool *stop;
    reparse_totals *totals;
    const GPtrArray *sources;
    guint next;

    ingest_document documents[BATCH_SOURCES];
    source_record records[BATCH_SOURCES];
    char *pack_path;
    size_t count;
} reparse;

static bool add_source(reparse *work, const char *source, spool_file *pack, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(work->target, error);
    if (!txn)
        return false;
    g_auto(source_record) record = {0};
    store_source stored;
    /* Unlike record_is_current, this holds for a source that is marked incomplete. */
    bool current = store_source_get(txn, ld_span_of(source), &stored) && !stored.removed &&
                   !stored.reverted && record_get(txn, source, &record) && record.content_us &&
                   record.content_us == stored.accepted_us;
    if (!catalog_finish(g_steal_pointer(&txn), error))
        return false;
    spool_place place;
    ld_error cause = {.status = LD_NOT_FOUND};
    if (!current || !body_restore(work->target, source, record.hash, pack, &place, &cause)) {
        if (cause.status != LD_DAMAGED)
            return cause.status == LD_NOT_FOUND || ld_fail_as(error, &cause);
        ld_warn("%s: %s", source, cause.message);
        work->totals->failed++;
        return true;
    }
    if (!work->pack_path)
        work->pack_path = spool_path(work->data, place.name);
    /* Keeping its acceptance time lets any refresh that is under way win. */
    work->documents[work->count] = (ingest_document){.source = source,
                                                     .accepted_us = record.content_us,
                                                     .reread = true,
                                                     .body = {.origin = INGEST_FROM_FILE_RANGE,
                                                              .path = work->pack_path,
                                                              .offset = place.offset,
                                                              .length = place.size,
                                                              .base = record.base,
                                                              .media_type = record.content_type}};
    work->records[work->count++] = record;
    record.stored = NULL;
    return true;
}

static bool reparse_batch(reparse *work, ld_error *error) {
    g_autoptr(spool_file) pack = spool_file_open(work->data, 0, error);
    bool ok = pack != NULL;
    while (ok && work->next < work->sources->len && work->count < BATCH_SOURCES &&
           spool_file_size(pack) < BATCH_BYTES)
        ok = add_source(work, work->sources->pdata[work->next++], pack, error);
    ingest_batch batch = {.documents = work->documents, .count = work->count, .stop = work->stop};
    ok = ok && (!work->count || ingest_run(work->importer, work->target, &batch, error));
    for (size_t i = 0; i < work->count; i++) {
        ingest_result *result = &work->documents[i].result;
        if (ok && result->status != LD_OK)
            ld_warn("%s: %s%s", work->documents[i].source, result->message,
                    result->state == INGEST_HELD ? "; refresh --force imports it anyway" : "");
        work->totals->failed += ok && result->status != LD_OK;
        work->totals->reparsed += ok && result->status == LD_OK;
        ingest_result_clear(result);
        record_clear(&work->records[i]);
    }
    work->count = 0;
    g_clear_pointer(&work->pack_path, g_free);
    return ok;
}

bool reparse_sources(const char *data, const ld_settings *settings, store *target,
                     const GPtrArray *sources, const atomic_bool *stop, reparse_totals *totals,
                     ld_error *error) {
    *totals = (reparse_totals){0};
    g_autoptr(ingester) importer = ingester_new(data, settings, error);
    if (!importer)
        return false;
    g_autofree reparse *work = g_new0(reparse, 1);
    work->data = data;
    work->target = target;
    work->importer = importer;
    work->stop = stop;
    work->totals = totals;
    work->sources = sources;
    while (work->next < sources->len)
        if (!reparse_batch(work, error))
            return false;
    return true;
}

bool reparse_store(const char *data, const ld_settings *settings, store *target,
                   const atomic_bool *stop, reparse_totals *totals, ld_error *error) {
    catalog_txn *txn = catalog_read(target, error);
    if (!txn)
        return false;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    record_list(txn, NULL, SIZE_MAX, sources);
    return catalog_finish(txn, error) &&
           reparse_sources(data, settings, target, sources, stop, totals, error);
}
