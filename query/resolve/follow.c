/* A clause over a path, worked from its end. The last step takes the clause's test, and each step
 * before it must lead to the nodes that were found so far. A first step that goes forwards stays a
 * link in the tree, so the hits themselves are never listed. */
#include "base/table.h"
#include "index/measures.h"
#include "query/resolve/resolve.h"

/* Where a path must end: at a value that passes the clause's test, or else at one of the nodes. */
typedef struct {
    const syntax_node *clause;
    tree_set nodes; /* sorted */
    bool is_unread; /* neither: at a literal that is no number or date */
} goal;

static const tree_node *leading_to(resolution *self, const property_path *path, goal end);

/* A node that is only linked to has no row, so a list of nodes is not asked of the back end. */
static void add_nodes(session *access, const tree_node *tree, span_list *nodes) {
    if (tree->kind != TREE_OR)
        span_list_add_all(nodes, access->arena,
                          tree->kind == TREE_SUBJECT
                              ? tree->subjects
                              : session_subjects(access, (backend_match){tree, 0}));
    for (size_t i = 0; tree->kind == TREE_OR && i < tree->child_count; i++)
        add_nodes(access, tree->children[i], nodes);
}

static goal goal_of(session *access, const tree_node *tree) {
    span_list nodes = {0};
    add_nodes(access, tree, &nodes);
    return (goal){.nodes = span_list_sorted(&nodes)};
}

static tree_node *link_to(session *access, const property_path *step, tree_set nodes) {
    tree_node *link = session_link(access, step->properties, nodes);
    link->link.is_sorted = true;
    link->stated_only = step->stated_only;
    return link;
}

/* The same test, of stated values only. */
static const tree_node *stated(session *access, const tree_node *tree) {
    /* Every measure is a copy, but it says what it was derived from. */
    measure_kind kind = 0;
    row_flavour flavour = ROW_STATED;
    if (tree->properties.count &&
        measure_read_property(tree->properties.items[0], &kind, &(size_t){0}, &flavour))
        return flavour == ROW_STATED ? tree : tree_new(access->arena, TREE_NONE);
    tree_node *copy = tree_new(access->arena, tree->kind);
    const tree_node **children = LD_ARENA_NEW(access->arena, const tree_node *, tree->child_count);
    for (size_t i = 0; i < tree->child_count; i++)
        children[i] = stated(access, tree->children[i]);
    *copy = *tree;
    copy->children = children;
    copy->stated_only = true;
    return copy;
}

typedef struct {
    session *access;
    ld_table seen;
    span_list nodes;
    bool stated_only;
} node_list;

static bool add_unseen(node_list *list, ld_span node) {
    uint64_t *times = ld_table_add(&list->seen, node);
    if (!(*times)++)
        span_list_add(&list->nodes, list->access->arena, ld_arena_copy(list->access->arena, node));
    return *times == 1;
}

static bool add_object(void *context, const backend_value *found) {
    node_list *list = context;
    return !value_leads_back(found) || (list->stated_only && found->is_copied) ||
           !add_unseen(list, found->object.text) || session_count_node(list->access);
}

static const tree_node *rows_of(resolution *self, goal end) {
    return end.clause ? resolve_as_node(self, end.clause) : session_these(self->access, end.nodes);
}

static const tree_node *linked_from(resolution *self, const property_path *step, goal end) {
    session *access = self->access;
    node_list list = {
        .access = access, .seen = LD_TABLE_OF(uint64_t), .stated_only = step->stated_only};
    session_values(access, rows_of(self, end), step->properties, add_object, &list);
    ld_table_free(&list.seen);
    return session_these(access, span_list_sorted(&list.nodes));
}

static const tree_node *kept_by(resolution *self, const property_path *filter, goal end) {
    session *access = self->access;
    const tree_node *rows = rows_of(self, end);
    if (rows->kind == TREE_ALL)
        return path_filter_rows(access, filter);
    return session_these(access, path_filter_nodes(access, filter, goal_of(access, rows).nodes));
}

/* The nodes of the tree, and all that reach one of them by taking the path again and again. */
static tree_set all_reaching(resolution *self, const property_path *path, const tree_node *tree) {
    session *access = self->access;
    node_list all = {.access = access, .seen = LD_TABLE_OF(uint64_t)};
    for (size_t done = 0; !access->failed; done = all.nodes.count) {
        tree_set found = goal_of(access, tree).nodes;
        for (size_t i = 0; i < found.count; i++)
            add_unseen(&all, found.items[i]);
        if (all.nodes.count == done)
            break;
        tree_set newest = {all.nodes.items + done, all.nodes.count - done};
        tree = leading_to(self, path, (goal){.nodes = newest});
    }
    ld_table_free(&all.seen);
    return span_list_sorted(&all.nodes);
}

static const tree_node *leading_to(resolution *self, const property_path *path, goal end) {
    session *access = self->access;
    if (end.is_unread && (path->kind == PATH_FILTER || path->is_inverse || path->only_reads_parts))
        return tree_new(access->arena, TREE_NONE);
    if (end.is_unread && path->kind == PATH_STEP) {
        const tree_node *test = rows_with_unread(access, path->properties);
        return path->stated_only ? stated(access, test) : test;
    }
    if (path->kind == PATH_FILTER)
        return kept_by(self, path, end);
    if (path->kind == PATH_STEP && path->is_inverse)
        return linked_from(self, path, end);
    if (path->kind == PATH_STEP && !end.clause)
        return link_to(access, path, end.nodes);
    if (path->kind == PATH_STEP) {
        const tree_node *test = resolve_value(self, path->properties, end.clause);
        return path->stated_only ? stated(access, test) : test;
    }
    if (path->kind == PATH_SEQUENCE)
        return leading_to(self, path->first, goal_of(access, leading_to(self, path->second, end)));
    const tree_node *first = leading_to(self, path->first, end);
    if (path->kind == PATH_EITHER)
        return SESSION_COMBINE(access, TREE_OR, first, leading_to(self, path->second, end));
    return session_these(access, all_reaching(self, path->first, first));
}

const tree_node *rows_leading_to(session *access, const property_path *path, tree_set nodes) {
    return leading_to(&(resolution){.access = access}, path, (goal){.nodes = nodes});
}

const tree_node *rows_leading_to_unread(session *access, const property_path *path) {
    return leading_to(&(resolution){.access = access}, path, (goal){.is_unread = true});
}

const tree_node *resolve_path(resolution *self, const property_path *path,
                              const syntax_node *clause) {
    session *access = self->access;
    if (path_is_direct(path))
        return resolve_value(self, path->properties, clause);
    /* These hits show their own link, which is the first of the chain. */
    if (path->kind == PATH_REPEAT && path_is_direct(path->first)) {
        const tree_node *near = resolve_value(self, path->first->properties, clause);
        tree_node *far = link_to(access, path->first, all_reaching(self, path->first, near));
        return SESSION_COMBINE(access, TREE_OR, near, resolve_probe(self, far));
    }
    probe_list own = self->probes;
    self->probes = (probe_list){0};
    const tree_node *tree = leading_to(self, path, (goal){.clause = clause});
    if (self->probes.count)
        *LIST_PUSH(access->arena, &self->path_probes) =
            (path_probe){clause->property.text, path, self->probes};
    self->probes = own;
    return tree;
}
