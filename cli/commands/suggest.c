#include "query/suggest.h"
#include "base/log.h"
#include "cli/search/asking.h"

static cli_query_options options;

__attribute__((constructor)) static void declare_options(void) {
    cli_query_options_declare(&options, suggest_parameters);
}

static bool answer_suggest(const cli_context *context, query_context *queries, backend *data,
                           const search_request *request, ld_buf *out, ld_error *error) {
    g_autoptr(suggest_answer) answer = suggest_run(queries, data, request, error);
    if (answer && context->json)
        suggest_answer_json(answer, out);
    else if (answer && answer->note.size)
        ld_warn("%s", answer->note.data);
    for (size_t i = 0; answer && !context->json && i < answer->count; i++) {
        g_autofree char *query = ld_printable(answer->suggestions[i].query);
        const suggestion *next = &answer->suggestions[i];
        g_autofree char *meant = ld_printable(next->read_as.size ? next->read_as : next->iri);
        ld_buf_printf(out, "%s\t%s\t%s\n", query, next->kind, meant);
    }
    return answer;
}

static int run(const cli_context *context) {
    return cli_ask(context, &options, answer_suggest);
}

const cli_command cli_suggest = {
    .name = "suggest",
    .arguments = "TEXT",
    .summary = "Complete a name, a property or a type",
    .least_arguments = 1,
    .most_arguments = -1,
    .reports = true,
    .options = options.entries,
    .run = run,
};
