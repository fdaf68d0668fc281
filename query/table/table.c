#include "query/table/table.h"

#include "base/json.h"
#include "base/text.h"
#include "query/answer/answer.h"
#include "query/places.h"
#include "query/table/columns.h"
#include "query/table/csv.h"
#include "query/table/geojson.h"
#include "query/table/report.h"
#include "query/vocabulary/sources.h"

enum {
    PIECE_BYTES = 64 << 10,
    BATCH_ROWS = 1000, /* whose paths are followed together */
};

struct search_table {
    search_request request;
    ld_arena plan, row_memory;
    session access;
    column_set columns;
    size_t batch_start, batch_end;
    search_answer *report; /* for a table of facets, and then nothing else is used */
    backend_rows *rows;
    backend_result result;
    ld_span relaxed;
    search_kind kind;
    asked_place place;
    size_t next;
    bool has_begun;
    ld_buf joined;
};

const char *search_table_media_type(search_format format) {
    if (format == SEARCH_AS_GEOJSON)
        return "application/geo+json";
    return format == SEARCH_AS_CSV ? "text/csv" : "application/jsonl";
}

static tree_set batch_subjects(search_table *self, span_list *subjects) {
    ld_arena *arena = self->access.arena;
    size_t end = self->columns.names.count ? self->next + BATCH_ROWS : 0;
    for (size_t i = self->next; i < MIN(end, self->result.hit_count); i++) {
        self->rows->open(self->rows, self->result.hits[i].row);
        span_list_add(subjects, arena, ld_arena_copy(arena, self->rows->subject(self->rows)));
    }
    return span_list_items(subjects);
}

/* The first piece of a table may be sent before its last row is read, so only a batch is judged. */
static void explain_empty_columns(search_table *self) {
    span_list subjects = {0};
    batch_subjects(self, &subjects);
    columns_note_empty(&self->columns, span_list_sorted(&subjects),
                       self->next + BATCH_ROWS >= self->result.hit_count
                           ? "the rows"
                           : session_printf(&self->access, "the first %d rows", BATCH_ROWS).data);
}

static search_table *open_report(query_context *context, backend *data, search_request request,
                                 ld_error *error) {
    request.limit = request.offset = 0;
    search_answer *answer = search_run(context, data, &request, error);
    if (!answer)
        return NULL;
    search_table *self = g_new0(search_table, 1);
    self->request = request;
    self->report = answer;
    self->relaxed = answer->relaxed;
    return self;
}

search_table *search_table_open(query_context *context, backend *data,
                                const search_request *request, ld_error *error) {
    if (request->facets && !request->columns && request->format != SEARCH_AS_GEOJSON)
        return open_report(context, data, *request, error);
    g_autoptr(search_table) self = g_new0(search_table, 1);
    self->request = *request;
    uint64_t most = MAX(data->row_count, data->documents(data)->row_count);
    self->request.limit = MIN(request->limit, most);
    self->request.offset = self->next = MIN(request->offset, most);
    self->request.facts = false;
    self->request.facets = NULL;
    self->request.count_exactly = false;
    self->rows = data->rows(data);
    session_open(&self->access, context, data, &self->plan);
    columns_open(&self->columns, &self->access, &self->request);
    self->result = search_all_matches(&self->access, &self->request, &self->relaxed, &self->kind,
                                      &self->place);
    if (self->kind == SEARCH_DOCUMENTS) {
        self->rows = session_name_rows(session_documents(&self->access));
        columns_refuse_documents(&self->columns);
    }
    if (request->facets)
        session_note(&self->access, LD_SPAN("facets: a table with columns leaves them out."));
    if (!self->access.failed)
        explain_empty_columns(self);
    /* From here on the work is that of the rows, however many they are. */
    data->work_limit = UINT64_MAX;
    self->access.arena = &self->row_memory;
    return session_finish(&self->access, error) ? g_steal_pointer(&self) : NULL;
}

void search_table_free(search_table *self) {
    g_clear_pointer(&self->report, search_answer_free);
    columns_close(&self->columns);
    session_close(&self->access);
    ld_arena_free(&self->plan);
    ld_arena_free(&self->row_memory);
    ld_buf_free(&self->joined);
    g_free(self);
}

ld_span search_table_relaxed(const search_table *self) {
    return self->relaxed;
}

tree_set search_table_notes(const search_table *self) {
    return self->report ? self->report->notes : span_list_items(&self->access.notes);
}

