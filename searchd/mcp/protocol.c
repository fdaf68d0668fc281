#include "searchd/mcp/protocol.h"

#include "base/text.h"
#include "base/version.h"
#include "searchd/json_size.h"
#include "searchd/mcp/tools.h"

#define META "io.modelcontextprotocol/"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    HEADER_MISMATCH = -32020,
    UNSUPPORTED_VERSION = -32022,
};

enum {
    MAX_BATCH = 20,
    LIST_LIFE_MS = 3600 * 1000,
};

/* The first has no handshake, and the rest have one. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};

typedef struct {
    http_request *request;
    json_t *id, *params;
    const char *method;
    bool is_stateless;
    unsigned status; /* for HTTP */
    json_t *failure;
} call;

G_GNUC_PRINTF(4, 5)
static json_t *fail(call *self, unsigned status, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    self->status = status;
    self->failure = json_pack("{si ss}", "code", code, "message", valid);
    return NULL;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static json_t *list_versions(void) {
    json_t *list = json_array();
    for (const char *const *version = versions; *version; version++)
        json_array_append_new(list, json_string(*version));
    return list;
}

static json_t *identity(const call *self) {
    return json_pack("{ss ss ss}", "name", "lodeseek", "title", http_site_title(self->request),
                     "version", LODESEEK_VERSION);
}

static json_t *introduce(call *self) {
    const char *about = ld_settings_text(http_settings(self->request), "server", "about");
    g_autofree char *instructions =
        g_strconcat(about ? about : "", about ? "\n\n" : "", mcp_instructions, NULL);
    return json_pack("{s{s{}} ss}", "capabilities", "tools", "instructions", instructions);
}

static json_t *initialize(call *self) {
    const char *wanted = text_at(self->params, "protocolVersion");
    json_t *result = introduce(self);
    json_object_set_new(
        result, "protocolVersion",
        json_string(wanted && g_strv_contains(versions + 1, wanted) ? wanted : versions[1]));
    json_object_set_new(result, "serverInfo", identity(self));
    return result;
}

static json_t *cacheable(const call *self, json_t *result) {
    if (self->is_stateless)
        json_object_update_new(result,
                               json_pack("{si ss}", "ttlMs", LIST_LIFE_MS, "cacheScope", "public"));
    return result;
}

static json_t *discover(call *self) {
    json_t *result = introduce(self);
    json_object_set_new(result, "supportedVersions", list_versions());
    return cacheable(self, result);
}

static json_t *ping(G_GNUC_UNUSED call *self) {
    return json_object();
}

static json_t *list_tools(call *self) {
    return cacheable(self, json_pack("{so}", "tools", mcp_list_tools(self->request)));
}

static json_t *call_tool(call *self) {
    const char *name = text_at(self->params, "name");
    json_t *arguments = json_object_get(self->params, "arguments");
    const mcp_tool *tool = name ? mcp_tool_named(name) : NULL;
    if (!tool)
        return fail(self, 200, INVALID_PARAMS, "there is no tool \"%.100s\"; tools/list names them",
                    name ? name : "");
    if (arguments && !json_is_object(arguments) && !json_is_null(arguments))
        return fail(self, 200, INVALID_PARAMS, "a tool's arguments must be an object");
    g_auto(ld_buf) text = {0};
    bool ok = mcp_call_tool(self->request, tool, arguments, &text);
    return json_pack("{s[{ss ss%}] sb}", "content", "type", "text", "text", ld_buf_span(&text).data,
                     text.size, "isError", !ok);
}

static const struct {
    const char *name;
    json_t *(*answer)(call *self);
    bool with_handshake, stateless;
} methods[] = {
    {"initialize", initialize, true, false},    {"ping", ping, true, false},
    {"server/discover", discover, false, true}, {"tools/list", list_tools, true, true},
    {"tools/call", call_tool, true, true},
};

/* Gateways act on these headers, so they must say what the body does. */
static bool check_header(call *self, const char *name, const char *wanted) {
    const char *header = http_header(self->request, name);
    ld_span given = ld_span_of(header);
    g_autofree char *decoded = NULL;
    if (ld_span_take(&given, LD_SPAN("=?base64?")) && ld_span_ends(given, LD_SPAN("?="))) {
        g_autofree char *encoded = g_strndup(given.data, given.size - strlen("?="));
        decoded = (char *)g_base64_decode(encoded, &given.size);
        given.data = decoded;
    }
    if (header && ld_span_equal(given, ld_span_of(wanted)))
        return true;
    return fail(self, 400, HEADER_MISMATCH, "the header %s must be \"%.100s\", as in the body",
                name, wanted);
}

static bool check_headers(call *self, const char *version) {
    const char *name = text_at(self->params, "name");
    return http_is_local(self->request) || (check_header(self, "MCP-Protocol-Version", version) &&
                                            check_header(self, "Mcp-Method", self->method) &&
                                            (!name || strcmp(self->method, "tools/call") != 0 ||
                                             check_header(self, "Mcp-Name", name)));
}

static bool check_version(call *self) {
    const json_t *meta = json_object_get(self->params, "_meta");
    const char *named = text_at(meta, META "protocolVersion");
    const char *version = named ? named : http_header(self->request, "MCP-Protocol-Version");
    if (!named && strcmp(self->method, "initialize") == 0)
        return true;
    if (version && !g_strv_contains(versions, version)) {
        fail(self, 400, UNSUPPORTED_VERSION, "this version of the protocol is not supported");
        json_object_set_new(
            self->failure, "data",
            json_pack("{so so?}", "supported", list_versions(), "requested", json_string(version)));
        return false;
    }
    self->is_stateless =
        g_strcmp0(version, versions[0]) == 0 || strcmp(self->method, "server/discover") == 0 ||
        g_strcmp0(http_header(self->request, "MCP-Protocol-Version"), versions[0]) == 0;
    if (!self->is_stateless)
        return true;
    if (!named || !json_is_object(json_object_get(meta, META "clientCapabilities")))
        return fail(self, 400, INVALID_PARAMS,
                    "params._meta needs " META "protocolVersion and " META "clientCapabilities");
    return check_headers(self, named);
}

static json_t *dispatch(call *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (strcmp(methods[i].name, self->method) != 0 ||
            !(self->is_stateless ? methods[i].stateless : methods[i].with_handshake))
            continue;
        json_t *result = methods[i].answer(self);
        if (result && self->is_stateless)
            json_object_update_new(result, json_pack("{ss s{so}}", "resultType", "complete",
                                                     "_meta", META "serverInfo", identity(self)));
        return result;
    }
    /* To a client with a handshake, 404 says that its session has ended. */
    return fail(self, self->is_stateless ? 404 : 200, METHOD_NOT_FOUND,
                "there is no method %.100s; this server has only tools", self->method);
}

