/* The table "record" maps a source to the fields that `transcribe` lists. The table "due" has an
 * empty value for each big-endian due time and source, and "held" one for each big-endian job and
 * source whose change that job holds. "alarm" maps a source to a byte for its alarm and the u64
 * time of its last success. */
#include "importer/sources/record.h"

#include "base/optional.h"
#include "importer/sources/ledger.h"
#include "importer/sources/notices.h"
#include "store/sources.h"

#include <inttypes.h>

enum {
    MAX_MESSAGE_CHARACTERS = 300
};

const char *history_result_name(history_result result) {
#define NAME(symbol, name) name,
    static const char *const names[] = {HISTORY_RESULTS(NAME)};
    return names[result];
}

static const char *describe_skipped(const ingest_result *result, ld_buf *out) {
    out->size = 0;
    if (result->skipped)
        ld_buf_printf(out, "%" PRIu64 " skipped", result->skipped);
    for (size_t i = 0; i < MIN(result->problem_count, 5); i++) {
        const ingest_problem *problem = &result->problems[i];
        ld_buf_put_text(out, i ? "; " : ": ");
        if (problem->member)
            ld_buf_printf(out, "%s%s", problem->member, problem->line ? " " : ": ");
        if (problem->line)
            ld_buf_printf(out, "line %" PRIu64 ": ", problem->line);
        ld_buf_put_text(out, problem->reason);
    }
    if (result->skipped_files)
        ld_buf_printf(out, "%sfiles that are not RDF: %" PRIu64, out->size ? "; " : "",
                      result->skipped_files);
    return out->size ? ld_buf_text(out) : NULL;
}

history_event history_event_of(const ingest_result *result, ld_buf *scratch) {
    history_event event = {.time_us = g_get_real_time(),
                           .result = HISTORY_FAILED,
                           .transient = result->status == LD_IO || result->wants_second_fetch,
                           .bytes = (int64_t)result->bytes,
                           .quads = (int64_t)result->quads,
                           .added = (int64_t)result->added,
                           .removed = (int64_t)result->removed,
                           .skipped = (int64_t)result->skipped,
                           .message = result->message};
    if (result->state == INGEST_DONE) {
        event.result = HISTORY_DONE;
        event.message = describe_skipped(result, scratch);
    } else if (result->state == INGEST_UNCHANGED) {
        event.result = HISTORY_UNCHANGED;
    } else if (result->state == INGEST_OVERTAKEN) {
        event.result = HISTORY_UNCHANGED;
        event.message = "a later change to this source had already taken effect";
    } else if (result->state == INGEST_HELD) {
        event.result = HISTORY_HELD;
    }
    return event;
}

/* Moves fields one way or the other, so that the layout is written once. */
typedef struct {
    ld_buf *out; /* NULL when reading */
    ld_reader in;
} codec;

static int64_t number(codec *coder, int64_t value) {
    if (!coder->out)
        return (int64_t)ld_read_varint(&coder->in);
    ld_buf_put_varint(coder->out, (uint64_t)value);
    return value;
}

static const char *text(codec *coder, const char *value) {
    if (!coder->out)
        return ld_read_optional(&coder->in);
    ld_buf_put_optional(coder->out, value);
    return value;
}

static void transcribe_event(codec *coder, history_event *event) {
    int64_t *const numbers[] = {&event->time_us,     &event->job,     &event->run,
                                &event->http_status, &event->bytes,   &event->quads,
                                &event->added,       &event->removed, &event->skipped};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = number(coder, *numbers[i]);
    event->result = (history_result)number(coder, event->result);
    coder->in.failed |= event->result > HISTORY_REVERTED;
    event->transient = number(coder, event->transient);
    if (coder->out && event->message) {
        char shortened[MAX_MESSAGE_CHARACTERS * 4 + 1];
        text(coder, g_utf8_strncpy(shortened, event->message, MAX_MESSAGE_CHARACTERS));
    } else {
        event->message = text(coder, NULL);
    }
}