static void put_csv_header(const search_table *self, ld_buf *out) {
    ld_buf_put_text(out, CSV_BYTE_ORDER_MARK "iri,label");
    for (size_t i = 0; i < self->columns.names.count; i++) {
        ld_buf_put_byte(out, ',');
        csv_put_cell(out, self->columns.names.items[i]);
    }
    ld_buf_put_text(out, "\r\n");
}

static void put_csv_row(search_table *self, search_named entity, ld_buf *out) {
    csv_put_cell(out, entity.iri);
    ld_buf_put_byte(out, ',');
    csv_put_cell(out, entity.label);
    for (size_t column = 0; column < self->columns.names.count; column++) {
        const cell *values = &self->columns.reader.cells[column];
        self->joined.size = 0;
        for (size_t i = 0; i < values->count; i++) {
            const cell_value *value = &values->items[i];
            /* The same text in another language or datatype. */
            if (i && ld_span_equal(value[-1].term.text, value->term.text))
                continue;
            ld_buf_put_text(&self->joined, i ? " | " : "");
            ld_buf_put_span(&self->joined,
                            value->term.is_literal ? value->term.text : value->label);
        }
        ld_buf_put_byte(out, ',');
        csv_put_cell(out, ld_buf_span(&self->joined));
    }
    ld_buf_put_text(out, "\r\n");
}

static void put_json_members(const search_table *self, search_named entity, ld_json *json) {
    ld_json_span(json, "iri", entity.iri);
    ld_json_span(json, "label", entity.label);
    columns_json(json, span_list_items(&self->columns.names), self->columns.reader.cells);
}

static void put_json_row(const search_table *self, search_named entity, ld_buf *out) {
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    put_json_members(self, entity, json);
    ld_json_end_object(json);
    ld_buf_put_byte(out, '\n');
}

static void put_feature(search_table *self, search_named entity, backend_ref row, ld_buf *out) {
    row_place place = {0};
    if (self->kind != SEARCH_DOCUMENTS)
        place = place_of_row(&self->access, row, asked_centre(&self->place));
    ld_buf_put_text(out, self->next > self->request.offset ? ",\n" : "\n");
    g_autoptr(ld_json) json = ld_json_new(out);
    geojson_begin_feature(json, entity.iri, place);
    put_json_members(self, entity, json);
    geojson_end_feature(json);
}

static void load_batch(search_table *self) {
    self->batch_start = self->next;
    self->batch_end = MIN(self->next + BATCH_ROWS, self->result.hit_count);
    columns_load(&self->columns, batch_subjects(self, &(span_list){0}));
    /* What one batch listed is gone before the next. */
    self->access.nodes = 0;
}

static void put_row(search_table *self, ld_buf *out) {
    session *access = &self->access;
    backend_ref row = self->result.hits[self->next].row;
    ld_arena_reset(&self->row_memory);
    if (self->next >= self->batch_end)
        load_batch(self);
    self->rows->open(self->rows, row);
    ld_span subject = self->rows->subject(self->rows);
    search_named entity;
    if (self->kind == SEARCH_DOCUMENTS) {
        entity.iri = source_as_shown(access, &self->request, subject);
        entity.label = source_label(access, entity.iri);
    } else {
        entity.iri = shown_iri(access, subject);
        entity.label = label_of_row(access, &self->request.languages, row);
        columns_read(&self->columns, self->rows, self->next - self->batch_start);
    }
    if (self->request.format == SEARCH_AS_CSV)
        put_csv_row(self, entity, out);
    else if (self->request.format == SEARCH_AS_GEOJSON)
        put_feature(self, entity, row, out);
    else
        put_json_row(self, entity, out);
}

bool search_table_next(search_table *self, ld_buf *out, bool *more, ld_error *error) {
    if (self->report) {
        report_put(self->report, self->request.format, out);
        *more = false;
        return true;
    }
    size_t end = out->size + PIECE_BYTES;
    if (!self->has_begun && self->request.format == SEARCH_AS_CSV)
        put_csv_header(self, out);
    if (!self->has_begun && self->request.format == SEARCH_AS_GEOJSON)
        ld_buf_put_text(out, GEOJSON_OPENING);
    self->has_begun = true;
    for (; self->next < self->result.hit_count && out->size < end; self->next++)
        put_row(self, out);
    *more = self->next < self->result.hit_count;
    if (!*more && self->request.format == SEARCH_AS_GEOJSON)
        ld_buf_put_text(out, GEOJSON_ENDING);
    return session_finish(&self->access, error);
}
