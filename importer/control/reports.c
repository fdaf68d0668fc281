#include "importer/control/reports.h"

#include "base/times.h"
#include "base/url.h"
#include "importer/control/redact.h"
#include "importer/control/schedules.h"
#include "importer/links/crawls.h"
#include "importer/sources/holds.h"
#include "queue/frontier/progress.h"
#include "queue/spool.h"

#include <inttypes.h>

static void put_time(ld_json *json, const char *key, int64_t milliseconds) {
    ld_json_text(json, key, milliseconds ? ld_format_time(milliseconds).text : NULL);
}

/* As text, since no client should do arithmetic on one. */
static void put_id(ld_json *json, const char *key, int64_t id) {
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" PRId64, id);
    ld_json_text(json, key, id ? digits : NULL);
}

/* What a message is about. */
typedef struct {
    const char *source, *url, *data;
    bool redact;
} topic;

static void put_message(ld_json *json, const char *key, const char *message, topic about) {
    g_autofree char *redacted =
        about.redact ? redact_message(message, about.source, about.url, about.data) : NULL;
    ld_json_text(json, key, about.redact ? redacted : message);
}

static void put_source(ld_json *json, const char *key, catalog_txn *txn, const char *source,
                       bool redact) {
    g_auto(ld_buf) scratch = {0};
    ld_span url = ld_span_of(source);
    ld_json_span(json, key, redact ? report_public_source(txn, url, &scratch) : url);
}

/* The URL that was asked for, without its password, or else the source. */
static char *shown_url(const char *url, const char *source) {
    char *shown = url && g_strcmp0(url, source) != 0 ? ld_url_source(url, NULL) : NULL;
    return shown ? shown : g_strdup(source);
}

static void put_crawl(queue *connection, ld_json *json, int64_t id, bool redact) {
    g_auto(crawl_progress) progress = {0};
    if (!crawl_progress_get(connection, id, &progress, NULL))
        return;
    ld_json_object(json, "crawl");
    crawl_progress_put(&progress, redact, json);
    ld_json_end_object(json);
}

/* Deleting a crawl's data forgets its runs. */
static void put_crawl_upkeep(queue *connection, ld_json *json, const queue_job *job) {
    g_autofree char *run = g_strdup_printf("%" PRId64, job->id);
    g_autoptr(store) target = store_open(queue_data(connection), job->store, STORE_READ, NULL);
    uint64_t crawl = 0;
    int64_t every_ms = 0;
    bool is_remembered = target && crawls_find(target, run, &crawl, NULL);
    ld_json_bool(json, "can_delete", is_remembered);
    if (is_remembered && crawls_get_period(target, crawl, &every_ms, NULL) && every_ms)
        ld_json_text(json, "every", ld_format_duration(every_ms).text);
}

static void put_job(queue *connection, ld_json *json, const queue_job *job, bool redact) {
    /* The last part of a prefix may be a folder. */
    bool hides_all =
        redact && job->kind == QUEUE_DELETE_PREFIX && g_str_has_prefix(job->source, "file:");
    const char *source = hides_all ? "file:///" : job->source;
    g_autofree char *url = shown_url(job->url, source);
    ld_json_object(json, NULL);
    put_id(json, "id", job->id);
    put_source(json, "url", NULL, url, redact);
    ld_json_text(json, "state", queue_state_name(job->state));
    ld_json_bool(json, "duplicate", job->duplicate);
    ld_json_text(json, "kind", queue_kind_name(job->kind));
    ld_json_text(json, "store", job->store);
    if (g_strcmp0(url, source) != 0)
        put_source(json, "source", NULL, source, redact);
    ld_json_int(json, "attempts", job->attempts);
    ld_json_int(json, "quads", job->quads);
    ld_json_int(json, "added", job->added);
    ld_json_int(json, "removed", job->removed);
    ld_json_int(json, "skipped", job->skipped);
    if (job->pages)
        ld_json_int(json, "pages", job->pages);
    topic about = {job->source, job->url, queue_data(connection), redact};
    put_message(json, "error", job->error, about);
    put_message(json, "warning", job->warning, about);
    if (!redact)
        ld_json_bool(json, "can_accept", holds_can_accept(connection, job));
    if (!redact && job->kind == QUEUE_CRAWL)
        put_crawl_upkeep(connection, json, job);
    put_time(json, "accepted", job->accepted_us / 1000);
    put_time(json, "ended", job->ended_ms);
    if (job->kind == QUEUE_CRAWL)
        put_crawl(connection, json, job->id, redact);
    ld_json_end_object(json);
}

