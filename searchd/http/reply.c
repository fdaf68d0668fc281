/* Turns what a handler left into a response, or its error into a problem document. */
#include "base/damage.h"
#include "base/log.h"
#include "searchd/http/server.h"

#include <sys/socket.h>

enum {
    STREAM_BLOCK = 64 * 1024,
    CROWDED_PAUSE_US = 500000,
};

ld_buf *http_reply(http_request *request, const char *type) {
    request->type = type;
    return &request->reply;
}

ld_json *http_reply_json(http_request *request) {
    request->json = ld_json_new(http_reply(request, HTTP_JSON));
    return request->json;
}

void http_reply_stream(http_request *request, const char *type, http_stream stream) {
    request->type = type;
    request->stream = stream;
}

void http_set_status(http_request *request, unsigned status) {
    request->status = status;
}

void http_add_header(http_request *request, const char *name, const char *value) {
    http_pair header = {http_keep(request, ld_span_of(name)),
                        http_keep(request, ld_span_of(value))};
    g_array_append_val(request->headers, header);
}

bool http_refuse(http_request *request, unsigned status, ld_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    request->problem_status = status;
    return ld_fail(error, LD_USAGE, "%s", detail);
}

unsigned http_problem_status(const http_request *request) {
    static const unsigned statuses[] = {
        [LD_OK] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [LD_USAGE] = MHD_HTTP_BAD_REQUEST,
        [LD_BAD_INPUT] = MHD_HTTP_BAD_REQUEST,
        [LD_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [LD_LIMIT] = MHD_HTTP_BAD_REQUEST,
        [LD_IO] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [LD_DAMAGED] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [LD_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [LD_CANCELLED] = MHD_HTTP_SERVICE_UNAVAILABLE,
    };
    return request->problem_status ? request->problem_status : statuses[request->error.status];
}

void http_hide_folder(const http_request *request, ld_error *error) {
    g_autoptr(GString) detail = g_string_new(error->message);
    if (request->server && !http_is_operator(request) &&
        g_string_replace(detail, request->server->data, "the data folder", 0))
        ld_fail(error, error->status, "%s", detail->str);
}

void http_put_problem(const http_request *request, ld_buf *out) {
    unsigned status = http_problem_status(request);
    ld_error shown = request->error;
    http_hide_folder(request, &shown);
    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    ld_json_text(json, "type", "about:blank");
    ld_json_text(json, "title", MHD_get_reason_phrase_for(status));
    ld_json_int(json, "status", status);
    ld_json_text(json, "detail", shown.message);
    ld_json_end_object(json);
}

static void log_failure(const http_request *request) {
    ld_warn("%s: %s", request->route ? request->route->path : "request", request->error.message);
}

void http_drop_reply(http_request *request) {
    if (request->stream.finish)
        request->stream.finish(request->stream.context);
    request->stream = (http_stream){0};
    g_clear_pointer(&request->json, ld_json_free);
    ld_buf_free(&request->reply);
    g_array_set_size(request->headers, 0);
}

static void become_problem(http_request *request) {
    request->status = http_problem_status(request);
    request->type = HTTP_PROBLEM;
    http_drop_reply(request);
    http_upload_free(&request->upload);
    request->stream_has_more = false;
    http_put_problem(request, &request->reply);
    if (request->status == MHD_HTTP_UNAUTHORIZED)
        http_add_challenges(request);
    if (request->status == MHD_HTTP_SERVICE_UNAVAILABLE)
        http_add_header(request, "Connection", "close");
    if (request->status == MHD_HTTP_SERVICE_UNAVAILABLE ||
        request->status == MHD_HTTP_TOO_MANY_REQUESTS)
        http_add_header(request, "Retry-After", "5");
    if (request->status == MHD_HTTP_INTERNAL_SERVER_ERROR)
        log_failure(request);
}

/* Ends this thread's reading. Damage overrules any other outcome, since it may be the cause. */
static bool read_soundly(http_request *request) {
    bool sound = ld_damage_check(&request->error);
    ld_damage_forget();
    if (!sound)
        request->problem_status = 0;
    return sound;
}

static bool next_piece(http_request *request) {
    request->reply.size = request->stream_sent = 0;
    do {
        if (*request->server->stop)
            return ld_fail(&request->error, LD_CANCELLED, "the service is stopping");
        bool made = request->stream.next(request->stream.context, &request->reply,
                                         &request->stream_has_more, &request->error);
        if (!read_soundly(request) || !made)
            return false;
    } while (request->stream_has_more && !request->reply.size);
    return true;
}

static bool next_piece_in_turn(http_request *request) {
    ld_budget *budget = &request->budget;
    ld_budget_enter(budget);
    ld_budget_begin_stream(budget);
    ld_budget_work(budget, request->server->deadline_us);
    bool ok = next_piece(request);
    ok = ld_budget_rest(budget, &request->error) && ok;
    ld_budget_enter(NULL);
    return ok;
}

static int socket_of(const http_request *request) {
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

/* HTTP/1.0, which nginx speaks by default, takes a plain close for the end of a body. So until a
 * stream is whole, closing its socket resets it, even if the process is killed. */
static void reset_on_close(const http_request *request, bool resets) {
    struct linger linger = {.l_onoff = resets};
    setsockopt(socket_of(request), SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
}

/* The library would shut the socket down politely before closing it. */
static void reset_now(const http_request *request) {
    (void)connect(socket_of(request), &(struct sockaddr){AF_UNSPEC}, sizeof(struct sockaddr));
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room) {
    http_request *request = context;
    if (!position)
        reset_on_close(request, true);
    if (request->stream_sent == request->reply.size && request->stream_has_more &&
        !next_piece_in_turn(request)) {
        log_failure(request);
        reset_now(request);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t size = MIN(room, request->reply.size - request->stream_sent);
    if (!size) {
        reset_on_close(request, false);
        return MHD_CONTENT_READER_END_OF_STREAM;
    }
    memcpy(out, request->reply.data + request->stream_sent, size);
    request->stream_sent += size;
    return (ssize_t)size;
}

static void add_common_headers(http_request *request) {
    g_auto(ld_buf) text = {0};
    if (request->type) {
        ld_buf_put_text(&text, request->type);
        if (g_str_has_prefix(request->type, "text/"))
            ld_buf_put_text(&text, "; charset=utf-8");
        http_add_header(request, "Content-Type", ld_buf_text(&text));
    }
    text.size = 0;
    ld_buf_put_text(&text, "Authorization");
    ld_buf_put_text(&text, request->varies_by_accept ? ", Accept" : "");
    ld_buf_put_text(&text, request->varies_by_encoding ? ", Accept-Encoding" : "");
    ld_buf_put_text(&text, request->varies_by_language ? ", Accept-Language" : "");
    ld_buf_put_text(&text, *request->server->cors ? ", Origin" : "");
    http_add_header(request, "Vary", ld_buf_text(&text));
    http_add_header(request, "X-Content-Type-Options", "nosniff");
    if (request->grant_count)
        http_add_header(request, "Cache-Control", "no-store");
    if (request->allowed_methods)
        http_add_header(request, "Allow", request->allowed_methods);
    http_add_cors(request);
}

enum MHD_Result http_send(http_request *request) {
    request->failed |= !read_soundly(request);
    /* The first piece is made before the status is sent, so most errors still get a document. */
    if (!request->failed && request->stream.next)
        request->failed = !next_piece(request);
    if (request->failed)
        http_drop_reply(request);
    /* Whatever a handler made of being stopped, its answer may be short, so the budget decides. */
    if (request->budget.is_working && !ld_budget_rest(&request->budget, &request->error)) {
        request->failed = true;
        request->problem_status = 0;
    }
    if (request->failed)
        become_problem(request);
    /* Clients that tried again at once would keep the processors busy with false starts. */
    if (request->budget.state == LD_BUDGET_CROWDED_OUT)
        g_usleep(CROWDED_PAUSE_US);
    add_common_headers(request);
    struct MHD_Response *response =
        request->stream_has_more
            ? MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read_stream,
                                                request, NULL)
            : MHD_create_response_from_buffer(request->reply.size, request->reply.data,
                                              MHD_RESPMEM_PERSISTENT);
    for (guint i = 0; i < request->headers->len; i++) {
        const http_pair *header = &g_array_index(request->headers, http_pair, i);
        MHD_add_response_header(response, header->name, header->value);
    }
    enum MHD_Result result = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    return result;
}
