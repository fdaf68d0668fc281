/* Serves the owner's IRIs at their own paths. */
#include "searchd/publish/graph.h"
#include "searchd/publish/locate.h"
#include "searchd/publish/page.h"
#include "searchd/publish/publish.h"
#include "searchd/reading.h"

#include "base/url.h"

enum {
    AS_PAGE = -1
};

/* The last two stand for N-Triples and JSON-LD. */
static const char *const types[] = {"text/html", LD_RDF_SYNTAXES(LD_RDF_LISTED_TYPE) "text/plain",
                                    HTTP_JSON, NULL};

/* The path and query, as the public wrote them; NULL if they are not under the base. A proxy may
 * have taken the path of `public_url` off. */
static const char *public_target(http_request *request, const publication *owner) {
    const char *target = http_target(request);
    if (publication_covers(owner, target))
        return target;
    ld_span base_url = ld_span_of(http_base_url(request));
    g_autofree char *whole =
        g_strconcat(base_url.data + ld_url_origin(base_url).size, target, NULL);
    return publication_covers(owner, whole)
               ? ld_arena_copy(http_arena(request), ld_span_of(whole)).data
               : NULL;
}

/* Whether Accept likes a document better than anything that the route gives. */
static bool prefers_document(http_request *request, const http_route *rival) {
    g_autofree char *offered = g_strconcat(rival->outcomes->types ? rival->outcomes->types : "",
                                           " text/html" LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE), NULL);
    g_auto(GStrv) all = g_strsplit(offered, " ", -1);
    return http_preferred_type(request, (const char *const *)all) >=
           (int)g_strv_length(all) - 1 - LD_RDF_SYNTAX_COUNT;
}

static bool has_document(http_request *request, const publication *owner, const char *target) {
    if (!http_may_read(request, owner->store))
        return false;
    g_autoptr(store) held = store_open(http_data_folder(request), owner->store, STORE_READ, NULL);
    g_autoptr(backend) data = held ? backend_open_local(held, NULL) : NULL;
    if (!data)
        return false;
    g_auto(ld_arena) memory = {0};
    g_auto(session) access;
    session_open(&access, http_query_context(request), data, &memory);
    return locate_document(&access, owner, ld_span_of(target)).count;
}

/* Where an IRI has a route's path, programs that use the route must go on working, whatever the
 * data says. So the IRI wins only if it is stored, and Accept asks for what the route lacks. */
bool publish_takes_over(http_request *request, const http_route *rival) {
    const publication *owner = http_publication(request);
    const char *target = owner ? public_target(request, owner) : NULL;
    if (!target || !rival)
        return target;
    return !rival->is_for_publication &&
           (http_is_on_own_host(request) || prefers_document(request, rival)) &&
           has_document(request, owner, target);
}

/* Takes a last parameter `format` off the target, if it names a syntax. */
static bool take_format(ld_span *target, int *syntax) {
    const char *last = g_strrstr(target->data, "format=");
    ld_rdf_syntax named;
    if (!last || !strchr("?&", last[-1]) || !memchr(target->data, '?', last - target->data) ||
        !ld_rdf_syntax_named(last + strlen("format="), &named, NULL))
        return false;
    target->size = last - 1 - target->data;
    *syntax = (int)named;
    return true;
}

static bool choose_syntax(http_request *request, int *syntax, ld_error *error) {
    int chosen = http_negotiate(request, types, error) - 1;
    *syntax = chosen < LD_RDF_SYNTAX_COUNT    ? chosen
              : chosen == LD_RDF_SYNTAX_COUNT ? LD_NTRIPLES
                                              : LD_JSONLD;
    return chosen >= AS_PAGE;
}

/* An IRI may have a query. Any other one, such as a newsletter adds to its links, is passed over.
 */
static tree_set find_subjects(session *access, const publication *owner, ld_span target,
                              int *syntax) {
    tree_set subjects = locate_document(access, owner, target);
    if (!subjects.count && take_format(&target, syntax))
        subjects = locate_document(access, owner, target);
    size_t path_size = strcspn(target.data, "?");
    if (!subjects.count && path_size < target.size)
        subjects = locate_document(access, owner, (ld_span){target.data, path_size});
    return subjects;
}

static bool send_rdf(http_request *request, session *access, tree_set subjects,
                     ld_rdf_syntax syntax, ld_error *error) {
    g_autoptr(ld_rdf_writer) writer = ld_rdf_writer_new(
        syntax, query_prefixes(access->context), http_reply(request, ld_rdf_media_type(syntax)));
    g_auto(graph_writer) graph;
    graph_writer_open(&graph, access, writer);
    graph_write_document(&graph, subjects);
    return ld_rdf_finish(writer, error) || http_refuse(request, 406, error, "%s", error->message);
}

static bool send_absence(http_request *request, const publication *owner, const char *target,
                         int syntax, ld_error *error) {
    const char *accept = http_header(request, "Accept");
    if (syntax == AS_PAGE && accept && strstr(accept, "text/html")) {
        page_send_absence(request);
        return true;
    }
    g_auto(ld_buf) path = {0};
    ld_url_put_escaped(&path, ld_span_of(target));
    return ld_fail(error, LD_NOT_FOUND,
                   "nothing is stated about %.*s%.500s, and it is no route; /openapi.json lists "
                   "those",
                   LD_SPAN_ARGS(owner->origin), ld_buf_text(&path));
}

bool publish_document(http_request *request, ld_error *error) {
    const publication *owner = http_publication(request);
    const char *target = public_target(request, owner);
    g_auto(publish_reading) reading = {0};
    if (!publish_open(&reading, request, error))
        return false;
    session *access = &reading.access;
    int syntax = AS_PAGE;
    tree_set subjects = find_subjects(access, owner, ld_span_of(target), &syntax);
    if (!session_finish(access, error) ||
        (syntax == AS_PAGE && !choose_syntax(request, &syntax, error)))
        return false;
    if (!subjects.count)
        return send_absence(request, owner, target, syntax, error);
    bool ok = syntax == AS_PAGE ? page_send(request, access, subjects, error)
                                : send_rdf(request, access, subjects, syntax, error);
    if (!ok || !session_finish(access, error))
        return false;
    http_validate_reply(request);
    return true;
}
