#include "importer/control/requests.h"

#include "base/log.h"
#include "base/url.h"
#include "importer/control/schedules.h"
#include "importer/harvest/harvest.h"
#include "importer/sources/holds.h"
#include "store/sources.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_web_url(const char *text) {
    const char *scheme = g_uri_peek_scheme(text);
    return g_strcmp0(scheme, "http") == 0 || g_strcmp0(scheme, "https") == 0;
}

char *request_source_of_iri(const char *text, ld_error *error) {
    if (is_web_url(text))
        return ld_url_source(text, error);
    bool plain = g_uri_peek_scheme(text) && g_utf8_validate(text, -1, NULL) &&
                 strlen(text) <= LD_URL_MAX_BYTES;
    for (const char *at = text; *at; at++)
        plain &= (uint8_t)*at > ' ' && !strchr("<>\"{}|\\^`\x7f", *at);
    if (plain)
        return g_strndup(text, strcspn(text, "#"));
    g_autofree char *shown = ld_printable(ld_span_of(text));
    ld_fail(error, LD_USAGE, "a source must be an absolute IRI, and \"%.200s\" is not", shown);
    return NULL;
}

char *request_source_named(const char *text, ld_error *error) {
    if (g_uri_peek_scheme(text) || !*text)
        return request_source_of_iri(text, error);
    /* The file may be gone by now. */
    g_autofree char *real = realpath(text, NULL);
    g_autofree char *path = g_canonicalize_filename(real ? real : text, NULL);
    return g_filename_to_uri(path, NULL, NULL);
}

char *request_prefix_named(const char *text, ld_error *error) {
    g_autofree char *named = request_source_named(text, error);
    if (!named)
        return NULL;
    bool is_folder = !g_uri_peek_scheme(text) && !g_str_has_suffix(named, "/") &&
                     (g_str_has_suffix(text, "/") || g_file_test(text, G_FILE_TEST_IS_DIR));
    return g_strconcat(named, is_folder ? "/" : "", NULL);
}

char *request_source_for(const char *url, const char *source, ld_error *error) {
    g_autofree char *own = ld_url_source(url, error);
    return own && source ? request_source_of_iri(source, error) : g_steal_pointer(&own);
}

void request_add_validators(catalog_txn *txn, const source_record *record, queue_job *request) {
    if (request->force || g_strcmp0(record->url, request->url) != 0 ||
        g_strcmp0(record->protocol, request->protocol) != 0 ||
        !record_is_current(txn, request->source, record))
        return;
    request->etag = record->etag;
    request->modified = record->modified;
}

/* Requests, and the text that they borrow. */
typedef struct {
    GArray *jobs;
    GStringChunk *texts;
} request_list;

static request_list request_list_new(void) {
    return (request_list){g_array_new(false, false, sizeof(queue_job)), g_string_chunk_new(4096)};
}

