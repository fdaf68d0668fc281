#pragma once

#include <stddef.h>

/* Asks for huge pages under a large allocation, which spares most of its page faults and TLB
 * misses. It does nothing for a small one. */
void ld_prefer_huge_pages(void *memory, size_t size);
