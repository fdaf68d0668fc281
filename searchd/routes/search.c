#include "query/search.h"
#include "query/table/table.h"
#include "searchd/reading.h"

enum {
    NOTES_BYTES = 1000 /* so that, escaped, they fit in the headers that a proxy takes */
};

typedef struct {
    backend *data;
    search_table *table;
} table_stream;

static bool next_rows(void *context, ld_buf *out, bool *more, ld_error *error) {
    return search_table_next(((table_stream *)context)->table, out, more, error);
}

static void end_table(void *context) {
    table_stream *self = context;
    g_clear_pointer(&self->table, search_table_free);
    backend_close(self->data);
    g_free(self);
}

static void add_escaped(http_request *request, const char *header, ld_span text) {
    g_autofree char *escaped =
        text.size ? g_uri_escape_bytes((const guint8 *)text.data, text.size, NULL) : NULL;
    if (escaped)
        http_add_header(request, header, escaped);
}

static bool send_table(http_request *request, const search_request *asked, ld_error *error) {
    table_stream *self = g_new0(table_stream, 1);
    http_reply_stream(request, search_table_media_type(asked->format),
                      (http_stream){next_rows, end_table, self});
    if (asked->format == SEARCH_AS_CSV)
        http_add_header(request, "Content-Disposition", "attachment; filename=\"results.csv\"");
    self->data = http_open_backend(request, error);
    if (self->data)
        self->table = search_table_open(http_query_context(request), self->data, asked, error);
    if (!self->table)
        return false;
    add_escaped(request, "Relaxed-Query", search_table_relaxed(self->table));
    g_auto(ld_buf) notes = {0};
    tree_set all = search_table_notes(self->table);
    for (size_t i = 0; i < all.count && notes.size + all.items[i].size < NOTES_BYTES; i++)
        ld_buf_printf(&notes, "%s%.*s", i ? " " : "", LD_SPAN_ARGS(all.items[i]));
    add_escaped(request, "Search-Notes", ld_buf_span(&notes));
    return true;
}

static bool search(http_request *request, ld_error *error) {
    search_request asked;
    if (!http_search_request(request, search_parameters, &asked, error))
        return false;
    if (search_format_is_table(asked.format))
        return send_table(request, &asked, error);
    g_autoptr(backend) data = http_open_backend(request, error);
    if (!data)
        return false;
    if (asked.format == SEARCH_AS_SPARQL)
        return search_as_sparql(http_query_context(request), data, &asked,
                                http_reply(request, "text/plain"), error);
    g_autoptr(search_answer) answer = search_run(http_query_context(request), data, &asked, error);
    if (answer)
        search_answer_json(answer, http_reply(request, HTTP_JSON));
    return answer != NULL;
}

static void declare_parameters(GArray *parameters) {
    http_declare_search(parameters, search_parameters);
}

static const http_outcome outcomes[] = {
    {200, "A page of hits, a table, or SPARQL.",
     HTTP_JSON " text/csv application/jsonl application/geo+json text/plain",
     "{query:string kind?:string relaxed?:string read_as?:string sort?:string left_out?:string "
     "answer?:{entity:" HTTP_NAMED_SHAPE " property:" HTTP_NAMED_SHAPE " values:" HTTP_FACTS_SHAPE
     "} total:integer total_exact:boolean took_ms:number "
     "understood:[{clause:string properties:[string] classes?:[string] class_count?:integer "
     "suggestions?:[string] note?:string "
     "unread?:{values:integer values_exact:boolean clause:string} "
     "labels:{*:string}}] notes?:[string] "
     "hits:[{iri:string label:string location?:{lat:number long:number} distance_km?:number "
     "kind?:string uses?:integer documents?:integer "
     "statements?:integer terms?:integer users?:integer score:number types:[" HTTP_NAMED_SHAPE
     "] description?:string image?:string snippet:string "
     "highlights:[[integer]] sources:[string] matched:" HTTP_FACTS_SHAPE " facts?:" HTTP_FACTS_SHAPE
     " owner?:" HTTP_NAMED_SHAPE " same_as?:[" HTTP_NAMED_SHAPE "] "
     "explanation?:[{kind:string text:string points:number}] "
     "columns?:{*:[{value:string label?:string language?:string datatype?:string "
     "direction?:string}]}}] "
     "profile?:{sampled:integer properties:[{name:string label:string narrows:boolean}] "
     "roles:[string] languages:[string] has_places:boolean} "
     "facets?:{*:[{value:string label:string count:integer clause:string}]} "
     "entity?:{iri:string label:string facts:" HTTP_FACTS_SHAPE " related:" HTTP_FACTS_SHAPE
     " others:[{iri:string label:string type?:" HTTP_NAMED_SHAPE "}]}}"},
    {0}};

const http_route http_routes_search[] = {
    {.method = "GET",
     .path = "/search",
     .summary = "Rank the entities, terms or documents that match a query",
     .details =
         "The query is words, a question in plain words, or clauses in parentheses, and all must "
         "hold. Properties and types are named in words, or exactly: storm (type:painting) "
         "(creator:Remington) (date:1880..1889) (floors>150) (label=\"Winter\") (spouse:*) "
         "(author:<IRI>) (near:Rome within 50km) -(type:film). creator, date, place, subject and "
         "identifier work in every data model. In a path, / is a step and ^ goes backwards: "
         "(creator/birth date<1900). * matches everything.",
     .declare_parameters = declare_parameters,
     .outcomes = outcomes,
     .needs_no_store = true,
     .handle = search},
    {0},
};
