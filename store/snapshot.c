/* Snapshots, and the catalog records that they are read from.
 *
 * Table "segment": a segment's name to
 *   u64 bytes, u64 checksum       its seal
 *   u32 deleted rows, u64 XXH3 of their bitmap
 *   u64 bytes, u64 checksum       the seal of the file with its ranks
 *   the rest                      that file's name
 * Table "deleted": a segment's name and a u32 piece number to PIECE_BYTES of its bitmap (fewer at
 *   the end). A piece with no bit set is absent, and a commit writes only those that changed.
 * Table "meta", key "commit": u64 commit number, u64 sum of the XXH3s of the segment records.
 * Table "meta", key "models": u64 ld_models_fingerprint at the first commit. */
#include "base/models.h"
#include "base/reader.h"
#include "store/damage.h"
#include "store/dictionary.h"
#include "store/internal.h"

#include <xxhash.h>

enum {
    PIECE_BYTES = 1024
};

size_t store_bitmap_bytes(uint32_t row_count) {
    return ((size_t)row_count + 63) / 64 * sizeof(uint64_t);
}

const store_view *store_view_named(const store_view *views, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(segment_name(views[i].segment), name) == 0)
            return &views[i];
    return NULL;
}

static void clear_snapshot(void *memory) {
    store_snapshot *snapshot = memory;
    for (size_t i = 0; i < snapshot->view_count; i++) {
        const store_view *view = &snapshot->views[i];
        segment_release(view->segment);
        if (view->ranks)
            segment_release(view->ranks);
        if (view->deleted)
            g_atomic_rc_box_release((void *)view->deleted);
    }
    g_free((void *)snapshot->views);
    if (snapshot->documents)
        store_snapshot_release(snapshot->documents);
}

const store_snapshot *store_snapshot_of_views(const store_view *views, size_t count,
                                              const store_snapshot *documents) {
    store_view *copies = g_memdup2(views, count * sizeof *views);
    store_snapshot *snapshot = g_atomic_rc_box_new(store_snapshot);
    *snapshot = (store_snapshot){.commit = UINT64_MAX,
                                 .store_name = documents->store_name,
                                 .view_count = count,
                                 .views = copies,
                                 .documents = store_snapshot_retain(documents)};
    for (size_t i = 0; i < count; i++) {
        store_view *view = &copies[i];
        segment_retain(view->segment);
        segment_retain(view->ranks);
        if (view->deleted)
            view->deleted = g_atomic_rc_box_dup(store_bitmap_bytes(view->row_count), view->deleted);
        snapshot->row_count += view->row_count - view->deleted_count;
    }
    return snapshot;
}

const store_snapshot *store_snapshot_retain(const store_snapshot *snapshot) {
    return g_atomic_rc_box_acquire((void *)snapshot);
}

void store_snapshot_release(const store_snapshot *snapshot) {
    g_atomic_rc_box_release_full((void *)snapshot, clear_snapshot);
}

bool store_find_row(const store_snapshot *snapshot, ld_span subject, const store_view **view,
                    uint32_t *doc) {
    for (size_t i = 0; i < snapshot->view_count; i++) {
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, snapshot->views[i].segment, SECTION_SUBJECTS);
        if (dictionary_find(&subjects, subject) &&
            !store_is_deleted(&snapshot->views[i], subjects.ordinal)) {
            *view = &snapshot->views[i];
            *doc = subjects.ordinal;
            return true;
        }
    }
    return false;
}

static bool add_record_checksum(void *sum, ld_span name, ld_span record) {
    *(uint64_t *)sum +=
        XXH3_64bits_withSeed(record.data, record.size, XXH3_64bits(name.data, name.size));
    return true;
}

static uint64_t records_checksum(catalog_txn *txn) {
    uint64_t sum = 0;
    catalog_scan(txn, "segment", LD_SPAN(""), LD_SPAN(""), add_record_checksum, &sum);
    return sum;
}

