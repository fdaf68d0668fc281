/* Keeps one document that kills the importer from stopping a lane for ever. A file says which batch
 * is being imported, so that the next importer knows if it was fatal, and takes less of it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ATTEMPT_HOPELESS "the importer died every time that it tried this; is memory short?"

enum {
    ATTEMPT_WAIT_MS = 50
};

typedef struct {
    size_t count;  /* of the batch's first entries to import */
    bool hopeless; /* then `count` is 1, and that entry is to fail unread */
    bool alone;
    int mark_fd;
} import_attempt;

/* `first` names the first of `count` entries. If `mark_fd` is no file, no deaths are counted. False
 * means that it is another lane's turn: ask again after ATTEMPT_WAIT_MS. */
bool attempt_begin(import_attempt *self, int mark_fd, const char *first, size_t count);
/* Call it on the same thread, whether or not the import succeeded. */
void attempt_end(const import_attempt *self);
