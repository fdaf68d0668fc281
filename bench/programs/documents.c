/* documents DATA: prints each entity of the default store as one line of JSON, ready for a search
 * engine that knows nothing of RDF. It has the same text that lodeseek searches, and its rank.
 * Only the DBpedia ontology's numbers and dates become fields, which spares the peers the rest. */
#include "base/json.h"
#include "base/log.h"
#include "index/analysis.h"
#include "index/values.h"
#include "query/label.h"

#include <stdio.h>

#define ONTOLOGY "http://dbpedia.org/ontology/"

typedef struct {
    backend_rows *rows;
    labeller *labels;
    const backend_row *row;
    ld_json *json;
    ld_buf line, scratch;
    uint64_t count;
} printer;

typedef bool statement_test(const row_statement *statement);

static bool is_name(const row_statement *statement) {
    return statement->property.flavour == ROW_STATED && statement->property.role <= LD_ROLE_TITLE;
}

static bool is_label(const row_statement *statement) {
    return is_name(statement) && statement->property.role != LD_ROLE_ALT_LABEL;
}

static bool is_alias(const row_statement *statement) {
    return statement->property.flavour == ROW_ANCHOR ||
           (is_name(statement) && !is_label(statement));
}

static bool is_text(const row_statement *statement) {
    return statement->property.flavour <= ROW_COPIED && !is_name(statement);
}

static void put_literals(printer *self, const char *key, statement_test *wanted, bool as_language) {
    ld_json_array(self->json, key);
    self->rows->seek(self->rows, 0);
    for (row_statement statement; self->rows->next(self->rows, &statement);)
        if (statement.object.is_literal && wanted(&statement))
            ld_json_span(self->json, NULL,
                         as_language ? ld_tag_language(statement.object.tag)
                                     : statement.object.text);
    ld_json_end_array(self->json);
}

static void put_types(printer *self, const char *key, bool as_label) {
    ld_json_array(self->json, key);
    self->rows->seek(self->rows, 0);
    for (row_statement statement; self->rows->next(self->rows, &statement);) {
        if (statement.object.is_literal || statement.property.role != LD_ROLE_TYPE)
            continue;
        ld_span type = self->rows->node(self->rows, statement.node);
        ld_json_span(self->json, NULL, as_label ? labeller_term(self->labels, type) : type);
    }
    ld_json_end_array(self->json);
}

/* The first description, and each property's first number or date, in days. */
static void put_first_values(printer *self) {
    bool has_description = false;
    uint32_t latest = UINT32_MAX;
    self->rows->seek(self->rows, 0);
    for (row_statement statement; self->rows->next(self->rows, &statement);) {
        ld_span property = statement.property.text;
        if (!statement.object.is_literal || statement.property.flavour != ROW_STATED)
            continue;
        if (statement.property.role == LD_ROLE_DESCRIPTION && !has_description)
            ld_json_span(self->json, "description", statement.object.text);
        has_description |= statement.property.role == LD_ROLE_DESCRIPTION;
        double value = 0;
        value_line line = value_of_literal(&statement.object, &value);
        if (line == VALUE_NONE || statement.property_id == latest ||
            !ld_span_starts(property, LD_SPAN(ONTOLOGY)))
            continue;
        latest = statement.property_id;
        self->scratch.size = 0;
        ld_buf_put_text(&self->scratch, line == VALUE_TIME ? "date_" : "number_");
        ld_buf_put_span(&self->scratch, ld_span_from(property, sizeof ONTOLOGY - 1));
        ld_json_number(self->json, ld_buf_text(&self->scratch),
                       line == VALUE_TIME ? value / (24 * 60 * 60) : value);
    }
}

static bool print_row(void *context, ld_span subject, backend_ref ref) {
    printer *self = context;
    self->row = self->rows->open(self->rows, ref);
    self->line.size = self->scratch.size = 0;
    g_autoptr(ld_json) json = self->json = ld_json_new(&self->line);
    ld_json_object(json, NULL);
    ld_json_int(json, "id", (int64_t)self->count++);
    ld_json_span(json, "iri", ld_node_to_iri(subject, &self->scratch));
    ld_json_int(json, "rank", self->row->rank + 1);
    self->scratch.size = 0;
    analysis_iri_label(subject, &self->scratch);
    ld_json_span(json, "iri_words", ld_buf_span(&self->scratch));
    put_literals(self, "labels", is_label, false);
    put_literals(self, "languages", is_label, true);
    put_literals(self, "aliases", is_alias, false);
    put_literals(self, "text", is_text, false);
    put_types(self, "types", false);
    put_types(self, "type_labels", true);
    put_first_values(self);
    ld_json_end_object(json);
    ld_buf_put_byte(&self->line, '\n');
    return fwrite(self->line.data, self->line.size, 1, stdout) == 1;
}

static bool print_store(const char *folder, ld_error *error) {
    g_autoptr(query_context) context = query_context_new(NULL, error);
    g_autoptr(store) source = context ? store_open(folder, "default", STORE_READ, error) : NULL;
    g_autoptr(backend) data = source ? backend_open_local(source, error) : NULL;
    if (!data)
        return false;
    data->work_limit = UINT64_MAX;
    static const label_languages english = {0};
    g_autoptr(labeller) labels = labeller_new(context, data, &english);
    printer self = {.rows = data->rows(data), .labels = labels};
    backend_match entities = {&(tree_node){.kind = TREE_ALL},
                              ROW_NEVER_A_HIT | ROW_IS_CLASS | ROW_IS_PROPERTY};
    bool done = data->each(data, entities, LD_SPAN(""), print_row, &self, error);
    ld_buf_free(&self.line);
    ld_buf_free(&self.scratch);
    return done && ((!fflush(stdout) && !ferror(stdout)) || ld_fail_errno(error, "cannot write"));
}

int main(int argc, char **argv) {
    ld_error error = {LD_USAGE, "usage: documents DATA"};
    if (argc == 2 && print_store(argv[1], &error))
        return 0;
    ld_log("%s", error.message);
    return 1;
}