static uint64_t bitmap_checksum(const store_view *view) {
    return view->deleted ? XXH3_64bits(view->deleted, store_bitmap_bytes(view->row_count)) : 0;
}

typedef struct {
    store *owner;
    catalog_txn *txn;
    store_snapshot *snapshot;
    ld_error error;
    char *missing; /* gets the path of a file that does not open */
} loading;

static bool catalog_damaged(loading *load) {
    catalog_mark_damaged(load->txn);
    return false;
}

static segment_seal read_seal(ld_reader *record) {
    uint64_t bytes = ld_read_u64(record);
    return (segment_seal){bytes, ld_read_u64(record)};
}

segment_record segment_record_read(ld_span value) {
    ld_reader reader = ld_reader_of(value);
    segment_record record = {.seal = read_seal(&reader)};
    record.deleted_count = ld_read_u32(&reader);
    record.deleted_checksum = ld_read_u64(&reader);
    record.ranks_seal = read_seal(&reader);
    record.ranks = ld_read_rest(&reader);
    return record;
}

char *segment_file_path(const store *owner, ld_span name) {
    return g_strdup_printf("%s/" SEGMENTS_FOLDER "/%.*s", owner->folder, LD_SPAN_ARGS(name));
}

/* `known` is a file that may be the one wanted. */
static segment *open_named(loading *load, ld_span name, segment_seal seal, segment *known) {
    if (known && ld_span_equal(name, ld_span_of(segment_name(known))))
        return segment_retain(known);
    g_autofree char *path = segment_file_path(load->owner, name);
    segment *file = segment_open(path, seal, &load->error);
    if (!file)
        g_strlcpy(load->missing, path, PATH_MAX);
    return file;
}

static bool copy_piece(void *context, ld_span key, ld_span piece) {
    const store_view *view = context;
    size_t offset = (size_t)ld_load_u32(key.data + key.size - sizeof(uint32_t)) * PIECE_BYTES;
    if (offset + piece.size <= store_bitmap_bytes(view->row_count))
        memcpy((char *)view->deleted + offset, piece.data, piece.size);
    return true;
}

bool snapshot_read_deleted(catalog_txn *txn, store_view *view, const segment_record *record) {
    view->deleted = g_atomic_rc_box_alloc0(MAX(store_bitmap_bytes(view->row_count), 1));
    catalog_scan(txn, "deleted", ld_span_of(segment_name(view->segment)), LD_SPAN(""), copy_piece,
                 view);
    return bitmap_checksum(view) == record->deleted_checksum;
}

static bool load_view(void *context, ld_span name, ld_span value) {
    loading *load = context;

    g_autofree char *text = ld_span_dup(name);
    const store_view *known = NULL;
    for (const store_snapshot *last = load->owner->snapshot; last && !known; last = last->documents)
        known = store_view_named(last->views, last->view_count, text);
    segment_record record = segment_record_read(value);
    segment *file = open_named(load, name, record.seal, known ? known->segment : NULL);
    if (!file)
        return false;
    store_snapshot *snapshot = (store_snapshot *)store_shelf_of(
        load->snapshot, (store_shelf)segment_summarise(file).shelf);
    store_view *views =
        g_renew(store_view, (store_view *)snapshot->views, snapshot->view_count + 1);
    snapshot->views = views;
    store_view *view = &views[snapshot->view_count++];
    *view = (store_view){.segment = file, .row_count = (uint32_t)segment_summarise(file).rows};
    view->deleted_count = record.deleted_count;
    snapshot->row_count += view->row_count - view->deleted_count;

    /* Rows are never undeleted, so an equal count means an equal bitmap. */
    if (known && known->deleted && known->deleted_count == view->deleted_count) {
        view->deleted = g_atomic_rc_box_acquire((void *)known->deleted);
    } else if (view->deleted_count && !snapshot_read_deleted(load->txn, view, &record)) {
        return catalog_damaged(load);
    }
    load->snapshot->outdated |= segment_is_outdated(file);
    bool own_ranks = !known || ld_span_equal(record.ranks, name);
    view->ranks =
        open_named(load, record.ranks, record.ranks_seal, own_ranks ? file : known->ranks);
    return view->ranks != NULL;
}

