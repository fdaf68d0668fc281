#include "searchd/service.h"

#include "base/files.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/notify.h"
#include "base/text.h"
#include "searchd/http/server.h"
#include "searchd/mcp/protocol.h"
#include "store/privacy.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    CONNECTION_BYTES = 256 << 10, /* its buffers, the stack that it uses, and a light request */
    LEAST_MEMORY = 8 << 20,
    TICK_US = 50000,
    TICKS_BETWEEN_TIDYING = 20,
};

static void server_clear(http_server *server) {
    g_clear_pointer(&server->grants, g_ptr_array_unref);
    g_clear_pointer(&server->private_stores, g_hash_table_unref);
    store_keep_idle(false);
    g_clear_pointer(&server->pacer, http_pacer_free);
    g_clear_pointer(&server->traffic, http_traffic_free);
    g_clear_pointer(&server->queries, query_context_free);
    g_clear_pointer(&server->cluster, cluster_close);
    g_strfreev(server->cors);
    publication_clear(&server->published);
    g_free(server->url);
    g_free(server->public_url);
    g_free(server->public_host);
    g_free(server->public_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(http_server, server_clear)

static bool share_out(http_server *server, ld_error *error) {
    size_t memory = (size_t)ld_settings_number(server->settings, "server", "memory");
    if (memory && memory < LEAST_MEMORY)
        return ld_fail(error, LD_USAGE, "[server] memory must be at least %dM", LEAST_MEMORY >> 20);
    /* An import beside it takes up to a half. */
    memory = memory ? memory : ld_machine_memory() / 3;
    server->max_connections = MIN(server->max_connections, memory / 4 / CONNECTION_BYTES);
    server->deadline_us = ld_settings_number(server->settings, "server", "deadline") * 1000;
    ld_budget_share_out(memory, ld_machine_processors());
    json_set_alloc_funcs(ld_budget_malloc, ld_budget_free);
    ld_return_freed_memory();
    return true;
}

static bool prepare_reading(http_server *server, ld_error *error) {
    if (!share_out(server, error))
        return false;
    store_keep_idle(true);
    if (cluster_answers_searches(server->settings) &&
        !(server->cluster = cluster_open(server->settings, error)))
        return false;
    server->queries = query_context_new(server->settings, error);
    return server->queries;
}

static bool configure(http_server *server, int listener, ld_error *error) {
    int64_t timeout_ms = ld_settings_number(server->settings, "server", "timeout");
    server->max_connections = ld_settings_number(server->settings, "server", "max_connections");
    if (!timeout_ms || !server->max_connections)
        return ld_fail(error, LD_USAGE, "[server] timeout and max_connections must be above 0");
    server->url = searchd_socket_url(listener);
    server->on_loopback = http_is_loopback(server->url + strlen("http://"));
    server->pacer = http_pacer_new(timeout_ms);
    server->traffic = http_traffic_new();
    return prepare_reading(server, error) && http_load_origins(server, error) &&
           http_load_grants(server, error);
}

/* The usual 1,024 descriptors would run out before max_connections is reached. */
static void allow_all_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void keep_house(http_server *server) {
    for (unsigned tick = 1; !*server->stop; tick++) {
        g_usleep(TICK_US);
        http_pacer_sweep(server->pacer);
        if (tick % TICKS_BETWEEN_TIDYING == 0)
            store_tidy();
        if (tick % TICKS_BETWEEN_TIDYING == 0)
            store_apply_privacy(server->data, server->settings);
        ld_notify_alive();
    }
}

bool searchd_run(const searchd_options *options, ld_error *error) {
    const char *address = ld_settings_text(options->settings, "server", "listen");
    int listener = options->listener >= 0 ? options->listener : searchd_listen(address, error);
    if (listener < 0)
        return false;
    fcntl(listener, F_SETFD, FD_CLOEXEC);
    allow_all_descriptors();
    g_auto(http_server)
        server = {.data = options->data, .settings = options->settings, .stop = options->stop};
    struct MHD_Daemon *daemon =
        configure(&server, listener, error) ? http_daemon_start(&server, listener, error) : NULL;
    if (daemon) {
        g_autofree char *status = g_strconcat("listening on ", server.url, NULL);
        ld_notify_ready(status);
        keep_house(&server);
        /* Otherwise the library may shut the socket down, for the supervisor that shares it too. */
        MHD_quiesce_daemon(daemon);
        MHD_stop_daemon(daemon);
    }
    close(listener);
    return daemon != NULL;
}

/* False at the end of the input. */
static bool read_line(ld_buf *line) {
    int byte = 0;
    line->size = 0;
    line->overflowed = false;
    while ((byte = getchar_unlocked()) != EOF && byte != '\n')
        ld_buf_put_byte(line, (uint8_t)byte);
    return byte != EOF || line->size;
}

bool searchd_serve_assistant(const searchd_options *options, const char *name_of_store,
                             ld_error *error) {
    g_auto(http_server)
        server = {.data = options->data, .settings = options->settings, .stop = options->stop};
    server.url =
        g_strconcat("http://", ld_settings_text(server.settings, "server", "listen"), NULL);
    http_grant_reading(&server, name_of_store);
    if (!prepare_reading(&server, error) || !http_load_origins(&server, error) ||
        (!server.cluster && !store_find_data(server.data, error)))
        return false;
    size_t limit = (size_t)ld_settings_number(server.settings, "server", "max_request");
    g_auto(ld_buf) line = ld_buf_with_limit(limit);
    g_auto(ld_buf) reply = {0};
    const http_route route = {.parameters = &(http_parameter){0}, .handle = mcp_answer};
    for (; read_line(&line); reply.size = 0) {
        if (line.overflowed)
            return ld_fail(error, LD_LIMIT, "a message is over %zu bytes; see [server] max_request",
                           limit);
        if (ld_span_trim(ld_buf_span(&line)).size &&
            !http_run_locally(&server, &route, name_of_store, ld_buf_span(&line), &reply, error))
            return false;
        if (reply.size)
            ld_buf_put_byte(&reply, '\n');
        if (!ld_write_all(STDOUT_FILENO, ld_buf_span(&reply), "the answer", error))
            return false;
        store_tidy();
    }
    return true;
}
