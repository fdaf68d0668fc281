#include "queue/server.h"

#include "base/files.h"
#include "base/notify.h"
#include "base/process.h"
#include "queue/redis.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_FILE "redis.log"
#define JOURNAL_FOLDER "appendonlydir"

enum {
    STARTING_NAP_US = 3000,
    RUNNING_NAP_US = 50000,
    PING_US = G_USEC_PER_SEC
};

static const char *const redis_settings[][2] = {
    {"--port", "0"},
    {"--unixsocket", QUEUE_SOCKET}, /* relative, since an absolute path may be too long */
    {"--unixsocketperm", "600"},
    {"--save", ""},
    {"--appendonly", "yes"},
    {"--appendfsync", "always"}, /* once a second loses accepted jobs when the disk is busy */
    {"--auto-aof-rewrite-min-size", "16mb"},
    {"--maxmemory-policy", "noeviction"},
    {"--hash-max-listpack-value", "512"}, /* keeps a job's hash compact */
    {"--loglevel", "warning"},
    {"--logfile", LOG_FILE},
};

/* Redis will not start if its manifest names a file that someone has deleted. */
static bool drop_incomplete_journal(const char *folder, ld_error *error) {
    g_autofree char *journal = g_build_filename(folder, JOURNAL_FOLDER, NULL);
    g_autofree char *manifest_path = g_build_filename(journal, "appendonly.aof.manifest", NULL);
    g_autofree char *manifest = NULL;
    if (!g_file_get_contents(manifest_path, &manifest, NULL, NULL))
        return true;
    g_auto(GStrv) words = g_strsplit_set(manifest, " \n", -1);
    for (char **word = words; word[0] && word[1]; word++) {
        g_autofree char *path = g_build_filename(journal, word[1], NULL);
        if (strcmp(*word, "file") == 0 && access(path, F_OK) != 0)
            return ld_remove_tree(journal, error);
    }
    return true;
}

static pid_t start_redis(const char *folder, int lock, ld_error *error) {
    g_autofree char *found = g_find_program_in_path("redis-server");
    if (!found) {
        ld_fail(error, LD_UNAVAILABLE,
                "redis-server is not installed; install it (apt install redis-server), or name "
                "an outside Redis with the setting [queue] redis");
        return 0;
    }
    g_autofree char *program = g_canonicalize_filename(found, NULL);
    g_autofree char *log = g_build_filename(folder, LOG_FILE, NULL);
    unlink(log);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "redis-server");
    for (size_t i = 0; i < G_N_ELEMENTS(redis_settings); i++)
        g_strv_builder_add_many(builder, redis_settings[i][0], redis_settings[i][1], NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "NOTIFY_SOCKET");
    /* It shares the lock, so that no second Redis starts before it is quite gone. */
    return ld_process_start(
        &(ld_process_options){program, arguments, environment, folder, -1, lock}, error);
}

static bool explain_death(const char *folder, int wait_status, ld_error *error) {
    g_autofree char *ending = ld_process_ending(wait_status);
    g_autofree char *path = g_build_filename(folder, LOG_FILE, NULL);
    g_autofree char *log = NULL;
    if (WIFSIGNALED(wait_status))
        return ld_fail(error, LD_CANCELLED, "redis-server %s", ending);
    const char *last = g_file_get_contents(path, &log, NULL, NULL) ? g_strrstr(log, " # ") : NULL;
    return ld_fail(error, LD_UNAVAILABLE, "redis-server %s (%.*s); see %s", ending,
                   last ? (int)strcspn(last + 3, "\n") : 0, last ? last + 3 : "", path);
}

static bool watch_redis(queue *connection, const char *folder, pid_t redis, const atomic_bool *stop,
                        ld_error *error) {
    g_autofree char *socket = g_build_filename(folder, QUEUE_SOCKET, NULL);
    int64_t answered_us = 0;
    bool reachable = true;
    while (!*stop && reachable) {
        int wait_status;
        if (waitpid(redis, &wait_status, WNOHANG) == redis)
            return explain_death(folder, wait_status, error);
        int64_t now = g_get_monotonic_time();
        if ((!answered_us || now - answered_us > PING_US) &&
            queue_do(queue_command(connection, "PING"), NULL)) {
            if (!answered_us)
                ld_notify_ready("answering");
            ld_notify_alive();
            answered_us = now;
        }
        reachable = !answered_us || access(socket, F_OK) == 0;
        g_usleep(answered_us ? RUNNING_NAP_US : STARTING_NAP_US);
    }
    /* Asked over its socket, Redis ends at once; a signal waits for its next round. */
    queue_do(queue_command(connection, "SHUTDOWN"), NULL);
    kill(redis, SIGTERM);
    ld_process_await(redis, 5000);
    return reachable || ld_fail(error, LD_CANCELLED, "%s was deleted", socket);
}

bool queue_server_run(const char *data, const ld_settings *settings, const atomic_bool *stop,
                      ld_error *error) {
    if (!queue_make_folder(data, error))
        return false;
    g_autofree char *lock_path = g_build_filename(data, QUEUE_SERVER_LOCK, NULL);
    int lock;
    while ((lock = ld_lock_file(lock_path, false, error)) < 0) {
        if (error->status != LD_UNAVAILABLE || *stop)
            return *stop;
        g_usleep(RUNNING_NAP_US);
    }
    g_autofree char *folder = g_build_filename(data, QUEUE_FOLDER, NULL);
    g_autoptr(queue) connection = queue_open(data, settings);
    pid_t redis = drop_incomplete_journal(folder, error) ? start_redis(folder, lock, error) : 0;
    bool ran = redis && watch_redis(connection, folder, redis, stop, error);
    close(lock);
    return ran;
}
