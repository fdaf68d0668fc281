/* Data extension: the values of entities, and which properties and types are worth offering. */
#include "base/text.h"
#include "query/reconcile/reconciler.h"

#include <math.h>

enum {
    SAMPLED_ROWS = 100,
    SAMPLED_STATEMENTS = 2000, /* of each */
    DEFAULT_TYPES = 10,
    EXACT_DIGITS = 15, /* that a double is sure to keep */
};

static size_t digits_in(ld_span text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size && g_ascii_tolower(text.data[i]) != 'e'; i++)
        count += g_ascii_isdigit(text.data[i]);
    return count;
}

/* Only what is declared a number becomes one: a postcode keeps its zeros. */
static bool put_number(const ld_term *literal, ld_json *json) {
    ld_span type = literal->tag;
    double number = 0;
    if (!ld_span_take(&type, LD_SPAN(LD_XSD)) || !value_parse_number(literal->text, &number))
        return false;
    bool is_whole = ld_span_ends(type, LD_SPAN("nteger")) || ld_span_is_word(type, "int") ||
                    ld_span_is_word(type, "long") || ld_span_is_word(type, "short");
    bool is_binary = ld_span_is_word(type, "double") || ld_span_is_word(type, "float");
    bool is_decimal = is_whole || ld_span_is_word(type, "decimal");
    /* OpenRefine reads "int" into 32 bits. */
    if (is_whole && fabs(number) <= INT32_MAX && number == trunc(number))
        ld_json_int(json, "int", (int64_t)number);
    else if (isfinite(number) &&
             (is_binary || (is_decimal && digits_in(literal->text) <= EXACT_DIGITS)))
        ld_json_number(json, "float", number);
    else
        return false;
    return true;
}

