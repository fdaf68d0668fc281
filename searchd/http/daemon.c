/* A request's life in libmicrohttpd's callbacks: headers, body pieces, the handler, the end.
 *
 * Each connection has a thread. That costs no hand-over between threads, and a long query, a job
 * wait or a streamed reply holds up nobody else. The request's budget (base/budget.h) keeps those
 * threads from taking all the memory and processor time. */
#include "searchd/http/server.h"

enum {
    CONNECTION_MEMORY = 128 * 1024, /* bounds the request line and headers */
#ifdef __SANITIZE_ADDRESS__
    STACK_BYTES = 8 << 20,
#else
    STACK_BYTES = 1 << 20, /* a resource limit counts all of it, used or not */
#endif
    MAX_URL_PARAMETERS = 1000,
    SPARE_CONNECTIONS = 64, /* past the limit, these are told why they are refused */
};

/* The connection owns its request, since the library does not report the end of one that it
 * refuses by itself. */
typedef struct {
    http_client *client;
    http_request *request;
} connection_state;

static connection_state *state_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static http_client *client_of(struct MHD_Connection *connection) {
    return state_of(connection)->client;
}

static void end_request(connection_state *state) {
    g_clear_pointer(&state->request, http_request_free);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **kept,
                          enum MHD_ConnectionNotificationCode event) {
    const http_server *server = context;
    connection_state *state = *kept;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *kept = state = g_new0(connection_state, 1);
        state->client = http_client_add(server->pacer, fd);
    } else {
        end_request(state);
        http_client_remove(state->client);
        g_free(state);
    }
}

/* Closing a socket with unread bytes resets it, and many clients then lose the reply. So the body
 * of a refused request is read and dropped, for a moment. */
static void refuse_after_body(http_request *request) {
    request->failed = true;
    http_upload_free(&request->upload);
    g_auto(ld_buf) problem = {0};
    http_put_problem(request, &problem);
    http_client_refused(client_of(request->connection), http_problem_status(request),
                        ld_buf_span(&problem));
}

/* The library lists them in the connection's memory, and hangs up in silence when that is full. */
static void refuse_many_parameters(http_request *request) {
    size_t count = 1;
    for (const char *at = request->query; (at = strchr(at, '&')); at++)
        count++;
    if (count <= MAX_URL_PARAMETERS)
        return;
    http_refuse(request, MHD_HTTP_URI_TOO_LONG, &request->error,
                "a URL may hold at most %d parameters", MAX_URL_PARAMETERS);
    refuse_after_body(request);
    http_client_cut_off(client_of(request->connection));
}

/* Once a reply has begun, a failure to send tells that the client has left. */
static bool is_abandoned(void *context) {
    const http_request *request = context;
    return !request->budget.is_streaming && http_is_abandoned(request);
}

static void *on_request_line(void *server, const char *target, struct MHD_Connection *connection) {
    http_client_sending(client_of(connection));
    end_request(state_of(connection));
    http_request *request = state_of(connection)->request = http_request_new(server, connection);
    const char *query = strchr(target, '?');
    request->budget = (ld_budget){.is_abandoned = is_abandoned, .context = request};
    request->target = http_keep(request, ld_span_of(target));
    request->query = query ? request->target + (query + 1 - target) : "";
    refuse_many_parameters(request);
    return request;
}

static void on_request_end(G_GNUC_UNUSED void *context, struct MHD_Connection *connection,
                           void **request, G_GNUC_UNUSED enum MHD_RequestTerminationCode reason) {
    http_client_idle(client_of(connection));
    end_request(state_of(connection));
    *request = NULL;
}

static bool admit(http_request *request, const char *path, ld_error *error) {
    const http_server *server = request->server;
    if (http_pacer_count(server->pacer) > server->max_connections)
        return ld_fail(
            error, LD_UNAVAILABLE,
            "more than %zu clients are connected; see [server] max_connections and memory",
            server->max_connections);
    if (!http_check_host(request, error) || !http_find_route(request, path, error))
        return false;
    return !request->route ||
           (http_check_token(request, error) && http_read_query(request, error) &&
            http_upload_begin(request, error));
}

static bool run_handler(http_request *request, ld_error *error) {
    const http_route *route = request->route;
    if (!http_upload_end(request, error) ||
        (route->body == HTTP_BODY_PARAMETERS && !http_read_form(request, error)))
        return false;
    return http_check_store(request, error) && http_check_required(request, error) &&
           http_handle(request, error);
}

/* What needs a token is a change. It is not left half done, and an import has its own budget. */
static bool run_within_budget(http_request *request, ld_error *error) {
    http_access access = request->route->access;
    if (access == HTTP_FOR_READERS || access == HTTP_FOR_ANYONE)
        ld_budget_work(&request->budget, request->server->deadline_us);
    else
        ld_budget_enter(NULL);
    bool ok = run_handler(request, error);
    ld_budget_enter(&request->budget);
    return ok;
}

static enum MHD_Result answer(http_request *request) {
    http_client_answering(client_of(request->connection));
    int64_t start_us = g_get_monotonic_time();
    if (!request->failed && request->route)
        request->failed = !run_within_budget(request, &request->error);
    enum MHD_Result result = http_send(request);
    http_traffic_count(request->server->traffic, request->route, request->status,
                       g_get_monotonic_time() - start_us);
    return result;
}

static enum MHD_Result advance(http_request *request, const char *path, const char *method,
                               ld_span bytes) {
    if (!request->method) {
        if (request->failed)
            return MHD_NO;
        request->method = method;
        if (admit(request, path, &request->error))
            return MHD_YES;
        refuse_after_body(request);
        return http_header(request, "Expect") ? answer(request) : MHD_YES;
    }
    if (!bytes.size)
        return answer(request);
    if (request->failed || !request->route)
        return MHD_YES;
    if (http_upload_add(request, bytes, &request->error) &&
        ld_budget_rest(&request->budget, &request->error))
        http_client_progress(client_of(request->connection), bytes.size);
    else
        refuse_after_body(request);
    return MHD_YES;
}

static enum MHD_Result on_request(G_GNUC_UNUSED void *context,
                                  G_GNUC_UNUSED struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *piece, size_t *piece_size, void **state) {
    http_request *request = *state;
    ld_span bytes = {piece, *piece_size};
    *piece_size = 0;
    ld_budget_enter(&request->budget);
    enum MHD_Result result = advance(request, path, method, bytes);
    ld_budget_enter(NULL);
    return result;
}

struct MHD_Daemon *http_daemon_start(http_server *server, int listener, ld_error *error) {
    /* Later than the pacer's, which explains itself. This one catches clients that stop reading. */
    unsigned timeout_s = ld_settings_number(server->settings, "server", "timeout") / 1000 + 2;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    // clang-format off
    struct MHD_Daemon *daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, NULL,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(server->max_connections + SPARE_CONNECTIONS),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, timeout_s,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
        MHD_OPTION_END);
    // clang-format on
    if (!daemon)
        ld_fail_errno(error, "cannot serve %s", server->url);
    return daemon;
}
