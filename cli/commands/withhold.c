#include "base/log.h"
#include "base/times.h"
#include "cli/maintenance.h"
#include "importer/sources/withholding.h"
#include "index/upkeep.h"

#include <inttypes.h>

static char **property_option;
static gboolean undo_option;

static const GOptionEntry options[] = {
    {"property", 0, 0, G_OPTION_ARG_STRING_ARRAY, &property_option,
     "Withhold this property, in every record; may be repeated", "IRI"},
    {"undo", 0, 0, G_OPTION_ARG_NONE, &undo_option,
     "Stop withholding them, and bring their statements back", NULL},
    G_OPTION_ENTRY_NULL,
};

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void print_item(const withholding_report *report, const withholding_item *item) {
    g_auto(ld_buf) line = {0};
    g_autofree char *iri = ld_printable(item->rule.iri);
    const char *kind = withholding_kind_name(item->rule.kind);
    guint sources = item->sources->len;
    if (report->is_undone)
        ld_buf_printf(&line, "no longer withheld: %s %s", kind, iri);
    else if (!report->is_added)
        ld_buf_printf(&line, "%s  %-8s  %s  (%u source%s)",
                      ld_format_time(item->since_us / 1000).text, kind, iri, sources,
                      plural(sources));
    else if (item->removed)
        ld_buf_printf(&line, "withheld %s %s: %" PRIu64 " statement%s removed from %u source%s",
                      kind, iri, item->removed, plural(item->removed), sources, plural(sources));
    else
        ld_buf_printf(&line, "withheld %s %s: %s", kind, iri,
                      sources ? "it already was"
                              : "nothing was removed, since the store has no such statement; "
                                "check the spelling");
    cli_print(ld_buf_span(&line));
    if (item->remaining->len) {
        cli_print(LD_SPAN(
            "  these have IRIs that go on from it, but stay unless you withhold them too:"));
        cli_show_list(NULL, NULL, "    ", item->remaining);
    }
}

static void print_report(const withholding_report *report) {
    for (size_t i = 0; i < LD_BUF_COUNT(&report->items, withholding_item); i++)
        print_item(report, &LD_BUF_ITEMS(&report->items, withholding_item)[i]);
    if (!report->items.size)
        cli_print(LD_SPAN("nothing is withheld"));
    if (report->restored) {
        g_autofree char *line = g_strdup_printf("%" PRIu64 " source%s restored from kept bodies",
                                                report->restored, plural(report->restored));
        cli_print(ld_span_of(line));
    }
    if (report->is_undone && report->load_again->len) {
        cli_print(LD_SPAN("these sources have no kept body, so load or refresh them again:"));
        cli_show_list(NULL, NULL, "  ", report->load_again);
    }
    if (report->is_undone && report->reverted->len) {
        cli_print(LD_SPAN("these sources are reverted, so their statements come back with their "
                          "next version:"));
        cli_show_list(NULL, NULL, "  ", report->reverted);
    }
}

static int run(const cli_context *context) {
    ld_error error;
    bool lists = !context->argument_count && !property_option && !undo_option;
    store_mode mode = lists || undo_option ? STORE_READ : withholding_mode(context->store);
    g_autoptr(store) target = store_open(context->data, context->store, mode, &error);
    withholding_request asked = {.data = context->data,
                                 .settings = context->settings,
                                 .target = target,
                                 .stop = cli_stop_flag(),
                                 .records = (const char *const *)context->arguments,
                                 .properties = (const char *const *)property_option};
    withholding_action *act = undo_option ? withholding_undo : withholding_add;
    g_auto(withholding_report) report = {0};
    if (!target ||
        !(lists ? withholding_list(target, &report, &error) : act(&asked, &report, &error)))
        return cli_report(&error);
    if (context->json) {
        g_auto(ld_buf) out = {0};
        g_autoptr(ld_json) json = ld_json_new(&out);
        withholding_json(&report, json);
        cli_print(ld_buf_span(&out));
    } else {
        print_report(&report);
    }
    index_options limits = index_options_from(context->settings);
    limits.stop = asked.stop;
    return lists || index_upkeep(target, INDEX_UPKEEP_ALL, &limits, &error) ? CLI_DONE
                                                                            : cli_report(&error);
}

const cli_command cli_withhold = {
    .name = "withhold",
    .arguments = "[IRI...]",
    .summary = "Take records or properties down and keep them out, or list those that are",
    .most_arguments = -1,
    .reports = true,
    .needs_data = true,
    .options = options,
    .run = run,
};
