#include "cli/maintenance.h"
#include "index/upkeep.h"

static const GOptionEntry options[] = {CLI_MEMORY_OPTION, G_OPTION_ENTRY_NULL};

static bool compact(cli_store_report *report, store *target, ld_error *error) {
    return cli_upkeep(report->context, index_compact, target, error) &&
           cli_show_store(report, target, "compacted", error);
}

static int run(const cli_context *context) {
    return cli_visit_stores(context, compact);
}

const cli_command cli_compact = {
    .name = "compact",
    .arguments = "",
    .summary = "Merge segments, and give back the space of replaced rows",
    .reports = true,
    .options = options,
    .run = run,
};
