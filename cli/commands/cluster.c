#include "cli/command.h"
#include "cluster/feed.h"

#include <inttypes.h>

static bool act(const cli_context *context, uint64_t *rows, ld_error *error) {
    const char *action = context->arguments[0];
    if (!g_strv_contains((const char *[]){"build", "feed", "drop", NULL}, action))
        return ld_fail(error, LD_USAGE, "the actions are build, feed and drop");
    g_autoptr(cluster) to = cluster_open(context->settings, error);
    g_autoptr(store) source =
        to ? store_open(context->data, context->store, STORE_READ, error) : NULL;
    if (!source)
        return false;
    if (strcmp(action, "drop") == 0)
        return cluster_drop(to, source, cli_stop_flag(), error);
    return (strcmp(action, "build") == 0 ? cluster_build
                                         : cluster_feed)(to, source, cli_stop_flag(), rows, error);
}

static int run(const cli_context *context) {
    ld_error error;
    uint64_t rows = 0;
    if (!act(context, &rows, &error))
        return cli_report(&error);
    g_auto(ld_buf) out = {0};
    if (context->json) {
        g_autoptr(ld_json) json = ld_json_new(&out);
        ld_json_object(json, NULL);
        ld_json_text(json, "store", context->store);
        ld_json_int(json, "rows", (int64_t)rows);
        ld_json_end_object(json);
    } else if (strcmp(context->arguments[0], "drop") == 0) {
        ld_buf_printf(&out, "%s: removed from the cluster", context->store);
    } else {
        ld_buf_printf(&out, "%s: sent %" PRIu64 " rows to the cluster", context->store, rows);
    }
    cli_print(ld_buf_span(&out));
    return CLI_DONE;
}

const cli_command cli_cluster = {
    .name = "cluster",
    .arguments = "build|feed|drop",
    .summary = "Copy a store to an OpenSearch cluster, send its changes, or remove the copy",
    .least_arguments = 1,
    .most_arguments = 1,
    .reports = true,
    .run = run,
};
