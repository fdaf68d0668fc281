/* The back end over a snapshot's segments: its life, and its readers of rows. */
#include "query/engine/call.h"
#include "scan/snapshot.h"

struct local_rows {
    backend_rows base;
    const store_snapshot *snapshot;
    row_reader *reader;
    backend_row row;
    local_rows *next;
};

static row_reader *reader_of(backend_rows *self) {
    return ((local_rows *)self)->reader;
}

static const backend_row *rows_open(backend_rows *base, backend_ref ref) {
    local_rows *self = (local_rows *)base;
    const store_view *view = &self->snapshot->views[ref.place >> 32];
    uint32_t doc = (uint32_t)ref.place;
    ld_budget_spend(WORK_ROW);
    const char *rank = segment_bytes(view->ranks, SECTION_RANKS, doc, 1);
    self->row = (backend_row){row_open(self->reader, view->segment, doc), ref,
                              row_flags(view->segment, doc), rank ? (uint8_t)*rank : 0};
    return &self->row;
}

static const backend_row *rows_find(backend_rows *base, ld_span subject) {
    const store_snapshot *snapshot = ((local_rows *)base)->snapshot;
    const store_view *view = NULL;
    uint32_t doc = 0;
    if (!store_find_row(snapshot, subject, &view, &doc))
        return NULL;
    return rows_open(base, (backend_ref){(uint64_t)(view - snapshot->views) << 32 | doc});
}

static bool rows_next(backend_rows *self, row_statement *statement) {
    return ld_budget_spend(WORK_KEY) && row_next(reader_of(self), statement);
}

static void rows_seek(backend_rows *self, uint32_t index) {
    row_seek(reader_of(self), index);
}

static ld_span rows_subject(backend_rows *self) {
    return row_subject(reader_of(self));
}

static ld_span rows_node(backend_rows *self, uint32_t node) {
    return row_node(reader_of(self), node);
}

static void rows_resolve(backend_rows *self, const row_statement *statement, ld_quad *quad,
                         ld_span *source) {
    row_resolve(reader_of(self), statement, quad, source);
}

static backend_rows *new_rows(backend *base) {
    local_backend *self = (local_backend *)base;
    local_rows *rows = LD_ARENA_NEW(&self->results, local_rows, 1);
    rows->base = (backend_rows){rows_open,    rows_find, rows_next,   rows_seek,
                                rows_subject, rows_node, rows_resolve};
    rows->snapshot = self->snapshot;
    rows->reader = row_reader_new();
    rows->next = self->readers;
    self->readers = rows;
    return &rows->base;
}

static bool check_reads(backend *self, ld_error *error) {
    (void)self;
    return ld_damage_check(error) && ld_budget_check(error);
}

static backend *open_documents(backend *base) {
    local_backend *self = (local_backend *)base;
    if (!self->documents)
        self->documents = backend_open_snapshot(self->snapshot->documents);
    return self->documents;
}

static void close_backend(backend *base) {
    local_backend *self = (local_backend *)base;
    backend_close(self->documents);
    for (local_rows *rows = self->readers; rows; rows = rows->next)
        row_reader_free(rows->reader);
    ld_arena_free(&self->results);
    store_snapshot_release(self->snapshot);
    g_free(self);
}

/* Commit numbers alone repeat when a store is dropped and made again. */
static uint64_t identity_of(const store_snapshot *snapshot) {
    uint64_t identity = snapshot->commit;
    for (size_t i = 0; i < snapshot->view_count; i++)
        identity = identity * UINT64_C(0x9e3779b97f4a7c15) + snapshot->views[i].deleted_count +
                   segment_seal_of(snapshot->views[i].segment).checksum;
    return identity;
}

backend *backend_open_snapshot(const store_snapshot *snapshot) {
    local_backend *self = g_new(local_backend, 1);
    *self = (local_backend){.snapshot = store_snapshot_retain(snapshot)};
    self->base = (backend){.store_name = snapshot->store_name,
                           .commit = snapshot->commit,
                           .identity = identity_of(snapshot),
                           .row_count = snapshot->row_count,
                           .work_limit = backend_work_for(snapshot->row_count),
                           .search = local_search,
                           .nearest = local_nearest,
                           .each = local_each,
                           .values = local_values,
                           .links = local_links,
                           .link_counts = local_link_counts,
                           .terms = local_terms,
                           .nodes_with_words = local_nodes_with_words,
                           .sums = local_sums,
                           .documents = open_documents,
                           .rows = new_rows,
                           .check = check_reads,
                           .close = close_backend};
    return &self->base;
}

backend *backend_open_local(store *source, ld_error *error) {
    STORE_SNAPSHOT snapshot = scan_snapshot_take(source, error);
    return snapshot ? backend_open_snapshot(snapshot) : NULL;
}
