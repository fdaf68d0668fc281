/* A borrowed run of bytes. It may hold NUL and is not NUL-terminated. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} ld_span;

#define LD_SPAN(literal) ((ld_span){"" literal, sizeof(literal) - 1})
/* For printf("%.*s", LD_SPAN_ARGS(span)). */
#define LD_SPAN_ARGS(span) (int)(span).size, (span).data ? (span).data : ""

/* NULL gives the empty span. */
static inline ld_span ld_span_of(const char *text) {
    return (ld_span){text ? text : "", text ? strlen(text) : 0};
}

static inline ld_span ld_span_from(ld_span span, size_t offset) {
    return (ld_span){span.data + offset, span.size - offset};
}

static inline bool ld_span_equal(ld_span a, ld_span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Byte order; a prefix sorts first. */
static inline int ld_span_compare(ld_span a, ld_span b) {
    size_t shared = MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* How many first bytes they have in common. */
static inline size_t ld_span_shared(ld_span a, ld_span b) {
    size_t most = MIN(a.size, b.size);
    size_t shared = 0;
    for (uint64_t x, y; shared + sizeof x <= most; shared += sizeof x) {
        memcpy(&x, a.data + shared, sizeof x);
        memcpy(&y, b.data + shared, sizeof y);
        if (x != y)
            return shared + (size_t)__builtin_ctzll(x ^ y) / 8;
    }
    while (shared < most && a.data[shared] == b.data[shared])
        shared++;
    return shared;
}

static inline bool ld_span_starts(ld_span span, ld_span prefix) {
    return span.size >= prefix.size && ld_span_equal((ld_span){span.data, prefix.size}, prefix);
}

static inline bool ld_span_ends(ld_span span, ld_span suffix) {
    return span.size >= suffix.size &&
           ld_span_equal(ld_span_from(span, span.size - suffix.size), suffix);
}

/* A NUL-terminated copy, freed with g_free. */
static inline char *ld_span_dup(ld_span span) {
    char *copy = g_malloc(span.size + 1);
    if (span.size)
        memcpy(copy, span.data, span.size);
    copy[span.size] = '\0';
    return copy;
}
