/* The bytes of rows.
 *
 * SECTION_ROW_BLOCKS holds blocks of about ROW_BLOCK_BYTES before compression. A block has a piece
 * for each row. A larger row is cut into several pieces, each alone in its block. A block is its
 * sized pieces, then a zstd frame of the text of their literals, if there is any. Ids hardly
 * compress, and would spoil the code of the text. Each piece is a varint size of its text, and its
 * sized ids.
 *
 * The ids of a row's first piece start with varints: statements, those not stated, listed sources,
 * and each listed source's node id. Each statement is then told by how it differs from the one
 * before it in its piece. A link with the same property and origin is one varint, its node's id
 * << 1 | ROW_BIT_REPEATS. Any other is three:
 *
 *   head     (the property's symbol id + 1, or 0 if unchanged) << 3 | the other ROW_BITs
 *   origin   only with ROW_BIT_ORIGIN: source << 1 | has a graph, and then the graph's node id.
 *            The source is its place among those listed, or ROW_LISTED_SOURCES + its node id.
 *   object   a node's id; or the size of a literal's text << 1 | has another tag, and then that
 *            tag's symbol id + 1, or 0 for none
 *
 * SECTION_ROW_DIRECTORY holds a row_block for each block, and one more that marks the end.
 *
 * SECTION_SYMBOLS holds a u32 count, then count + 1 u32 offsets from the end of those, then for
 * each symbol a byte of role, a byte of flavour, and its text. */
#pragma once

#include <stdint.h>

enum {
    ROW_BLOCK_BYTES = 2560
};
enum {
    ROW_BIT_REPEATS = 1,
    ROW_BIT_ORIGIN = 2,
    ROW_BIT_LITERAL = 4
};

typedef struct {
    uint32_t doc;       /* of its first piece */
    uint32_t statement; /* the index in that row of the piece's first statement */
    uint32_t offset;
} row_block;
