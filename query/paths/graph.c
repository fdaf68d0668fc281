/* Loading and reading are one walk. Its sets of values lie on a stack, and a set is made distinct
 * by giving its members a new mark. */
#include "query/paths/graph.h"

#include "base/budget.h"
#include "query/record/record.h"

#include <inttypes.h>

enum {
    EDGE_WORK = 4,
    FEW_NODES = 32,
};

typedef struct path_edge {
    const property_path *step;
    const ld_span *property;
    path_value *to;
    struct path_edge *next;
} path_edge;

/* Places on the stack. */
typedef struct {
    size_t start, end;
} value_set;

/* Where a walk stands. */
typedef struct {
    value_set values;
    const tree_node *rows; /* that include them, or NULL */
} position;

void path_graph_open(path_graph *self, session *access, const property_path *path) {
    *self = (path_graph){.access = access,
                         .path = path,
                         .room = SIZE_MAX,
                         .nodes = LD_TABLE_OF(path_value),
                         .literals = LD_TABLE_OF(path_value)};
}

void path_graph_close(path_graph *self) {
    ld_table_free(&self->nodes);
    ld_table_free(&self->literals);
    ld_arena_free(&self->edges);
    ld_buf_free(&self->starts);
    ld_buf_free(&self->stack);
    ld_buf_free(&self->key);
}

static path_value *node_of(path_graph *self, ld_span node) {
    path_value *value = ld_table_add(&self->nodes, node);
    value->term = (ld_term){ld_table_text(&self->nodes, value), LD_SPAN(""), false};
    return value;
}

static path_value *value_of(path_graph *self, const ld_term *term) {
    if (!term->is_literal)
        return node_of(self, term->text);
    /* The text comes last, and each part ends with a NUL, as it does in a row. */
    self->key.size = 0;
    ld_buf_put_span(&self->key, term->tag);
    ld_buf_put_byte(&self->key, '\0');
    ld_buf_put_span(&self->key, term->text);
    ld_buf_put_byte(&self->key, '\0');
    path_value *value = ld_table_add(&self->literals, ld_buf_span(&self->key));
    const char *kept = ld_table_text(&self->literals, value).data;
    value->term =
        (ld_term){{kept + term->tag.size + 1, term->text.size}, {kept, term->tag.size}, true};
    return value;
}

path_value *path_graph_start(path_graph *self, ld_span subject) {
    return *LD_BUF_PUSH(&self->starts, path_value *) = node_of(self, subject);
}

static size_t top(const path_graph *self) {
    return LD_BUF_COUNT(&self->stack, path_value *);
}

static path_value **stacked(const path_graph *self) {
    return LD_BUF_ITEMS(&self->stack, path_value *);
}

static void cut_stack(path_graph *self, size_t count) {
    self->stack.size = count * sizeof(path_value *);
}

typedef struct {
    path_graph *graph;
    const property_path *step;
    uint64_t mark; /* of the nodes that it is taken from */
} step_load;

static bool add_edge(void *context, const backend_value *found) {
    const step_load *load = context;
    path_graph *self = load->graph;
    bool is_inverse = load->step->is_inverse;
    if ((is_inverse && !value_leads_back(found)) || (load->step->stated_only && found->is_copied))
        return true;
    path_value *from =
        ld_table_find(&self->nodes, is_inverse ? found->object.text : found->subject);
    if (!from || from->mark != load->mark)
        return true;
    path_edge *edge = ld_arena_alloc(&self->edges, sizeof *edge);
    *edge = (path_edge){load->step, found->property,
                        is_inverse ? node_of(self, found->subject) : value_of(self, &found->object),
                        from->edges};
    from->edges = edge;
    return --self->room > 0;
}

/* A filter's edges lead from the nodes that it keeps to themselves. */
static void load_filter(path_graph *self, const property_path *filter, value_set values) {
    session *access = self->access;
    span_list nodes = {0};
    for (size_t i = values.start; i < values.end; i++)
        if (!stacked(self)[i]->term.is_literal)
            span_list_add(&nodes, access->arena, stacked(self)[i]->term.text);
    tree_set kept = path_filter_nodes(access, filter, span_list_sorted(&nodes));
    for (size_t i = 0; i < kept.count; i++) {
        path_value *value = node_of(self, kept.items[i]);
        path_edge *edge = ld_arena_alloc(&self->edges, sizeof *edge);
        *edge = (path_edge){filter, NULL, value, value->edges};
        value->edges = edge;
    }
}

