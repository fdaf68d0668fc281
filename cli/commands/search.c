#include "cli/search/asking.h"
#include "cli/search/show.h"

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

static bool answer_search(const cli_context *context, query_context *queries, backend *data,
                          const search_request *request, ld_buf *out, ld_error *error) {
    g_autoptr(search_answer) answer = search_run(queries, data, request, error);
    cli_answer_style style = {query_prefixes(queries), request->offset, wants_styles(),
                              !data->row_count};
    if (answer && context->json)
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
