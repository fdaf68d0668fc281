/* Decodes what ld_buf wrote. Reading past the end gives zeros and sets `failed`, so check once
 * after a run of reads. */
#pragma once

#include "base/span.h"

typedef struct {
    const char *at;
    const char *end;
    bool failed;
} ld_reader;

static inline ld_reader ld_reader_of(ld_span span) {
    return span.data ? (ld_reader){span.data, span.data + span.size, false} : (ld_reader){0};
}

static inline bool ld_reader_more(const ld_reader *reader) {
    return reader->at != reader->end;
}

/* Stored numbers have no alignment. */
static inline uint32_t ld_load_u32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t ld_load_u64(const void *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline double ld_load_f64(const void *bytes) {
    double value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline ld_span ld_read_bytes(ld_reader *reader, size_t size) {
    if (G_UNLIKELY(!reader->at || size > (size_t)(reader->end - reader->at))) {
        reader->failed |= size > 0;
        reader->at = reader->end;
        return LD_SPAN("");
    }
    reader->at += size;
    return (ld_span){reader->at - size, size};
}

static inline ld_span ld_read_rest(ld_reader *reader) {
    return ld_read_bytes(reader, (size_t)(reader->end - reader->at));
}

static inline uint8_t ld_read_byte(ld_reader *reader) {
    return (uint8_t)ld_read_bytes(reader, 1).data[0];
}

static inline uint32_t ld_read_u32(ld_reader *reader) {
    ld_span bytes = ld_read_bytes(reader, sizeof(uint32_t));
    return bytes.size ? ld_load_u32(bytes.data) : 0;
}

static inline uint64_t ld_read_u64(ld_reader *reader) {
    ld_span bytes = ld_read_bytes(reader, sizeof(uint64_t));
    return bytes.size ? ld_load_u64(bytes.data) : 0;
}

static inline uint64_t ld_read_varint(ld_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at != reader->end; shift += 7) {
        uint8_t byte = (uint8_t)*reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (G_LIKELY(byte < 0x80))
            return value;
    }
    reader->failed = true;
    return 0;
}

static inline ld_span ld_read_sized(ld_reader *reader) {
    return ld_read_bytes(reader, ld_read_varint(reader));
}
