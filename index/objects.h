/* A segment numbers the objects of its statements, whatever their property. Two objects have the
 * same id exactly if they are the same term, so "01" and "1" differ. The ids come in this order:
 *
 *   numbers     by value (index/values.h), then as texts
 *   times       likewise
 *   texts       every other literal of up to OBJECT_MOST_BYTES, by text and then by tag
 *   in_row      one id that stands for every longer literal; only its row has the text
 *   nodes       in the order of SECTION_NODES
 *
 * So a range of values is a range of ids. Damage is reported as store/segment.h says. */
#pragma once

#include "base/reader.h"
#include "index/values.h"
#include "store/rows.h"

enum {
    OBJECT_MOST_BYTES = 96
};
#define OBJECT_NONE UINT32_MAX

/* Whether a literal is one of those that `in_row` stands for. */
static inline bool object_is_long(const ld_term *literal) {
    return literal->text.size > OBJECT_MOST_BYTES &&
           value_of_literal(literal, &(double){0}) == VALUE_NONE;
}

/* It points into itself, so it must not be copied. */
typedef struct {
    const segment *file;
    uint32_t line_starts[VALUE_NONE + 1]; /* the first number, the first time and the first text */
    uint32_t in_row;
    uint32_t first_node; /* a node's id is this plus its ordinal */
    uint32_t count;
    dictionary_cursor literals, nodes;
} object_reader;

void objects_open(object_reader *self, const segment *file);
void objects_close(object_reader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(object_reader, objects_close)

/* VALUE_NONE unless it is a number or a time. */
static inline value_line object_line(const object_reader *self, uint32_t id) {
    value_line line = VALUE_NUMBER;
    while (line < VALUE_NONE && id >= self->line_starts[line + 1])
        line++;
    return line;
}

/* The bits of a value, changed so that they sort as it does. */
static inline uint64_t object_value_key(double value) {
    value += 0.0;
    uint64_t bits = ld_load_u64(&value), sign = UINT64_C(1) << 63;
    return bits & sign ? -bits : bits | sign;
}

static inline double object_value_of_key(uint64_t key) {
    uint64_t sign = UINT64_C(1) << 63, bits = key & sign ? key ^ sign : -key;
    return ld_load_f64(&bits);
}

/* For index/objects.c, and the writer of what it reads. */
enum {
    OBJECT_VALUE_GROUP = 64
};
typedef struct {
    uint64_t least;
    uint64_t offset : 55;
    uint64_t shift : 6;
    uint64_t size_less_one : 3; /* of each value, in bytes */
} object_value_group;

/* What value_of_literal gives for a number or a time. It reads no text. */
double object_value_in(const segment *file, uint32_t id);
static inline double object_value(const object_reader *self, uint32_t id) {
    return object_value_in(self->file, id);
}
/* The first id on the line whose value is not below this one, or else the end of the line. */
uint32_t object_at_least(const object_reader *self, value_line line, double value);

/* For any id but `in_row`. The text lasts until the next call, and rising ids are quickest. */
ld_term object_term(object_reader *self, uint32_t id);
/* OBJECT_NONE if the segment lacks it, and `in_row` for any long literal. */
uint32_t object_find(object_reader *self, const ld_term *term);

/* From a node's ordinal to the doc that has it as its subject, deleted or not, and back. Each gives
 * OBJECT_NONE if this segment has none. Neither reads any text. */
uint32_t object_doc_of_node(const segment *file, uint32_t ordinal);
uint32_t object_node_of_doc(const segment *file, uint32_t doc);
