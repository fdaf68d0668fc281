/* Request bodies that hold parameters. */
#include "base/json.h"
#include "base/text.h"
#include "base/url_list.h"
#include "searchd/http/server.h"
#include "searchd/json_size.h"

/* JSON has one kind of number, so 2.0 is a count too; jansson would keep its point. */
static char *print_value(const json_t *value) {
    return json_is_real(value) ? g_strdup_printf("%.15g", json_real_value(value))
                               : json_dumps(value, JSON_ENCODE_ANY);
}

static bool add_json_value(http_request *request, const char *key, const json_t *value,
                           ld_error *error) {
    if (json_is_null(value))
        return true;
    if (json_is_object(value) || json_is_array(value))
        return ld_fail(error, LD_USAGE, "%s: expected text, a number, true or false", key);
    g_autofree char *printed = json_is_string(value) ? NULL : print_value(value);
    const char *text = printed ? printed : json_string_value(value);
    return http_add_parameter(request, ld_span_of(key), ld_span_of(text), error);
}

static bool add_json_member(http_request *request, const char *key, const json_t *value,
                            ld_error *error) {
    if (!json_is_array(value))
        return add_json_value(request, key, value, error);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_json_value(request, key, json_array_get(value, i), error))
            return false;
    return true;
}

bool http_add_json(http_request *request, const json_t *object, ld_error *error) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, key, value) {
        if (!add_json_member(request, key, value, error))
            return false;
    }
    return true;
}

static bool read_json(http_request *request, ld_span body, ld_error *error) {
    if (!http_check_json_size(body, error))
        return http_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, error, "%s", error->message);
    json_error_t failure;
    json_auto_t *object = ld_json_read(body, JSON_REJECT_DUPLICATES, &failure);
    if (!object)
        return ld_fail(error, LD_USAGE, "the body is not JSON: line %d, column %d: %s",
                       failure.line, failure.column, failure.text);
    if (!json_is_object(object))
        return ld_fail(error, LD_USAGE, "expected a JSON object, such as {\"urls\": [...]}");
    return http_add_json(request, object, error);
}

static bool read_uri_list(http_request *request, ld_span body, ld_error *error) {
    g_auto(GStrv) urls = ld_url_list_read(body, error);
    for (char **url = urls; url && *url; url++)
        if (!http_add_parameter(request, LD_SPAN("url"), ld_span_of(*url), error))
            return false;
    return urls != NULL;
}

static bool read_urlencoded(http_request *request, ld_span body, ld_error *error) {
    const char *left_unread = request->route->body_types;
    GUriParamsIter fields;
    g_uri_params_iter_init(&fields, body.data, (gssize)body.size, "&",
                           G_URI_PARAMS_WWW_FORM | G_URI_PARAMS_PARSE_RELAXED);
    for (;;) {
        g_autofree char *name = NULL;
        g_autofree char *value = NULL;
        g_autoptr(GError) failure = NULL;
        if (!g_uri_params_iter_next(&fields, &name, &value, &failure))
            return !failure ||
                   ld_fail(error, LD_USAGE, "the body is not a form (%s); %s%s", failure->message,
                           left_unread ? "its Content-Type may also be one of "
                                       : "send a list of URLs as ",
                           left_unread ? left_unread : "text/uri-list");
        if (!http_add_parameter(request, ld_span_of(name), ld_span_of(value), error))
            return false;
    }
}

bool http_read_form(http_request *request, ld_error *error) {
    const char *type = http_body_type(request);
    ld_span whole = ld_span_unmarked(http_body(request)), body = ld_span_trim(whole);
    const char *left_unread = request->route->body_types;
    if (!body.size || (left_unread && *type && strstr(left_unread, type)))
        return true;
    if (!g_utf8_validate_len(body.data, body.size, NULL))
        return ld_fail(error, LD_USAGE, "the body is not UTF-8 text");
    /* curl -d calls whatever it sends a form. */
    if (body.data[0] == '{' || g_str_has_suffix(type, "json"))
        return read_json(request, body, error);
    if (!left_unread && (strcmp(type, "text/uri-list") == 0 || strcmp(type, "text/plain") == 0))
        return read_uri_list(request, whole, error);
    if (!*type || strcmp(type, "application/x-www-form-urlencoded") == 0)
        return read_urlencoded(request, body, error);
    return http_refuse(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, error,
                       "the body is %s; send JSON, a URL-encoded form or %s", type,
                       left_unread ? left_unread : "text/uri-list");
}
