#include "importer/worker/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Ending a process is the one sure way to get back what its libraries hold. */
    RETIRE_AFTER_BYTES = 64 << 20,
    SOCKET_BUFFER_BYTES = 1 << 20,
};

struct worker_pool {
    const import_limits *limits;
    GAsyncQueue *idle;
};

worker_pool *worker_pool_new(const import_limits *limits) {
    worker_pool *pool = g_new(worker_pool, 1);
    *pool = (worker_pool){limits, g_async_queue_new()};
    return pool;
}

void worker_pool_free(worker_pool *pool) {
    for (worker *idle; (idle = g_async_queue_try_pop(pool->idle));)
        worker_end(idle);
    g_async_queue_unref(pool->idle);
    g_free(pool);
}

/* A parser learns none of the secrets that the environment may hold. */
static char **parser_environment(void) {
    static const char *const kept[] = {"LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS"};
    char **environment = g_new0(char *, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), true);
    return environment;
}

/* The socket is its standard input, and it has no other open file. Returns an errno value. */
static int spawn_parser(const import_limits *limits, int socket, pid_t *pid) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    /* In a group of its own, it is spared the terminal's Ctrl-C. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    g_autofree char *memory = g_strdup_printf("%" PRIu64, limits->parser_memory);
    char *arguments[] = {"lodeseek",  "parser", memory, "--config",
                         "/dev/null", "--data", "/",    NULL};
    g_auto(GStrv) environment = parser_environment();
    int failure = posix_spawn(pid, "/proc/self/exe", &files, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static worker *start_worker(const import_limits *limits, ld_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        ld_fail_errno(error, "cannot start a parser");
        return NULL;
    }
    for (int i = 0; i < 2; i++)
        setsockopt(ends[i], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    pid_t pid = 0;
    int failure = spawn_parser(limits, ends[1], &pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        errno = failure;
        ld_fail_errno(error, "cannot start a parser");
        return NULL;
    }
    worker *self = g_new(worker, 1);
    *self = (worker){.pid = pid, .socket = ends[0]};
    return self;
}

worker *worker_take(worker_pool *pool, ld_error *error) {
    for (worker *idle; (idle = g_async_queue_try_pop(pool->idle));) {
        /* An idle parser is silent, unless it has died. */
        if (poll(&(struct pollfd){.fd = idle->socket, .events = POLLIN}, 1, 0) == 0)
            return idle;
        worker_end(idle);
    }
    return start_worker(pool->limits, error);
}

void worker_give_back(worker_pool *pool, worker *self) {
    if (self->bytes_parsed > RETIRE_AFTER_BYTES)
        worker_end(self);
    else
        g_async_queue_push_front(pool->idle, self);
}

int worker_end(worker *self) {
    int status = 0;
    kill(self->pid, SIGKILL);
    while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(self->socket);
    ld_buf_free(&self->inbox.bytes);
    ld_buf_free(&self->outbox);
    g_free(self);
    return status;
}
