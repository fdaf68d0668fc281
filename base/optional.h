/* Stores text that may be absent, with its NUL, so that a reader can use it in place. */
#pragma once

#include "base/buf.h"
#include "base/reader.h"

/* The empty string is stored as absent. */
static inline void ld_buf_put_optional(ld_buf *buf, const char *text) {
    ld_buf_put_sized(buf, (ld_span){text, text && *text ? strlen(text) + 1 : 0});
}

/* Borrowed from the reader's bytes, or NULL. */
static inline const char *ld_read_optional(ld_reader *reader) {
    ld_span text = ld_read_sized(reader);
    if (!text.size)
        return NULL;
    reader->failed |= text.data[text.size - 1] != '\0';
    return reader->failed ? NULL : text.data;
}
