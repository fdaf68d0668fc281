#include "base/files.h"
#include "base/log.h"
#include "cli/search/asking.h"
#include "cli/search/show.h"
#include "query/table/table.h"

#include <unistd.h>

static cli_query_options options;

__attribute__((constructor)) static void declare_options(void) {
    cli_query_options_declare(&options, search_parameters);
}

static bool wants_styles(void) {
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool print_table(query_context *queries, backend *data, const search_request *request,
                        ld_error *error) {
    g_autoptr(search_table) table = search_table_open(queries, data, request, error);
    if (table && search_table_relaxed(table).size)
        ld_warn("these are the hits for: %.*s", LD_SPAN_ARGS(search_table_relaxed(table)));
    tree_set notes = table ? search_table_notes(table) : (tree_set){0};
    for (size_t i = 0; i < notes.count; i++)
        ld_warn("%.*s", LD_SPAN_ARGS(notes.items[i]));
    g_auto(ld_buf) lines = {0};
    for (bool more = true; table && more; lines.size = 0)
        if (!search_table_next(table, &lines, &more, error) ||
            !ld_write_all(STDOUT_FILENO, ld_buf_span(&lines), "the table", error))
            return false;
    return table;
}

static bool answer_search(const cli_context *context, query_context *queries, backend *data,
                          const search_request *request, ld_buf *out, ld_error *error) {
    if (search_format_is_table(request->format))
        return print_table(queries, data, request, error);
    if (request->format == SEARCH_AS_SPARQL)
        return search_as_sparql(queries, data, request, out, error);
    g_autoptr(search_answer) answer = search_run(queries, data, request, error);
    cli_answer_style style = {query_prefixes(queries), request->offset, wants_styles(),
                              data->row_count ? NULL : context->data};
    if (answer && (context->json || cli_query_option(&options, "format")))
        search_answer_json(answer, out);
    else if (answer)
        cli_show_answer(answer, &style, out);
    return answer;
}

static int run(const cli_context *context) {
    return cli_ask(context, &options, answer_search);
}

const cli_command cli_search = {
    .name = "search",
    .arguments = "QUERY",
    .summary = "Find entities, as in: lodeseek search '(type:building) (floors>150)'",
    .least_arguments = 0,
    .most_arguments = -1,
    .reports = true,
    .options = options.entries,
    .run = run,
};
