/* The back end's life, and its calls to the cluster. */
#include "base/budget.h"
#include "cluster/search/remote.h"

#include <inttypes.h>

bool remote_spend(remote *self, uint64_t work, ld_error *error) {
    self->work += work;
    if (!ld_budget_spend(work))
        return ld_budget_check(error);
    return self->work <= self->base.work_limit ||
           ld_fail(error, LD_LIMIT,
                   "the query passes the work limit by what it must fetch from the cluster; "
                   "narrow it");
}

static json_t *remote_call(remote *self, const char *endpoint, json_t *body, ld_error *error) {
    if (!remote_spend(self, REMOTE_WORK_CALL, error)) {
        json_decref(body);
        return NULL;
    }
    g_autofree char *path = g_strconcat("/", self->alias, "/", endpoint, NULL);
    json_t *reply = cluster_call(&self->caller, "POST", path, body, error);
    /* The index was there a moment ago, so this is no answer about an entity. */
    if (!reply && error->status == LD_NOT_FOUND)
        error->status = LD_UNAVAILABLE;
    return reply;
}

json_t *remote_search(remote *self, json_t *body, const char *members, bool is_scored,
                      ld_error *error) {
    int64_t limit_ms = ld_settings_number(cluster_settings(self->caller.to), "cluster", "timeout");
    g_autofree char *endpoint =
        g_strdup_printf("_search?allow_partial_search_results=false&timeout=%" PRId64
                        "ms&filter_path=error,timed_out,_shards,%s%s",
                        limit_ms, members, is_scored ? "&search_type=dfs_query_then_fetch" : "");
    return remote_call(self, endpoint, body, error);
}

json_t *remote_look_up(remote *self, json_t *body, const char *members, ld_error *error) {
    reply_cache *cache = cluster_replies(self->caller.to);
    char *text = json_dumps(body, JSON_COMPACT);
    g_autofree char *key = g_strdup_printf("%" PRIx64 " %s", self->base.identity, text ? text : "");
    ld_budget_free(text);
    json_t *reply = reply_cache_get(cache, ld_span_of(key));
    if (reply)
        json_decref(body);
    else if ((reply = remote_search(self, body, members, false, error)))
        reply_cache_put(cache, ld_span_of(key), reply);
    return reply;
}

static bool check_reads(backend *base, ld_error *error) {
    const remote *self = (remote *)base;
    if (self->failure.status)
        return ld_fail_as(error, &self->failure);
    return ld_budget_check(error) && (!self->documents || check_reads(self->documents, error));
}

static void close_backend(backend *base) {
    remote *self = (remote *)base;
    backend_close(self->documents);
    remote_rows_free(self);
    ld_arena_free(&self->results);
    g_free(self->name_of_store);
    g_free(self->alias);
    g_free(self);
}

static backend *open_shelf(cluster *from, const char *name_of_store, cluster_state state,
                           store_shelf shelf);

static backend *open_documents(backend *base) {
    remote *self = (remote *)base;
    if (!self->documents)
        self->documents =
            open_shelf(self->caller.to, self->name_of_store, self->state, STORE_DOCUMENTS);
    return self->documents;
}

static backend *open_shelf(cluster *from, const char *name_of_store, cluster_state state,
                           store_shelf shelf) {
    remote *self = g_new0(remote, 1);
    self->base = (backend){.commit = state.commit,
                           .identity = state.log + state.commit * 2 + shelf,
                           .row_count = state.rows[shelf],
                           .work_limit = BACKEND_DEFAULT_WORK,
                           .search = remote_top,
                           .each = remote_each,
                           .links = remote_links,
                           .link_counts = remote_link_counts,
                           .terms = remote_terms,
                           .terms_near = remote_terms_near,
                           .nodes_with_words = remote_nodes_with_words,
                           .sums = remote_sums,
                           .documents = open_documents,
                           .rows = remote_new_rows,
                           .check = check_reads,
                           .close = close_backend};
    self->caller = (cluster_caller){.to = from};
    self->base.store_name = self->name_of_store = g_strdup(name_of_store);
    self->alias = cluster_alias(from, name_of_store, shelf);
    self->state = state;
    remote_rows_init(self);
    return &self->base;
}

bool cluster_check(cluster *from, ld_error *error) {
    g_autofree char *path = g_strdup_printf(
        "/%s.*.entities/_search?size=0&track_total_hits=false&allow_partial_search_results=false",
        ld_settings_text(cluster_settings(from), "cluster", "name"));
    g_autoptr(json_t) reply = cluster_call(&(cluster_caller){.to = from}, "GET", path, NULL, error);
    return reply != NULL;
}

backend *backend_open_cluster(cluster *from, const char *name_of_store, ld_error *error) {
    cluster_state state;
    if (!store_check_name(name_of_store, error) ||
        !cluster_state_get(&(cluster_caller){.to = from}, name_of_store, &state, NULL, error))
        return NULL;
    return open_shelf(from, name_of_store, state, STORE_ENTITIES);
}
