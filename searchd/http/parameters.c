/* Parameters from the path, the query string and the body, checked against the route. */
#include "searchd/http/server.h"
#include "searchd/json_size.h"

const http_parameter http_store_parameter = {.name = "store",
                                             .help = "The store to use; default unless given."};

static const http_parameter *declaration(const http_route *route, ld_span name) {
    for (const http_parameter *known = route->parameters; known->name; known++)
        if (ld_span_equal(name, ld_span_of(known->name)) ||
            (known->plural && ld_span_equal(name, ld_span_of(known->plural))))
            return known;
    return ld_span_equal(name, LD_SPAN("store")) ? &http_store_parameter : NULL;
}

const http_parameter *http_parameter_named(const http_route *route, const char *name) {
    return declaration(route, ld_span_of(name));
}

const char *http_kind_type(http_kind kind) {
    static const char *const types[] = {
        [HTTP_TEXT] = "string", [HTTP_COUNT] = "integer", [HTTP_FLAG] = "boolean"};
    return types[kind];
}

static bool fail_unknown(const http_route *route, ld_span name, ld_error *error) {
    g_auto(ld_buf) names = {0};
    for (const http_parameter *known = route->parameters; known->name; known++)
        ld_buf_printf(&names, "%s, ", known->name);
    name.size = MIN(name.size, 100);
    return ld_fail(error, LD_USAGE, "unknown parameter \"%.*s\"; %s takes %sstore",
                   LD_SPAN_ARGS(name), route->path, ld_buf_text(&names));
}

static bool parse(const http_parameter *declared, const char *text, int64_t *value,
                  ld_error *error) {
    ld_setting_kind kind = declared->kind == HTTP_FLAG ? LD_SETTING_FLAG : LD_SETTING_COUNT;
    ld_error cause;
    return ld_parse_setting(kind, text, value, &cause) ||
           ld_fail(error, LD_USAGE, "%s: %s", declared->name, cause.message);
}

bool http_add_parameter(http_request *request, ld_span name, ld_span value, ld_error *error) {
    const http_parameter *declared = declaration(request->route, name);
    if (!declared)
        return request->route->ignores_unknown || fail_unknown(request->route, name, error);
    if (!g_utf8_validate_len(value.data, value.size, NULL))
        return ld_fail(error, LD_USAGE, "%s is not UTF-8 text", declared->name);
    /* Forms send the fields that were left blank. */
    if (!value.size && (!declared->required || declared->plural))
        return true;
    if (request->parameters->len == HTTP_MAX_VALUES)
        return http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, error,
                           "a request may hold at most %d values", HTTP_MAX_VALUES);
    http_pair pair = {declared->name, http_keep(request, value)};
    const char *earlier = declared->plural ? NULL : http_text(request, pair.name);
    if (earlier)
        return strcmp(earlier, pair.value) == 0 ||
               ld_fail(error, LD_USAGE, "%s is given twice", pair.name);
    int64_t number = 0;
    if (declared->kind != HTTP_TEXT && !parse(declared, pair.value, &number, error))
        return false;
    g_array_append_val(request->parameters, pair);
    return true;
}

typedef struct {
    http_request *request;
    ld_error *error;
    bool ok;
} query_reader;

static enum MHD_Result add_from_query(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                      const char *name, size_t name_size, const char *value,
                                      size_t value_size) {
    query_reader *reader = context;
    ld_span key = {name, name_size};
    const http_parameter *declared = declaration(reader->request->route, key);
    bool bare_flag = !value && declared && declared->kind == HTTP_FLAG;
    ld_span text = bare_flag ? LD_SPAN("true") : (ld_span){value ? value : "", value_size};
    if (name_size || value_size)
        reader->ok = http_add_parameter(reader->request, key, text, reader->error);
    return reader->ok ? MHD_YES : MHD_NO;
}

bool http_read_query(http_request *request, ld_error *error) {
    if (request->route->takes_over)
        return true;
    ld_span first = {request->query, strcspn(request->query, "=")};
    const http_parameter *declared = declaration(request->route, first);
    if (declared && declared->takes_rest && request->query[first.size]) {
        const char *rest = request->query + first.size + 1;
        g_autofree char *value = g_uri_unescape_string(rest, NULL);
        return http_add_parameter(request, first, ld_span_of(value ? value : rest), error);
    }
    query_reader reader = {request, error, true};
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, add_from_query,
                                &reader);
    return reader.ok;
}

bool http_check_required(const http_request *request, ld_error *error) {
    for (const http_parameter *known = request->route->parameters; known->name; known++)
        if (known->required && !http_text(request, known->name))
            return ld_fail(error, LD_USAGE, "the parameter %s is missing", known->name);
    return true;
}

const char *http_text(const http_request *request, const char *name) {
    for (guint i = 0; i < request->parameters->len; i++) {
        const http_pair *pair = &g_array_index(request->parameters, http_pair, i);
        if (strcmp(pair->name, name) == 0)
            return pair->value;
    }
    return NULL;
}

const char *const *http_texts(http_request *request, const char *name) {
    const char **values = LD_ARENA_NEW(&request->arena, const char *, request->parameters->len + 1);
    size_t count = 0;
    for (guint i = 0; i < request->parameters->len; i++) {
        const http_pair *pair = &g_array_index(request->parameters, http_pair, i);
        if (strcmp(pair->name, name) == 0)
            values[count++] = pair->value;
    }
    return values;
}

int64_t http_number(const http_request *request, const char *name, int64_t fallback) {
    const char *text = http_text(request, name);
    if (text)
        parse(declaration(request->route, ld_span_of(name)), text, &fallback, NULL);
    return fallback;
}
