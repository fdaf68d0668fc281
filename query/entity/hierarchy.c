/* An entity's place in a thesaurus or among classes. The table of models lists the steps that lead
 * up, in either direction, so it makes no difference which end states a link. Ancestors are fetched
 * a level at a time, and each is visited once, so cycles and shared ancestors cost nothing more. */
#include "base/table.h"
#include "query/answer/answer.h"
#include "query/entity/builder.h"
#include "query/paths/graph.h"

#include <stdlib.h>

enum {
    MOST_ANCESTORS = 500,
    MOST_CHAINS = 50,
    MOST_LINKS_READ = 200000,
    MOST_ORDERED_BY_LABEL = 20000, /* more would take too long to label for each page */
};

typedef struct ancestor ancestor;
struct ancestor {
    entity_named name;
    ancestor *below; /* by which it is soonest reached from the entity */
    struct {
        ancestor **items;
        size_t count, capacity;
    } parents;
    size_t chain; /* the last that it is in, from 1 */
};

typedef struct {
    entity_builder *builder;
    session *access;
    const property_path *up;
    ld_table ancestors; /* the entity itself, then the nearest first */
} hierarchy;

typedef struct {
    entity_named name;
    ld_span key;
} relative;

static const property_path *step_up(session *access, bool is_inverse) {
    tree_set used = properties_listed(access, LD_MODEL_BROADER);
    span_list properties = {0};
    LD_MODELS_EACH (path, LD_MODEL_BROADER)
        if (path->steps->is_inverse == is_inverse && sorted_set_has(used, path->steps->term.text))
            span_list_add(&properties, access->arena, path->steps->term.text);
    property_path step = {.kind = PATH_STEP,
                          .properties = span_list_sorted(&properties),
                          .is_inverse = is_inverse,
                          .stated_only = true};
    return properties.count ? path_copy(access, step) : NULL;
}

static void load(hierarchy *self, path_graph *graph) {
    graph->room = MOST_LINKS_READ;
    path_graph_load(graph, NULL);
    self->builder->view->hierarchy_is_cut |= !graph->room;
}

/* A blank node here is an OWL restriction or the like, and no term. */
static span_list terms_reached(hierarchy *self, path_graph *graph, size_t start) {
    path_value *from = path_graph_starts(graph).items[start];
    path_values values = path_graph_values(graph, from);
    span_list nodes = {0};
    for (size_t i = 0; i < values.count; i++) {
        const ld_term *term = &values.items[i]->term;
        if (values.items[i] != from && !term->is_literal && !ld_node_is_blank(term->text))
            span_list_add(&nodes, self->access->arena, term->text);
    }
    span_list_sorted(&nodes);
    return nodes;
}

static int compare_relatives(const void *first, const void *second) {
    const relative *a = first, *b = second;
    int order = ld_span_compare(a->key, b->key);
    return order ? order : ld_span_compare(a->name.node, b->name.node);
}

typedef struct {
    hierarchy *owner;
    tree_set nodes;
    relative *found; /* beside them */
} labelling;

static bool label_relative(void *context, ld_span subject, backend_ref row) {
    labelling *self = context;
    self->found[sorted_set_find(self->nodes, subject) - self->nodes.items].name.label =
        labeller_row(self->owner->builder->labels, row);
    return true;
}

/* Listing the rows first lets a cluster send them together. */
static relative *labelled(hierarchy *self, tree_set nodes, bool by_label) {
    session *access = self->access;
    relative *found = LD_ARENA_NEW(access->arena, relative, nodes.count);
    session_each(access, (backend_match){session_these(access, nodes), ROW_IS_PLACEHOLDER},
                 label_relative, &(labelling){self, nodes, found});
    for (size_t i = 0; i < nodes.count; i++) {
        entity_named *name = &found[i].name;
        name->node = nodes.items[i];
        if (!name->label.size)
            name->label = labeller_node(self->builder->labels, name->node);
        found[i].key =
            by_label ? ld_arena_copy(access->arena, sort_text_of(access, name->label)) : name->node;
    }
    if (nodes.count)
        qsort(found, nodes.count, sizeof *found, compare_relatives);
    return found;
}

static entity_named kept(hierarchy *self, entity_named name) {
    return (entity_named){entity_keep(self->builder, name.node),
                          entity_keep(self->builder, name.label)};
}

static ancestor *ancestor_at(hierarchy *self, size_t place) {
    return ld_table_record_at(&self->ancestors, place);
}

static void add_parents(hierarchy *self, ancestor *child, span_list nodes) {
    size_t count = MIN(nodes.count, (size_t)MOST_ANCESTORS);
    const relative *parents = labelled(self, (tree_set){nodes.items, count}, true);
    for (size_t i = 0; i < count; i++) {
        ancestor *parent = ld_table_add(&self->ancestors, parents[i].name.node);
        if (!parent->name.node.size)
            *parent = (ancestor){kept(self, parents[i].name), .below = child};
        *LIST_PUSH(self->access->arena, &child->parents) = parent;
    }
    self->builder->view->hierarchy_is_cut |= count < nodes.count;
}

