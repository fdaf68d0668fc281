#include "index/write/draft.h"

#include "index/postings.h"

#include <unistd.h>

static store_view *view_at(draft *self, size_t index) {
    return (store_view *)&self->now.views[index];
}

static void add_view(draft *self, store_view view) {
    size_t index = self->now.view_count++;
    self->now.views = g_renew(store_view, (store_view *)self->now.views, index + 1);
    self->bitmaps = g_renew(uint64_t *, self->bitmaps, index + 1);
    *view_at(self, index) = view;
    self->bitmaps[index] = NULL;
}

static draft draft_of(const store_snapshot *whole, store_shelf shelf) {
    const store_snapshot *base = store_shelf_of(whole, shelf);
    draft self = {.whole = store_snapshot_retain(whole), .shelf = shelf, .base = base};
    for (size_t i = 0; i < base->view_count; i++)
        add_view(&self, base->views[i]);
    return self;
}

bool draft_start(draft *self, store *target, store_shelf shelf, ld_error *error) {
    STORE_SNAPSHOT whole = store_snapshot_take(target, error);
    *self = whole ? draft_of(whole, shelf) : (draft){0};
    return whole != NULL;
}

void draft_free(draft *self) {
    for (size_t i = 0; i < self->now.view_count; i++) {
        g_free(self->bitmaps[i]);
        if (i >= self->base->view_count)
            segment_release(self->now.views[i].segment);
    }
    g_free(self->bitmaps);
    g_free((void *)self->now.views);
    if (self->whole)
        store_snapshot_release(self->whole);
    *self = (draft){0};
}

void draft_add_segment(draft *self, segment *file) {
    uint32_t rows = (uint32_t)segment_summarise(file).rows;
    add_view(self, (store_view){.segment = file, .row_count = rows, .ranks = file});
}

static void delete_bits(draft *self, size_t index, size_t word, uint64_t bits) {
    g_assert(self->bitmaps);
    store_view *view = view_at(self, index);
    if (!self->bitmaps[index]) {
        size_t size = store_bitmap_bytes(view->row_count);
        self->bitmaps[index] = view->deleted ? g_memdup2(view->deleted, size) : g_malloc0(size);
        view->deleted = self->bitmaps[index];
    }
    view->deleted_count += (uint32_t)__builtin_popcountll(bits & ~view->deleted[word]);
    self->bitmaps[index][word] |= bits;
}

static size_t word_count(const store_view *view) {
    return store_bitmap_bytes(view->row_count) / sizeof(uint64_t);
}

void draft_delete(draft *self, size_t view, const uint64_t *rows) {
    g_assert(view < self->now.view_count);
    for (size_t word = 0; rows && word < word_count(&self->now.views[view]); word++)
        if (rows[word])
            delete_bits(self, view, word, rows[word]);
}

void draft_replace_views(draft *self, const bool *chosen, segment *file) {
    for (size_t i = 0; i < self->now.view_count; i++) {
        uint32_t rows = chosen[i] ? self->now.views[i].row_count : 0;
        for (uint32_t doc = 0; doc < rows; doc += 64)
            delete_bits(self, i, doc / 64, UINT64_MAX >> (64 - MIN(rows - doc, 64)));
    }
    draft_add_segment(self, file);
}

void draft_drop_own_views(draft *self, const bool *chosen) {
    size_t kept = self->base->view_count;
    for (size_t i = kept; i < self->now.view_count; i++) {
        store_view view = self->now.views[i];
        if ((chosen && chosen[i]) || view.deleted_count == view.row_count) {
            unlink(segment_path(view.segment));
            segment_release(view.segment);
            g_free(self->bitmaps[i]);
        } else {
            self->bitmaps[kept] = self->bitmaps[i];
            *view_at(self, kept++) = view;
        }
    }
    self->now.view_count = kept;
}

void draft_mark_row(const store_view *view, uint32_t doc, uint64_t **rows) {
    if (!*rows)
        *rows = g_malloc0(store_bitmap_bytes(view->row_count));
    if (doc < view->row_count)
        (*rows)[doc / 64] |= (uint64_t)1 << doc % 64;
}

void draft_mark_list(const store_view *view, index_list list, uint64_t **rows) {
    g_autofree uint32_t *docs = g_new(uint32_t, list.count);
    bool is_sound = list.count && postings_decode(list.data, list.count, docs);
    for (uint32_t i = 0; is_sound && i < list.count; i++)
        draft_mark_row(view, docs[i], rows);
}

typedef void subject_visitor(void *context, ld_span subject);

