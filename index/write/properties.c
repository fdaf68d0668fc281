#include "index/write/properties.h"

void property_writer_free(property_writer *writer) {
    ld_table_free(&writer->names);
    inverter_free(&writer->docs);
    inverter_free(&writer->columns);
}

size_t property_writer_memory(const property_writer *writer) {
    return ld_table_memory(&writer->names) + inverter_memory(&writer->docs) +
           inverter_memory(&writer->columns);
}

void property_declare(property_writer *writer, uint32_t id, row_symbol symbol) {
    g_auto(ld_buf) key = {0};
    index_property_key(symbol.text, symbol.flavour, &key);
    *(uint32_t *)ld_table_add(&writer->names, ld_buf_span(&key)) = id;
}

void property_add(property_writer *writer, uint32_t doc, uint32_t id, const ld_term *object) {
    inverter_mark(&writer->docs, id, doc);
    inverter_key_at(&writer->docs, id)->scratch++;
    double record[2] = {0};
    value_line line = object->is_literal ? value_of_literal(object, record) : VALUE_NONE;
    if (line != VALUE_NONE)
        inverter_add(&writer->columns, 2 * id + line, doc,
                     (ld_span){(const char *)record, sizeof(double)});
}

static double next_value(inverter_list *list) {
    inverter_step(list);
    return ld_load_f64(ld_read_bytes(&list->extra, sizeof(double)).data);
}

/* `unit`, if every value is a whole number of those that fits in 32 bits; else 0. */
static double whole_unit(inverter_list list, double unit) {
    for (uint32_t i = 0; i < list.count; i++) {
        double value = next_value(&list);
        if (!(value / unit >= INT32_MIN && value / unit <= INT32_MAX) ||
            (int32_t)(value / unit) * unit != value)
            return 0;
    }
    return unit;
}

static void put_column(inverter_list list, double unit, ld_buf *out) {
    size_t width = unit ? sizeof(int32_t) : sizeof(double);
    char *docs = ld_buf_extend(out, list.count * (sizeof(uint32_t) + width));
    char *values = docs + list.count * sizeof(uint32_t);
    for (uint32_t i = 0; i < list.count; i++) {
        double value = next_value(&list);
        docs = mempcpy(docs, &list.doc, sizeof list.doc);
        values = unit ? mempcpy(values, &(int32_t){(int32_t)(value / unit)}, sizeof(int32_t))
                      : mempcpy(values, &value, sizeof value);
    }
}

void property_writer_finish(property_writer *writer, ld_buf sections[SECTION_COUNT]) {
    inverter_finish(&writer->docs);
    inverter_finish(&writer->columns);
    ld_table_sort(&writer->names);
    dictionary_writer dictionary = {0};
    g_auto(ld_buf) docs = {0};
    g_auto(ld_buf) scratch = {0};
    for (size_t i = 0; i < ld_table_count(&writer->names); i++) {
        const uint32_t *id = ld_table_record_at(&writer->names, i);
        inverter_list numbers = inverter_list_of(&writer->columns, 2 * *id + VALUE_NUMBER);
        inverter_list times = inverter_list_of(&writer->columns, 2 * *id + VALUE_TIME);
        double number_unit = whole_unit(numbers, index_column_unit(VALUE_NUMBER));
        double time_unit = whole_unit(times, index_column_unit(VALUE_TIME));
        docs.size = 0;
        uint32_t count = inverter_encode(&writer->docs, *id, &scratch, &docs);
        uint64_t head[] = {*id, inverter_key_at(&writer->docs, *id)->scratch, docs.size,
                           2 * (uint64_t)numbers.count + (number_unit != 0),
                           2 * (uint64_t)times.count + (time_unit != 0)};
        for (size_t field = 0; field < G_N_ELEMENTS(head); field++)
            ld_buf_put_varint(&dictionary.data, head[field]);
        ld_buf_put_span(&dictionary.data, ld_buf_span(&docs));
        put_column(numbers, number_unit, &dictionary.data);
        put_column(times, time_unit, &dictionary.data);
        dictionary_add(&dictionary, ld_table_text(&writer->names, id), count);
    }
    sections[SECTION_PROPERTIES] = dictionary_finish(&dictionary);
}
