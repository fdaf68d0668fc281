/* A cursor is "c" and the time of a commit, for the end of that commit. With ".PIECE.ENTRY" after
 * it, it is the place of the next entry inside the commit. */
#include "query/changes.h"

#include "base/budget.h"
#include "base/table.h"
#include "base/times.h"
#include "index/journal.h"
#include "index/measures.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    journal_place place;
    journal_change change;
    ld_span subject, source;
    ld_span old_name;
} listed_change;

typedef struct {
    const changes_request *request;
    ld_json *json;
    ld_arena arena;
    ld_buf changes;    /* listed_change */
    ld_buf statements; /* journal_statement, of the one entity that was asked for */
    bool more;
    journal_place next;
    ld_buf scratch;
} report;

static void report_free(report *self) {
    ld_arena_free(&self->arena);
    ld_buf_free(&self->changes);
    ld_buf_free(&self->statements);
    ld_buf_free(&self->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(report, report_free)

static bool parse_cursor(const char *text, journal_place *place, int64_t *commit_us) {
    g_auto(GStrv) parts = g_strsplit(text + 1, ".", 4);
    guint count = g_strv_length(parts);
    guint64 numbers[4] = {0};
    for (guint i = 0; i < count; i++)
        if (!g_ascii_string_to_unsigned(parts[i], 10, 0, i ? UINT32_MAX : INT64_MAX / 2,
                                        &numbers[i], NULL))
            return false;
    *commit_us = (int64_t)numbers[0];
    *place = count == 1 ? journal_end_of(*commit_us)
                        : (journal_place){*commit_us, (uint32_t)numbers[1], (uint32_t)numbers[2]};
    return count == 1 || count == 3;
}

static bool parse_time(const char *text, int64_t *time_us) {
    value_period period;
    int64_t ago_ms = 0;
    if (value_parse_period(ld_span_of(text), true, &period))
        *time_us = (int64_t)(fmin(fmax(period.first, 0), 1e12) * G_USEC_PER_SEC);
    else if (ld_parse_setting(LD_SETTING_PERIOD, text, &ago_ms, NULL) && ago_ms)
        *time_us = MAX(g_get_real_time() / 1000 - ago_ms, 0) * 1000;
    else
        return false;
    return true;
}

static bool find_start(catalog_txn *txn, const char *since, journal_place *from, ld_error *error) {
    journal_state state = journal_get(txn);
    *from = journal_end_of(since ? state.newest_us : state.starts_us);
    if (!since || strcmp(since, "now") == 0)
        return true;
    int64_t time_us = 0;
    bool is_cursor = *since == 'c';
    if (is_cursor ? !parse_cursor(since, from, &time_us) : !parse_time(since, &time_us))
        return ld_fail(error, LD_USAGE,
                       "since must be a cursor from an earlier answer, a time such as "
                       "2026-01-31T12:00:00Z, a period such as 1d, or now");
    if (!is_cursor)
        *from = (journal_place){.time_us = time_us};
    if (state.starts_us && from->time_us <= state.starts_us)
        return ld_fail(error, LD_NOT_FOUND,
                       "that is too old, since changes are listed only from %s; to catch up, take "
                       "a cursor with since=now and then export the store",
                       ld_format_time(state.starts_us / 1000 + 1000).text);
    return !is_cursor || time_us == state.starts_us || journal_has_commit(txn, time_us) ||
           ld_fail(error, LD_NOT_FOUND,
                   "this store did not give that cursor, or has since been restored; to catch up, "
                   "take a cursor with since=now and then export the store");
}

/* A removed entity has no row to be named from. */
static ld_span old_name_of(report *self, journal_entry entry) {
    ld_span best = LD_SPAN("");
    unsigned best_order = UINT_MAX;
    for (journal_statement went = {0}; journal_next_statement(&entry, &went);) {
        unsigned order = label_language_order(&self->request->languages, went.quad.object.tag);
        if (went.flags & JOURNAL_IS_NAME && order < best_order) {
            best = went.quad.object.text;
            best_order = order;
        }
    }
    return ld_arena_copy(&self->arena, best);
}

static void keep_change(report *self, const journal_entry *entry) {
    bool shows_name = entry->change == JOURNAL_REMOVED && !self->request->put_source;
    *LD_BUF_PUSH(&self->changes, listed_change) =
        (listed_change){entry->place, entry->change, ld_arena_copy(&self->arena, entry->subject),
                        ld_arena_copy(&self->arena, entry->source),
                        shows_name ? old_name_of(self, *entry) : LD_SPAN("")};
}

static bool take_change(void *context, journal_entry *entry) {
    report *self = context;
    if (entry->change == JOURNAL_UNLISTED)
        return true;
    self->next = entry->place;
    self->more = LD_BUF_COUNT(&self->changes, listed_change) == self->request->limit;
    if (!self->more)
        keep_change(self, entry);
    return !self->more;
}

static bool keep_statement(report *self, journal_statement statement) {
    self->more = LD_BUF_COUNT(&self->statements, journal_statement) == self->request->limit;
    ld_span *texts[] = {&statement.quad.predicate, &statement.quad.object.text,
                        &statement.quad.object.tag, &statement.source};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = ld_arena_copy(&self->arena, *texts[i]);
    if (!self->more)
        *LD_BUF_PUSH(&self->statements, journal_statement) = statement;
    return !self->more;
}

static bool take_last_change(void *context, journal_entry *entry) {
    report *self = context;
    if (!self->changes.size && entry->change != JOURNAL_UNLISTED)
        keep_change(self, entry);
    for (journal_statement statement = {0}; journal_next_statement(entry, &statement);)
        if (!keep_statement(self, statement))
            break;
    return true;
}

/* What a new source brought is not in the journal. This was the last change, so the row has it. */
static void add_from_new_sources(report *self, backend *data, ld_span subject) {
    g_auto(ld_table) sources = LD_TABLE_OF(char);
    journal_statement *all = LD_BUF_ITEMS(&self->statements, journal_statement);
    size_t kept = 0;
    for (size_t i = 0; i < LD_BUF_COUNT(&self->statements, journal_statement); i++)
        if (all[i].flags & JOURNAL_NEW_SOURCE)
            ld_table_add(&sources, all[i].source);
        else
            all[kept++] = all[i];
    self->statements.size = kept * sizeof *all;
    backend_rows *rows = data->rows(data);
    if (!ld_table_count(&sources) || !rows->find(rows, subject))
        return;
    for (row_statement stored;
         rows->next(rows, &stored) && stored.property.flavour <= ROW_COPIED;) {
        if (stored.property.flavour == ROW_COPIED && is_measure(stored.property.text))
            continue;
        journal_statement came = {.flags = JOURNAL_CAME};
        rows->resolve(rows, &stored, &came.quad, &came.source);
        came.flags |= stored.property.flavour == ROW_COPIED ? JOURNAL_OF_PART : 0;
        if (ld_table_find(&sources, came.source) && !keep_statement(self, came))
            break;
    }
}

static void put_source(report *self, ld_span source) {
    self->scratch.size = 0;
    if (self->request->put_source)
        self->request->put_source(self->request->source_context, source, &self->scratch);
    else
        ld_buf_put_span(&self->scratch, source);
    ld_json_text(self->json, "source", source.size ? ld_buf_text(&self->scratch) : NULL);
}

static void put_statements(report *self, const char *key, uint8_t came) {
    ld_json *json = self->json;
    ld_json_array(json, key);
    for (size_t i = 0; i < LD_BUF_COUNT(&self->statements, journal_statement); i++) {
        const journal_statement *statement = &LD_BUF_ITEMS(&self->statements, journal_statement)[i];
        const ld_term *object = &statement->quad.object;
        if ((statement->flags & JOURNAL_CAME) != came)
            continue;
        ld_json_object(json, NULL);
        ld_json_span(json, "property", statement->quad.predicate);
        ld_json_span(json, "value",
                     object->is_literal ? object->text
                                        : ld_node_to_iri(object->text, &self->scratch));
        ld_json_text(json, "kind", object->is_literal ? "literal" : "iri");
        if (ld_tag_language(object->tag).size)
            ld_json_span(json, "language", ld_tag_language(object->tag));
        else if (object->tag.size)
            ld_json_span(json, "datatype", object->tag);
        ld_json_bool(json, "of_part", statement->flags & JOURNAL_OF_PART);
        put_source(self, statement->source);
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_changes(report *self, labeller *labels) {
    static const char *const names[] = {"added", "changed", "removed"};
    ld_json *json = self->json;
    ld_json_array(json, "changes");
    for (size_t i = 0; i < LD_BUF_COUNT(&self->changes, listed_change); i++) {
        const listed_change *listed = &LD_BUF_ITEMS(&self->changes, listed_change)[i];
        ld_json_object(json, NULL);
        ld_json_span(json, "iri", ld_node_to_iri(listed->subject, &self->scratch));
        ld_json_span(json, "label",
                     listed->old_name.size ? listed->old_name
                                           : labeller_node(labels, listed->subject));
        ld_json_text(json, "change", names[MIN(listed->change, JOURNAL_REMOVED)]);
        ld_json_text(json, "time", ld_format_time(listed->place.time_us / 1000).text);
        put_source(self, listed->source);
        if (self->request->iri) {
            put_statements(self, "came", JOURNAL_CAME);
            put_statements(self, "went", 0);
        }
        ld_json_end_object(json);
    }
    ld_json_end_array(json);
}

static void put_cursor(report *self, int64_t newest_us) {
    journal_place next = self->next;
    self->scratch.size = 0;
    if (self->more && !self->request->iri)
        ld_buf_printf(&self->scratch, "c%" PRId64 ".%u.%u", next.time_us, next.piece, next.entry);
    else
        ld_buf_printf(&self->scratch, "c%" PRId64, newest_us);
    ld_json_span(self->json, "next", ld_buf_span(&self->scratch));
    ld_json_bool(self->json, "more", self->more);
}

static bool check_request(const changes_request *request, ld_error *error) {
    if (!!request->iri + !!request->since + !!request->before > 1)
        return ld_fail(error, LD_USAGE, "give only one of an entity, since and before");
    return (request->limit && request->limit <= CHANGES_MAX_LIMIT) ||
           ld_fail(error, LD_USAGE, "limit must be from 1 to %d", CHANGES_MAX_LIMIT);
}

bool changes_report(query_context *context, store *source, const changes_request *request,
                    ld_json *json, ld_error *error) {
    g_auto(report) self = {.request = request, .json = json};
    g_autoptr(catalog_txn) txn = check_request(request, error) ? catalog_read(source, error) : NULL;
    g_autoptr(backend) data = txn ? backend_open_local(source, error) : NULL;
    journal_place from;
    if (!data || !find_start(txn, request->before ? request->before : request->since, &from, error))
        return false;
    g_autoptr(labeller) labels = labeller_new(context, data, &request->languages);
    if (request->iri) {
        g_autofree char *node =
            ld_span_dup(ld_iri_to_node(ld_span_of(request->iri), &self.scratch));
        journal_find(txn, ld_span_of(node), take_last_change, &self);
        add_from_new_sources(&self, data, ld_span_of(node));
    } else {
        (request->before ? journal_scan_back : journal_scan)(txn, from, take_change, &self);
    }
    int64_t newest_us = journal_get(txn).newest_us;
    if (!catalog_finish(g_steal_pointer(&txn), error) || !ld_budget_check(error))
        return false;
    ld_json_object(json, NULL);
    put_changes(&self, labels);
    put_cursor(&self, newest_us);
    ld_json_end_object(json);
    return labeller_check(labels, error);
}
