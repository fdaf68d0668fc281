#include "base/log.h"
#include "cli/command.h"
#include "importer/control/schedules.h"
#include "store/marks.h"

static char *every;
static char *at;
static char *crawl;
static gboolean pause_all;
static gboolean resume_all;

static const GOptionEntry options[] = {
    {"every", 0, 0, G_OPTION_ARG_STRING, &every, "Fetch them this often, or never", "1d"},
    {"at", 0, 0, G_OPTION_ARG_STRING, &at, "At this time of day, in the machine's zone", "03:00"},
    {"crawl", 0, 0, G_OPTION_ARG_STRING, &crawl, "Change this crawl's schedule instead", "ID"},
    {"pause", 0, 0, G_OPTION_ARG_NONE, &pause_all, "Pause all the store's schedules", NULL},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &resume_all, "Let them run again", NULL},
    G_OPTION_ENTRY_NULL,
};

static bool change(const cli_context *context, ld_error *error) {
    bool is_for_all = pause_all || resume_all;
    if (!!context->argument_count + !!crawl + pause_all + resume_all != 1 ||
        (is_for_all && (every || at)))
        return ld_fail(error, LD_USAGE,
                       "give sources and --every, --crawl and --every, --pause or --resume");
    g_autoptr(store) target = store_open(context->data, context->store, STORE_READ, error);
    if (!target)
        return false;
    const char *folder = store_folder(target);
    schedule_text typed = {every, at};
    if ((context->argument_count &&
         !schedule_change(target, (const char **)context->arguments, typed, error)) ||
        (crawl && !schedule_change_crawl(target, crawl, typed, error)) ||
        (is_for_all && !store_set_mark(folder, STORE_MARK_PAUSED, pause_all, error)))
        return false;
    if (!is_for_all)
        ld_log("the schedule is now: every %s%s%s", every, at ? " at " : "", at ? at : "");
    if (store_has_mark(folder, STORE_MARK_PAUSED))
        ld_log("the schedules of the store %s are paused", context->store);
    else if (resume_all)
        ld_log("the schedules of the store %s run again", context->store);
    return true;
}

static int run(const cli_context *context) {
    ld_error error;
    return change(context, &error) ? CLI_DONE : cli_report(&error);
}

const cli_command cli_schedule = {
    .name = "schedule",
    .arguments = "[SOURCE...]",
    .summary = "Change when sources are fetched, or pause all schedules",
    .most_arguments = -1,
    .needs_data = true,
    .options = options,
    .run = run,
};