static ld_reader commit_record(catalog_txn *txn) {
    ld_span value = {0};
    catalog_get(txn, "meta", LD_SPAN("commit"), &value);
    return ld_reader_of(value);
}

uint64_t snapshot_commit(catalog_txn *txn) {
    ld_reader state = commit_record(txn);
    return ld_read_u64(&state);
}

bool snapshot_list_is_whole(catalog_txn *txn) {
    ld_reader state = commit_record(txn);
    ld_read_u64(&state);
    return ld_read_u64(&state) == records_checksum(txn);
}

void snapshot_record_commit(catalog_txn *txn, uint64_t commit) {
    uint64_t models = ld_models_fingerprint();
    if (!snapshot_commit(txn))
        catalog_put(txn, "meta", LD_SPAN("models"),
                    (ld_span){(const char *)&models, sizeof models});
    uint64_t state[] = {commit, records_checksum(txn)};
    catalog_put(txn, "meta", LD_SPAN("commit"), (ld_span){(const char *)state, sizeof state});
}

bool store_has_other_models(store *self) {
    g_autoptr(catalog_txn) txn = catalog_read(self, NULL);
    if (!txn || !snapshot_commit(txn))
        return false;
    ld_span value = {0};
    catalog_get(txn, "meta", LD_SPAN("models"), &value);
    ld_reader models = ld_reader_of(value);
    return ld_read_u64(&models) != ld_models_fingerprint();
}

/* Brings self->snapshot up to date, and tells which transaction it read. */
static bool reload(store *self, size_t *txn_id, char missing[PATH_MAX], ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(self, error);
    if (!txn)
        return false;
    *txn_id = catalog_txn_id(txn);
    uint64_t commit = snapshot_commit(txn);
    if (self->snapshot && self->snapshot->commit == commit)
        return catalog_check(txn, error);

    loading load = {self, txn, g_atomic_rc_box_new0(store_snapshot), {0}, missing};
    store_snapshot *documents = g_atomic_rc_box_new0(store_snapshot);
    load.snapshot->commit = documents->commit = commit;
    load.snapshot->store_name = documents->store_name = g_intern_string(self->name);
    load.snapshot->documents = documents;
    if (snapshot_list_is_whole(txn))
        catalog_scan(txn, "segment", LD_SPAN(""), LD_SPAN(""), load_view, &load);
    else
        catalog_damaged(&load);
    if (!catalog_check(txn, &load.error) || load.error.status) {
        store_snapshot_release(load.snapshot);
        return ld_fail_as(error, &load.error);
    }
    if (self->snapshot)
        store_snapshot_release(self->snapshot);
    self->snapshot = load.snapshot;
    return true;
}

static size_t newest_txn(store *self) {
    return self->env ? environment_newest(self->env) : 0;
}

static bool refresh(store *self, ld_error *error) {
    if (self->snapshot && self->snapshot_txn == newest_txn(self))
        return true;
    for (;;) {
        ld_error cause;
        size_t txn_id = 0;
        char missing[PATH_MAX];
        if (reload(self, &txn_id, missing, &cause)) {
            self->snapshot_txn = txn_id;
            return true;
        }
        if (cause.status != LD_NOT_FOUND)
            return ld_fail_as(error, &cause);
        /* A later commit may have just removed the file. If there was none, it is lost. */
        if (txn_id != newest_txn(self))
            continue;
        if (!store_is_current(self))
            return ld_fail(error, LD_UNAVAILABLE, "the store \"%s\" was dropped or replaced",
                           self->name);
        store_damage_note(missing);
        return ld_fail(error, LD_DAMAGED, "%s; run lodeseek repair", cause.message);
    }
}

