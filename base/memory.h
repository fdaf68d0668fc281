#pragma once

#include <stddef.h>

/* Asks for huge pages under a large allocation, which spares most of its page faults and TLB
 * misses. It does nothing for a small one. */
void ld_prefer_huge_pages(void *memory, size_t size);

/* GLib ends the process when it gets no memory. After this, its last words say what to do. */
void ld_explain_lack_of_memory(void);
