/* Room on disk for what a job needs only while it runs. The files have no names, so they go when
 * they are closed and unmapped, even if the process is killed. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* The caller closes it. -1 on failure. */
int scratch_open(const char *folder, ld_error *error);

/* Cleared memory that lies in such a file, so that the kernel can page it out. The caller ends it
 * with munmap. NULL on failure. */
void *scratch_map(const char *folder, size_t size, ld_error *error);

/* A growing array, such as of a record for each of a million sources. Once it is large it moves to
 * mapped scratch, if the folder has room, so go through it in order. Set `folder`, which must
 * outlive it, and leave the rest {0}. LD_BUF_ITEMS and LD_BUF_COUNT read it. */
typedef struct {
    const char *folder;
    char *data;
    size_t size, capacity;
    bool is_mapped;
} scratch_array;

/* Leaves it empty and usable. */
void scratch_array_free(scratch_array *array);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scratch_array, scratch_array_free)

/* After this, the items do not move until that many more bytes have been added. */
void scratch_array_reserve(scratch_array *array, size_t extra);
/* Adds bytes, not cleared, and points to them. */
void *scratch_array_extend(scratch_array *array, size_t size);
#define SCRATCH_PUSH(array, type) ((type *)scratch_array_extend((array), sizeof(type)))
