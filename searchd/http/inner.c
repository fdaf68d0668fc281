/* Requests that no client sent over HTTP: one route's call of another, and those of a command. */
#include "base/damage.h"
#include "searchd/http/server.h"

static bool read_reply(http_request *inner, size_t most, ld_buf *out, ld_error *error) {
    ld_buf_put_span(out, ld_buf_span(&inner->reply));
    for (bool more = inner->stream.next; more && out->size <= most;)
        if (!inner->stream.next(inner->stream.context, out, &more, error))
            return false;
    return true;
}

static bool prepare(http_request *inner, const http_request *outer, const json_t *parameters,
                    ld_error *error) {
    return http_check_cluster(inner, error) && http_add_json(inner, parameters, error) &&
           (http_text(inner, "store") ||
            http_add_parameter(inner, LD_SPAN("store"), ld_span_of(http_store_name(outer)),
                               error)) &&
           http_check_store(inner, error) && http_check_required(inner, error);
}

bool http_call(http_request *outer, const http_route *route, const json_t *parameters, size_t most,
               ld_buf *out, ld_error *error) {
    g_assert(route->access == HTTP_FOR_READERS && strcmp(route->method, "GET") == 0);
    g_autoptr(http_request) inner = http_request_new(outer->server, outer->connection);
    inner->route = route;
    inner->grants = outer->grants;
    inner->grant_count = outer->grant_count;
    bool ok = prepare(inner, outer, parameters, error) && route->handle(inner, error) &&
              read_reply(inner, most, out, error);
    /* These two overrule what the handler made of them, as they do when a reply is sent. */
    ok = ld_budget_check(error) && ok;
    ok = ld_damage_check(error) && ok;
    ld_damage_forget();
    /* The caller reports the stop, unless it is to be run again. */
    if (outer->budget.state && !outer->budget.refused_by)
        ld_budget_rest(&outer->budget, NULL);
    if (!ok)
        http_hide_folder(outer, error);
    return ok;
}

static bool is_stopping(void *request) {
    return http_is_abandoned(request);
}

bool http_run_locally(http_server *server, const http_route *route, const char *name_of_store,
                      ld_span body, ld_buf *out, ld_error *error) {
    g_autoptr(http_request) request = http_request_new(server, NULL);
    request->route = route;
    request->budget = (ld_budget){.is_abandoned = is_stopping, .context = request};
    request->grants = (const http_grant **)server->grants->pdata;
    request->grant_count = server->grants->len;
    ld_budget_enter(&request->budget);
    ld_budget_work(&request->budget, server->deadline_us);
    ld_buf_put_span(&request->upload.bytes, body);
    bool ok = http_add_parameter(request, LD_SPAN("store"), ld_span_of(name_of_store), error) &&
              http_handle(request, error);
    ld_budget_enter(NULL);
    ld_buf_put_span(out, ld_buf_span(&request->reply));
    return ok;
}
