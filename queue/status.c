#include "queue/status.h"

#include "base/log.h"

bool queue_status_get(queue *self, queue_status *status, ld_error *error) {
    *status = (queue_status){0};
    const struct {
        const char *name;
        int64_t *sum;
    } counts[] = {
        {"small_items", &status->backlog_items}, {"large_items", &status->backlog_items},
        {"small_bytes", &status->backlog_bytes}, {"large_bytes", &status->backlog_bytes},
        {"fetches", &status->fetches},           {"fetched_bytes", &status->fetched_bytes},
    };
    queue_call *call = queue_script(self, "status");
    queue_hurry(call);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        queue_add_text(call, counts[i].name);
    for (queue_state state = 0; state < QUEUE_STATE_COUNT; state++)
        queue_add_text(call, queue_state_name(state));
    g_autoptr(redisReply) reply = queue_run(call, error);
    if (!reply)
        return false;
    size_t at = 0;
    status->crawlers = queue_reply_number(reply, at++);
    status->importers = queue_reply_number(reply, at++);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i].sum += queue_reply_number(reply, at++);
    for (queue_state state = 0; state < QUEUE_STATE_COUNT; state++)
        status->jobs[state] = queue_reply_number(reply, at++);
    return true;
}

static void warn_unless(queue *self, const char *name, const char *wanted) {
    queue_call *call = queue_command(self, "CONFIG");
    queue_add_text(call, "GET");
    queue_add_text(call, name);
    g_autoptr(redisReply) reply = queue_run(call, NULL);
    if (reply && g_strcmp0(queue_reply_text(reply, 1), wanted) != 0)
        ld_warn("Redis may lose accepted jobs, since its %s is not %s", name, wanted);
}

bool queue_check_server(queue *self, ld_error *error) {
    if (queue_is_private(queue_settings(self)))
        return queue_do(queue_command(self, "PING"), error);
    queue_call *call = queue_script(self, "own");
    queue_add_text(call, queue_data(self));
    g_autoptr(redisReply) reply = queue_run(call, error);
    if (!reply)
        return false;
    if (g_strcmp0(queue_reply_text(reply, 0), queue_data(self)) != 0)
        return ld_fail(error, LD_USAGE,
                       "this Redis holds the queue of %s; give this data folder its own "
                       "[queue] name, or delete the key %sowner if the folder has moved",
                       queue_reply_text(reply, 0), queue_prefix(self));
    warn_unless(self, "appendonly", "yes");
    warn_unless(self, "appendfsync", "always");
    warn_unless(self, "maxmemory-policy", "noeviction");
    return true;
}