static void request_list_free(request_list *list) {
    g_array_unref(list->jobs);
    g_string_chunk_free(list->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(request_list, request_list_free)

static const char *keep(request_list *list, const char *text) {
    return text && *text ? g_string_chunk_insert(list->texts, text) : NULL;
}

static bool submit(queue *connection, const request_list *list, queue_jobs *jobs, ld_error *error) {
    return queue_submit(connection, (queue_job *)list->jobs->data, list->jobs->len, jobs, error);
}

static bool add_refresh(request_list *list, const refresh_request *request, const char *typed,
                        int64_t every_ms, ld_error *error) {
    g_autofree char *own = ld_url_source(typed, error);
    g_autofree char *named =
        own && request->source ? request_source_of_iri(request->source, error) : NULL;
    if (!own || (request->source && !named))
        return false;
    /* Spelt as its source would be, so that two spellings make one job, but with its password. */
    g_autofree char *user_info = ld_url_user_info(typed);
    g_autofree char *url = ld_url_with_user_info(own, user_info);
    g_auto(ld_buf) allow = {0};
    ld_buf_put_span(&allow, ld_span_of(request->allow));
    g_autofree char *ascii = request->allow_own ? ld_url_fetch(own, NULL) : NULL;
    if (ascii)
        ld_buf_printf(&allow, "%s%.*s:%d", allow.size ? " " : "",
                      LD_SPAN_ARGS(ld_url_host(ld_span_of(ascii))), ld_url_port(ld_span_of(ascii)));
    queue_job job = {.kind = QUEUE_REFRESH,
                     .store = request->store,
                     .source = keep(list, named ? named : own),
                     .url = keep(list, url),
                     .allow = keep(list, ld_buf_text(&allow)),
                     .protocol = request->protocol,
                     .every_ms = every_ms,
                     .force = request->force};
    g_array_append_val(list->jobs, job);
    return true;
}

/* No answer shows a password, so whoever repeats a source's URL from one cannot repeat that. */
static void keep_password(request_list *list, const source_record *record, queue_job *job) {
    g_autofree char *bare = record->url ? ld_url_source(record->url, NULL) : NULL;
    if (g_strcmp0(bare, job->url) == 0)
        job->url = keep(list, record->url);
}

static bool add_what_is_known(store *target, request_list *list, bool *has_at, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    for (guint i = 0; txn && i < list->jobs->len; i++) {
        queue_job *job = &g_array_index(list->jobs, queue_job, i);
        g_auto(source_record) record = {0};
        if (record_get(txn, job->source, &record)) {
            keep_password(list, &record, job);
            *has_at |= record.at != 0;
            if (!job->protocol && g_strcmp0(record.url, job->url) == 0)
                job->protocol = keep(list, record.protocol);
            request_add_validators(txn, &record, job);
        }
        job->accepted_us = record_next_time(txn, job->source, &record);
        job->etag = keep(list, job->etag);
        job->modified = keep(list, job->modified);
    }
    return txn && catalog_check(txn, error);
}

/* It waits in the record for the job that brings the period. */
static bool note_time_of_day(store *target, const request_list *list, int64_t at, ld_error *error) {
    catalog_txn *txn = catalog_write(target, error);
    for (guint i = 0; txn && i < list->jobs->len; i++)
        schedule_note_at(txn, g_array_index(list->jobs, queue_job, i).source, at);
    return txn && catalog_commit(txn, error);
}

bool request_refresh(queue *connection, const refresh_request *request, queue_jobs *jobs,
                     ld_error *error) {
    if (!request->url_count)
        return ld_fail(error, LD_USAGE, "there is no URL to refresh");
    if (request->source && request->url_count > 1)
        return ld_fail(error, LD_USAGE, "a source can be named for only one URL");
    if (request->protocol && !harvest_check_protocol(request->protocol, error))
        return false;
    int64_t every_ms = 0;
    if (request->every && !schedule_parse_every(request->every, &every_ms, error))
        return false;
    int64_t at = 0;
    if (!schedule_parse_at((schedule_text){request->every, request->at}, &at, error))
        return false;
    g_auto(request_list) list = request_list_new();
    for (size_t i = 0; i < request->url_count; i++)
        if (!add_refresh(&list, request, request->urls[i], every_ms, error))
            return false;
    g_autoptr(store) target =
        store_open(queue_data(connection), request->store, STORE_CREATE, error);
    bool has_at = false;
    return target && add_what_is_known(target, &list, &has_at, error) &&
           (!every_ms || !(at || has_at) || note_time_of_day(target, &list, at, error)) &&
           submit(connection, &list, jobs, error);
}

static bool follow_source(void *context, G_GNUC_UNUSED ld_span url, const store_source *source) {
    queue_job *job = context;
    job->accepted_us = MAX(job->accepted_us, source->accepted_us + 1);
    return true;
}

static void add_deletion(request_list *list, store *target, queue_kind kind, const char *what) {
    queue_job job = {.kind = kind, .store = store_name(target), .source = keep(list, what)};
    g_autoptr(catalog_txn) txn = catalog_read(target, NULL);
    g_auto(source_record) record = {0};
    if (txn && kind == QUEUE_DELETE) {
        record_get(txn, what, &record);
        job.accepted_us = record_next_time(txn, what, &record);
    } else if (txn && kind == QUEUE_DELETE_PREFIX) {
        store_sources_scan(txn, ld_span_of(what), LD_SPAN(""), follow_source, &job);
    }
    g_array_append_val(list->jobs, job);
}

/* Also true if the catalog cannot say, so that the deletion's job reports why. */
static bool is_stored_or_recorded(store *target, const char *source) {
    g_autoptr(catalog_txn) txn = catalog_read(target, NULL);
    g_auto(source_record) record = {0};
    store_source stored;
    return !txn || (store_source_get(txn, ld_span_of(source), &stored) && !stored.removed) ||
           record_get(txn, source, &record) || !catalog_check(txn, NULL);
}

char *request_source_in(store *target, const char *text, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, NULL);
    bool is_known = !txn || store_source_get(txn, ld_span_of(text), &(store_source){0}) ||
                    catalog_get(txn, "record", ld_span_of(text), &(ld_span){0});
    return is_known ? g_strdup(text) : request_source_named(text, error);
}

static bool add_source_deletion(queue *connection, store *target, request_list *list,
                                const char *typed, ld_error *error) {
    g_autofree char *source = request_source_in(target, typed, error);
    if (!source)
        return false;
    if (!is_stored_or_recorded(target, source)) {
        g_auto(GStrv) busy = queue_busy_sources(connection, store_name(target), source, error);
        if (!busy)
            return false;
        /* Its first job may have ended between the two looks. */
        if (!g_strv_contains((const char **)busy, source) && !is_stored_or_recorded(target, source))
            return ld_fail(error, LD_NOT_FOUND, "the store %s has no source %s", store_name(target),
                           source);
    }
    add_deletion(list, target, QUEUE_DELETE, source);
    return true;
}

/* Sources that have jobs under way get deletions of their own, in order behind those jobs. */
static bool add_prefix_deletion(queue *connection, store *target, request_list *list,
                                const char *typed, ld_error *error) {
    g_autofree char *prefix = request_prefix_named(typed, error);
    if (!prefix)
        return false;
    g_auto(GStrv) busy = queue_busy_sources(connection, store_name(target), prefix, error);
    if (!busy)
        return false;
    add_deletion(list, target, QUEUE_DELETE_PREFIX, prefix);
    for (char **source = busy; *source; source++)
        if (ld_url_is_under(ld_span_of(*source), ld_span_of(prefix)))
            add_deletion(list, target, QUEUE_DELETE, *source);
    return true;
}

/* The job takes the crawl's first seed as its URL, so that people can tell which site it was. */
static bool add_crawl_deletion(queue *connection, store *target, request_list *list,
                               const char *typed, ld_error *error) {
    int64_t id = 0;
    g_auto(queue_jobs) found = {0};
    if (!request_parse_id(typed, &id, error) || !queue_get(connection, &id, 1, &found, error))
        return false;
    add_deletion(list, target, QUEUE_DELETE_CRAWL, typed);
    if (found.count && found.jobs->kind == QUEUE_CRAWL &&
        g_str_equal(found.jobs->store, store_name(target)))
        g_array_index(list->jobs, queue_job, list->jobs->len - 1).url =
            keep(list, found.jobs->source);
    return true;
}

bool request_delete(queue *connection, const char *store_name, queue_kind kind,
                    const char *const *targets, size_t count, queue_jobs *jobs, ld_error *error) {
    g_autoptr(store) target = store_open(queue_data(connection), store_name, STORE_READ, error);
    g_auto(request_list) list = request_list_new();
    bool ok = target != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        if (kind == QUEUE_DELETE)
            ok = add_source_deletion(connection, target, &list, targets[i], error);
        else if (kind == QUEUE_DELETE_PREFIX)
            ok = add_prefix_deletion(connection, target, &list, targets[i], error);
        else
            ok = add_crawl_deletion(connection, target, &list, targets[i], error);
    }
    return ok && submit(connection, &list, jobs, error);
}

static bool no_such_job(const char *id, ld_error *error) {
    g_autofree char *shown = ld_printable(ld_span_of(id));
    return ld_fail(error, LD_NOT_FOUND, "there is no job %.100s", shown);
}

bool request_parse_id(const char *text, int64_t *id, ld_error *error) {
    return g_ascii_string_to_signed(text, 10, 1, INT64_MAX, id, NULL) || no_such_job(text, error);
}

bool request_job(queue *connection, const char *id, queue_jobs *jobs, ld_error *error) {
    int64_t number;
    size_t before = jobs->count;
    return request_parse_id(id, &number, error) && queue_get(connection, &number, 1, jobs, error) &&
           (jobs->count > before || no_such_job(id, error));
}

bool request_action(queue *connection, const queue_job *job, const char *action, queue_jobs *jobs,
                    ld_error *error) {
    return g_str_equal(action, "accept") ? holds_accept(connection, job, jobs, error)
                                         : queue_act(connection, job->id, action, jobs, error);
}