const store_snapshot *store_snapshot_take(store *self, ld_error *error) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&self->snapshot_lock);
    if (!refresh(self, error))
        return NULL;
    int64_t now = g_get_monotonic_time();
    if (now - self->rechecked_us > 100 * G_TIME_SPAN_MILLISECOND) {
        self->rechecked_us = now;
        for (const store_snapshot *shelf = self->snapshot; shelf; shelf = shelf->documents) {
            for (size_t i = 0; i < shelf->view_count; i++) {
                segment_recheck(shelf->views[i].segment);
                segment_recheck(shelf->views[i].ranks);
            }
        }
    }
    return store_snapshot_retain(self->snapshot);
}

/* Either view may be NULL, for a segment that comes or goes. */
static void record_pieces(catalog_txn *txn, const store_view *before, const store_view *after) {
    static const char none[PIECE_BYTES];
    const store_view *view = after ? after : before;
    size_t total = store_bitmap_bytes(view->row_count);
    g_auto(ld_buf) key = {0};
    for (size_t offset = 0; offset < total; offset += PIECE_BYTES) {
        const char *was = before && before->deleted ? (const char *)before->deleted + offset : none;
        const char *now = after && after->deleted ? (const char *)after->deleted + offset : none;
        size_t size = MIN(total - offset, PIECE_BYTES);
        if (memcmp(was, now, size) == 0)
            continue;
        key.size = 0;
        ld_buf_put_text(&key, segment_name(view->segment));
        ld_buf_put_u32(&key, (uint32_t)(offset / PIECE_BYTES));
        if (after)
            catalog_put(txn, "deleted", ld_buf_span(&key), (ld_span){now, size});
        else
            catalog_delete(txn, "deleted", ld_buf_span(&key));
    }
}

static void put_seal(ld_buf *record, const segment *file) {
    ld_buf_put_u64(record, segment_seal_of(file).bytes);
    ld_buf_put_u64(record, segment_seal_of(file).checksum);
}

static void record_view(catalog_txn *txn, const store_view *view) {
    g_auto(ld_buf) record = {0};
    put_seal(&record, view->segment);
    ld_buf_put_u32(&record, view->deleted_count);
    ld_buf_put_u64(&record, bitmap_checksum(view));
    put_seal(&record, view->ranks);
    ld_buf_put_text(&record, segment_name(view->ranks));
    catalog_put(txn, "segment", ld_span_of(segment_name(view->segment)), ld_buf_span(&record));
}

static bool record_shelf(catalog_txn *txn, const store_snapshot *base, const store_snapshot *next) {
    bool changed = false;
    for (size_t i = 0; i < base->view_count; i++) {
        const char *name = segment_name(base->views[i].segment);
        if (!store_view_named(next->views, next->view_count, name)) {
            catalog_delete(txn, "segment", ld_span_of(name));
            record_pieces(txn, &base->views[i], NULL);
            changed = true;
        }
    }
    for (size_t i = 0; i < next->view_count; i++) {
        const store_view *view = &next->views[i];
        const store_view *before =
            store_view_named(base->views, base->view_count, segment_name(view->segment));
        if (!before || before->deleted_count != view->deleted_count ||
            before->ranks != view->ranks) {
            record_view(txn, view);
            record_pieces(txn, before, view);
            changed = true;
        }
    }
    return changed;
}

bool snapshot_is_newest(catalog_txn *txn, const store_snapshot *snapshot, ld_error *error) {
    uint64_t commit = snapshot_commit(txn);
    return catalog_check(txn, error) && ld_damage_check(error) &&
           (commit == snapshot->commit ||
            ld_fail(error, LD_UNAVAILABLE,
                    "the store changed under this job, so it wrote nothing"));
}

void snapshot_record(catalog_txn *txn, const store_snapshot *base, const store_snapshot *next) {
    bool changed = record_shelf(txn, base, next);
    if (record_shelf(txn, base->documents, next->documents) || changed)
        snapshot_record_commit(txn, base->commit + 1);
}