void report_job(queue *connection, const queue_job *job, bool redact, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    put_job(connection, json, job, redact);
}

static void put_jobs(queue *connection, ld_json *json, const queue_jobs *jobs, bool redact) {
    ld_json_array(json, "jobs");
    for (size_t i = 0; i < jobs->count; i++)
        put_job(connection, json, &jobs->jobs[i], redact);
    ld_json_end_array(json);
}

void report_jobs(queue *connection, const queue_jobs *jobs, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    put_jobs(connection, json, jobs, false);
    ld_json_end_object(json);
}

void report_job_page(queue *connection, const queue_listing *listing, const queue_jobs *jobs,
                     size_t total, bool redact, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    put_jobs(connection, json, jobs, redact);
    if (jobs->count == listing->limit)
        put_id(json, "next", jobs->jobs[jobs->count - 1].id);
    if (!redact)
        ld_json_int(json, "total", (int64_t)total);
    ld_json_end_object(json);
}

typedef struct {
    ld_json *json;
    catalog_txn *txn;
    const char *data;
    bool redact;
} source_writer;

static void put_event(const source_writer *writer, topic about, const history_event *event) {
    ld_json *json = writer->json;
    bool setback = history_is_setback(event->result);
    /* No job stands behind a load, whose messages name local files whatever its source is called.
     */
    const char *message = writer->redact && !event->job ? NULL : event->message;
    ld_json_object(json, NULL);
    put_time(json, "time", event->time_us / 1000);
    ld_json_text(json, "result", history_result_name(event->result));
    if (event->http_status)
        ld_json_int(json, "status", event->http_status);
    ld_json_int(json, "bytes", event->bytes);
    ld_json_int(json, "quads", event->quads);
    ld_json_int(json, "added", event->added);
    ld_json_int(json, "removed", event->removed);
    ld_json_int(json, "skipped", event->skipped);
    put_message(json, "error", setback ? message : NULL, about);
    put_message(json, "warning", setback ? NULL : message, about);
    put_id(json, "job", event->job);
    ld_json_end_object(json);
}

static void put_upkeep(const source_writer *writer, const char *url, const source_record *record) {
    ld_json *json = writer->json;
    source_alarm trouble = sources_trouble(record);
    int64_t changed_us = journal_last_change(writer->txn, ld_span_of(url));
    ld_json_text(json, "trouble", trouble ? source_alarm_name(trouble) : NULL);
    put_id(json, "held_by", record->held.since_us ? record->held.job : 0);
    ld_json_bool(json, "refreshed", record->url != NULL);
    ld_json_bool(json, "harvested", record_is_harvested(record));
    ld_json_bool(json, "can_revert", changed_us && journal_has_commit(writer->txn, changed_us));
}

