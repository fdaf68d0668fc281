/* The one way that statements enter or leave a store: any number of sources, in one commit.
 * Quads may come in any order, from several threads; they are sorted within the memory budget. */
#pragma once

#include "base/settings.h"
#include "base/term.h"
#include "index/journal.h"
#include "index/withheld.h"

typedef struct {
    size_t memory;
    unsigned threads;        /* at least 1 */
    const atomic_bool *stop; /* or NULL; once set, the work ends soon with LD_CANCELLED */
    atomic_uint *permille;   /* or NULL; rises to 1000 while rows are written */
    /* The input is a whole store, which any number of changes made, so the limit on the copies
     * that one change may add does not apply. */
    bool is_renewal;
    /* The input may have rows that were deleted, such as withheld parts without their links. */
    bool may_have_dead_rows;
    journal_limits journal;
} index_options;

/* From the [import] settings. */
index_options index_options_from(const ld_settings *settings);

typedef struct index_change index_change;

/* The store must outlive the change. Freeing an uncommitted change leaves no trace. */
index_change *index_change_new(store *target, const index_options *options, ld_error *error);
void index_change_free(index_change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(index_change, index_change_free)

typedef enum {
    INDEX_REPLACE, /* its statements become those fed, which may be none */
    INDEX_APPEND,  /* those fed are added to its statements */
    INDEX_REMOVE,
} index_action;

/* Adds a source to the change, and returns its slot. Safe from any thread. Of several slots for one
 * source, and what the store already has, only the one accepted last takes effect; of equal times,
 * the later slot. An INDEX_APPEND yields only to other slots, so put at most one for a source in a
 * change. */
uint32_t index_change_add(index_change *change, ld_span source, index_action action,
                          int64_t accepted_us);
/* Leaves a slot out, with whatever was fed to it. Safe from any thread. */
void index_change_drop(index_change *change, uint32_t slot);

/* Feed number 0 to options.threads - 1. It belongs to the change, and to one thread at a time. */
typedef struct index_feed index_feed;
index_feed *index_change_feed(index_change *change, unsigned number);
/* Copies the quad, whose terms are valid and whose blank nodes are already scoped to the source. It
 * is quickest when a subject's statements come together. After a failure, free the change. */
bool index_feed_add(index_feed *feed, uint32_t slot, const ld_quad *quad, ld_error *error);
/* Takes one stored statement, in exactly this graph, from the source of an INDEX_APPEND slot. It
 * costs what adding one does. Removals come first, so a quad that is also added stays. */
bool index_feed_remove(index_feed *feed, uint32_t slot, const ld_quad *quad, ld_error *error);

/* Adds rules to what the store withholds, in a change of their own, which keeps other writers out
 * while it runs. `statements` gets how many stored ones each rule took away. Every other change
 * obeys the list by itself. */
bool index_withhold(store *target, const index_options *options, const withheld_rule *rules,
                    size_t count, uint64_t *statements, ld_error *error);

/* For a change that depends on what the store holds. It keeps other writers out until the change
 * ends, applies what has been fed so far, and gives the store as that would leave it. The caller
 * releases the snapshot, and asks for its feeds again. Every slot must be an INDEX_APPEND. */
const store_snapshot *index_change_preview(index_change *change, ld_error *error);

typedef struct {
    bool applied; /* false if it was dropped, or a later job overtook it */
    bool existed; /* the store had this source */
    uint64_t quads;
    uint64_t added;
    uint64_t removed;
} index_outcome;

/* Runs inside the commit, when outcomes are known, to write other catalog tables along with it. */
typedef void index_commit_hook(void *context, catalog_txn *txn);

/* For the hook of a change that may have used a blank node outside the source that it came from.
 * From then on, every change to a blank node looks for its owners in all sources. */
void index_note_shared_blanks(catalog_txn *txn);

/* Call it once, after all feeding. On success everything is durable and searchable; on failure
 * nothing has changed. A small change commits while a large one is being built. `hook` may be
 * NULL. */
bool index_change_commit(index_change *change, index_commit_hook *hook, void *context,
                         ld_error *error);
const index_outcome *index_change_outcome(const index_change *change, uint32_t slot);
