#include "query/suggest.h"
#include "searchd/reading.h"

static bool suggest(http_request *request, ld_error *error) {
    search_request asked;
    if (!http_search_request(request, suggest_parameters, &asked, error))
        return false;
    g_autoptr(backend) data = http_open_backend(request, error);
    g_autoptr(suggest_answer) answer =
        data ? suggest_run(http_query_context(request), data, &asked, error) : NULL;
    if (answer)
        suggest_answer_json(answer, http_reply(request, HTTP_JSON));
    return answer != NULL;
}

static void declare_parameters(GArray *parameters) {
    http_declare_search(parameters, suggest_parameters);
}

static const http_outcome outcomes[] = {
    {200, "Completions, best first.", HTTP_JSON,
     "{suggestions:[{text:string kind:string iri:string query:string read_as?:string}] "
     "notes?:[string]}"},
    {0}};

const http_route http_routes_suggest[] = {
    {.method = "GET",
     .path = "/suggest",
     .summary = "Complete a name, a property or a type",
     .declare_parameters = declare_parameters,
     .outcomes = outcomes,
     .needs_no_store = true,
     .handle = suggest},
    {0},
};
