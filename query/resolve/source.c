/* A reader without the token is shown sources without their folders and query strings. `source:`
 * takes them as they are shown, so a hit's source can be searched for, and a guess at the hidden
 * rest is never confirmed. */
#include "base/text.h"
#include "base/url.h"
#include "query/resolve/resolve.h"

#define FILE_ROOT "file:///"

typedef struct {
    resolution *query;
    ld_span wanted;
    struct {
        const tree_node **items;
        size_t count, capacity;
    } found;
} source_search;

static bool is_shown_as_wanted(const source_search *search, ld_span source) {
    const search_request *request = search->query->request;
    ld_buf *shown = &search->query->access->scratch;
    if (!request->put_source)
        return ld_span_equal(source, search->wanted);
    shown->size = 0;
    request->put_source(request->source_context, source, shown);
    return ld_span_equal(ld_buf_span(shown), search->wanted);
}

static void add_source(source_search *search, ld_span source) {
    session *access = search->query->access;
    tree_node *stated = session_text(access, TREE_SOURCE, source);
    if (session_any(access, (backend_match){stated, 0}))
        *LIST_PUSH(access->arena, &search->found) = stated;
}

static bool consider_hidden(void *context, ld_span node, G_GNUC_UNUSED uint64_t links,
                            G_GNUC_UNUSED ld_buf *skip_to) {
    source_search *search = context;
    if (is_shown_as_wanted(search, node))
        add_source(search, node);
    return session_count_node(search->query->access);
}

static void find_sources(source_search *search, ld_span url) {
    session *access = search->query->access;
    search->wanted = url;
    if (is_shown_as_wanted(search, url))
        add_source(search, url);
    if (!search->query->request->put_source)
        return;
    ld_span name = url;
    bool is_bare_file =
        ld_span_take(&name, LD_SPAN(FILE_ROOT)) && !memchr(name.data, '/', name.size);
    ld_span start = is_bare_file ? LD_SPAN(FILE_ROOT) : session_printf(access, "%s?", url.data);
    session_terms(access, BACKEND_NODES, start, consider_hidden, search);
}

const tree_node *resolve_source(resolution *self, ld_span url) {
    source_search search = {.query = self};
    url = ld_arena_copy(self->access->arena, url);
    find_sources(&search, url);
    g_autofree char *usual = ld_url_source(url.data, NULL);
    if (usual && strcmp(usual, url.data) != 0)
        find_sources(&search, ld_span_of(usual));
    return session_combine(self->access, TREE_OR, search.found.items, search.found.count);
}
