#include "base/memory.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    LARGE_BYTES = 3 << 20,
    ALLOCATOR_BYTES = 64 /* more than its own head on a block */
};

size_t ld_size_for_huge_pages(size_t size) {
    return size < LARGE_BYTES ? size : size + -(size + ALLOCATOR_BYTES) % HUGE_PAGE_BYTES;
}

void ld_prefer_huge_pages(void *memory, size_t size) {
    if (size < LARGE_BYTES)
        return;
    /* Rounded outwards: advice on only part of a mapping splits it, and realloc then copies. */
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

void ld_return_freed_memory(void) {
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
}

static void on_fatal(const char *domain, GLogLevelFlags level, const char *message, void *unused) {
    if (strstr(message, "failed to allocate") || strstr(message, "creating thread"))
        fputs("lodeseek: out of memory or threads; --memory, or [import] memory and threads in the "
              "settings, make an import use less\n",
              stderr);
    else
        g_log_default_handler(domain, level, message, unused);
}

void ld_explain_lack_of_memory(void) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal, NULL);
}
