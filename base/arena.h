/* Many small allocations that die together. Start it as {0}. Memory never moves. */
#pragma once

#include "base/span.h"

typedef struct ld_arena_chunk ld_arena_chunk;

typedef struct {
    ld_arena_chunk *chunks;
    char *at;
    size_t left;
    size_t held; /* bytes taken from the system */
} ld_arena;

void *ld_arena_grow(ld_arena *arena, size_t size);

/* Aligned to 8 bytes, and not cleared. */
static inline void *ld_arena_alloc(ld_arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (G_UNLIKELY(size >= arena->left))
        return ld_arena_grow(arena, size);
    arena->left -= size;
    arena->at += size;
    return arena->at - size;
}

/* `count` cleared values. */
#define LD_ARENA_NEW(arena, type, count)                                                           \
    ((type *)memset(ld_arena_alloc((arena), sizeof(type) * (count)), 0, sizeof(type) * (count)))

/* The copy is followed by a NUL. */
static inline ld_span ld_arena_copy(ld_arena *arena, ld_span span) {
    char *copy = ld_arena_alloc(arena, span.size + 1);
    if (span.size)
        memcpy(copy, span.data, span.size);
    copy[span.size] = '\0';
    return (ld_span){copy, span.size};
}

/* Ends every allocation, and keeps one chunk for reuse. */
void ld_arena_reset(ld_arena *arena);
void ld_arena_free(ld_arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ld_arena, ld_arena_free)
