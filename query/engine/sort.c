#include "query/engine/sort.h"

void sorter_open(sorter *self, const scope *in, const backend_request *request) {
    property_set properties = scope_properties(in, request->sort_properties, false);
    *self = (sorter){.in = in, .descending = request->descending, .properties = properties};
    self->columns = CALL_NEW(in->call, column_cursor, VALUE_NONE * properties.count);
    column_cursor *column = self->columns;
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++)
        for (size_t i = 0; i < properties.count; i++)
            if (properties.items[i].columns[line].count) {
                *column++ = column_open(properties.items[i].columns[line]);
                self->column_counts[line]++;
            }
    self->holders = match_properties(in, properties, 0);
}

void sorter_close(sorter *self) {
    analysis_words_free(&self->words);
    ld_buf_free(&self->text);
    ld_buf_free(&self->candidate);
}

static bool is_better(const sorter *self, const sort_key *candidate, const sort_key *best) {
    return sort_compare(candidate, best, self->descending) < 0;
}

/* A literal sorts by its folded words, and a link by those of its IRI. */
static ld_span fold_object(sorter *self, row_reader *reader, const row_statement *statement) {
    if (statement->object.is_literal)
        analysis_split(statement->object.text, &self->words);
    else
        analysis_split_iri(row_node(reader, statement->node), &self->words);
    self->candidate.size = 0;
    analysis_name_key(LD_SPAN(""), &self->words, &self->candidate);
    return (ld_span){self->candidate.data, MIN(self->candidate.size, SORT_COMPARED_BYTES)};
}

static sort_key text_key(sorter *self, uint32_t doc) {
    sort_key best = {.kind = SORT_MISSING};
    batch holder;
    holder.count = batch_put(&holder, 0, doc, 0, true);
    self->holders->keep(self->holders, &holder);
    if (!holder.count)
        return best;
    row_reader *reader = call_reader(self->in->call);
    const row_header *header = row_open(reader, self->in->file, doc);
    call_spend(self->in->call, WORK_ROW / 2 + (uint64_t)header->statement_count * WORK_PROBE);
    for (row_statement statement; row_next(reader, &statement);) {
        if (!property_set_has(self->properties, statement.property_id))
            continue;
        sort_key candidate = {.kind = SORT_TEXT, .text = fold_object(self, reader, &statement)};
        if (is_better(self, &candidate, &best)) {
            self->text.size = 0;
            ld_buf_put_span(&self->text, candidate.text);
            best = (sort_key){.kind = SORT_TEXT, .text = ld_buf_span(&self->text)};
        }
    }
    return best;
}

sort_key sorter_key(sorter *self, uint32_t doc, bool text_wanted) {
    sort_key best = {.kind = SORT_MISSING};
    column_cursor *column = self->columns;
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE && best.kind == SORT_MISSING; line++)
        for (size_t i = 0; i < self->column_counts[line]; i++, column++)
            for (column_seek(column, doc); column_doc(column, column->at) == doc; column->at++) {
                sort_key candidate = {(sort_kind)line, column_value(column, column->at), {0}};
                if (is_better(self, &candidate, &best))
                    best = candidate;
            }
    call_spend(self->in->call, WORK_PROBE * (uint64_t)(column - self->columns));
    return best.kind == SORT_MISSING && text_wanted && self->holders ? text_key(self, doc) : best;
}
