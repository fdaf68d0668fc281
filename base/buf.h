/* A growing byte buffer. Start it as {0}, or with ld_buf_with_limit where strangers decide its
 * size: a put that would pass the limit does nothing but set `overflowed`, so check once after a
 * run of puts. Numbers are little-endian, and varints hold 7 bits a byte, low bits first. */
#pragma once

#include "base/span.h"

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    size_t limit; /* 0 for none */
    bool overflowed;
} ld_buf;

#define LD_VARINT_MAX_BYTES 10

static inline ld_buf ld_buf_with_limit(size_t limit) {
    return (ld_buf){.limit = limit};
}

/* Leaves it empty and usable. */
void ld_buf_free(ld_buf *buf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ld_buf, ld_buf_free)

char *ld_buf_grow(ld_buf *buf, size_t extra);

/* Room for `extra` more bytes at the end; the caller fills some and adds to `size`. NULL only past
 * a limit. */
static inline char *ld_buf_reserve(ld_buf *buf, size_t extra) {
    if (G_LIKELY(buf->capacity - buf->size > extra))
        return buf->data + buf->size;
    return ld_buf_grow(buf, extra);
}

static inline void ld_buf_put(ld_buf *buf, const void *bytes, size_t size) {
    char *end = ld_buf_reserve(buf, size);
    if (end && size) {
        memcpy(end, bytes, size);
        buf->size += size;
    }
}

static inline void ld_buf_put_span(ld_buf *buf, ld_span span) {
    ld_buf_put(buf, span.data, span.size);
}

static inline void ld_buf_put_text(ld_buf *buf, const char *text) {
    ld_buf_put(buf, text, strlen(text));
}

static inline void ld_buf_put_byte(ld_buf *buf, uint8_t byte) {
    ld_buf_put(buf, &byte, 1);
}

static inline void ld_buf_put_u32(ld_buf *buf, uint32_t value) {
    ld_buf_put(buf, &value, sizeof value);
}

static inline void ld_buf_put_u64(ld_buf *buf, uint64_t value) {
    ld_buf_put(buf, &value, sizeof value);
}

/* Writes into reserved room, and returns the end. */
static inline char *ld_write_varint(char *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out++ = (char)value;
    return out;
}

static inline void ld_buf_put_varint(ld_buf *buf, uint64_t value) {
    char *end = ld_buf_reserve(buf, LD_VARINT_MAX_BYTES);
    if (end)
        buf->size += (size_t)(ld_write_varint(end, value) - end);
}

/* A varint size, then the bytes. */
static inline void ld_buf_put_sized(ld_buf *buf, ld_span span) {
    ld_buf_put_varint(buf, span.size);
    ld_buf_put_span(buf, span);
}

/* A buffer can serve as an array of one type. */
#define LD_BUF_ITEMS(buf, type) ((type *)(buf)->data)
#define LD_BUF_COUNT(buf, type) ((buf)->size / sizeof(type))
/* Adds an item, not cleared, and points to it. The buffer must have no limit. */
#define LD_BUF_PUSH(buf, type) ((type *)ld_buf_extend((buf), sizeof(type)))
/* Points to an item, first adding cleared ones until it exists. */
#define LD_BUF_AT(buf, type, index) ((type *)ld_buf_at((buf), sizeof(type), (index)))

static inline void *ld_buf_extend(ld_buf *buf, size_t size) {
    ld_buf_reserve(buf, size);
    buf->size += size;
    return buf->data + buf->size - size;
}

static inline void *ld_buf_at(ld_buf *buf, size_t item_size, size_t index) {
    if (G_UNLIKELY(buf->size <= index * item_size)) {
        size_t missing = (index + 1) * item_size - buf->size;
        memset(ld_buf_extend(buf, missing), 0, missing);
    }
    return buf->data + index * item_size;
}

void ld_buf_printf(ld_buf *buf, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both borrow until the next put. */
static inline ld_span ld_buf_span(const ld_buf *buf) {
    return (ld_span){buf->data ? buf->data : "", buf->size};
}
const char *ld_buf_text(ld_buf *buf);