static void load_step(path_graph *self, const property_path *step, position from) {
    session *access = self->access;
    step_load load = {self, step, ++self->last_mark};
    /* Reading a rare property whole is quicker than looking up many nodes. */
    size_t count = from.values.end - from.values.start;
    bool reads_all = (step->is_inverse || !from.rows) && count > FEW_NODES &&
                     path_step_statements(access, step) < count;
    bool needs_nodes = !reads_all && (step->is_inverse || !from.rows);
    g_auto(ld_arena) memory = {0};
    span_list nodes = {0};
    for (size_t i = from.values.start; i < from.values.end; i++) {
        path_value *value = stacked(self)[i];
        value->mark = load.mark;
        if (needs_nodes && !value->term.is_literal)
            span_list_add(&nodes, &memory, value->term.text);
    }
    const tree_node *rows = reads_all ? tree_new(access->arena, TREE_ALL) : from.rows;
    if (needs_nodes && step->is_inverse) {
        tree_node *link = session_link(access, step->properties, span_list_sorted(&nodes));
        link->link.is_sorted = true;
        link->stated_only = step->stated_only;
        rows = link;
    } else if (needs_nodes) {
        rows = session_these(access, span_list_sorted(&nodes));
    }
    if (self->room)
        session_values(access, rows, step->properties, add_edge, &load);
}

static void spend(path_graph *self, uint64_t steps) {
    session *access = self->access;
    self->work += steps;
    if (self->work > access->data->work_limit)
        session_fail(access, LD_LIMIT,
                     "following the path passes the work limit of %" PRIu64
                     " steps; narrow the query with another word or clause",
                     access->data->work_limit);
    else if (!ld_budget_spend(steps) && !access->failed)
        access->failed = !ld_budget_check(&access->error);
}

static void take_step(path_graph *self, const property_path *step, position from) {
    if (self->is_loading && step->kind == PATH_FILTER)
        load_filter(self, step, from.values);
    else if (self->is_loading)
        load_step(self, step, from);
    uint64_t mark = ++self->last_mark, edges = 0;
    for (size_t i = from.values.start; i < from.values.end; i++)
        for (const path_edge *edge = stacked(self)[i]->edges; edge; edge = edge->next, edges++) {
            if (edge->step != step || edge->to->mark == mark)
                continue;
            edge->to->mark = mark;
            if (edge->property)
                edge->to->property = *edge->property;
            *LD_BUF_PUSH(&self->stack, path_value *) = edge->to;
        }
    spend(self, (edges + 1) * EDGE_WORK);
}

/* Moves the values from `from` on down to `to`, without those that have this mark already. */
static void keep_unmarked(path_graph *self, size_t to, size_t from, uint64_t mark, bool repeats) {
    path_value **values = stacked(self);
    for (size_t end = top(self); from < end; from++) {
        uint64_t *own = repeats ? &values[from]->repeat_mark : &values[from]->mark;
        if (*own != mark)
            values[to++] = values[from];
        *own = mark;
    }
    cut_stack(self, to);
}

static position moved_to(const path_graph *self, size_t start) {
    return (position){{start, top(self)}, NULL};
}

/* Pushes the distinct values that the path reaches. */
static void follow(path_graph *self, const property_path *path, position from) {
    size_t start = top(self);
    if (from.values.start == from.values.end || self->access->failed)
        return;
    if (path->kind == PATH_STEP || path->kind == PATH_FILTER) {
        take_step(self, path, from);
    } else if (path->kind == PATH_REPEAT) {
        for (uint64_t mark = ++self->last_mark; from.values.start < from.values.end;) {
            size_t newest = top(self);
            follow(self, path->first, from);
            keep_unmarked(self, newest, newest, mark, true);
            from = moved_to(self, newest);
        }
    } else {
        follow(self, path->first, from);
        bool is_sequence = path->kind == PATH_SEQUENCE;
        size_t kept = is_sequence ? top(self) : start;
        follow(self, path->second, is_sequence ? moved_to(self, start) : from);
        keep_unmarked(self, start, kept, ++self->last_mark, false);
    }
}

void path_graph_load(path_graph *self, const tree_node *starts) {
    cut_stack(self, 0);
    ld_buf_put_span(&self->stack, ld_buf_span(&self->starts));
    self->is_loading = true;
    follow(self, self->path, (position){{0, top(self)}, starts});
    self->is_loading = false;
}

path_values path_graph_values(path_graph *self, path_value *start) {
    cut_stack(self, 0);
    *LD_BUF_PUSH(&self->stack, path_value *) = start;
    if (start->edges)
        follow(self, self->path, (position){.values = {0, 1}});
    return (path_values){stacked(self) + 1, top(self) - 1};
}

bool path_graph_is_part(path_graph *self, path_value *value) {
    if (value->standing == PATH_MAY_BE_PART && !value->term.is_literal)
        value->standing =
            record_gives_way(self->access, value->term.text) ? PATH_IS_PART : PATH_IS_WHOLE;
    return value->standing == PATH_IS_PART;
}

path_values path_graph_shown_values(path_graph *self, path_value *start) {
    path_values all = path_graph_values(self, start);
    path_value **kept = stacked(self) + 1;
    size_t count = 0;
    for (size_t i = 0; all.count > 1 && i < all.count; i++)
        if (!path_graph_is_part(self, all.items[i]))
            kept[count++] = all.items[i];
    return count ? (path_values){kept, count} : all;
}
