/* Child processes that cannot outlive their parent. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

typedef struct {
    const char *program;
    char **arguments; /* from argument 0, then NULL */
    char **environment;
    const char *folder; /* to run in, or NULL */
    int log;            /* takes its output and errors; -1 for the parent's own */
    int inherited;      /* becomes its descriptor 3; or -1 */
} ld_process_options;

/* It has its own process group, so a terminal's Ctrl-C reaches only the parent. It is killed when
 * the calling thread ends. 0 on failure. */
pid_t ld_process_start(const ld_process_options *options, ld_error *error);
/* Waits this long for it to end, and then kills it. */
void ld_process_await(pid_t pid, int patience_ms);
/* "exited with status 1" or "was killed by signal 9", from waitpid; freed with g_free. */
char *ld_process_ending(int wait_status);
