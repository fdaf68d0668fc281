/* Builds SECTION_PROPERTIES: each property's docs, and its columns. Start it with
 * property_writer_new. */
#pragma once

#include "base/table.h"
#include "index/reader.h"
#include "index/write/inverter.h"

typedef struct {
    ld_table names;   /* a key of the section, to its symbol id */
    inverter docs;    /* by symbol id; `scratch` counts statements */
    inverter columns; /* by 2 * symbol id + value_line; a record is a double */
} property_writer;

static inline property_writer property_writer_new(void) {
    return (property_writer){.names = LD_TABLE_OF(uint32_t)};
}

void property_writer_free(property_writer *writer);
size_t property_writer_memory(const property_writer *writer);

/* Once for each property, before it is used. */
void property_declare(property_writer *writer, uint32_t id, row_symbol symbol);
/* Fetches what property_add will need. */
static inline void property_announce(property_writer *writer, uint32_t id) {
    __builtin_prefetch(inverter_key_at(&writer->docs, id));
    __builtin_prefetch(inverter_key_at(&writer->columns, 2 * id));
}

/* One statement. Docs never fall. */
void property_add(property_writer *writer, uint32_t doc, uint32_t id, const ld_term *object);
void property_writer_finish(property_writer *writer, ld_buf sections[SECTION_COUNT]);
