#include "importer/harvest/harvest.h"

#include "base/files.h"
#include "base/url.h"
#include "importer/harvest/protocol.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define AUTOMATIC "auto"
#define NO_PROTOCOL "none"

enum {
    /* A larger answer is a dump, unless a header or the request says otherwise. */
    MAX_RECOGNISED_BYTES = 16 << 20,
    MAX_PAGES = 10000000,
    WRITE_BYTES = 1 << 20,
};

/* In the order in which they look at a first answer. */
static const harvest_protocol *const protocols[] = {
    &harvest_oai_pmh, &harvest_sparql, &harvest_activity_streams, &harvest_ldes, &harvest_pages};

static const harvest_protocol *protocol_named(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (g_strcmp0(name, protocols[i]->name) == 0)
            return protocols[i];
    return NULL;
}

bool harvest_check_protocol(const char *name, ld_error *error) {
    if (protocol_named(name) || g_str_equal(name, AUTOMATIC) || g_str_equal(name, NO_PROTOCOL))
        return true;
    g_auto(ld_buf) names = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        ld_buf_printf(&names, "%s, ", protocols[i]->name);
    return ld_fail(error, LD_USAGE, "protocol must be %s" NO_PROTOCOL " or " AUTOMATIC,
                   ld_buf_text(&names));
}

