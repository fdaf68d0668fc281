/* SECTION_NUMBERS holds the object_value_key of each number and each time, in groups of
 * OBJECT_VALUE_GROUP. Each has its group's least taken off, and then the low bits that are zero in
 * all of them, which leaves a byte or two of a whole number. SECTION_NUMBER_DIRECTORY has an
 * object_value_group for each group, and then two u32: how many values there are, and how many of
 * them are numbers.
 *
 * SECTION_NODE_DOCS has a bit for each node, set if it is a subject too, and SECTION_DOC_NODES one
 * for each doc whose subject is a node too. Both lists are sorted, so the nth set bit of one stands
 * for the same text as that of the other. Each u64 of bits is followed by a u32 of how many are set
 * before it. */
#include "index/objects.h"

#include "base/reader.h"

enum {
    RANKED_WORD_BYTES = sizeof(uint64_t) + sizeof(uint32_t)
};

void objects_open(object_reader *self, const segment *file) {
    self->file = file;
    dictionary_open(&self->literals, file, SECTION_LITERALS);
    dictionary_open(&self->nodes, file, SECTION_NODES);
    self->in_row = self->literals.key_count;
    self->first_node = self->in_row + 1;
    self->count = self->first_node + self->nodes.key_count;
    const size_t footer = 2 * sizeof(uint32_t);
    const char *counts =
        segment_bytes(file, SECTION_NUMBER_DIRECTORY,
                      segment_section_size(file, SECTION_NUMBER_DIRECTORY) - footer, footer);
    uint32_t values = counts ? MIN(ld_load_u32(counts), self->in_row) : 0;
    self->line_starts[VALUE_NUMBER] = 0;
    self->line_starts[VALUE_TIME] =
        counts ? MIN(ld_load_u32(counts + sizeof(uint32_t)), values) : 0;
    self->line_starts[VALUE_NONE] = values;
}

void objects_close(object_reader *self) {
    dictionary_close(&self->literals);
    dictionary_close(&self->nodes);
}

double object_value_in(const segment *file, uint32_t id) {
    object_value_group group;
    const char *bytes = segment_bytes(file, SECTION_NUMBER_DIRECTORY,
                                      id / OBJECT_VALUE_GROUP * sizeof group, sizeof group);
    if (!bytes)
        return 0;
    memcpy(&group, bytes, sizeof group);
    uint64_t size = group.size_less_one + 1U;
    bytes =
        segment_bytes(file, SECTION_NUMBERS, group.offset + id % OBJECT_VALUE_GROUP * size, size);
    uint64_t rest = bytes ? ld_load_u64(bytes) & UINT64_MAX >> (64 - 8 * size) : 0;
    return object_value_of_key(group.least + (rest << group.shift));
}

uint32_t object_at_least(const object_reader *self, value_line line, double value) {
    uint32_t low = self->line_starts[line];
    for (uint32_t high = self->line_starts[line + 1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (object_value(self, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ld_term object_term(object_reader *self, uint32_t id) {
    if (id < self->first_node)
        return row_literal_at(&self->literals, id);
    bool found = dictionary_seek_ordinal(&self->nodes, id - self->first_node);
    if (!found)
        segment_mark_damaged(self->file);
    return (ld_term){found ? self->nodes.key : LD_SPAN(""), LD_SPAN(""), false};
}

/* The same text may come with several tags, and a seek finds any one of them. */
static uint32_t first_text(object_reader *self, ld_span text) {
    char bytes[OBJECT_MOST_BYTES + 1] = {VALUE_NONE};
    if (text.size)
        memcpy(bytes + 1, text.data, text.size);
    ld_span key = {bytes, text.size + 1};
    dictionary_cursor *literals = &self->literals;
    if (!dictionary_find(literals, key))
        return self->in_row;
    uint32_t id = literals->ordinal;
    while (id && dictionary_seek_ordinal(literals, id - 1) && ld_span_equal(literals->key, key))
        id--;
    return id;
}

uint32_t object_find(object_reader *self, const ld_term *term) {
    if (!term->is_literal)
        return dictionary_find(&self->nodes, term->text) ? self->first_node + self->nodes.ordinal
                                                         : OBJECT_NONE;
    if (object_is_long(term))
        return self->in_row;
    double value = 0;
    value_line line = value_of_literal(term, &value);
    bool is_text = line == VALUE_NONE;
    uint32_t id = is_text ? first_text(self, term->text) : object_at_least(self, line, value);
    for (; id < (is_text ? self->in_row : self->line_starts[line + 1]); id++) {
        ld_term stored = object_term(self, id);
        bool is_spelt_so = ld_span_equal(stored.text, term->text);
        if (is_spelt_so && ld_span_equal(stored.tag, term->tag))
            return id;
        if (is_text ? !is_spelt_so : object_value(self, id) != value)
            break;
    }
    return OBJECT_NONE;
}

typedef struct {
    uint64_t bits;
    uint32_t before;
} ranked_word;

static ranked_word word_at(const segment *file, segment_section section, size_t index) {
    const char *bytes = segment_bytes(file, section, index * RANKED_WORD_BYTES, RANKED_WORD_BYTES);
    return bytes ? (ranked_word){ld_load_u64(bytes), ld_load_u32(bytes + sizeof(uint64_t))}
                 : (ranked_word){0};
}

static uint32_t counterpart(const segment *file, segment_section from, segment_section to,
                            uint32_t index) {
    ranked_word word = word_at(file, from, index / 64);
    if (!(word.bits >> index % 64 & 1))
        return OBJECT_NONE;
    uint32_t rank =
        word.before + (uint32_t)__builtin_popcountll(word.bits << (63 - index % 64)) - 1;
    size_t low = 0;
    for (size_t count = segment_section_size(file, to) / RANKED_WORD_BYTES; count > 1;
         count -= count / 2)
        low += word_at(file, to, low + count / 2).before <= rank ? count / 2 : 0;
    for (word = word_at(file, to, low); word.bits && word.before < rank; word.before++)
        word.bits &= word.bits - 1;
    return word.bits ? (uint32_t)(low * 64 + (size_t)__builtin_ctzll(word.bits)) : OBJECT_NONE;
}

uint32_t object_doc_of_node(const segment *file, uint32_t ordinal) {
    return counterpart(file, SECTION_NODE_DOCS, SECTION_DOC_NODES, ordinal);
}

uint32_t object_node_of_doc(const segment *file, uint32_t doc) {
    return counterpart(file, SECTION_DOC_NODES, SECTION_NODE_DOCS, doc);
}
