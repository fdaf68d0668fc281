#include "importer/sources/repair.h"
#include "base/log.h"
#include "cli/maintenance.h"
#include "importer/contexts.h"

#include <inttypes.h>
#include <stdio.h>

static const GOptionEntry options[] = {CLI_MEMORY_OPTION, G_OPTION_ENTRY_NULL};

static void show_sources(ld_json *json, const char *key, const char *heading,
                         const GPtrArray *sources) {
    if (sources->len && !json)
        printf("  %s:\n", heading);
    cli_show_list(json, key, "    ", sources);
}

static bool show(cli_store_report *report, store *target, const repair_report *done,
                 ld_error *error) {
    ld_json *json = report->json;
    if (!cli_show_store(report, target, done->was_damaged ? "repaired" : "no faults", error))
        return false;
    if (json) {
        ld_json_bool(json, "repaired", done->was_damaged);
        ld_json_int(json, "restored", (int64_t)done->restored);
        ld_json_bool(json, "lost_records", done->lost_records);
    }
    if (!json && done->restored)
        printf("  Sources restored from kept bodies: %" PRIu64 "\n", done->restored);
    if (!json && done->lost_records)
        puts("  Part of the catalog was lost. Sources, schedules, crawls or history may be "
             "missing,\n"
             "  and sources that were deleted lately may be back.\n"
             "  What was withheld may be public again, now or at the next refresh. Check the list\n"
             "  with `lodeseek withhold`, and withhold again whatever it lacks.");
    show_sources(json, "incomplete", "These sources may be incomplete; refresh or load them again",
                 done->incomplete);
    show_sources(json, "lost_schedules",
                 "These sources lost their schedules; refresh them with --every",
                 done->lost_schedules);
    show_sources(json, "lost_bodies",
                 "These sources lost their kept bodies, which the next refresh replaces",
                 done->lost_bodies);
    show_sources(json, "lost_held_bodies",
                 "These sources lost the bodies that were held; refresh them, and accept that job",
                 done->lost_held_bodies);
    return true;
}

static bool repair(cli_store_report *report, const char *name, ld_error *error) {
    const cli_context *context = report->context;
    g_auto(repair_report) done = {0};
    if (!repair_store(context->data, name, context->settings, cli_stop_flag(), &done, error))
        return false;
    g_autoptr(store) target = store_open(context->data, name, STORE_READ, error);
    return target && show(report, target, &done, error);
}

static int run(const cli_context *context) {
    ld_error error;
    if (!store_mend_format(context->data, &error))
        return cli_report(&error);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    contexts_check(context->data, true, faults);
    for (guint i = 0; i < faults->len; i++)
        ld_log("%s, so it is removed, and will be fetched again", (const char *)faults->pdata[i]);
    return cli_visit_store_names(context, repair);
}

const cli_command cli_repair = {
    .name = "repair",
    .arguments = "",
    .summary = "Make a damaged store sound, and list what could not be kept",
    .reports = true,
    .keeps_format = true,
    .options = options,
    .run = run,
};
