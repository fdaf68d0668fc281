/* Builds SECTION_NODES and SECTION_NODE_ORDINALS: the nodes that rows mention, and who links to
 * each. Start it with link_writer_new. */
#pragma once

#include "base/table.h"
#include "index/write/inverter.h"
#include "index/write/terms.h"

typedef struct {
    ld_table nodes;
    inverter links; /* by node id; a record is the property's varint symbol id */
} link_writer;

static inline link_writer link_writer_new(void) {
    return (link_writer){.nodes = LD_TABLE_OF(uint32_t)};
}

void link_writer_free(link_writer *writer);
size_t link_writer_memory(const link_writer *writer);

/* Ids count up as nodes are first seen. `hash` is from ld_table_announce on `nodes`. */
uint32_t link_node_id(link_writer *writer, ld_span node, uint64_t hash);
/* Docs never fall, and each link is added once. */
void link_add(link_writer *writer, uint32_t doc, uint32_t property_id, uint32_t node_id);
/* It also gives `terms` the words of the linked nodes. */
void link_writer_finish(link_writer *writer, term_writer *terms, ld_buf sections[SECTION_COUNT]);
