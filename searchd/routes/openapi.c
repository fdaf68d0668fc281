/* The OpenAPI 3.1 description, made from the route tables. */
#include "base/version.h"
#include "searchd/http/server.h"
#include "searchd/shape.h"

#define PROBLEM_SHAPE "{type:string title:string status:integer detail:string}"

static void put_parameter(ld_json *json, const http_route *route, const http_parameter *parameter) {
    g_autofree char *braced = g_strdup_printf("{%s}", parameter->name);
    g_autofree char *shape =
        g_strdup_printf(parameter->plural ? "[%s]" : "%s", http_kind_type(parameter->kind));
    bool in_path = strstr(route->path, braced) != NULL;
    ld_json_object(json, NULL);
    ld_json_text(json, "name", parameter->name);
    ld_json_text(json, "in", in_path ? "path" : "query");
    ld_json_text(json, "description", parameter->help);
    ld_json_bool(json, "required",
                 in_path || (parameter->required && route->body != HTTP_BODY_PARAMETERS));
    openapi_put_shape(json, "schema", shape);
    ld_json_end_object(json);
}

static void put_content(ld_json *json, const char *types, const char *shape) {
    g_auto(GStrv) names = g_strsplit(types, " ", -1);
    ld_json_object(json, "content");
    for (char **type = names; *type; type++) {
        ld_json_object(json, *type);
        if (shape && (strcmp(*type, HTTP_JSON) == 0 || strcmp(*type, HTTP_PROBLEM) == 0))
            openapi_put_shape(json, "schema", shape);
        ld_json_end_object(json);
    }
    ld_json_end_object(json);
}

static void put_body(ld_json *json, const http_route *route) {
    g_auto(ld_buf) shape = {0};
    ld_buf_put_text(&shape, "{store?:string");
    for (const http_parameter *known = route->parameters; known->name; known++)
        ld_buf_printf(&shape, known->plural ? " %s%s:[%s]" : " %s%s:%s",
                      known->plural ? known->plural : known->name, known->required ? "" : "?",
                      http_kind_type(known->kind));
    ld_buf_put_text(&shape, "}");
    ld_json_object(json, "requestBody");
    g_autofree char *form_types =
        g_strconcat(HTTP_JSON " application/x-www-form-urlencoded ",
                    route->body_types ? route->body_types : "text/uri-list", NULL);
    if (route->body == HTTP_BODY_PARAMETERS)
        put_content(json, form_types, ld_buf_text(&shape));
    else
        put_content(json, route->body_types ? route->body_types : "*/*", NULL);
    ld_json_end_object(json);
}

static void put_outcome(ld_json *json, const char *key, const http_outcome *outcome) {
    ld_json_object(json, key);
    ld_json_text(json, "description", outcome->help);
    if (outcome->types)
        put_content(json, outcome->types, outcome->shape);
    ld_json_end_object(json);
}

static void put_outcomes(ld_json *json, const http_route *route) {
    static const http_outcome problem = {0, "A problem document, whose detail names the cause.",
                                         HTTP_PROBLEM, PROBLEM_SHAPE};
    ld_json_object(json, "responses");
    for (const http_outcome *outcome = route->outcomes; outcome->status; outcome++) {
        g_autofree char *status = g_strdup_printf("%u", outcome->status);
        put_outcome(json, status, outcome);
    }
    put_outcome(json, "default", &problem);
    ld_json_end_object(json);
}

static void put_security(ld_json *json, http_access access) {
    ld_json_array(json, "security");
    if (access == HTTP_FOR_READERS || access == HTTP_FOR_ANYONE) {
        ld_json_object(json, NULL); /* the token is optional */
        ld_json_end_object(json);
    }
    ld_json_object(json, NULL);
    ld_json_array(json, "token");
    ld_json_end_array(json);
    ld_json_end_object(json);
    ld_json_end_array(json);
}

static void put_operation(ld_json *json, const http_route *route) {
    g_autofree char *method = g_ascii_strdown(route->method, -1);
    ld_json_object(json, method);
    ld_json_text(json, "summary", route->summary);
    if (route->details)
        ld_json_text(json, "description", route->details);
    ld_json_array(json, "parameters");
    for (const http_parameter *known = route->parameters; known->name; known++)
        put_parameter(json, route, known);
    put_parameter(json, route, &http_store_parameter);
    ld_json_end_array(json);
    if (route->body != HTTP_BODY_NONE)
        put_body(json, route);
    put_outcomes(json, route);
    put_security(json, route->access);
    ld_json_end_object(json);
}

static int by_path(const void *a, const void *b) {
    return strcmp((*(const http_route *const *)a)->path, (*(const http_route *const *)b)->path);
}

static void put_paths(ld_json *json) {
    g_autoptr(GPtrArray) routes = g_ptr_array_new();
    for (const http_route *route = http_routes(); route->path; route++)
        g_ptr_array_add(routes, (void *)route);
    g_ptr_array_sort(routes, by_path);
    ld_json_object(json, "paths");
    for (guint i = 0; i < routes->len;) {
        void **first = &routes->pdata[i];
        ld_json_object(json, ((const http_route *)*first)->path);
        while (i < routes->len && by_path(first, &routes->pdata[i]) == 0)
            put_operation(json, routes->pdata[i++]);
        ld_json_end_object(json);
    }
    ld_json_end_object(json);
}

static bool describe_routes(http_request *request, G_GNUC_UNUSED ld_error *error) {
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    ld_json_text(json, "openapi", "3.1.0");
    ld_json_object(json, "info");
    ld_json_text(json, "title", "lodeseek");
    ld_json_text(json, "version", LODESEEK_VERSION);
    ld_json_end_object(json);
    ld_json_array(json, "servers");
    ld_json_object(json, NULL);
    ld_json_text(json, "url", http_base_url(request));
    ld_json_end_object(json);
    ld_json_end_array(json);
    put_paths(json);
    ld_json_object(json, "components");
    ld_json_object(json, "securitySchemes");
    ld_json_object(json, "token");
    ld_json_text(json, "type", "http");
    ld_json_text(json, "scheme", "bearer");
    for (int open = 4; open; open--)
        ld_json_end_object(json);
    return true;
}

const http_route http_routes_openapi[] = {
    {.method = "GET",
     .path = "/openapi.json",
     .summary = "Describe every route",
     .access = HTTP_FOR_ANYONE,
     .outcomes = (const http_outcome[]){{200, "OpenAPI 3.1.", HTTP_JSON, "{*:any}"}, {0}},
     .needs_no_store = true,
     .handle = describe_routes},
    {0},
};
