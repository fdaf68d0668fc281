/* Reads a column of numbers or dates, doc by doc. */
#pragma once

#include "index/postings/cursor.h"
#include "index/reader.h"

typedef struct {
    const char *docs, *values;
    uint32_t count; /* 0 if it is damaged */
    uint32_t at;
    double unit;
} column_cursor;

static inline column_cursor column_open(index_column column) {
    ld_span docs = segment_range_read(column.docs), values = segment_range_read(column.values);
    return (column_cursor){docs.data, values.data, docs.size && values.size ? column.count : 0, 0,
                           column.unit};
}

/* POSTINGS_END past the last value. */
static inline uint32_t column_doc(const column_cursor *self, uint32_t index) {
    return index < self->count ? ld_load_u32(self->docs + index * sizeof(uint32_t)) : POSTINGS_END;
}

static inline double column_value(const column_cursor *self, uint32_t index) {
    if (self->unit)
        return self->unit * (int32_t)ld_load_u32(self->values + index * sizeof(int32_t));
    return ld_load_f64(self->values + index * sizeof(double));
}

/* Moves `at` to the first value of this doc or a later one. */
static inline void column_seek(column_cursor *self, uint32_t doc) {
    enum {
        NEARBY = 16
    };
    if (self->at + NEARBY <= self->count && column_doc(self, self->at + NEARBY - 1) >= doc &&
        (!self->at || column_doc(self, self->at - 1) < doc)) {
        /* Counting needs no branch, and compiles to vector instructions. */
        const char *docs = self->docs + self->at * sizeof doc;
        uint32_t passed = 0;
        for (size_t i = 0; i < NEARBY; i++)
            passed += (int32_t)ld_load_u32(docs + i * sizeof doc) < (int32_t)doc;
        self->at += passed;
        return;
    }
    self->at = postings_gallop(self->docs, self->count, self->at, doc);
}
