#pragma once

#include <stddef.h>

/* Asks for huge pages under a large allocation, which spares most of its page faults and TLB
 * misses. It does nothing for a small one. */
void ld_prefer_huge_pages(void *memory, size_t size);

/* How much to ask for in place of `size`, which is no less. A large block then lies on whole huge
 * pages, and stays on them when it is moved to grow. */
size_t ld_size_for_huge_pages(size_t size);

/* Makes the allocator give large blocks back to the system when they are freed. Left alone, it
 * learns to keep tens of megabytes for each of its many arenas. */
void ld_return_freed_memory(void);

/* GLib ends the process when it gets no memory. After this, its last words say what to do. */
void ld_explain_lack_of_memory(void);
