/* The inside of a parser process. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Gives up files, the network and every privilege, and limits memory. */
bool worker_confine(uint64_t memory, ld_error *error);
/* Parses the documents that come on standard input, until it closes. */
G_NORETURN void worker_serve(void);
