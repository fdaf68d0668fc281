#include "query/vocabulary/view.h"
#include "searchd/reading.h"
#include "searchd/views.h"

static bool send_view(http_request *request, const search_parameter *parameters, view_maker *make,
                      ld_error *error) {
    search_request asked;
    if (!http_search_request(request, parameters, &asked, error))
        return false;
    g_autoptr(backend) data = http_open_backend(request, error);
    g_autoptr(vocabulary_view) view =
        data ? make(http_query_context(request), data, &asked, error) : NULL;
    if (!view)
        return false;
    ld_json *json = http_reply_json(request);
    ld_json_object(json, NULL);
    view_json(view, json);
    ld_json_end_object(json);
    return true;
}

static bool show_term(http_request *request, ld_error *error) {
    return send_view(request, term_parameters, view_term, error);
}

static bool show_document(http_request *request, ld_error *error) {
    return send_view(request, document_parameters, view_document, error);
}

static void declare_term(GArray *parameters) {
    http_declare_search(parameters, term_parameters);
}

static void declare_document(GArray *parameters) {
    http_declare_search(parameters, document_parameters);
}

static const http_outcome term_outcomes[] = {
    {200, "The class or property.", HTTP_JSON,
     "{iri:string label:string kind:string description?:string namespace?:string uses:integer "
     "defined_in" HTTP_VIEW_LIST "broader" HTTP_VIEW_LIST "narrower" HTTP_VIEW_LIST
     "domain_of?" HTTP_VIEW_LIST "domain?" HTTP_VIEW_LIST "range?" HTTP_VIEW_LIST
     "used_with" HTTP_VIEW_LIST "used_by" HTTP_VIEW_LIST "subjects:integer sampled:integer}"},
    {0}};

static const http_outcome document_outcomes[] = {
    {200, "The document.", HTTP_JSON,
     "{iri:string label:string kind:string namespace?:string namesakes?:integer "
     "namespaces" HTTP_VIEW_LIST "classes" HTTP_VIEW_LIST "properties" HTTP_VIEW_LIST
     "defines" HTTP_VIEW_LIST "used_by" HTTP_VIEW_LIST "statements:integer}"},
    {0}};

const http_route http_routes_vocabulary[] = {
    {.method = "GET",
     .path = "/term",
     .summary = "Describe a class or property, and who uses it",
     .declare_parameters = declare_term,
     .outcomes = term_outcomes,
     .handle = show_term},
    {.method = "GET",
     .path = "/document",
     .summary = "Describe what a source uses and defines",
     .declare_parameters = declare_document,
     .outcomes = document_outcomes,
     .handle = show_document},
    {0},
};
