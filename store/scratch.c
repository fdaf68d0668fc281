#include "store/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_MAPPED_BYTES = 2 << 20
};

int scratch_open(const char *folder, ld_error *error) {
    g_autofree char *path = g_build_filename(folder, "scratch-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        ld_fail_errno(error, "cannot make a file in %s", folder);
    else
        unlink(path);
    return fd;
}

/* Its disk space is claimed first, since a mapped write to a full disk is a signal. */
void *scratch_map(const char *folder, size_t size, ld_error *error) {
    int fd = scratch_open(folder, error);
    if (fd < 0)
        return NULL;
    errno = posix_fallocate(fd, 0, (off_t)size);
    void *map = errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (map == MAP_FAILED)
        ld_fail_errno(error, "cannot write a scratch file");
    close(fd);
    return map == MAP_FAILED ? NULL : map;
}

void scratch_array_free(scratch_array *array) {
    if (array->is_mapped)
        munmap(array->data, array->capacity);
    else
        g_free(array->data);
    *array = (scratch_array){.folder = array->folder};
}

void scratch_array_reserve(scratch_array *array, size_t extra) {
    if (extra <= array->capacity - array->size)
        return;
    scratch_array grown = {.folder = array->folder,
                           .size = array->size,
                           .capacity = MAX(array->size + extra, 2 * array->capacity)};
    if (grown.capacity >= LEAST_MAPPED_BYTES)
        grown.data = scratch_map(grown.folder, grown.capacity, NULL);
    grown.is_mapped = grown.data != NULL;
    /* A full disk is left for the job's own writes to report. */
    if (!grown.is_mapped)
        grown.data = g_malloc(grown.capacity);
    if (array->size)
        memcpy(grown.data, array->data, array->size);
    scratch_array_free(array);
    *array = grown;
}

void *scratch_array_extend(scratch_array *array, size_t size) {
    scratch_array_reserve(array, size);
    array->size += size;
    return array->data + array->size - size;
}
