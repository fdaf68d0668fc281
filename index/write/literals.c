#include "index/write/literals.h"

#include "index/write/sections.h"

#include <stdlib.h>

typedef struct {
    uint32_t number; /* its id + 1 */
    uint32_t tag;
    uint32_t next; /* the index + 1 in `others` of the text with another tag, or 0 */
} literal_record;

typedef struct {
    const char *text;
    uint32_t size, id, tag;
} literal;

literal_writer literal_writer_new(void) {
    literal_writer writer = {.texts = LD_TABLE_OF(literal_record),
                             .retagged = LD_TABLE_OF(uint32_t)};
    literal_tag_id(&writer, LD_SPAN(""));
    return writer;
}

static void free_tables(literal_writer *writer) {
    ld_table_free(&writer->texts);
    ld_table_free(&writer->retagged);
    ld_buf_free(&writer->others);
    ld_buf_free(&writer->tags);
}

void literal_writer_free(literal_writer *writer) {
    free_tables(writer);
    ld_buf_free(&writer->final_ids);
    ld_buf_free(&writer->final_tags);
}

size_t literal_writer_memory(const literal_writer *writer) {
    return ld_table_memory(&writer->texts) + ld_table_memory(&writer->retagged) +
           writer->others.size + writer->count * sizeof(literal);
}

uint32_t literal_tag_id(literal_writer *writer, ld_span tag) {
    *LD_BUF_PUSH(&writer->tags, ld_span) = tag;
    return (uint32_t)LD_BUF_COUNT(&writer->tags, ld_span) - 1;
}

uint32_t literal_id(literal_writer *writer, ld_span text, uint64_t hash, uint32_t tag) {
    literal_record *first = ld_table_add_announced(&writer->texts, text, hash);
    if (!first->number)
        *first = (literal_record){++writer->count, tag, 0};
    if (G_LIKELY(first->tag == tag))
        return first->number - 1;
    uint32_t key[] = {first->number, tag};
    uint32_t *number = ld_table_add(&writer->retagged, (ld_span){(const char *)key, sizeof key});
    if (!*number) {
        *number = ++writer->count;
        *LD_BUF_PUSH(&writer->others, literal_record) = (literal_record){*number, tag, first->next};
        first->next = (uint32_t)LD_BUF_COUNT(&writer->others, literal_record);
    }
    return *number - 1;
}

static int compare_tags(const void *a, const void *b) {
    return ld_span_compare(**(const ld_span *const *)a, **(const ld_span *const *)b);
}

