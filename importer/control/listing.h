/* The sources that users see: those that are stored, and those that are scheduled. */
#pragma once

#include "importer/sources/record.h"
#include "store/sources.h"

typedef struct {
    const char *url; /* only this source, even if all that it has is a history; or NULL */
    size_t offset;
    size_t limit;
    bool redact;

    /* Each may be absent, and never comes from a reader who is shown redacted names. */
    const char *prefix;
    const char *contains; /* in either case */
    const char *state;    /* one of SOURCES_STATES */
    bool troubled_first;  /* those that are held, and then those that fail */
} sources_page;

#define SOURCES_STATES "held, failing, scheduled, unscheduled, harvested, incomplete or reverted"
/* NULL is sound. */
bool sources_check_state(const char *name, ld_error *error);

/* Unlike an alarm, it takes in the changes that a crawl has held. */
static inline source_alarm sources_trouble(const source_record *record) {
    return record->held.since_us ? ALARM_HELD : record->stored_alarm;
}

/* Either structure is cleared if there is none. */
typedef void sources_visitor(void *context, const char *url, const store_source *stored,
                             const source_record *record);

/* Visits one page: stored sources in order, then scheduled ones that have nothing stored. Returns
 * how many there are on all pages. */
size_t sources_visit(catalog_txn *txn, const sources_page *page, sources_visitor *visit,
                     void *context);
