#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void ld_prefer_huge_pages(void *memory, size_t size) {
    if (size < (4 << 20))
        return;
    /* Rounded outwards: advice on only part of a mapping splits it, and realloc then copies. */
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}
