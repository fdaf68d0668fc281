#include "query/search.h"
#include "searchd/reading.h"

#define FACTS_SHAPE                                                                                \
    "[{property:string property_label:string value:string label?:string language?:string "         \
    "datatype?:string inverse?:boolean}]"

static bool search(http_request *request, ld_error *error) {
    search_request asked;
    if (!http_search_request(request, search_parameters, &asked, error))
        return false;
    g_autoptr(backend) data = http_open_backend(request, error);
    g_autoptr(search_answer) answer =
        data ? search_run(http_query_context(request), data, &asked, error) : NULL;
    if (answer)
        search_answer_json(answer, http_reply(request, HTTP_JSON));
    return answer != NULL;
}

static void declare_parameters(GArray *parameters) {
    http_declare_search(parameters, search_parameters);
}

static const http_outcome outcomes[] = {
    {200, "A page of hits.", HTTP_JSON,
     "{query:string relaxed?:string total:integer total_exact:boolean took_ms:number "
     "understood:[{clause:string properties:[string] classes?:[string] class_count?:integer "
     "suggestions?:[string] note?:string labels:{*:string}}] "
     "hits:[{iri:string label:string score:number types:[" HTTP_NAMED_SHAPE "] snippet:string "
     "highlights:[[integer]] sources:[string] matched:" FACTS_SHAPE " same_as?:[" HTTP_NAMED_SHAPE
     "]}] "
     "facets?:{*:[{value:string label:string count:integer clause:string}]} "
     "entity?:{iri:string label:string facts:" FACTS_SHAPE " related:" FACTS_SHAPE
     " others:[{iri:string label:string type?:" HTTP_NAMED_SHAPE "}]}}"},
    {0}};

const http_route http_routes_search[] = {
    {.method = "GET",
     .path = "/search",
     .summary = "Rank the entities that match a query",
     .declare_parameters = declare_parameters,
     .outcomes = outcomes,
     .handle = search},
    {0},
};
