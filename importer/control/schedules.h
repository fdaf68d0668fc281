/* Changes when sources are fetched, without fetching them. It needs no running service. */
#pragma once

#include "importer/sources/record.h"

/* As a user typed them; either may be NULL. */
typedef struct {
    const char *every; /* "1d", or "never" */
    const char *at;    /* "03:00" */
} schedule_text;

/* Gives a job's `every_ms`. */
bool schedule_parse_every(const char *text, int64_t *every_ms, ld_error *error);
/* Gives a record's `at`: 0 if none was typed. LD_USAGE unless `every` is then whole days. */
bool schedule_parse_at(schedule_text typed, int64_t *at, ld_error *error);
/* "03:00", or NULL for none. Freed with g_free. */
char *schedule_format_at(int64_t at);

/* Sets the schedule of sources, up to NULL, that have been refreshed before; LD_NOT_FOUND changes
 * none. */
bool schedule_change(store *target, const char *const *sources, schedule_text typed,
                     ld_error *error);
/* Changes or ends the schedule of the crawl that has this job. */
bool schedule_change_crawl(store *target, const char *run, schedule_text typed, ld_error *error);
/* Sets the time of day for a source that is about to be refreshed. */
void schedule_note_at(catalog_txn *txn, const char *source, int64_t at);

/* Whether any source or crawl is ever due. */
bool schedule_has_any(store *target, bool *has_any, ld_error *error);
