/* What a store's catalog remembers of its crawls: their runs and their schedules. A crawl is known
 * by the key of its plan, and a run by its job. */
#pragma once

#include "queue/frontier/plan.h"
#include "store/catalog.h"

/* Records a run that starts now, and the schedule that it asks for. */
bool crawls_note_run(store *target, int64_t run, const crawl_plan *plan, ld_error *error);
/* The crawl of a run, as users write its id. LD_NOT_FOUND if the store has none. */
bool crawls_find(store *target, const char *run, uint64_t *crawl, ld_error *error);

/* Appends the plans, as text to be freed with g_free, of the crawls whose turn has come.
 * `*first_ms` is the earliest turn of any crawl, or INT64_MAX. */
bool crawls_list_due(store *target, GPtrArray *plans, int64_t *first_ms, ld_error *error);
/* Brings each turn that is over a period away to a period from now. False if there is none. */
bool crawls_follow_clock(catalog_txn *txn, int64_t now_ms);
bool crawls_unschedule(store *target, uint64_t crawl, ld_error *error);
/* Gives 0 for a crawl that has no schedule. */
bool crawls_get_period(store *target, uint64_t crawl, int64_t *every_ms, ld_error *error);
/* LD_USAGE if it has no schedule, since only that keeps its plan. */
bool crawls_set_period(store *target, uint64_t crawl, int64_t every_ms, ld_error *error);

/* Appends the sources, to be freed with g_free, that nothing but this crawl asked for, and adds
 * the number of its other documents to `shared`. */
bool crawls_list_own(store *target, uint64_t crawl, GPtrArray *sources, size_t *shared,
                     ld_error *error);
/* Drops the crawl's pages and runs. */
bool crawls_forget(store *target, uint64_t crawl, ld_error *error);
