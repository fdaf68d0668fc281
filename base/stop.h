/* Long work ends early when another thread, or a signal, sets a flag. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>

/* False, with LD_CANCELLED, once `*stop` is set. It may be NULL. */
static inline bool ld_may_go_on(const atomic_bool *stop, ld_error *error) {
    return !(stop && *stop) || ld_fail(error, LD_CANCELLED, "stopped");
}