static bool put_date(const ld_term *literal, ld_json *json) {
    bool is_day = ld_span_equal(literal->tag, LD_SPAN(LD_XSD "date"));
    if (!is_day && !ld_span_equal(literal->tag, LD_SPAN(LD_XSD "dateTime")))
        return false;
    g_autofree char *text = g_strconcat(literal->text.data, is_day ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    g_autofree char *shown = time ? g_date_time_format(time, "-%m-%dT%T%:z") : NULL;
    if (!shown)
        return false;
    g_autofree char *whole = g_strdup_printf("%04d%s", g_date_time_get_year(time), shown);
    ld_json_text(json, "date", whole);
    return true;
}

static void put_values(const cell *values, size_t limit, ld_json *json) {
    for (size_t i = 0; i < values->count && (!limit || i < limit); i++) {
        const cell_value *value = &values->items[i];
        ld_json_object(json, NULL);
        if (!value->term.is_literal) {
            ld_json_span(json, "id", value->term.text);
            ld_json_span(json, "name", value->label);
        } else if (!put_number(&value->term, json) && !put_date(&value->term, json)) {
            ld_json_span(json, "str", value->term.text);
        }
        ld_json_end_object(json);
    }
}

static void put_meta(reconciler *self, const char *id, ld_json *json) {
    ld_span iri = reconciler_node(self, ld_span_of(id));
    ld_json_object(json, NULL);
    ld_json_text(json, "id", id);
    ld_json_span(json, "name",
                 iri.size ? summary_of_term(&self->access, &self->request.languages, iri).label
                          : ld_span_of(id));
    ld_json_end_object(json);
}

void reconcile_extend(reconciler *self, tree_set ids, const reconcile_column *columns, size_t count,
                      ld_json *json) {
    g_auto(cell_reader) reader;
    cell_reader_open(&reader, &self->access, &self->request.languages);
    ld_json_array(json, "meta");
    for (size_t i = 0; i < count && !self->access.failed; i++) {
        cell_reader_add(&reader, reconciler_properties(self, columns[i].id));
        put_meta(self, columns[i].id, json);
    }
    ld_json_end_array(json);
    backend_rows *rows = self->page.rows;
    ld_json_object(json, "rows");
    for (size_t i = 0; i < ids.count && !self->access.failed; i++) {
        ld_arena_reset(&self->arena);
        bool found = rows->find(rows, reconciler_node(self, ids.items[i]));
        if (found)
            cell_reader_read(&reader, rows);
        ld_json_object(json, ids.items[i].data);
        for (size_t column = 0; column < count; column++) {
            ld_json_array(json, columns[column].id);
            if (found)
                put_values(&reader.cells[column], columns[column].limit, json);
            ld_json_end_array(json);
        }
        ld_json_end_object(json);
    }
    ld_json_end_object(json);
}

/* Counts each property once for the row. */
static void tally_properties(backend_rows *rows, backend_ref row, ld_table *tally) {
    rows->open(rows, row);
    uint32_t last = UINT32_MAX;
    row_statement statement;
    for (size_t read = 0; read < SAMPLED_STATEMENTS && rows->next(rows, &statement) &&
                          statement.property.flavour <= ROW_COPIED;
         read++) {
        if (statement.property_id != last)
            ++*(uint32_t *)ld_table_add(tally, statement.property.text);
        last = statement.property_id;
    }
}

void reconcile_propose(reconciler *self, ld_span type, size_t limit, ld_json *json) {
    const tree_node *members =
        type.size ? reconciler_members(self, type) : tree_new(&self->arena, TREE_ALL);
    backend_request request = {.match = {members, ROW_NEVER_A_HIT | ROW_IS_CLASS | ROW_IS_PROPERTY},
                               .limit = SAMPLED_ROWS};
    backend_result sample = session_search(&self->access, &request);
    g_auto(ld_table) tally = LD_TABLE_OF(uint32_t);
    for (size_t i = 0; i < sample.hit_count; i++)
        tally_properties(self->page.rows, sample.hits[i].row, &tally);
    size_t count = ld_table_count(&tally);
    ld_sort_item *order = LD_ARENA_NEW(&self->arena, ld_sort_item, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *rows = ld_table_record_at(&tally, i);
        order[i] = (ld_sort_item){(uint64_t)(UINT32_MAX - *rows) << 32 | i, rows};
    }
    ld_sort_by_key(order, count);
    ld_json_array(json, "properties");
    for (size_t i = 0; i < MIN(count, limit); i++)
        reconciler_put_term(self, ld_table_text(&tally, order[i].value), json);
    ld_json_end_array(json);
}

void reconcile_default_types(reconciler *self, ld_json *json) {
    session *access = &self->access;
    backend_facet types = {BACKEND_FACET_VALUES, properties_in_role(access, LD_ROLE_TYPE),
                           DEFAULT_TYPES};
    backend_request best = {.match = {session_has(access, types.properties),
                                      ROW_NEVER_A_HIT | ROW_IS_CLASS | ROW_IS_PROPERTY},
                            .limit = BACKEND_EXACT_TOTAL};
    backend_result sample = session_search(access, &best);
    tree_node *sampled = tree_new(&self->arena, TREE_SUBJECT);
    span_list subjects = {0};
    backend_rows *rows = self->page.rows;
    for (size_t i = 0; i < sample.hit_count; i++) {
        rows->open(rows, sample.hits[i].row);
        span_list_add(&subjects, &self->arena, ld_arena_copy(&self->arena, rows->subject(rows)));
    }
    sampled->subjects = span_list_items(&subjects);
    backend_result counted = session_search(
        access, &(backend_request){.match.tree = sampled, .facets = &types, .facet_count = 1});
    ld_json_array(json, "defaultTypes");
    for (size_t i = 0; !access->failed && i < counted.facets->value_count; i++)
        if (!counted.facets->values[i].value.is_literal)
            reconciler_put_term(self, counted.facets->values[i].value.text, json);
    ld_json_end_array(json);
}
