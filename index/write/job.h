/* A job rewrites rows and commits them. Imports, deletions and merges are all jobs.
 *
 * It works in rounds over rising subjects (index/write/round.h). The first round visits the
 * subjects that the job is about. A row can hold copies from other rows, so each later round visits
 * those that depend on what the last one changed. A large job holds no commit lock meanwhile: at
 * its end it does the same rounds for the subjects that others changed, until none are left. */
#pragma once

#include "index/write/absorbed.h"
#include "index/write/draft.h"
#include "index/write/feed.h"
#include "store/row_writer.h"

typedef enum {
    JOB_CHANGE,  /* applies the input, and leaves equal rows where they are */
    JOB_MERGE,   /* visits no row: index/merge.h */
    JOB_REBUILD, /* moves the visited rows, and derives their flags and copies again */
} job_kind;

typedef struct screen screen;

typedef struct {
    job_kind kind;
    store *target;
    store_shelf shelf;
    index_options options;
    store_work *work;
    atom_table *atoms;
    sorter *input;            /* of a change; finished before the job runs */
    sorter *tallies;          /* or NULL; the first round fills it (index/write/tally.h) */
    journal_draft *journal;   /* or NULL; every round adds to it (index/write/differences.h) */
    absorbed_input *absorbed; /* or NULL; it knows what is left of the input */
    screen *screen;           /* or NULL; borrowed (index/write/screen.h) */
    change_slot *slots;
    size_t slot_count;
    bool has_removals;  /* in the input */
    bool is_edit;       /* it may change a blank node, and leave alone what links to it */
    bool shares_blanks; /* an earlier edit may have used one blank node in several sources */
    bool forgets_uses;  /* the first round keeps only the ROW_USED flags that are asked for */
    draft draft;
    row_dictionary dictionary;
    atomic_size_t copied_bytes;  /* that the draft's rows have gained from the input's parts */
    int large_lock, commit_lock; /* -1 unless held */
} job;

/* Either way, job_free may follow. */
bool job_start(job *self, job_kind kind, store *target, store_shelf shelf,
               const index_options *options, ld_error *error);
void job_free(job *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_free)

/* Take either lock before starting the draft. */
bool job_lock(job *self, store_lock_kind kind, bool wait, ld_error *error);
void job_unlock(job *self);
/* From the newest snapshot, in place of any earlier draft. */
bool job_start_draft(job *self, ld_error *error);

/* For subjects to visit. Any thread of the job may add to its own lane. */
sorter *job_subjects_new(const job *self);
/* Visits the subjects of the input and of `subjects`, which is finished. */
bool job_visit(job *self, const sorter *subjects, ld_error *error);
/* Ends holding the commit lock, with the draft on the newest snapshot. */
bool job_catch_up(job *self, ld_error *error);

static inline bool job_run(job *self, const sorter *subjects, ld_error *error) {
    return job_visit(self, subjects, error) && job_catch_up(self, error);
}
