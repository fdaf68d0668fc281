#include "searchd/http/server.h"

#define ROUTES(name) extern const http_route http_routes_##name[];
#include "searchd/routes.list"
#undef ROUTES

static const http_route *const tables[] = {
#define ROUTES(name) http_routes_##name,
#include "searchd/routes.list"
#undef ROUTES
    NULL,
};

static const http_parameter *all_parameters(const http_route *route) {
    GArray *all = g_array_new(true, true, sizeof(http_parameter));
    for (const http_parameter *known = route->parameters; known && known->name; known++)
        g_array_append_vals(all, known, 1);
    if (route->declare_parameters)
        route->declare_parameters(all);
    return (const http_parameter *)g_array_free(all, false);
}

static void *gather_routes(G_GNUC_UNUSED void *unused) {
    GArray *routes = g_array_new(true, true, sizeof(http_route));
    for (const http_route *const *table = tables; *table; table++) {
        for (const http_route *declared = *table; declared->path; declared++) {
            http_route route = *declared;
            route.parameters = all_parameters(declared);
            g_array_append_val(routes, route);
        }
    }
    return g_array_free(routes, false);
}

const http_route *http_routes(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, gather_routes, NULL);
}

/* With a request, also adds the parameters that the path holds. */
static bool match_path(const char *pattern, const char *path, http_request *request,
                       ld_error *error) {
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        ld_span name = {pattern + 1, strcspn(pattern + 1, "}")};
        ld_span value = {path, strcspn(path, "/")};
        if (!value.size || (request && !http_add_parameter(request, name, value, error)))
            return false;
        pattern += name.size + 2;
        path += value.size;
    }
    return !*path;
}

/* Lists the path's other methods in `others`. */
static const http_route *route_for(const char *method, const char *path, ld_buf *others) {
    for (const http_route *route = http_routes(); route->path; route++) {
        if (route->takes_over || !match_path(route->path, path, NULL, NULL))
            continue;
        if (strcmp(route->method, method) == 0)
            return route;
        ld_buf_printf(others, "%s%s", others->size ? ", " : "", route->method);
    }
    return NULL;
}

/* People type a final slash, and some clients add one. The home page's own must stay. */
static const char *without_final_slash(http_request *request, const char *path) {
    ld_span rest = {path, strlen(path) - 1};
    bool is_spare = g_str_has_suffix(path, "/") && rest.size && !g_str_has_suffix(path, "//") &&
                    !ld_span_equal(rest, ld_span_of(request->server->public_path));
    return is_spare ? http_keep(request, rest) : path;
}

const http_route *http_reading_route(const char *path) {
    g_auto(ld_buf) others = {0};
    return route_for("GET", path, &others);
}

bool http_check_cluster(http_request *request, ld_error *error) {
    return !request->server->cluster || request->route->needs_no_store ||
           http_refuse(request, MHD_HTTP_NOT_IMPLEMENTED, error,
                       "%s %s needs the data folder, and this service searches a cluster; it "
                       "answers /search, /entity and /suggest",
                       request->route->method, request->route->path);
}

static bool is_taken_over(http_request *request, const char *path) {
    const http_route *rival = request->route;
    for (const http_route *route = http_routes(); !rival && route->path; route++)
        if (!route->takes_over && match_path(route->path, path, NULL, NULL))
            rival = route;
    for (const http_route *route = http_routes(); route->path; route++) {
        if (route->takes_over && route->takes_over(request, rival)) {
            request->route = route;
            return true;
        }
    }
    return false;
}

bool http_find_route(http_request *request, const char *path, ld_error *error) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    const char *prefix = request->server->public_path;
    path = without_final_slash(request, path);
    g_auto(ld_buf) others = {0};
    request->route = route_for(method, path, &others);
    /* A proxy may pass the public path on, or take it off. */
    if (!request->route && !others.size && prefix && g_str_has_prefix(path, prefix)) {
        path += strlen(prefix);
        if (!*path) {
            g_autofree char *home = g_strconcat(request->server->public_url, "/", NULL);
            http_set_status(request, MHD_HTTP_PERMANENT_REDIRECT);
            http_add_header(request, "Location", home);
            return true;
        }
        request->route = route_for(method, path, &others);
    }
    if (strcmp(method, "GET") == 0 && is_taken_over(request, path))
        return true;
    if (request->route)
        return http_check_cluster(request, error) &&
               match_path(request->route->path, path, request, error);
    if (!others.size)
        return ld_fail(error, LD_NOT_FOUND, "there is no route %s; /openapi.json lists them", path);
    request->allowed_methods = http_keep(request, ld_buf_span(&others));
    if (strcmp(method, "OPTIONS") != 0)
        return http_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, error, "%s takes %s, not %s", path,
                           request->allowed_methods, method);
    http_set_status(request, MHD_HTTP_NO_CONTENT);
    return true;
}
