#include "base/log.h"
#include "base/times.h"
#include "cli/command.h"
#include "importer/control/preview.h"
#include "importer/control/reports.h"
#include "importer/control/requests.h"
#include "importer/control/schedules.h"

#include <inttypes.h>
#include <stdio.h>

static char *url;
static char *prefix, *contains, *state;
static gboolean troubled_first, held;
static int limit = 1000;
static int offset;

static const GOptionEntry options[] = {
    {"url", 0, 0, G_OPTION_ARG_STRING, &url, "Only this source, with its history", "SOURCE"},
    {"prefix", 0, 0, G_OPTION_ARG_STRING, &prefix, "Only sources that start so", "URL"},
    {"contains", 0, 0, G_OPTION_ARG_STRING, &contains, "Only sources with this in their address",
     "TEXT"},
    {"state", 0, 0, G_OPTION_ARG_STRING, &state, "Only " SOURCES_STATES " ones", "STATE"},
    {"troubled-first", 0, 0, G_OPTION_ARG_NONE, &troubled_first,
     "List held and failing sources first", NULL},
    {"held", 0, 0, G_OPTION_ARG_NONE, &held,
     "Show what the source's held change would take and bring", NULL},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "How many to list (1000)", "N"},
    {"offset", 0, 0, G_OPTION_ARG_INT, &offset, "How many to skip", "N"},
    G_OPTION_ENTRY_NULL,
};

static void print_event(const history_event *event) {
    printf("  %s  %-9s  %" PRId64 " bytes, %" PRId64 " statements, +%" PRId64 " -%" PRId64,
           ld_format_time(event->time_us / 1000).text, history_result_name(event->result),
           event->bytes, event->quads, event->added, event->removed);
    g_autofree char *message = ld_printable(ld_span_of(event->message));
    printf("%s%s\n", *message ? ": " : "", message);
}

static void print_source(void *context, const char *source, const store_source *stored,
                         const source_record *record) {
    const sources_page *page = context;
    g_autofree char *name = ld_printable(ld_span_of(source));
    printf("%12" PRIu64 "  %-20s  %s", stored->quads,
           stored->updated_us ? ld_format_time(stored->updated_us / 1000).text : "not stored",
           name);
    if (record->every_ms)
        printf("  every %s", ld_format_duration(record->every_ms).text);
    g_autofree char *at = schedule_format_at(record->every_ms ? record->at : 0);
    if (at)
        printf(" at %s", at);
    if (stored->reverted)
        printf("  REVERTED");
    if (stored->incomplete)
        printf("  INCOMPLETE");
    puts(record->stale ? "  STALE" : "");
    /* In a list, the last fetch says why a source is stale. */
    size_t shown = page->url ? record->event_count : record->stale && record->event_count;
    for (size_t i = 0; i < shown; i++)
        print_event(&record->events[i]);
}

static bool print_table(store *target, sources_page *page, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    if (!txn)
        return false;
    size_t total = sources_visit(txn, page, print_source, page);
    if (!catalog_check(txn, error))
        return false;
    if (!total && page->url)
        return ld_fail(error, LD_NOT_FOUND, "there is no source %s", page->url);
    if (!total)
        ld_log("there are no sources");
    else if (total > page->offset + page->limit)
        ld_log("there are %zu; for more, add --offset %zu", total, page->offset + page->limit);
    return true;
}

static void print_difference(const char *verb, const char *sign, const json_t *side) {
    printf("statements that would %s: %" JSON_INTEGER_FORMAT "\n", verb,
           json_integer_value(json_object_get(side, "statements")));
    const json_t *examples = json_object_get(side, "examples");
    for (size_t i = 0; i < json_array_size(examples); i++) {
        const char *iri = "", *property = "", *value = "";
        json_unpack(json_array_get(examples, i), "{s:s,s:s,s:s}", "iri", &iri, "property_label",
                    &property, "value", &value);
        g_autofree char *line = g_strdup_printf("<%s>  %s  %s", iri, property, value);
        g_autofree char *shown = ld_printable(ld_span_of(line));
        printf("  %s %s\n", sign, shown);
    }
}

static bool print_held(const cli_context *context, store *target, const char *source,
                       ld_error *error) {
    if (!source)
        return ld_fail(error, LD_USAGE, "--held needs a source; --state held lists them");
    g_autoptr(query_context) queries = query_context_new(context->settings, error);
    preview_request asked = {context->data, context->settings, target, source, .queries = queries};
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    if (!queries || !preview_held(&asked, json, error))
        return false;
    if (context->json) {
        cli_print(ld_buf_span(&out));
        return true;
    }
    json_auto_t *preview = ld_json_read(ld_buf_span(&out), JSON_ALLOW_NUL, NULL);
    print_difference("go", "-", json_object_get(preview, "would_go"));
    print_difference("come", "+", json_object_get(preview, "would_come"));
    ld_log("to commit it: lodeseek jobs accept %s",
           json_string_value(json_object_get(preview, "job")));
    return true;
}

static bool show(const cli_context *context, ld_error *error) {
    if (limit < 1 || offset < 0)
        return ld_fail(error, LD_USAGE, "--limit must be at least 1, and --offset at least 0");
    const char *typed = url ? url : context->arguments[0];
    g_autofree char *source = typed ? request_source_named(typed, error) : NULL;
    if ((typed && !source) || !sources_check_state(state, error))
        return false;
    g_autoptr(store) target = store_open(context->data, context->store, STORE_READ, error);
    if (!target)
        return false;
    if (held)
        return print_held(context, target, source, error);
    sources_page page = {source, (size_t)offset, (size_t)limit, false,
                         prefix, contains,       state,         troubled_first};
    if (!context->json)
        return print_table(target, &page, error);
    g_auto(ld_buf) out = {0};
    if (!report_sources(target, &page, &out, error))
        return false;
    cli_print(ld_buf_span(&out));
    return true;
}

static int run(const cli_context *context) {
    ld_error error;
    return show(context, &error) ? CLI_DONE : cli_report(&error);
}

const cli_command cli_sources = {
    .name = "sources",
    .arguments = "[SOURCE]",
    .summary = "List a store's sources, or show one with its history",
    .most_arguments = 1,
    .reports = true,
    .options = options,
    .needs_data = true,
    .run = run,
};
