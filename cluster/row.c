#include "cluster/row.h"

#include "base/reader.h"
#include "base/table.h"
#include "cluster/keys.h"

enum {
    STATEMENT_BYTES = 8 /* about, beside the text of its object */
};

static uint32_t text_id(ld_table *texts, ld_span text) {
    uint32_t *id = ld_table_add(texts, text);
    return (*id ? *id : (*id = (uint32_t)ld_table_count(texts))) - 1;
}

static void encode_statement(const row_statement *statement, const ld_quad *quad, ld_span source,
                             ld_table *texts, ld_buf *out) {
    ld_buf_put_varint(out, text_id(texts, quad->predicate));
    ld_buf_put_varint(out, statement->property.role);
    ld_buf_put_varint(out, statement->property.flavour);
    ld_buf_put_varint(out, text_id(texts, source));
    ld_buf_put_varint(out, quad->graph.size ? text_id(texts, quad->graph) + 1 : 0);
    ld_buf_put_varint(out, quad->object.is_literal ? 0 : text_id(texts, quad->object.text) + 1);
    if (quad->object.is_literal) {
        ld_buf_put_varint(out, text_id(texts, quad->object.tag));
        ld_buf_put_sized(out, quad->object.text);
    }
}

/* Counts the statements that fit in `kept`. False if it left out any, or the end of a literal. */
static bool encode_statements(row_reader *reader, size_t reach, row_header *kept, ld_table *texts,
                              ld_buf *out) {
    const row_header whole = *kept;
    kept->statement_count = kept->stated_count = 0;
    size_t row_room = reach * ROW_REACHES, room = 0;
    bool is_shortened = false;
    uint32_t index = 0, property = UINT32_MAX;
    for (row_statement statement; row_room && row_next(reader, &statement); index++) {
        if (statement.property_id != property)
            room = MIN(reach, row_room);
        property = statement.property_id;
        if (!room)
            continue;
        ld_quad quad;
        ld_span source;
        row_resolve(reader, &statement, &quad, &source);
        if (quad.object.is_literal && quad.object.text.size > reach) {
            quad.object.text = key_head(quad.object.text, reach);
            is_shortened = true;
        }
        size_t cost = MIN(quad.object.text.size + STATEMENT_BYTES, room);
        room -= cost;
        row_room -= cost;
        encode_statement(&statement, &quad, source, texts, out);
        kept->statement_count++;
        kept->stated_count += index < whole.stated_count;
    }
    return !is_shortened && kept->statement_count == whole.statement_count;
}

bool whole_row_encode(row_reader *reader, const store_view *view, uint32_t doc, size_t reach,
                      ld_buf *out) {
    g_auto(ld_table) texts = LD_TABLE_OF(uint32_t);
    row_header header = *row_open(reader, view->segment, doc);
    const char *rank = segment_bytes(view->ranks, SECTION_RANKS, doc, 1);
    text_id(&texts, row_subject(reader));
    for (uint32_t i = 0; i < header.source_count; i++)
        header.sources[i] = text_id(&texts, row_node(reader, header.sources[i]));
    g_auto(ld_buf) statements = {0};
    bool is_whole = encode_statements(reader, reach, &header, &texts, &statements);
    ld_buf_put_varint(out, row_flags(view->segment, doc));
    ld_buf_put_varint(out, rank ? (uint8_t)*rank : 0);
    ld_buf_put_varint(out, header.statement_count);
    ld_buf_put_varint(out, header.stated_count);
    ld_buf_put_varint(out, header.source_count);
    for (uint32_t i = 0; i < header.source_count; i++)
        ld_buf_put_varint(out, header.sources[i]);
    ld_buf_put_varint(out, ld_table_count(&texts));
    for (size_t i = 0; i < ld_table_count(&texts); i++)
        ld_buf_put_sized(out, ld_table_text(&texts, ld_table_record_at(&texts, i)));
    ld_buf_put_span(out, ld_buf_span(&statements));
    return is_whole;
}

