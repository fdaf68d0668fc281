#include "importer/service/requests.h"
#include "searchd/graphs/graphs.h"
#include "store/sources.h"

char *graphs_named_source(http_request *request, ld_error *error) {
    const char *graph = http_text(request, "graph");
    if (!graph == !http_number(request, "default", false)) {
        ld_fail(error, LD_USAGE, "name one graph, by ?graph=IRI or ?default");
        return NULL;
    }
    if (!graph)
        return g_strdup(GRAPHS_DEFAULT);
    if (!g_uri_peek_scheme(graph)) {
        ld_fail(error, LD_USAGE, "graph: expected an absolute IRI");
        return NULL;
    }
    /* Unlike a URL that is fetched it keeps its fragment, or g#a would replace g#b. */
    g_autofree char *source = request_source_named(graph, error);
    g_autofree char *fragment =
        g_uri_escape_string(graph + strcspn(graph, "#"), "#%!$&'()*+,;=:/?@", true);
    return source ? g_strconcat(source, fragment, NULL) : NULL;
}

bool graphs_has_source(store *target, const char *source, bool *found, ld_error *error) {
    g_autoptr(catalog_txn) txn = catalog_read(target, error);
    store_source stored;
    *found = txn && store_source_get(txn, ld_span_of(source), &stored) && !stored.removed;
    return txn && catalog_check(txn, error);
}