static void transcribe_held(codec *coder, held_change *held) {
    int64_t *const numbers[] = {&held->since_us, &held->job, &held->accepted_us, &held->statements,
                                &held->http_status};
    const char **const texts[] = {&held->etag, &held->modified, &held->base, &held->content_type};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = number(coder, *numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = text(coder, *texts[i]);
    for (size_t i = 0; i < sizeof held->hash; i++)
        held->hash[i] = (uint8_t)number(coder, held->hash[i]);
    held->removes = number(coder, held->removes);
    held->base_is_public = number(coder, held->base_is_public);
}

static void note_success(source_record *record, const history_event *event) {
    if (!history_is_setback(event->result) && event->result != HISTORY_REVERTED)
        record->succeeded_us = event->time_us;
}

static void transcribe(codec *coder, source_record *record) {
    int64_t *const numbers[] = {
        &record->asked_us,      &record->content_us,   &record->every_ms,
        &record->due_ms,        &record->setbacks,     &record->missing_since_ms,
        &record->held_since_ms, &record->held_fetches, &record->held_statements};
    const char **const texts[] = {&record->url,      &record->allow, &record->etag,
                                  &record->modified, &record->base,  &record->content_type};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = number(coder, *numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = text(coder, *texts[i]);
    for (size_t i = 0; record->content_us && i < sizeof record->hash; i++)
        record->hash[i] = (uint8_t)number(coder, record->hash[i]);
    record->crawled = number(coder, record->crawled);
    record->stale = number(coder, record->stale);
    size_t count = (size_t)number(coder, (int64_t)record->event_count);
    record->event_count = MIN(count, RECORD_MAX_EVENTS);
    for (size_t i = 0; i < record->event_count; i++)
        transcribe_event(coder, &record->events[i]);
    if (!coder->out && !ld_reader_more(&coder->in)) {
        /* Format 1 ends here. */
        for (size_t i = record->event_count; i--;)
            note_success(record, &record->events[i]);
        return;
    }
    record->at = number(coder, record->at);
    record->succeeded_us = number(coder, record->succeeded_us);
    record->protocol = text(coder, record->protocol);
    if (coder->out ? record->held.since_us != 0 : ld_reader_more(&coder->in))
        transcribe_held(coder, &record->held);
}

const char *source_alarm_name(source_alarm state) {
    return state == ALARM_HELD ? "held" : "failing";
}

/* A job that has tries left raises none, and nor does a mistyped URL that nobody will ask for
 * again. A crawl reports its own failures. */
static source_alarm alarm_of(const source_record *record) {
    if (!record->stale || !record->setbacks)
        return ALARM_NONE;
    if (record->held.since_us)
        return ALARM_HELD;
    return record->url && (record->content_us || record->due_ms) ? ALARM_FAILING : ALARM_NONE;
}

void record_clear(source_record *record) {
    g_free(record->stored);
    *record = (source_record){0};
}

bool record_get(catalog_txn *txn, const char *source, source_record *record) {
    *record = (source_record){0};
    ld_span value;
    if (!catalog_get(txn, "record", ld_span_of(source), &value))
        return false;
    record->stored = ld_span_dup(value);
    codec coder = {.in = ld_reader_of((ld_span){record->stored, value.size})};
    transcribe(&coder, record);
    record->stored_due_ms = record->due_ms;
    record->stored_holder = record->held.job;
    record->stored_alarm = alarm_of(record);
    if (coder.in.failed)
        record_clear(record);
    return !coder.in.failed;
}

static ld_span numbered_key(int64_t number, const char *source, ld_buf *out) {
    out->size = 0;
    ld_buf_put_u64(out, GUINT64_TO_BE((uint64_t)number));
    ld_buf_put_text(out, source);
    return ld_buf_span(out);
}

/* Moves the source's entry in "due" or "held". The number 0 stands for no entry. */
static void move_entry(catalog_txn *txn, const char *table, const char *source, int64_t from,
                       int64_t to) {
    g_auto(ld_buf) key = {0};
    if (from && from != to)
        catalog_delete(txn, table, numbered_key(from, source, &key));
    if (to && from != to)
        catalog_put(txn, table, numbered_key(to, source, &key), LD_SPAN(""));
}

static void list_alarm(catalog_txn *txn, const char *source, const source_record *record) {
    g_auto(ld_buf) value = {0};
    ld_buf_put_byte(&value, (uint8_t)alarm_of(record));
    ld_buf_put_u64(&value, (uint64_t)record->succeeded_us);
    if (alarm_of(record))
        catalog_put(txn, "alarm", ld_span_of(source), ld_buf_span(&value));
    else
        catalog_delete(txn, "alarm", ld_span_of(source));
}

static void announce_alarm(catalog_txn *txn, const char *source, const source_record *record) {
    static const char *const events[] = {
        [ALARM_NONE] = "recovered", [ALARM_FAILING] = "failed", [ALARM_HELD] = "held"};
    source_alarm state = alarm_of(record);
    const history_event *last = &record->events[0];
    /* Ending the schedule of a source that never worked ends its alarm, but mends nothing. */
    if (record->url && (state || !record->stale))
        notice_put(txn, &(notice){.event = events[state],
                                  .source = source,
                                  .url = record->url,
                                  .message = state ? last->message : NULL,
                                  .job = last->job,
                                  .time_us = last->time_us,
                                  .succeeded_us = record->succeeded_us});
}

void record_put(catalog_txn *txn, const char *source, const source_record *record) {
    g_auto(ld_buf) value = {0};
    source_record copy = *record;
    transcribe(&(codec){.out = &value}, &copy);
    catalog_put(txn, "record", ld_span_of(source), ld_buf_span(&value));
    move_entry(txn, "due", source, record->stored_due_ms, record->due_ms);
    move_entry(txn, "held", source, record->stored_holder,
               record->held.since_us ? record->held.job : 0);
    if (alarm_of(record) || record->stored_alarm)
        list_alarm(txn, source, record);
    if (alarm_of(record) != record->stored_alarm)
        announce_alarm(txn, source, record);
}

void record_delete(catalog_txn *txn, const char *source, const source_record *record) {
    catalog_delete(txn, "record", ld_span_of(source));
    if (record->url)
        ledger_forget(txn, source);
    move_entry(txn, "due", source, record->stored_due_ms, 0);
    move_entry(txn, "held", source, record->stored_holder, 0);
    if (record->stored_alarm)
        catalog_delete(txn, "alarm", ld_span_of(source));
}

void record_add_event(source_record *record, const history_event *event) {
    size_t replaced = 0;
    for (size_t alike = 0; replaced < record->event_count; replaced++) {
        alike += history_is_change(&record->events[replaced]) == history_is_change(event);
        if (alike == RECORD_EVENTS_OF_A_KIND)
            break;
    }
    record->event_count += replaced == record->event_count;
    memmove(record->events + 1, record->events, replaced * sizeof *event);
    record->events[0] = *event;
    note_success(record, event);
}

void record_note(catalog_txn *txn, const char *source, const history_event *event, bool crawled) {
    g_auto(source_record) record = {0};
    record_get(txn, source, &record);
    record.crawled |= crawled;
    record.stale = history_is_setback(event->result);
    if (!record.stale)
        record.held = (held_change){0};
    record_add_event(&record, event);
    record_put(txn, source, &record);
}

bool record_is_current(catalog_txn *txn, const char *source, const source_record *record) {
    store_source stored;
    return store_source_get(txn, ld_span_of(source), &stored) && !stored.removed &&
           !store_source_needs_reading(&stored) && stored.accepted_us == record->content_us;
}

int64_t record_next_time(catalog_txn *txn, const char *source, const source_record *record) {
    store_source stored;
    store_source_get(txn, ld_span_of(source), &stored);
    return MAX(stored.accepted_us, record->asked_us) + 1;
}

typedef struct {
    GPtrArray *sources;
    size_t left;
    int64_t by_ms;
} listing;

static bool list_source(void *context, ld_span key, G_GNUC_UNUSED ld_span value) {
    listing *list = context;
    g_ptr_array_add(list->sources, ld_span_dup(key));
    return --list->left > 0;
}

static bool list_if_due(void *context, ld_span key, ld_span value) {
    const listing *list = context;
    return key.size > sizeof(uint64_t) &&
           (int64_t)GUINT64_FROM_BE(ld_load_u64(key.data)) <= list->by_ms &&
           list_source(context, ld_span_from(key, sizeof(uint64_t)), value);
}

void record_list(catalog_txn *txn, const char *prefix, size_t most, GPtrArray *sources) {
    catalog_scan(txn, "record", ld_span_of(prefix), LD_SPAN(""), list_source,
                 &(listing){sources, most, 0});
}

void record_list_due(catalog_txn *txn, int64_t by_ms, size_t most, GPtrArray *sources) {
    catalog_scan(txn, "due", LD_SPAN(""), LD_SPAN(""), list_if_due,
                 &(listing){sources, most, by_ms});
}

static bool list_after_number(void *context, ld_span key, ld_span value) {
    return list_source(context, ld_span_from(key, sizeof(uint64_t)), value);
}

void record_list_held(catalog_txn *txn, int64_t job, size_t most, GPtrArray *sources) {
    g_auto(ld_buf) prefix = {0};
    catalog_scan(txn, "held", job ? numbered_key(job, "", &prefix) : LD_SPAN(""), LD_SPAN(""),
                 list_after_number, &(listing){sources, most, 0});
}

static bool take_due_time(void *due_ms, ld_span key, G_GNUC_UNUSED ld_span value) {
    if (key.size > sizeof(uint64_t))
        *(int64_t *)due_ms = (int64_t)GUINT64_FROM_BE(ld_load_u64(key.data));
    return false;
}

typedef struct {
    alarm_visitor *visit;
    void *context;
} alarm_scan;

static bool visit_alarm(void *context, ld_span source, ld_span value) {
    const alarm_scan *scan = context;
    ld_reader in = ld_reader_of(value);
    source_alarm state = ld_read_byte(&in);
    scan->visit(scan->context, source, state, (int64_t)ld_read_u64(&in));
    return true;
}

void record_scan_alarms(catalog_txn *txn, alarm_visitor *visit, void *context) {
    catalog_scan(txn, "alarm", LD_SPAN(""), LD_SPAN(""), visit_alarm,
                 &(alarm_scan){visit, context});
}

int64_t record_first_due(catalog_txn *txn) {
    int64_t due_ms = INT64_MAX;
    catalog_scan(txn, "due", LD_SPAN(""), LD_SPAN(""), take_due_time, &due_ms);
    return due_ms;
}

static bool list_due_key(void *keys, ld_span key, G_GNUC_UNUSED ld_span value) {
    ld_buf_put_sized(keys, key);
    return true;
}

void record_mend_due(catalog_txn *txn, GPtrArray *unrecorded) {
    g_auto(ld_buf) keys = {0};
    catalog_scan(txn, "due", LD_SPAN(""), LD_SPAN(""), list_due_key, &keys);
    for (ld_reader reader = ld_reader_of(ld_buf_span(&keys)); ld_reader_more(&reader);) {
        ld_span key = ld_read_sized(&reader);
        ld_span source = ld_span_from(key, MIN(key.size, sizeof(uint64_t)));
        if (!catalog_get(txn, "record", source, &(ld_span){0}))
            g_ptr_array_add(unrecorded, ld_span_dup(source));
        catalog_delete(txn, "due", key);
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    record_list(txn, NULL, SIZE_MAX, sources);
    for (guint i = 0; i < sources->len; i++) {
        g_auto(source_record) record = {0};
        record_get(txn, sources->pdata[i], &record);
        move_entry(txn, "due", sources->pdata[i], 0, record.due_ms);
        move_entry(txn, "held", sources->pdata[i], 0, record.held.job);
        list_alarm(txn, sources->pdata[i], &record);
    }
}