void whole_row_spell(ld_span bytes, ld_buf *text) {
    for (size_t i = 0; i < bytes.size; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (g_ascii_isprint(byte) && byte != '"' && byte != '\\')
            ld_buf_put_byte(text, byte);
        else
            ld_buf_put(text, (uint8_t[]){0xc4 | byte >> 6, 0x80 | (byte & 0x3f)}, 2);
    }
}

void whole_row_unspell(ld_span text, ld_buf *bytes) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte >= 0x80 && ++i < text.size)
            byte = (uint8_t)(byte << 6 | (text.data[i] & 0x3f));
        ld_buf_put_byte(bytes, byte);
    }
}

/* A number that must be below `end`; otherwise 0, and the reader fails. */
static uint32_t read_below(ld_reader *reader, uint64_t end) {
    uint64_t number = ld_read_varint(reader);
    reader->failed |= number >= end;
    return number < end ? (uint32_t)number : 0;
}

static row_statement decode_statement(ld_reader *reader, const whole_row *row) {
    row_statement statement = {.object = {LD_SPAN(""), LD_SPAN(""), false}};
    uint32_t property = read_below(reader, row->text_count);
    statement.property.text = row->texts[property];
    statement.property.role = read_below(reader, LD_ROLE_OTHER + 1);
    statement.property.flavour = read_below(reader, ROW_CLAIMED + 1);
    statement.property_id = property * (ROW_CLAIMED + 1) + statement.property.flavour;
    statement.source = read_below(reader, row->text_count);
    /* 0 wraps round to ROW_NO_NODE. */
    statement.graph = read_below(reader, row->text_count + 1) - 1;
    statement.node = read_below(reader, row->text_count + 1) - 1;
    if (statement.node == ROW_NO_NODE) {
        statement.object.is_literal = true;
        statement.object.tag = row->texts[read_below(reader, row->text_count)];
        statement.object.text = ld_read_sized(reader);
    }
    return statement;
}

bool whole_row_decode(ld_span bytes, whole_row *row) {
    ld_reader reader = ld_reader_of(bytes);
    *row = (whole_row){.flags = (uint8_t)ld_read_varint(&reader)};
    row->rank = (uint8_t)ld_read_varint(&reader);
    row_header *header = &row->header;
    header->statement_count = read_below(&reader, bytes.size);
    header->stated_count = read_below(&reader, header->statement_count + 1);
    header->source_count = read_below(&reader, ROW_LISTED_SOURCES + 1);
    uint32_t last_source = 0;
    for (uint32_t i = 0; i < header->source_count; i++) {
        header->sources[i] = read_below(&reader, bytes.size);
        last_source = MAX(last_source, header->sources[i]);
    }
    row->text_count = read_below(&reader, bytes.size);
    if (reader.failed || last_source >= row->text_count)
        return false;
    row->texts = g_new(ld_span, row->text_count);
    for (uint32_t i = 0; i < row->text_count; i++)
        row->texts[i] = ld_read_sized(&reader);
    row->statements = g_new(row_statement, header->statement_count);
    for (uint32_t i = 0; i < header->statement_count; i++)
        row->statements[i] = decode_statement(&reader, row);
    return !reader.failed && !ld_reader_more(&reader);
}

void whole_row_clear(whole_row *row) {
    g_free(row->texts);
    g_free(row->statements);
    *row = (whole_row){0};
}

void whole_row_resolve(const whole_row *row, const row_statement *statement, ld_quad *quad,
                       ld_span *source) {
    *quad = (ld_quad){row->texts[0], statement->property.text, statement->object,
                      statement->graph == ROW_NO_NODE ? LD_SPAN("") : row->texts[statement->graph]};
    if (statement->node != ROW_NO_NODE)
        quad->object.text = row->texts[statement->node];
    *source = row->texts[statement->source];
}
