#include "cluster/feed/merge.h"

#include "base/log.h"
#include "base/stop.h"

enum {
    LEASE_SECONDS = 35 /* shards renew their leases every 30 */
};

static json_t *call(const cluster_caller *caller, const char *method, const char *index,
                    const char *rest, ld_error *error) {
    g_autofree char *path = g_strconcat("/", index, rest, NULL);
    return cluster_call(caller, method, path, NULL, error);
}

/* Whether a shard still keeps its last documents, in case a replica has to be sent them again. */
static bool has_leased_documents(json_t *shards) {
    const char *number = NULL;
    const json_t *copies = NULL;
    json_object_foreach(shards, number, copies) {
        const json_t *shard = json_array_get(copies, 0);
        const json_t *leases = reply_at(shard, "retention_leases.leases");
        json_int_t last = json_integer_value(reply_at(shard, "seq_no.max_seq_no"));
        for (size_t i = 0; i < json_array_size(leases); i++)
            if (json_integer_value(reply_at(json_array_get(leases, i), "retaining_seq_no")) <= last)
                return true;
    }
    return false;
}

static bool await_leases(const cluster_caller *caller, const char *index, ld_error *error) {
    for (int waited = 0; waited < LEASE_SECONDS; waited++) {
        g_autoptr(json_t) reply = call(caller, "GET", index, "/_stats/docs?level=shards", error);
        if (!reply || !ld_may_go_on(caller->stop, error))
            return false;
        if (!has_leased_documents(
                reply_at(json_object_get(reply_at(reply, "indices"), index), "shards")))
            break;
        g_usleep(G_USEC_PER_SEC);
    }
    return true;
}

void cluster_merge_index(const cluster_caller *caller, const char *index, uint64_t rows) {
    static const char merge[] = "/_forcemerge?max_num_segments=1&wait_for_completion=false";
    if (rows < CLUSTER_LEAST_MERGED_ROWS)
        return;
    ld_error error;
    g_autoptr(json_t) flushed =
        await_leases(caller, index, &error) ? call(caller, "POST", index, "/_flush", &error) : NULL;
    g_autoptr(json_t) begun = flushed ? call(caller, "POST", index, merge, &error) : NULL;
    if (!begun)
        ld_warn("the cluster's copy is built, but not merged: %s", error.message);
}
