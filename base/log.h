/* Lines for people, on standard error. Safe from any thread. */
#pragma once

#include "base/span.h"

/* The name that starts each line: "lodeseek", until a service sets its own. Borrowed for good. */
void ld_log_set_name(const char *name);
void ld_log(const char *format, ...) G_GNUC_PRINTF(1, 2);
void ld_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Others' text made safe for one line of a terminal or log: valid UTF-8, with a space for each
 * control character. Freed with g_free. */
char *ld_printable(ld_span text);
