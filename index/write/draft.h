/* A shelf as a job means to leave it: a snapshot, less the rows that the job deleted, plus the
 * segments that it wrote. */
#pragma once

#include "index/reader.h"
#include "index/write/sorter.h"

typedef struct {
    const store_snapshot *whole;
    store_shelf shelf;
    const store_snapshot *base; /* that shelf of `whole` */
    store_snapshot now;         /* the views of `base` in order, then the job's own */
    uint64_t **bitmaps;         /* for each view, the draft's own copy of `deleted`, or NULL */
} draft;

/* Starts from the newest snapshot. Either way, draft_free may follow. */
bool draft_start(draft *self, store *target, store_shelf shelf, ld_error *error);
void draft_free(draft *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draft, draft_free)

/* Takes over the reference. */
void draft_add_segment(draft *self, segment *file);
/* Deletes every row of the chosen views, and adds the segment. */
void draft_replace_views(draft *self, const bool *chosen, segment *file);
/* Removes those of the job's own views that are chosen or have no row left, and their files. Later
 * ones move down. `chosen` may be NULL. */
void draft_drop_own_views(draft *self, const bool *chosen);
/* Deletes the rows whose bits are set. */
void draft_delete(draft *self, size_t view, const uint64_t *rows);

/* Moves to a newer snapshot. Where others changed a subject, their row stands in place of the
 * job's, and the subject is added to `changed`, if that is not NULL. */
void draft_rebase(draft *self, const store_snapshot *whole, sorter *changed);

/* As store_commit. Segments with no row left are dropped. `other` is NULL, or a draft of the other
 * shelf of the same snapshot. */
bool draft_commit(const draft *self, const draft *other, store_work *work, catalog_txn *txn,
                  ld_error *error);

/* Each sets bits in a bitmap of the view's rows, which it makes if `*rows` is NULL. */
void draft_mark_row(const store_view *view, uint32_t doc, uint64_t **rows);
void draft_mark_list(const store_view *view, index_list list, uint64_t **rows);

/* Adds, with an empty body, the subject of each live row whose bit is set; NULL stands for all. */
void draft_list_subjects(const store_view *view, const uint64_t *rows, sorter *subjects);
