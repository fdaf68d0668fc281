#include "quality/quality.h"
#include "base/log.h"
#include "base/prefixes.h"
#include "cli/command.h"
#include "importer/control/requests.h"

#include <inttypes.h>

enum {
    SHOWN_NAMESPACES = 5
};

static quality_request asked = {.limit = QUALITY_DEFAULT_LIMIT};

static const GOptionEntry options[] = {
    {"lang", 0, 0, G_OPTION_ARG_FILENAME, &asked.lang,
     "Also count the records that have no name in this language", "TAG"},
    {"namespace", 0, 0, G_OPTION_ARG_FILENAME, &asked.name_space,
     "The start of the store's own IRIs; else found from the data", "IRI"},
    {"check", 0, 0, G_OPTION_ARG_FILENAME, &asked.check,
     "List the records of unnamed, language, datatype, dangling or undefined", "NAME"},
    {"group", 0, 0, G_OPTION_ARG_FILENAME, &asked.group,
     "With a check, only the records of this class or property", "IRI"},
    {"limit", 0, 0, G_OPTION_ARG_INT64, &asked.limit, "Records, or groups of each check: 10", "N"},
    {"offset", 0, 0, G_OPTION_ARG_INT64, &asked.offset, "Records to skip", "N"},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
    const ld_prefixes *prefixes;
    ld_buf line;
} printer;

/* The data's own text must not steer the terminal. */
static void end_line(printer *self) {
    g_autofree char *text = ld_printable(ld_buf_span(&self->line));
    cli_print(ld_span_of(text));
    self->line.size = 0;
}

static void put_node(printer *self, ld_span node) {
    g_auto(ld_buf) scratch = {0};
    ld_buf_put_span(&self->line, ld_node_to_iri(node, &scratch));
}

static void put_term(printer *self, ld_span iri) {
    if (ld_prefix_of(self->prefixes, iri))
        ld_prefixes_shorten(self->prefixes, iri, &self->line);
    else
        put_node(self, iri);
}

static void put_value(printer *self, const ld_term *value) {
    if (!value->is_literal) {
        put_node(self, value->text);
        return;
    }
    ld_buf_printf(&self->line, "\"%.*s\"", LD_SPAN_ARGS(value->text));
    if (value->tag.size && !ld_tag_language(value->tag).size) {
        ld_buf_put_text(&self->line, "^^");
        put_term(self, value->tag);
    }
}

static void print_group(printer *self, quality_check check, const quality_group *group) {
    ld_buf_printf(&self->line, "%10" PRIu64 "  ", group->records);
    put_term(self, group->key);
    ld_buf_put_text(&self->line, "  such as ");
    if (check == QUALITY_DATATYPE || check == QUALITY_DANGLING)
        put_value(self, &group->fault.value);
    else
        put_node(self, group->example);
    end_line(self);
}

static void print_checked(printer *self, const char *what, const GArray *list, const char *none) {
    ld_buf_printf(&self->line, "  %s checked:%s", what, list->len ? "" : none);
    for (guint i = 0; i < MIN(list->len, SHOWN_NAMESPACES); i++)
        ld_buf_printf(&self->line, " %.*s", LD_SPAN_ARGS(g_array_index(list, ld_span, i)));
    if (list->len > SHOWN_NAMESPACES)
        ld_buf_printf(&self->line, " and %u more", list->len - SHOWN_NAMESPACES);
    end_line(self);
}

static void print_counts(printer *self, const quality_report *report) {
    ld_buf_printf(&self->line, "records examined: %" PRIu64, report->examined);
    end_line(self);
    for (quality_check check = 0; check < QUALITY_CHECK_COUNT; check++) {
        const quality_count *count = &report->counts[check];
        if (!quality_has_check(report, check))
            continue;
        end_line(self);
        ld_buf_printf(&self->line, "%s: %" PRIu64 " with %s", quality_check_name(check),
                      count->records, quality_check_title(check));
        if (count->parts)
            ld_buf_printf(&self->line, ", %" PRIu64 " of them parts of records", count->parts);
        end_line(self);
        for (size_t i = 0; i < count->group_count; i++)
            print_group(self, check, &count->groups[i]);
        if (count->group_total > count->group_count) {
            ld_buf_printf(&self->line, "%12sand %zu more", "",
                          count->group_total - count->group_count);
            end_line(self);
        }
        if (check == QUALITY_DANGLING)
            print_checked(self, "namespaces", report->namespaces, " none; --namespace names one");
        if (check == QUALITY_UNDEFINED)
            print_checked(self, "vocabularies", report->vocabularies,
                          " none, since none that it uses is loaded");
    }
    cli_print(LD_SPAN(
        "\nTo list the records of a count, add --check NAME, and --group IRI for one line."));
}

static void print_records(printer *self, const quality_report *report) {
    for (size_t i = 0; i < report->record_count; i++) {
        const quality_record *record = &report->records[i];
        put_node(self, record->node);
        if (record->owner.size) {
            ld_buf_put_text(&self->line, "  part of ");
            put_node(self, record->owner);
        }
        ld_buf_printf(&self->line, "  %.*s", LD_SPAN_ARGS(record->label));
        end_line(self);
        for (size_t at = 0; at < record->fault_count; at++) {
            ld_buf_put_text(&self->line, "    ");
            put_term(self, record->faults[at].property);
            ld_buf_put_byte(&self->line, ' ');
            put_value(self, &record->faults[at].value);
            end_line(self);
        }
    }
    ld_buf_printf(&self->line, "%zu of %" PRIu64 " with %s", report->record_count, report->total,
                  quality_check_title(report->listed));
    end_line(self);
}

static void print_report(const cli_context *context, query_context *queries,
                         const quality_report *report) {
    printer self = {query_prefixes(queries), {0}};
    if (context->json) {
        g_autofree char *url = g_strconcat("/quality?store=", context->store, NULL);
        g_autoptr(ld_json) json = ld_json_new(&self.line);
        quality_json(report, url, json);
        cli_print(ld_buf_span(&self.line));
    } else {
        (asked.check ? print_records : print_counts)(&self, report);
    }
    ld_buf_free(&self.line);
}

static int run(const cli_context *context) {
    ld_error error;
    const char *named = context->arguments[0];
    g_autoptr(query_context) queries = query_context_new(context->settings, &error);
    g_autoptr(store) target =
        queries ? store_open(context->data, context->store, STORE_READ, &error) : NULL;
    g_autofree char *source = target && named ? request_source_in(target, named, &error) : NULL;
    asked.source = source;
    g_autoptr(quality_report) report =
        target && (source || !named) ? quality_examine(queries, target, &asked, &error) : NULL;
    if (!report)
        return cli_report(&error);
    print_report(context, queries, report);
    return CLI_DONE;
}

const cli_command cli_quality = {
    .name = "quality",
    .arguments = "[SOURCE]",
    .summary = "Count or list records with missing names, bad values, dead links or unknown terms",
    .most_arguments = 1,
    .reports = true,
    .needs_data = true,
    .options = options,
    .run = run,
};
