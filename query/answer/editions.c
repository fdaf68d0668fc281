/* An edition whose work matches too is no hit of its own, on any page: it is listed under the work.
 * Such editions are found before the search, and left out of it, so that totals and pages agree. */
#include "query/answer/answer.h"

/* Each of these rows is read. Beyond this many, only those on one page are folded. */
enum {
    MOST_EDITIONS = 5000
};

typedef struct {
    ld_arena *arena;
    backend_ref *items;
    size_t count, capacity;
} row_list;

static bool add_row(void *context, G_GNUC_UNUSED ld_span subject, backend_ref row) {
    row_list *list = context;
    *LIST_PUSH(list->arena, list) = row;
    return list->count <= MOST_EDITIONS;
}

static void add_links(session *access, backend_ref row, tree_set properties, edition_list *links) {
    backend_rows *rows = session_name_rows(access);
    if (!row_is_from_one_site(access, rows, row))
        return;
    rows->open(rows, row);
    ld_span edition = ld_arena_copy(access->arena, rows->subject(rows));
    uint32_t last = ROW_NO_NODE; /* several sources may state one link */
    for (row_statement read; rows->next(rows, &read) && read.property.flavour == ROW_STATED;) {
        if (read.object.is_literal || read.node == last ||
            !sorted_set_has(properties, read.property.text))
            continue;
        last = read.node;
        *LIST_PUSH(access->arena, links) =
            (work_edition){ld_arena_copy(access->arena, rows->node(rows, last)), edition};
    }
}

edition_list editions_among(const resolution *query) {
    session *access = query->access;
    edition_list links = {0};
    tree_set properties = properties_listed(access, LD_MODEL_VERSION_OF);
    if (!properties.count)
        return links;
    tree_node *editions = session_has(access, properties);
    editions->stated_only = true;
    row_list found = {.arena = access->arena};
    backend_match match = {SESSION_COMBINE(access, TREE_AND, query->tree, editions), query->hidden};
    session_each(access, match, add_row, &found);
    if (!found.count || found.count > MOST_EDITIONS)
        return links;
    for (size_t i = 0; i < found.count; i++)
        add_links(access, found.items[i], properties, &links);

    span_list works = {0};
    for (size_t i = 0; i < links.count; i++)
        span_list_add(&works, access->arena, links.items[i].work);
    /* Two records that are each an edition of the other must not both go. */
    match.tree = SESSION_COMBINE(access, TREE_AND, query->tree, session_not(access, editions),
                                 session_these(access, span_list_sorted(&works)));
    tree_set matching = session_subjects(access, match);
    edition_list folded = {.works = session_these(access, matching)};
    span_list hidden = {0};
    for (size_t i = 0; i < links.count; i++) {
        if (!sorted_set_has(matching, links.items[i].work))
            continue;
        *LIST_PUSH(access->arena, &folded) = links.items[i];
        span_list_add(&hidden, access->arena, links.items[i].edition);
    }
    folded.editions = session_these(access, span_list_sorted(&hidden));
    return folded;
}

uint64_t editions_folded_with(const resolution *query, const edition_list *links,
                              const tree_node *filter, uint64_t kept) {
    session *access = query->access;
    /* It lists whichever is fewer: the rows that pass, or the editions and their works. */
    const tree_node *among = kept < 2 * links->count
                                 ? query->tree
                                 : SESSION_COMBINE(access, TREE_OR, links->editions, links->works);
    tree_set passing = session_subjects(
        access, (backend_match){SESSION_COMBINE(access, TREE_AND, among, filter), query->hidden});
    uint64_t folded = 0;
    const char *counted = NULL;
    for (const work_edition *link = links->items; link < links->items + links->count; link++) {
        if (link->edition.data == counted || !sorted_set_has(passing, link->edition) ||
            !sorted_set_has(passing, link->work))
            continue;
        counted = link->edition.data;
        folded++;
    }
    return folded;
}
