/* Checks and mends all that a store holds: its catalog, segments and kept bodies. Services may be
 * running. */
#pragma once

#include "index/check.h"

/* As index_check, with the kept bodies. The store's notes of damage then agree with the result. */
bool repair_examine(const char *data, store *target, const index_options *options,
                    store_inventory *inventory, GPtrArray *faults, ld_error *error);

/* The lists hold sources. */
typedef struct {
    bool was_damaged;
    bool lost_records;      /* of the catalog, so schedules, crawls or history may be gone */
    uint64_t restored;      /* sources that were parsed again from their kept bodies */
    GPtrArray *incomplete;  /* to be fetched or loaded again, after this repair or an earlier one */
    GPtrArray *lost_bodies; /* their statements are whole, and the next refresh keeps a new body */
    GPtrArray *lost_held_bodies; /* to be fetched again before they can be accepted */
    GPtrArray *lost_schedules;
} repair_report;
void repair_report_clear(repair_report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(repair_report, repair_report_clear)

/* Leaves the store sound and in the current format, even if it cannot be opened. It can be run
 * again after a failure or a kill. The caller clears the report either way. */
bool repair_store(const char *data, const char *name, const ld_settings *settings,
                  const atomic_bool *stop, repair_report *report, ld_error *error);