/* Leaves `tags` in their final order. */
static void write_tags(literal_writer *writer, segment_writer *out) {
    size_t count = LD_BUF_COUNT(&writer->tags, ld_span);
    g_autofree ld_span *tags = g_memdup2(writer->tags.data, writer->tags.size);
    g_autofree const ld_span **order = g_new(const ld_span *, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &tags[i];
    qsort((void *)order, count, sizeof(const ld_span *), compare_tags);
    uint32_t *final_tags = ld_buf_extend(&writer->final_tags, count * sizeof *final_tags);
    g_auto(row_names) names = {0};
    for (size_t i = 0; i < count; i++) {
        final_tags[order[i] - tags] = row_names_add_tag(&names, *order[i]);
        LD_BUF_ITEMS(&writer->tags, ld_span)[i] = *order[i];
    }
    row_names_write(&names, segment_writer_section(out, SECTION_TAGS));
}

static int compare_by_tag(const void *a, const void *b) {
    return (((const literal *)a)->tag > ((const literal *)b)->tag) -
           (((const literal *)a)->tag < ((const literal *)b)->tag);
}

/* Lists the literals by text and then by tag. Texts go up from the start of the list, and those
 * with a value go down from its end, with an item in `lines` for each. Returns the texts. */
static size_t list_literals(literal_writer *writer, literal *list, ld_buf lines[VALUE_NONE]) {
    const uint32_t *final_tags = LD_BUF_ITEMS(&writer->final_tags, uint32_t);
    literal *text_end = list, *valued = list + writer->count;
    g_auto(ld_buf) alike = {0};
    ld_table_sort(&writer->texts);
    for (size_t i = 0; i < ld_table_count(&writer->texts); i++, alike.size = 0) {
        const literal_record *record = ld_table_record_at(&writer->texts, i);
        ld_span text = ld_table_text(&writer->texts, record);
        for (; record; record = record->next ? &LD_BUF_ITEMS(&writer->others,
                                                             literal_record)[record->next - 1]
                                             : NULL)
            *LD_BUF_PUSH(&alike, literal) = (literal){text.data, (uint32_t)text.size,
                                                      record->number - 1, final_tags[record->tag]};
        size_t count = LD_BUF_COUNT(&alike, literal);
        if (count > 1)
            qsort(alike.data, count, sizeof(literal), compare_by_tag);
        for (const literal *one = LD_BUF_ITEMS(&alike, literal); count--; one++) {
            double value = 0;
            value_line line = value_of_literal(
                &(ld_term){text, LD_BUF_ITEMS(&writer->tags, ld_span)[one->tag], true}, &value);
            *(line == VALUE_NONE ? text_end++ : --valued) = *one;
            if (line != VALUE_NONE)
                *LD_BUF_PUSH(&lines[line], ld_sort_item) =
                    (ld_sort_item){object_value_key(value), valued};
        }
    }
    return (size_t)(text_end - list);
}

static void write_literal(literal_writer *writer, literal_table *table, value_line line,
                          double value, const literal *one) {
    LD_BUF_ITEMS(&writer->final_ids, uint32_t)[one->id] = table->dictionary.key_count;
    literal_table_add(table, line, value, (ld_span){one->text, one->size}, one->tag);
}

static void write_line(literal_writer *writer, literal_table *table, value_line line,
                       const ld_buf *list) {
    ld_sort_item *items = LD_BUF_ITEMS(list, ld_sort_item);
    size_t count = LD_BUF_COUNT(list, ld_sort_item);
    ld_sort_by_key(items, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t key = items[start].key;
        for (; end < count && items[end].key == key; end++)
            items[end].key = ~(uint64_t)(uintptr_t)items[end].value;
        ld_sort_by_key(items + start, end - start);
        for (size_t i = start; i < end; i++) {
            __builtin_prefetch(items[MIN(i + 16, count - 1)].value);
            __builtin_prefetch(((const literal *)items[MIN(i + 8, count - 1)].value)->text);
            write_literal(writer, table, line, object_value_of_key(key), items[i].value);
        }
    }
}

void literal_writer_finish(literal_writer *writer, segment_writer *out, row_maps *maps) {
    write_tags(writer, out);
    g_auto(ld_buf) room = {0};
    literal *list = ld_buf_extend(&room, writer->count * sizeof *list);
    ld_buf lines[VALUE_NONE] = {0};
    size_t texts = list_literals(writer, list, lines);
    ld_buf_extend(&writer->final_ids, writer->count * sizeof(uint32_t));
    literal_table table = literal_table_start(out);
    for (value_line line = VALUE_NUMBER; line < VALUE_NONE; line++) {
        write_line(writer, &table, line, &lines[line]);
        ld_buf_free(&lines[line]);
    }
    for (size_t i = 0; i < texts; i++) {
        __builtin_prefetch(list[MIN(i + 8, texts - 1)].text);
        write_literal(writer, &table, VALUE_NONE, 0, &list[i]);
    }
    literal_table_finish(&table);
    free_tables(writer);
    maps->objects[ROW_LITERAL] =
        (row_id_map){LD_BUF_ITEMS(&writer->final_ids, uint32_t), writer->count};
    maps->objects[ROW_TEXT] = (row_id_map){LD_BUF_ITEMS(&writer->final_tags, uint32_t),
                                           (uint32_t)LD_BUF_COUNT(&writer->final_tags, uint32_t)};
}
