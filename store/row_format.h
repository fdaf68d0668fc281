/* The bytes of rows.
 *
 * SECTION_ROW_BLOCKS holds zstd frames of about ROW_BLOCK_BYTES. A block is a run of sized pieces,
 * one a row. A row that is larger than that is cut into several pieces, each alone in its block.
 *
 * A row's first piece starts with varints: statements, stated statements, listed sources, and each
 * listed source's node id. Statements follow:
 *   varint   property's symbol id << 2 | ROW_BIT_LITERAL | ROW_BIT_ORIGIN
 *   varints  source's node id, and graph's node id + 1 or 0: only with ROW_BIT_ORIGIN, which marks
 *            a change from the statement before, and the first of each piece
 *   literal: varint of the tag's symbol id + 1 or 0, and the sized text
 *   node:    varint of its id
 *
 * SECTION_ROW_DIRECTORY holds a row_block for each block, and one more that marks the end.
 *
 * SECTION_SYMBOLS holds a u32 count, then count + 1 u32 offsets from the end of those, then for
 * each symbol a byte of role, a byte of flavour, and its text. */
#pragma once

#include <stdint.h>

enum {
    ROW_BLOCK_BYTES = 2048
};
enum {
    ROW_BIT_ORIGIN = 1,
    ROW_BIT_LITERAL = 2
};

typedef struct {
    uint32_t doc;       /* of its first piece */
    uint32_t statement; /* the index in that row of the piece's first statement */
    uint32_t offset;
} row_block;