static json_t *response(call *self, json_t *result) {
    return json_pack("{ss sO* so}", "jsonrpc", "2.0", "id", self->id, result ? "result" : "error",
                     result ? result : self->failure);
}

/* NULL for a notification or a response, which get no answer. */
static json_t *answer_one(call *self, const json_t *message) {
    json_t *id = json_object_get(message, "id");
    self->id = json_is_string(id) || json_is_integer(id) ? id : NULL;
    self->method = text_at(message, "method");
    self->params = json_object_get(message, "params");
    bool is_rpc = g_strcmp0(text_at(message, "jsonrpc"), "2.0") == 0;
    bool is_response = json_object_get(message, "result") || json_object_get(message, "error");
    if (is_rpc && (self->method ? !id : is_response))
        return NULL;
    if (!is_rpc || !self->method || !self->id || (self->params && !json_is_object(self->params)))
        return response(self, fail(self, 400, INVALID_REQUEST,
                                   "expected a JSON-RPC request, such as {\"jsonrpc\": \"2.0\", "
                                   "\"id\": 1, \"method\": \"tools/list\"}"));
    return response(self, check_version(self) ? dispatch(self) : NULL);
}

/* Only the version 2025-03-26 has these. */
static json_t *answer_batch(call *self, const json_t *messages) {
    if (!json_array_size(messages) || json_array_size(messages) > MAX_BATCH)
        return response(
            self, fail(self, 400, INVALID_REQUEST, "a batch holds 1 to %d messages", MAX_BATCH));
    json_auto_t *answers = json_array();
    for (size_t i = 0; i < json_array_size(messages); i++)
        json_array_append_new(
            answers, answer_one(&(call){.request = self->request}, json_array_get(messages, i)));
    return json_array_size(answers) ? json_incref(answers) : NULL;
}

static json_t *answer_body(call *self, ld_span body) {
    ld_error cause;
    if (!http_check_json_size(body, &cause))
        return response(self, fail(self, 413, INVALID_REQUEST, "%s", cause.message));
    json_error_t failure;
    json_auto_t *message = ld_json_read(body, JSON_DECODE_ANY, &failure);
    if (!message)
        return response(self,
                        fail(self, 400, PARSE_ERROR, "this is not JSON: line %d, column %d: %s",
                             failure.line, failure.column, failure.text));
    return json_is_array(message) ? answer_batch(self, message) : answer_one(self, message);
}

static int put_piece(const char *bytes, size_t size, void *out) {
    ld_buf_put(out, bytes, size);
    return 0;
}

bool mcp_answer(http_request *request, ld_error *error) {
    if (!http_check_origin(request, error))
        return false;
    call self = {.request = request, .status = 200};
    json_auto_t *answer = answer_body(&self, ld_span_unmarked(http_body(request)));
    http_set_status(request, answer ? self.status : 202);
    if (answer)
        json_dump_callback(answer, put_piece, http_reply(request, HTTP_JSON), JSON_COMPACT);
    return true;
}