static void visit_subjects(const store_view *view, const uint64_t *rows, subject_visitor *visit,
                           void *context) {
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, view->segment, SECTION_SUBJECTS);
    for (size_t word = 0; word < word_count(view); word++) {
        uint64_t bits =
            (rows ? rows[word] : UINT64_MAX) & ~(view->deleted ? view->deleted[word] : 0);
        for (; bits; bits &= bits - 1)
            if (dictionary_seek_ordinal(&subjects, (uint32_t)(word * 64 + __builtin_ctzll(bits))))
                visit(context, subjects.key);
    }
}

static void list_subject(void *subjects, ld_span subject) {
    sorter_add(subjects, 0, subject, LD_SPAN(""));
}

void draft_list_subjects(const store_view *view, const uint64_t *rows, sorter *subjects) {
    visit_subjects(view, rows, list_subject, subjects);
}

typedef struct {
    draft *next;
    sorter *changed;
} rebasing;

/* Whether X#fragment is a part depends on X, and whoever changed X could not see the job's rows. */
static void list_fragments(const store_snapshot *own, ld_span subject, sorter *subjects) {
    g_auto(ld_buf) prefix = {0};
    ld_buf_put_span(&prefix, subject);
    ld_buf_put_byte(&prefix, '#');
    for (size_t i = 0; i < own->view_count; i++) {
        g_auto(dictionary_cursor) rows;
        dictionary_open(&rows, own->views[i].segment, SECTION_SUBJECTS);
        for (bool more = dictionary_seek(&rows, ld_buf_span(&prefix));
             more && ld_span_starts(rows.key, ld_buf_span(&prefix)); more = dictionary_next(&rows))
            list_subject(subjects, rows.key);
    }
}

static void yield_subject(void *context, ld_span subject) {
    const rebasing *rebase = context;
    draft *next = rebase->next;
    size_t theirs = next->base->view_count;
    store_snapshot own = {.view_count = next->now.view_count - theirs};
    own.views = own.view_count ? next->now.views + theirs : NULL;
    const store_view *view = NULL;
    uint32_t doc = 0;
    if (store_find_row(&own, subject, &view, &doc))
        delete_bits(next, (size_t)(view - next->now.views), doc / 64, (uint64_t)1 << doc % 64);
    if (rebase->changed) {
        list_subject(rebase->changed, subject);
        list_fragments(&own, subject, rebase->changed);
    }
}

void draft_rebase(draft *self, const store_snapshot *whole, sorter *changed) {
    draft next = draft_of(whole, self->shelf);
    const store_snapshot *older = self->base;
    const store_snapshot *newer = next.base;
    for (size_t i = older->view_count; i < self->now.view_count; i++) {
        draft_add_segment(&next, segment_retain(self->now.views[i].segment));
        draft_delete(&next, next.now.view_count - 1, self->bitmaps[i]);
    }
    rebasing rebase = {&next, changed};
    for (size_t i = 0; i < older->view_count; i++) {
        const store_view *was = &older->views[i];
        const store_view *is =
            store_view_named(newer->views, newer->view_count, segment_name(was->segment));
        if (is)
            draft_delete(&next, (size_t)(is - newer->views), self->bitmaps[i]);
        if (!is || is->deleted_count != was->deleted_count)
            visit_subjects(was, is ? is->deleted : NULL, yield_subject, &rebase);
    }
    for (size_t i = 0; i < newer->view_count; i++)
        if (!store_view_named(older->views, older->view_count,
                              segment_name(newer->views[i].segment)))
            visit_subjects(&newer->views[i], NULL, yield_subject, &rebase);
    draft_free(self);
    *self = next;
}

/* The caller frees the result. */
static store_view *keep_live_views(const draft *self, store_snapshot *shelf) {
    store_view *kept = g_new(store_view, self->now.view_count);
    shelf->views = kept;
    shelf->view_count = 0;
    for (size_t i = 0; i < self->now.view_count; i++)
        if (self->now.views[i].deleted_count < self->now.views[i].row_count)
            kept[shelf->view_count++] = self->now.views[i];
    return kept;
}

bool draft_commit(const draft *self, const draft *other, store_work *work, catalog_txn *txn,
                  ld_error *error) {
    store_snapshot next[] = {
        [STORE_ENTITIES] = *self->whole, [STORE_DOCUMENTS] = *self->whole->documents};
    next[STORE_ENTITIES].documents = &next[STORE_DOCUMENTS];
    store_view *views = keep_live_views(self, &next[self->shelf]);
    store_view *other_views = other ? keep_live_views(other, &next[other->shelf]) : NULL;
    bool committed = store_commit(work, txn, self->whole, &next[STORE_ENTITIES], error);
    g_free(views);
    g_free(other_views);
    return committed;
}
