/* Keeps an administrator's commands from leaving files that the services cannot use. */
#pragma once

#include "base/error.h"

/* If root is running on a folder that is another user's, becomes that user, keeping the right to
 * read any file. Otherwise it does nothing. Call it before any thread starts. */
bool ld_become_owner(const char *folder, ld_error *error);
