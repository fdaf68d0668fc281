#include "base/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void tie_to_parent(void *parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
    setpgid(0, 0);
    /* Outside the terminal's group, writing to it could otherwise stop the process. */
    signal(SIGTTOU, SIG_IGN);
}

pid_t ld_process_start(const ld_process_options *options, ld_error *error) {
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    g_ptr_array_add(command, (char *)options->program);
    for (char **argument = options->arguments; *argument; argument++)
        g_ptr_array_add(command, *argument);
    g_ptr_array_add(command, NULL);
    pid_t pid = 0, parent = getpid();
    g_autoptr(GError) failure = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            options->folder, (const char **)command->pdata, (const char **)options->environment,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, tie_to_parent, &parent, -1,
            options->log, options->log, &options->inherited, &(int){3}, options->inherited >= 0,
            &pid, NULL, NULL, NULL, &failure))
        ld_fail(error, LD_IO, "%s", failure->message);
    return pid;
}

void ld_process_await(pid_t pid, int patience_ms) {
    int64_t deadline = g_get_monotonic_time() + (int64_t)patience_ms * 1000;
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline)
            kill(pid, SIGKILL);
        g_usleep(2000);
    }
}

char *ld_process_ending(int wait_status) {
    return WIFSIGNALED(wait_status)
               ? g_strdup_printf("was killed by signal %d", WTERMSIG(wait_status))
               : g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
}