static void find_ancestors(hierarchy *self) {
    entity_view *view = self->builder->view;
    ((ancestor *)ld_table_add(&self->ancestors, view->self.node))->name = view->self;
    for (size_t first = 0, end = 1; first < end;
         first = end, end = ld_table_count(&self->ancestors)) {
        g_auto(path_graph) level;
        path_graph_open(&level, self->access, self->up);
        for (size_t i = first; i < end; i++)
            path_graph_start(&level, ancestor_at(self, i)->name.node);
        load(self, &level);
        for (size_t i = first; i < end; i++) {
            view->hierarchy_is_cut |= ld_table_count(&self->ancestors) > MOST_ANCESTORS;
            if (ld_table_count(&self->ancestors) > MOST_ANCESTORS)
                return;
            add_parents(self, ancestor_at(self, i), terms_reached(self, &level, i - first));
        }
    }
}

/* A parent that is not in this chain, and if possible in none so far; NULL at the top. */
static ancestor *next_up(const ancestor *from) {
    ancestor *next = NULL;
    for (size_t i = 0; i < from->parents.count; i++) {
        ancestor *parent = from->parents.items[i];
        if (!parent->chain)
            return parent;
        next = next || parent->chain == from->chain ? next : parent;
    }
    return next;
}

static void add_chain_through(hierarchy *self, ancestor *middle) {
    entity_view *view = self->builder->view;
    entity_chain *chain = &view->broader[view->chain_count++];
    for (ancestor *at = middle; at; at = at->below) {
        at->chain = view->chain_count;
        chain->count += at->below != NULL;
    }
    chain->items = LD_ARENA_NEW(&view->memory, entity_named, ld_table_count(&self->ancestors));
    size_t place = chain->count;
    for (const ancestor *at = middle; at->below; at = at->below)
        chain->items[--place] = at->name;
    for (ancestor *at = next_up(middle); at; at = next_up(at)) {
        at->chain = view->chain_count;
        chain->items[chain->count++] = at->name;
    }
}

/* All ways up can be exponentially many. These show every parent first in one, and every ancestor.
 */
static void choose_chains(hierarchy *self) {
    entity_view *view = self->builder->view;
    size_t count = ld_table_count(&self->ancestors);
    view->broader = LD_ARENA_NEW(&view->memory, entity_chain, MIN(count, (size_t)MOST_CHAINS));
    for (size_t i = 1; i < count; i++) {
        ancestor *next = ancestor_at(self, i);
        if (next->chain && next->below != ancestor_at(self, 0))
            continue;
        if (view->chain_count < MOST_CHAINS)
            add_chain_through(self, next);
        else
            view->hierarchy_is_cut = true;
    }
}

static void list_narrower(hierarchy *self, size_t offset, size_t limit) {
    entity_view *view = self->builder->view;
    const property_path *down = path_inverse(self->access, self->up);
    g_auto(path_graph) children;
    path_graph_open(&children, self->access, down);
    path_graph_start(&children, view->self.node);
    load(self, &children);
    span_list nodes = terms_reached(self, &children, 0);
    view->narrower_count = nodes.count;
    size_t count = offset < nodes.count ? MIN(limit, nodes.count - offset) : 0;
    if (!count)
        return;
    view->narrower_next = offset + count < nodes.count ? offset + count : 0;
    const relative *page = nodes.count <= MOST_ORDERED_BY_LABEL
                               ? labelled(self, span_list_items(&nodes), true) + offset
                               : labelled(self, (tree_set){nodes.items + offset, count}, false);
    g_auto(path_graph) beyond;
    path_graph_open(&beyond, self->access, down);
    for (size_t i = 0; i < count; i++)
        path_graph_start(&beyond, page[i].name.node);
    load(self, &beyond);
    view->narrower = LD_ARENA_NEW(&view->memory, entity_narrower, count);
    for (size_t i = 0; i < count; i++)
        view->narrower[view->narrower_shown++] =
            (entity_narrower){kept(self, page[i].name), terms_reached(self, &beyond, i).count};
}

void entity_read_hierarchy(entity_builder *builder) {
    const entity_request *request = builder->request;
    session *access = labeller_session(builder->labels);
    hierarchy self = {builder, access,
                      path_either(access, step_up(access, false), step_up(access, true)),
                      LD_TABLE_OF(ancestor)};
    if (!self.up)
        return;
    find_ancestors(&self);
    choose_chains(&self);
    list_narrower(&self, request->narrower_offset,
                  request->has_narrower ? request->narrower : ENTITY_DEFAULT_NARROWER);
    ld_table_free(&self.ancestors);
}
