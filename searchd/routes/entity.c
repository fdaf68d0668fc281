#include "query/entity/view.h"
#include "searchd/reading.h"

/* Statements of parts nest further, in the same form. */
#define STATEMENT_SHAPE                                                                            \
    "{property:string property_label:string kind:string value:string label?:string "               \
    "language?:string direction?:string datatype?:string triple?:{*:any} sources:[string] "        \
    "graphs?:[string] statements?:[{*:any}] annotations?:[{*:any}] "                               \
    "more?:boolean}"
#define LINK_SHAPE                                                                                 \
    "{iri:string label:string property:string property_label:string part_of?:" HTTP_NAMED_SHAPE    \
    " inverse?:boolean}"

static bool read_request(http_request *request, entity_request *asked, ld_error *error) {
    static const char *const types[] = {HTTP_JSON, LD_RDF_SYNTAXES(LD_RDF_LISTED_TYPE) NULL};
    *asked = (entity_request){.languages = http_languages(request),
                              .put_source = http_put_source,
                              .source_context = request};
    int chosen = http_text(request, "format") ? 0 : http_negotiate(request, types, error);
    if (chosen < 0)
        return false;
    asked->as_rdf = chosen > 0;
    asked->syntax = MAX(chosen - 1, 0);
    for (const entity_parameter *known = entity_parameters; known->name; known++) {
        const char *value = http_text(request, known->name);
        if (value && !entity_request_set(asked, known->name, value, error))
            return false;
    }
    return true;
}

static void put_escaped(ld_buf *url, const char *name, const char *value) {
    g_autofree char *escaped = g_uri_escape_string(value, NULL, false);
    ld_buf_printf(url, "&%s=%s", name, escaped);
}

/* RDF has no place for paging, so a header leads to whatever is left of statements and links. */
static void add_next_link(http_request *request, const entity_view *view) {
    if (!view->next_offset && !view->links_next.size)
        return;
    g_auto(ld_buf) link = {0};
    ld_buf_printf(&link, "<%s/entity?offset=%zu", http_base_url(request),
                  view->next_offset ? view->next_offset : view->statement_count);
    static const char *const kept[] = {"store", "iri", "format", "limit", "link_property", "links"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept) - !view->links_next.size; i++)
        if (http_text(request, kept[i]))
            put_escaped(&link, kept[i], http_text(request, kept[i]));
    if (view->links_next.size)
        put_escaped(&link, "links_after", view->links_next.data);
    ld_buf_put_text(&link, ">; rel=\"next\"");
    http_add_header(request, "Link", ld_buf_text(&link));
}

static bool describe(http_request *request, ld_error *error) {
    entity_request asked;
    g_autoptr(backend) data =
        read_request(request, &asked, error) ? http_open_backend(request, error) : NULL;
    query_context *context = http_query_context(request);
    g_autoptr(entity_view) view = data ? entity_describe(context, data, &asked, error) : NULL;
    if (!view)
        return false;
    if (!asked.as_rdf) {
        entity_view_json(view, http_reply(request, HTTP_JSON));
        return true;
    }
    add_next_link(request, view);
    return entity_view_rdf(view, asked.syntax, query_prefixes(context),
                           http_reply(request, ld_rdf_media_type(asked.syntax)), error) ||
           http_refuse(request, 406, error, "%s", error->message);
}

static void declare_parameters(GArray *parameters) {
    for (const entity_parameter *known = entity_parameters; known->name; known++)
        http_declare(parameters, known->name, known->value_name, known->help);
}

static const http_outcome outcomes[] = {
    {200, "The entity. For RDF, a Link header leads to the next page.",
     HTTP_JSON LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE),
     "{iri:string label:string kind:string description?:string image?:string "
     "part_of?:" HTTP_NAMED_SHAPE " facts:" HTTP_FACTS_SHAPE " types:[" HTTP_NAMED_SHAPE "] "
     "broader:[[" HTTP_NAMED_SHAPE "]] narrower_count:integer "
     "narrower:[{iri:string label:string narrower_count:integer}] narrower_next?:integer "
     "hierarchy_cut?:boolean "
     "statement_count:integer statements:[" STATEMENT_SHAPE "] next_offset?:integer "
     "link_count:integer link_property_count:integer "
     "link_counts:[{property:string property_label:string count:integer}] "
     "links:[" LINK_SHAPE "] links_next?:string related:[" LINK_SHAPE "] uses?:integer}"},
    {0}};

const http_route http_routes_entity[] = {
    {.method = "GET",
     .path = "/entity",
     .summary = "Describe one entity",
     .details =
         "It gives the main facts, the statements with their sources and those of its parts, "
         "and what links to it.",
     .declare_parameters = declare_parameters,
     .outcomes = outcomes,
     .needs_no_store = true,
     .handle = describe},
    {0},
};
