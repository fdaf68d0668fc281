#include "base/arena.h"

#include "base/budget.h"
#include "base/memory.h"

enum {
    FIRST_CHUNK_BYTES = 4 << 10,
    LARGE_CHUNK_BYTES = 1 << 20,
    HUGE_CHUNK_BYTES = 3 << 20, /* or more, to fill huge pages */
    HUGE_ARENA_BYTES = 8 << 20
};

struct ld_arena_chunk {
    ld_arena_chunk *older;
    size_t size;
    char bytes[];
};

void *ld_arena_grow(ld_arena *arena, size_t size) {
    size_t usual = arena->held < HUGE_ARENA_BYTES
                       ? CLAMP(arena->held / 2, FIRST_CHUNK_BYTES, LARGE_CHUNK_BYTES)
                       : ld_size_for_huge_pages(HUGE_CHUNK_BYTES) - sizeof(ld_arena_chunk);
    size_t room = MAX(size, usual);
    ld_budget_charge(room);
    ld_arena_chunk *chunk = g_malloc(sizeof *chunk + room);
    ld_prefer_huge_pages(chunk, sizeof *chunk + room);
    *chunk = (ld_arena_chunk){arena->chunks, room};
    *arena = (ld_arena){chunk, chunk->bytes + size, room - size, arena->held + room};
    return chunk->bytes;
}

static void free_chunks(ld_arena_chunk *chunk) {
    while (chunk) {
        ld_arena_chunk *older = chunk->older;
        ld_budget_refund(chunk->size);
        g_free(chunk);
        chunk = older;
    }
}

void ld_arena_reset(ld_arena *arena) {
    ld_arena_chunk *newest = arena->chunks;
    if (!newest)
        return;
    free_chunks(g_steal_pointer(&newest->older));
    *arena = (ld_arena){newest, newest->bytes, newest->size, newest->size};
}

void ld_arena_free(ld_arena *arena) {
    free_chunks(arena->chunks);
    *arena = (ld_arena){0};
}