static void harvest_clear(harvest *self) {
    g_free(self->address);
    g_free(self->note);
    g_free(self->problem);
    g_free(self->wanted_context);
    json_decref(self->state);
    ld_buf_free(&self->bytes);
    ld_buf_free(&self->quads);
    ld_buf_free(&self->lines);
    ld_buf_free(&self->leads);
    ld_arena_free(&self->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(harvest, harvest_clear)

static bool is_at_end(const queue_job *job) {
    return g_strcmp0(job->page, QUEUE_NO_MORE_PAGES) == 0;
}

uint64_t harvest_final_size(const queue_job *job) {
    json_auto_t *state = is_at_end(job) ? json_loads(job->harvest, 0, NULL) : NULL;
    return (uint64_t)number_at(state, "bytes");
}

static const harvest_protocol *recognise(harvest *self) {
    const queue_entry *entry = self->entry;
    if (entry->job.protocol && !g_str_equal(entry->job.protocol, AUTOMATIC))
        return protocol_named(entry->job.protocol);
    if (entry->item.body.size > MAX_RECOGNISED_BYTES ||
        !harvest_read_bytes(self, MAX_RECOGNISED_BYTES, NULL))
        self->bytes.size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (protocols[i]->recognises(self))
            return protocols[i];
    return NULL;
}

/* A position is kept as the source's validator, so it holds only while the store has what that
 * run left, and force or a repair drops it. */
static json_t *stored_position(const harvest *self) {
    const queue_job *job = &self->entry->job;
    g_auto(source_record) record = {0};
    json_t *position = record_get(self->txn, job->source, &record) && record.etag && !job->force &&
                               g_strcmp0(record.url, job->url) == 0 &&
                               record_is_current(self->txn, job->source, &record)
                           ? json_loads(record.etag, 0, NULL)
                           : NULL;
    if (g_strcmp0(text_at(position, "protocol"), self->protocol->name) == 0)
        return position;
    json_decref(position);
    return NULL;
}

static void adopt_state(harvest *self, json_t *state) {
    self->state = state;
    self->since = json_object_get(state, "since");
    self->position = json_object_get(state, "position");
}

static void start(harvest *self) {
    adopt_state(self, json_pack("{ss so* s{}}", "protocol", self->protocol->name, "since",
                                stored_position(self), "position"));
}

static char *file_path(const harvest *self, spool_role role, spool_place *place) {
    spool_name_for_job(role, self->entry->job.id, place->name);
    return spool_path(self->context->data, place->name);
}

/* Leaves the file at `size` bytes; -1 if it has fewer. */
static int open_at(const char *path, int64_t size, ld_error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    int fd = ld_make_folder(folder, error) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd >= 0 && lseek(fd, 0, SEEK_END) < size)
        ld_fail(error, LD_DAMAGED, "the pages that were harvested are gone from the spool");
    else if (fd < 0 || ftruncate(fd, size) != 0 || lseek(fd, size, SEEK_SET) < 0)
        ld_fail_errno(error, "cannot write the spool");
    else if (size || ld_sync_path(folder, error))
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static int64_t count_statements(ld_span lines) {
    int64_t count = 0;
    for (const char *at = lines.data, *end = at + lines.size; at < end;
         at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1)
        count += *at != '#';
    return count;
}

static bool extend_journal(harvest *self, ld_error *error) {
    int64_t size = number_at(self->state, "bytes");
    if (size && !self->lines.size)
        return true;
    ld_span first = size ? LD_SPAN("") : LD_SPAN(HARVEST_FIRST_LINE),
            lines = ld_buf_span(&self->lines);
    if (size + (int64_t)lines.size >
        ld_settings_number(self->context->settings, "fetch", "max_size"))
        return ld_fail(error, LD_LIMIT, "the harvest is over the limit that [fetch] max_size sets");
    if (!spool_check_room(self->context->data, error))
        return ld_fail(error, LD_IO, "%s", error->message);
    g_autofree char *path = file_path(self, SPOOL_JOURNAL, &(spool_place){0});
    int fd = open_at(path, size, error);
    if (fd < 0)
        return false;
    bool written = ld_write_all(fd, first, "the spool", error) &&
                   ld_write_all(fd, lines, "the spool", error) &&
                   (fdatasync(fd) == 0 || ld_fail_errno(error, "cannot sync the spool"));
    close(fd);
    add_number(self->state, "bytes", (int64_t)(first.size + lines.size));
    add_number(self->state, "statements", count_statements(lines));
    return written;
}

/* Writes the latest version of each record, but for those that the source already has. */
static bool write_records(const harvest *self, ld_span journal, spool_place *place,
                          ld_error *error) {
    g_autofree char *path = file_path(self, SPOOL_HARVEST, place);
    int fd = open_at(path, 0, error);
    g_auto(ld_table) latest = harvest_latest_records(journal);
    g_auto(ld_buf) out = {0};
    ld_buf_put_text(&out, HARVEST_FIRST_LINE);
    bool written = fd >= 0;
    for (size_t i = 0, count = ld_table_count(&latest); written && i <= count; i++) {
        const ledger_record *record = i < count ? ld_table_record_at(&latest, i) : NULL;
        if (record && !(self->since && ledger_covers(self->txn, self->entry->job.source, record)))
            ledger_put_record(&out, record);
        if (!record || out.size > WRITE_BYTES) {
            written = ld_write_all(fd, ld_buf_span(&out), "the spool", error);
            place->size += out.size;
            out.size = 0;
        }
    }
    if (fd >= 0)
        close(fd);
    return written;
}

/* Whether the changes still start from what the store holds, or have just been committed. */
static bool fits_store(const harvest *self) {
    const queue_job *job = &self->entry->job;
    g_auto(source_record) record = {0};
    record_get(self->txn, job->source, &record);
    json_auto_t *stored = stored_position(self);
    return !self->since || json_equal(stored, self->since) ||
           (record.events[0].job == job->id && record.events[0].run == job->run);
}

static char *keep_json(const json_t *value, GStringChunk *texts) {
    char *text = json_dumps(value, JSON_COMPACT);
    char *kept = g_string_chunk_insert(texts, text);
    free(text);
    return kept;
}

static bool describe_body(harvest *self, ld_span journal, queue_item *item, GStringChunk *texts,
                          ld_error *error) {
    *item = (queue_item){.outcome = QUEUE_FETCHED,
                         .http_status = 200,
                         .content_type = "application/n-quads",
                         .skipped = number_at(self->state, "skipped")};
    if (item->skipped) {
        g_autofree char *warning =
            g_strdup_printf("%" PRId64 " %s: %s", item->skipped,
                            item->skipped == 1 ? "problem" : "problems, of which this is the first",
                            text_at(self->state, "problem"));
        item->error = g_string_chunk_insert(texts, warning);
    }
    if (json_object_size(self->position)) {
        set_text(self->position, "protocol", self->protocol->name);
        item->etag = keep_json(self->position, texts);
    }
    if (self->protocol->has_records && (item->etag || self->since))
        item->content_type = self->since ? LEDGER_CHANGED_RECORDS : LEDGER_ALL_RECORDS;
    if (self->protocol->has_records)
        return write_records(self, journal, &item->body, error);
    g_free(file_path(self, SPOOL_JOURNAL, &item->body));
    item->body.size = journal.size;
    return true;
}

/* Fills the item, unless the protocol asks for more pages. */
static bool conclude(harvest *self, queue_item *item, GStringChunk *texts, ld_error *error) {
    if (!fits_store(self))
        return ld_fail(error, LD_BAD_INPUT, "something else changed the source meanwhile");
    g_autofree char *path = file_path(self, SPOOL_JOURNAL, &(spool_place){0});
    int fd = open_at(path, number_at(self->state, "bytes"), error);
    if (fd < 0)
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    if (!file)
        return ld_fail(error, LD_IO, "cannot read the spool");
    ld_span journal = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    if (self->protocol->conclude && !self->protocol->conclude(self, journal, error))
        return false;
    return self->leads.size || describe_body(self, journal, item, texts, error);
}

static bool read_page(harvest *self, ld_error *error) {
    const queue_entry *entry = self->entry;
    const queue_item *item = &entry->item;
    if (g_strcmp0(entry->job.page, QUEUE_LOOP_OF_PAGES) == 0)
        return ld_fail(error, LD_BAD_INPUT, "its pages go round in a loop");
    if (entry->job.pages >= MAX_PAGES)
        return ld_fail(error, LD_LIMIT, "it has over %d pages, which is the limit", MAX_PAGES);
    if (!self->note && self->protocol->begin && !item->retry_after_ms)
        return self->protocol->begin(self, error);
    bool read = false;
    if (item->outcome == QUEUE_FETCHED)
        read = self->protocol->read(self, error);
    else if (self->note && self->protocol->excuses && self->protocol->excuses(self))
        return true;
    else
        ld_fail(error, item->outcome == QUEUE_TRY_AGAIN ? LD_IO : LD_BAD_INPUT, "%s", item->error);
    if (read)
        harvest_skip(self, self->skipped, self->problem);
    bool is_named = self->protocol != &harvest_pages;
    return read || ld_fail(error, error->status, "%s%spage %" PRId64 ": %s",
                           is_named ? self->protocol->name : "", is_named ? ", " : "",
                           entry->job.pages + 1, error->message);
}

/* A try that will be repeated is no part of the source's history. */
static bool handle_failure(const harvest *self, queue_entry *entry, GStringChunk *texts,
                           ld_error *error) {
    if (self->wanted_context && !entry->context_problem &&
        entry->waits < IMPORT_MAX_CONTEXT_WAITS) {
        entry->verdict =
            (queue_verdict){.action = QUEUE_AWAIT,
                            .context_url = g_string_chunk_insert(texts, self->wanted_context)};
        return true;
    }
    if (self->wanted_context && entry->context_problem)
        ld_fail(error, LD_BAD_INPUT, "%s: %s", error->message, entry->context_problem);
    entry->item = (queue_item){.outcome = error->status == LD_IO ? QUEUE_TRY_AGAIN : QUEUE_REFUSED,
                               .http_status = entry->item.http_status,
                               .retry_after_ms = entry->item.retry_after_ms,
                               .error = g_string_chunk_insert(texts, error->message)};
    history_event event = rules_event_without_body(&entry->item, 0);
    entry->verdict = rules_verdict(&self->context->rules, entry, &event);
    return entry->verdict.action == QUEUE_RETRY || error->status == LD_CANCELLED;
}

/* False for an ordinary answer. */
static bool take_up(harvest *self) {
    const queue_job *job = &self->entry->job;
    self->address = ld_url_fetch(job->url, NULL);
    if (job->harvest) {
        adopt_state(self, json_loads(job->harvest, 0, NULL));
        self->note = queue_page_note(job->page);
        self->protocol = protocol_named(text_at(self->state, "protocol"));
        return self->protocol != NULL;
    }
    self->protocol = self->address ? recognise(self) : NULL;
    /* What the address itself answers is judged as any source's answer is. */
    if (!self->protocol || (!self->protocol->begin && self->entry->item.outcome != QUEUE_FETCHED))
        return false;
    start(self);
    return true;
}

bool harvest_turn_page(const import_context *context, catalog_txn *txn, queue_entry *entry,
                       GStringChunk *texts, const atomic_bool *cancel) {
    g_auto(harvest) self = {.context = context, .txn = txn, .entry = entry, .cancel = cancel};
    if (!take_up(&self))
        return false;
    ld_error error;
    queue_item whole = {0};
    if (!(is_at_end(&entry->job) ? conclude(&self, &whole, texts, &error)
                                 : read_page(&self, &error)) ||
        (!whole.content_type && !extend_journal(&self, &error)))
        return handle_failure(&self, entry, texts, &error);
    if (whole.content_type) {
        entry->item = whole;
        return false;
    }
    entry->verdict =
        (queue_verdict){.action = QUEUE_TURN_PAGE,
                        .quads = number_at(self.state, "statements"),
                        .harvest = keep_json(self.state, texts),
                        .leads = g_string_chunk_insert(texts, ld_buf_text(&self.leads))};
    return true;
}
