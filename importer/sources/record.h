/* What is remembered about a source beside its statements: how to fetch it, when, and how that has
 * gone. It lives in the store's catalog, so it changes in the same commit as the statements. */
#pragma once

#include "importer/ingest.h"

/* The values are stored. */
#define HISTORY_RESULTS(X)                                                                         \
    X(HISTORY_DONE, "done")                                                                        \
    X(HISTORY_UNCHANGED, "unchanged")                                                              \
    X(HISTORY_HELD, "held")                                                                        \
    X(HISTORY_FAILED, "failed")                                                                    \
    X(HISTORY_REMOVED, "removed") /* the server says that it is gone */                            \
    X(HISTORY_REVERTED, "reverted")

#define HISTORY_ENUMERATOR(symbol, name) symbol,
typedef enum {
    HISTORY_RESULTS(HISTORY_ENUMERATOR)
} history_result;
const char *history_result_name(history_result result);
static inline bool history_is_setback(history_result result) {
    return result == HISTORY_HELD || result == HISTORY_FAILED;
}

/* One fetch or load. */
typedef struct {
    int64_t time_us;
    int64_t job; /* or 0 */
    int64_t run;
    history_result result;
    bool transient; /* a setback that another try may end */
    int64_t http_status;
    int64_t bytes, quads, added, removed, skipped;
    const char *message; /* the cause, or for a success what was skipped; or NULL */
} history_event;

/* The event for an import that has just ended. Its message is borrowed from the result, or written
 * over `scratch`. */
history_event history_event_of(const ingest_result *result, ld_buf *scratch);

static inline bool history_is_change(const history_event *event) {
    return !history_is_setback(event->result) && (event->added || event->removed);
}

/* This many changes are kept, and as many other events, so that neither crowds the other out. */
enum {
    RECORD_EVENTS_OF_A_KIND = 10,
    RECORD_MAX_EVENTS = 2 * RECORD_EVENTS_OF_A_KIND
};

/* Whether a source needs a person. The values are stored. */
typedef enum {
    ALARM_NONE,
    ALARM_FAILING,
    ALARM_HELD
} source_alarm;
const char *source_alarm_name(source_alarm state);

/* The change that the guard has held, for as long as it is the source's last word. */
typedef struct {
    /* When the first of the jobs that held this same change was accepted, which also tells it from
     * any other. 0 if nothing is held. */
    int64_t since_us;
    int64_t job;         /* the last of them */
    int64_t accepted_us; /* its place in the order of changes to the source */
    int64_t statements;
    int64_t http_status;
    bool removes; /* otherwise it is a body, which the rest describes */
    bool base_is_public;
    uint8_t hash[INGEST_HASH_BYTES];
    const char *etag;
    const char *modified;
    const char *base;
    const char *content_type;
} held_change;

/* Absent text is NULL, and an absent time is 0. */
typedef struct {
    const char *url; /* where a refresh fetches it; NULL if no refresh has asked for it */
    const char *allow;
    const char *protocol; /* that a request named */
    int64_t asked_us;     /* when the last refresh was accepted */
    bool crawled;

    /* The last good body. These hold only while the store's record has this acceptance time. */
    int64_t content_us;
    uint8_t hash[INGEST_HASH_BYTES];
    const char *etag; /* or a harvest's position */
    const char *modified;
    const char *base;
    const char *content_type;

    int64_t every_ms;
    int64_t at; /* the local time of day of its turns: 1 and the minutes from midnight; or 0 */
    int64_t due_ms;
    int64_t succeeded_us;
    int64_t setbacks; /* jobs in a row that failed or were held */
    bool stale;       /* the last fetch did not bring it up to date */
    int64_t missing_since_ms;
    int64_t held_since_ms; /* with the next two: fetches in a row that agree on a smaller size */
    int64_t held_fetches;
    int64_t held_statements;
    held_change held;

    history_event events[RECORD_MAX_EVENTS]; /* newest first */
    size_t event_count;

    char *stored;              /* owns the text that was read */
    int64_t stored_due_ms;     /* its place in the table of due times */
    int64_t stored_holder;     /* and in that of held changes */
    source_alarm stored_alarm; /* and in that of alarms */
} source_record;

void record_clear(source_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_record, record_clear)

/* Fills a record that holds nothing; false, with it cleared, if there is none. */
bool record_get(catalog_txn *txn, const char *source, source_record *record);
/* Both take a record that record_get filled in this transaction. Putting one whose alarm has
 * changed leaves a notice (importer/sources/notices.h). */
void record_put(catalog_txn *txn, const char *source, const source_record *record);
void record_delete(catalog_txn *txn, const char *source, const source_record *record);

static inline bool record_holds_body(const source_record *record) {
    return record->held.since_us && !record->held.removes;
}

/* A harvest has many pages, so no one address answered it. */
static inline bool record_is_harvested(const source_record *record) {
    return record->content_us && !record->base;
}

void record_add_event(source_record *record, const history_event *event);
/* Reads, adds the event and writes: for imports that are not refreshes. */
void record_note(catalog_txn *txn, const char *source, const history_event *event, bool crawled);
/* Whether the store still holds the body that the record describes. */
bool record_is_current(catalog_txn *txn, const char *source, const source_record *record);

/* The earliest time that follows all that has happened to the source, whatever the clock says. */
int64_t record_next_time(catalog_txn *txn, const char *source, const source_record *record);

/* Each appends up to `most` sources, to be freed with g_free: those under a prefix that have a
 * record, in order; and those that are due by then, earliest first. */
void record_list(catalog_txn *txn, const char *prefix, size_t most, GPtrArray *sources);
void record_list_due(catalog_txn *txn, int64_t by_ms, size_t most, GPtrArray *sources);
/* Likewise, those whose change this job was the last to hold; or with 0, any job. */
void record_list_held(catalog_txn *txn, int64_t job, size_t most, GPtrArray *sources);
/* Visits the sources that have an alarm, in order. */
typedef void alarm_visitor(void *context, ld_span source, source_alarm state, int64_t succeeded_us);
void record_scan_alarms(catalog_txn *txn, alarm_visitor *visit, void *context);
/* The earliest time at which a source is due, or INT64_MAX. */
int64_t record_first_due(catalog_txn *txn);

/* Makes the due times agree with the records after damage, and lists their held changes and alarms
 * again. Appends the sources that were due and have no record. */
void record_mend_due(catalog_txn *txn, GPtrArray *unrecorded);
