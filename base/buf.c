#include "base/buf.h"

#include "base/budget.h"
#include "base/memory.h"

#include <stdarg.h>

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "stored numbers are copied as they lie in memory");

void ld_buf_free(ld_buf *buf) {
    if (buf->capacity)
        ld_budget_refund(buf->capacity);
    g_free(buf->data);
    *buf = ld_buf_with_limit(buf->limit);
}

/* The capacity always leaves one byte for ld_buf_text's NUL. */
char *ld_buf_grow(ld_buf *buf, size_t extra) {
    if (buf->limit && extra > buf->limit - buf->size) {
        buf->overflowed = true;
        return NULL;
    }
    /* A limit on memory counts spare room too, and a large buffer grows without being copied. */
    size_t step = MAX(MIN(buf->capacity / 2, 4 << 20), buf->capacity / 16) + 64;
    size_t capacity = ld_size_for_huge_pages(MAX(buf->size + extra + 1, buf->capacity + step));
    capacity = buf->limit ? MIN(capacity, buf->limit + 1) : capacity;
    ld_budget_charge(capacity - MIN(capacity, buf->capacity));
    buf->capacity = capacity;
    buf->data = g_realloc(buf->data, buf->capacity);
    ld_prefer_huge_pages(buf->data, buf->capacity);
    return buf->data + buf->size;
}

void ld_buf_printf(ld_buf *buf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ld_buf_put_text(buf, text);
}

const char *ld_buf_text(ld_buf *buf) {
    if (!buf->data)
        return "";
    buf->data[buf->size] = '\0';
    return buf->data;
}
