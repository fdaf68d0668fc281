#include "base/damage.h"
#include "base/files.h"
#include "base/json.h"
#include "cli/search/rows.h"
#include "cli/services/job_output.h"
#include "cluster/backend.h"
#include "importer/control/requests.h"
#include "importer/update/update.h"
#include "index/upkeep.h"
#include "sparql/output/output.h"

#include <inttypes.h>
#include <unistd.h>

static char *format;
static gboolean explains;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_STRING, &format,
     "table, json, xml, csv or tsv; for a graph, an RDF syntax", "NAME"},
    {"explain", 0, 0, G_OPTION_ARG_NONE, &explains,
     "Run the query, and show its plan with estimated and real rows", NULL},
    G_OPTION_ENTRY_NULL,
};

/* Any SPARQL has a space or a brace, so a mistyped file name is not taken for it. */
static char *read_text(const char *argument, ld_error *error) {
    if (strcmp(argument, "-") == 0)
        return ld_read_text("/dev/stdin", error);
    if (!strpbrk(argument, " \t\n{<") || g_file_test(argument, G_FILE_TEST_EXISTS))
        return ld_read_text(argument, error);
    if (g_utf8_validate(argument, -1, NULL))
        return g_strdup(argument);
    ld_fail(error, LD_USAGE, "the query is not UTF-8 text");
    return NULL;
}

static bool print(const ld_buf *text, ld_error *error) {
    return ld_damage_check(error) &&
           ld_write_all(STDOUT_FILENO, ld_buf_span(text), "the results", error);
}

static bool print_results(const sparql_query *query, sparql_results *results,
                          const sparql_style *style, ld_error *error) {
    g_autoptr(sparql_output) output = sparql_output_new(query, results, style);
    g_auto(ld_buf) piece = {0};
    for (bool more = true; more; piece.size = 0)
        if (!sparql_output_next(output, &piece, &more, error) || !print(&piece, error))
            return false;
    return true;
}

static bool print_plan(const cli_context *context, const sparql_query *query,
                       sparql_results *results, ld_error *error) {
    g_auto(ld_buf) plan = {0};
    if (!sparql_output_plan(query, results, &plan, error))
        return false;
    if (!context->json)
        return print(&plan, error);
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    ld_json_object(json, NULL);
    ld_json_span(json, "plan", ld_buf_span(&plan));
    ld_json_end_object(json);
    ld_buf_put_byte(&out, '\n');
    return print(&out, error);
}

static bool wants_table(const cli_context *context, const sparql_query *query) {
    if (sparql_gives_graph(query))
        return false;
    return format
               ? strcmp(format, "table") == 0
               : !context->json && (isatty(STDOUT_FILENO) || sparql_form_of(query) == SPARQL_ASK);
}

static bool answer(const cli_context *context, const sparql_query *query, sparql_reader *reader,
                   ld_error *error) {
    sparql_style style = {context->json ? SPARQL_JSON : SPARQL_TSV,
                          context->json ? LD_JSONLD : LD_TURTLE, query_prefixes(reader->queries)};
    bool as_table = wants_table(context, query);
    if ((format && !as_table && !sparql_style_named(query, format, &style, error)) ||
        !store_find_data(context->data, error))
        return false;
    g_autoptr(store) source = store_open(context->data, context->store, STORE_READ, error);
    STORE_SNAPSHOT snapshot = source ? scan_snapshot_take(source, error) : NULL;
    g_autoptr(sparql_results) results =
        snapshot ? sparql_reader_run(reader, query, snapshot, error) : NULL;
    if (!results)
        return false;
    if (explains)
        return print_plan(context, query, results, error);
    return as_table ? cli_show_rows(query, results, style.prefixes, error)
                    : print_results(query, results, &style, error);
}

static void print_counts(const cli_context *context, editor_counts counts) {
    g_auto(ld_buf) out = {0};
    g_autoptr(ld_json) json = ld_json_new(&out);
    if (context->json) {
        ld_json_object(json, NULL);
        ld_json_int(json, "added", (int64_t)counts.added);
        ld_json_int(json, "removed", (int64_t)counts.removed);
        ld_json_end_object(json);
    } else {
        ld_buf_printf(&out, "%" PRIu64 " added, %" PRIu64 " removed", counts.added, counts.removed);
    }
    cli_print(ld_buf_span(&out));
}

static bool change(const cli_context *context, const sparql_query *update,
                   const sparql_reader *reader, ld_error *error) {
    g_autoptr(store) target = store_open(context->data, context->store, STORE_CREATE, error);
    update_options asked = {.reader = *reader, .writing = index_options_from(context->settings)};
    editor_counts counts = {0};
    if (!target || !update_run(target, update, &asked, &counts, error))
        return false;
    print_counts(context, counts);
    return index_upkeep(target, INDEX_UPKEEP_ALL, &asked.writing, error) ||
           ld_fail(error, error->status, "the update is made, but not merged and ranked: %s",
                   error->message);
}

static bool submit_load(const cli_context *context, queue *connection, const void *request,
                        queue_jobs *jobs, ld_error *error) {
    const update_load *load = request;
    refresh_request asked = {.store = context->store,
                             .urls = (const char *[]){load->url},
                             .url_count = 1,
                             .source = load->source};
    g_autoptr(store) target = store_open(context->data, context->store, STORE_CREATE, error);
    return target && update_check_load(target, load, error) &&
           request_refresh(connection, &asked, jobs, error);
}

static sparql_query *parse(const cli_context *context, query_context *queries, ld_error *error) {
    if (cluster_answers_searches(context->settings)) {
        ld_fail(error, LD_USAGE,
                "SPARQL needs the data folder, and these settings search a cluster");
        return NULL;
    }
    g_autofree char *text = read_text(context->arguments[0], error);
    return text ? sparql_parse(ld_span_of(text), LD_SPAN(""), query_prefixes(queries), error)
                : NULL;
}

static int run(const cli_context *context) {
    ld_error error;
    g_autoptr(query_context) queries = query_context_new(context->settings, &error);
    g_autoptr(sparql_query) query = queries ? parse(context, queries, &error) : NULL;
    if (!query)
        return cli_report(&error);
    sparql_reader reader = {.queries = queries, .search = search_request_default()};
    if (sparql_form_of(query) != SPARQL_UPDATE)
        return answer(context, query, &reader, &error) ? CLI_DONE : cli_report(&error);
    if (explains) {
        ld_fail(&error, LD_USAGE, "--explain takes a query, and not an update");
        return cli_report(&error);
    }
    g_auto(update_load) load = {0};
    update_find_load(query, &load);
    if (!load.url)
        return change(context, query, &reader, &error) ? CLI_DONE : cli_report(&error);
    int status = cli_run_jobs(context, submit_load, &load, true);
    return load.is_silent && !*cli_stop_flag() ? CLI_DONE : status;
}

const cli_command cli_sparql = {
    .name = "sparql",
    .arguments = "QUERY|FILE",
    .summary = "Run a SPARQL query or update",
    .least_arguments = 1,
    .most_arguments = 1,
    .reports = true,
    .options = options,
    .run = run,
};
