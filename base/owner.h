/* Keeps an administrator's commands from leaving files that the services cannot use. */
#pragma once

#include "base/error.h"

typedef enum {
    LD_READ_ANYWHERE,
    LD_WRITE_ANYWHERE,
} ld_kept_right;

/* If root is running on a folder that is another user's, becomes that user, keeping one right.
 * Otherwise it does nothing. Call it before any thread starts. */
bool ld_become_owner(const char *folder, ld_kept_right kept, ld_error *error);
