/* A request, and what its handler can learn about its surroundings. */
#include "searchd/http/server.h"

#include <poll.h>

http_request *http_request_new(http_server *server, struct MHD_Connection *connection) {
    http_request *request = g_new0(http_request, 1);
    request->server = server;
    request->connection = connection;
    request->parameters = g_array_new(false, false, sizeof(http_pair));
    request->headers = g_array_new(false, false, sizeof(http_pair));
    request->upload.file = -1;
    request->status = MHD_HTTP_OK;
    request->target = request->query = "";
    return request;
}

void http_request_free(http_request *request) {
    http_drop_reply(request);
    http_upload_free(&request->upload);
    g_clear_pointer(&request->store, store_close);
    g_array_unref(request->parameters);
    g_array_unref(request->headers);
    ld_arena_free(&request->arena);
    ld_budget_end(&request->budget);
    g_free(request);
}

/* Only requests that read are ever stopped, so it is safe to run their handlers again. */
bool http_handle(http_request *request, ld_error *error) {
    bool ok = request->route->handle(request, error);
    while (request->budget.refused_by) {
        http_drop_reply(request);
        request->problem_status = 0;
        ok = ld_budget_start_again(&request->budget) ? request->route->handle(request, error)
                                                     : ld_budget_check(error);
    }
    return ok;
}

bool http_is_local(const http_request *request) {
    return !request->connection;
}

const char *http_header(const http_request *request, const char *name) {
    if (http_is_local(request))
        return NULL;
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_query_string(const http_request *request) {
    return request->query;
}

const char *http_target(const http_request *request) {
    return request->target;
}

const publication *http_publication(const http_request *request) {
    const http_server *server = request->server;
    return server->published.base && !server->cluster ? &server->published : NULL;
}

const char *http_data_folder(const http_request *request) {
    return request->server->data;
}

const ld_settings *http_settings(const http_request *request) {
    return request->server->settings;
}

const char *http_site_title(const http_request *request) {
    const char *title = ld_settings_text(request->server->settings, "server", "title");
    return title && *title ? title : "lodeseek";
}

const atomic_bool *http_stop_flag(const http_request *request) {
    return request->server->stop;
}

bool http_is_abandoned(const http_request *request) {
    if (http_is_local(request))
        return *request->server->stop;
    struct pollfd client = {
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        POLLRDHUP, 0};
    return *request->server->stop || poll(&client, 1, 0) > 0;
}

ld_arena *http_arena(http_request *request) {
    return &request->arena;
}

int64_t http_deadline_us(const http_request *request) {
    return request->server->deadline_us;
}

bool http_leave_budget(http_request *request, ld_error *error) {
    if (!ld_budget_rest(&request->budget, error))
        return false;
    ld_budget_enter(NULL);
    return true;
}

const char *http_store_name(const http_request *request) {
    const char *name = http_text(request, "store");
    if (name)
        return name;
    return request->route->is_for_publication ? request->server->published.store : "default";
}

store *http_store(http_request *request, ld_error *error) {
    const char *name = http_store_name(request);
    if (!request->store)
        request->store = store_open(request->server->data, name, STORE_READ, error);
    return request->store;
}