static void put_source_object(void *context, const char *url, const store_source *stored,
                              const source_record *record) {
    const source_writer *writer = context;
    ld_json *json = writer->json;
    ld_json_object(json, NULL);
    put_source(json, "url", writer->txn, url, writer->redact);
    g_autofree char *fetched_from = shown_url(record->url, url);
    if (!writer->redact && strcmp(fetched_from, url) != 0)
        ld_json_text(json, "fetched_from", fetched_from);
    if (record->protocol)
        ld_json_text(json, "protocol", record->protocol);
    ld_json_int(json, "quads", (int64_t)stored->quads);
    ld_json_text(json, "every",
                 record->every_ms ? ld_format_duration(record->every_ms).text : NULL);
    g_autofree char *at = schedule_format_at(record->every_ms ? record->at : 0);
    ld_json_text(json, "at", at);
    ld_json_bool(json, "stale", record->stale);
    ld_json_bool(json, "reverted", stored->reverted);
    put_time(json, "last_success", record->succeeded_us / 1000);
    ld_json_bool(json, "incomplete", stored->incomplete);
    put_time(json, "updated", stored->updated_us / 1000);
    put_time(json, "due", record->due_ms);
    if (!writer->redact)
        put_upkeep(writer, url, record);
    topic about = {url, record->url, writer->data, writer->redact};
    ld_json_array(json, "history");
    for (size_t i = 0; i < MIN(record->event_count, RECORD_EVENTS_OF_A_KIND); i++)
        put_event(writer, about, &record->events[i]);
    ld_json_end_array(json);
    ld_json_array(json, "changes");
    for (size_t i = 0; i < record->event_count; i++)
        if (history_is_change(&record->events[i]))
            put_event(writer, about, &record->events[i]);
    ld_json_end_array(json);
    ld_json_end_object(json);
}

bool report_sources(store *target, const sources_page *page, ld_buf *out, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    ld_json_array(json, "sources");
    /* A right guess at what is hidden must get the same answer as a wrong one. */
    sources_page asked = *page;
    g_auto(ld_buf) scratch = {0};
    g_autofree char *shown =
        page->redact && page->url
            ? ld_span_dup(report_public_source(txn, ld_span_of(page->url), &scratch))
            : NULL;
    asked.url = shown ? shown : page->url;
    g_autofree char *stores = g_path_get_dirname(store_folder(target));
    g_autofree char *data = g_path_get_dirname(stores);
    size_t total = sources_visit(txn, &asked, put_source_object,
                                 &(source_writer){json, txn, data, page->redact});
    ld_json_end_array(json);
    ld_json_int(json, "total", (int64_t)total);
    if (page->offset < total && page->limit < total - page->offset)
        ld_json_int(json, "next", (int64_t)(page->offset + page->limit));
    ld_json_end_object(json);
    return catalog_check(txn, error);
}

char **report_problems(queue *connection, queue_status *status, bool *redis_answers) {
    g_autoptr(GStrvBuilder) problems = g_strv_builder_new();
    *redis_answers = queue_status_get(connection, status, NULL);
    if (!*redis_answers)
        g_strv_builder_add(problems, "Redis does not answer");
    if (*redis_answers && !status->crawlers)
        g_strv_builder_add(problems, "no crawler is running");
    if (*redis_answers && !status->importers)
        g_strv_builder_add(problems, "no importer is running");
    if (status->is_nearly_full)
        g_strv_builder_add(problems, "Redis is close to its maxmemory, so crawls wait");
    ld_error error;
    if (!spool_check_room(queue_data(connection), &error))
        g_strv_builder_add(problems, error.message);
    return g_strv_builder_end(problems);
}

bool report_health(queue *connection, char **other_problems, bool is_stale, ld_json *json) {
    queue_status status;
    bool redis_answers;
    g_auto(GStrv) problems = report_problems(connection, &status, &redis_answers);
    bool is_well = !*problems && !*other_problems;
    ld_json_text(json, "status", !is_well ? "degraded" : is_stale ? "stale" : "ok");
    ld_json_bool(json, "redis", redis_answers);
    ld_json_int(json, "crawlers", status.crawlers);
    ld_json_int(json, "importers", status.importers);
    ld_json_array(json, "problems");
    for (char **problem = other_problems; *problem; problem++)
        ld_json_text(json, NULL, *problem);
    for (char **problem = problems; *problem; problem++)
        ld_json_text(json, NULL, *problem);
    ld_json_end_array(json);
    ld_json_object(json, "queue");
    for (queue_state state = 0; !queue_state_ended(state); state++)
        ld_json_int(json, queue_state_name(state), status.jobs[state]);
    ld_json_int(json, "spooled_bytes", status.backlog_bytes);
    ld_json_end_object(json);
    return is_well;
}
