/* The steps for each kind of member of a group. */
#include "sparql/plan/planner.h"

member member_of_table(const id_table *table) {
    member made = {.table = table};
    for (size_t column = 0; column < table->width; column++)
        variables_add(&made.possible, table->variables[column]);
    made.certain = made.possible;
    return made;
}

const id_table *table_of_values(planner *self, const pattern *values) {
    size_t count = values->values.width * values->values.height;
    term_id *cells = PLAN_NEW(self, term_id, count);
    for (size_t i = 0; i < count && ld_budget_spend(200); i++)
        if (values->values.cells[i].kind == NODE_TERM)
            cells[i] = id_of_constant(&self->run->ids, &values->values.cells[i].term);
    id_table *table = PLAN_NEW(self, id_table, 1);
    *table = (id_table){values->values.variables, cells, values->values.width,
                        .height = values->values.height};
    return table;
}

static formula *formula_of_variable(planner *self, const pipeline *line, variable name) {
    pattern_node node = variable_node(name);
    return formula_of_node(self, line, &node);
}

/* Keeps the solutions in which the value matches the node, and binds the node's variables. */
static void plan_unify(planner *self, pipeline *line, formula *value, const pattern_node *node) {
    if (node->kind == NODE_VARIABLE) {
        add_bind(line, value, node->number, true);
    } else if (node->kind == NODE_TRIPLE) {
        for (unsigned place = SUBJECT; place <= OBJECT && planner_goes_on(self, line); place++)
            plan_unify(self, line, formula_of_call(self, OP_SUBJECT + place, value),
                       &node->triple->places[place]);
    } else {
        formula *test = PLAN_NEW(self, formula, 3);
        test[0] = (formula){OP_SAMETERM, 2, .arguments = test + 1};
        test[1] = *value;
        test[2] = *formula_of_node(self, line, node);
        formula_link(test, LD_SPAN(""));
        add_filter(line, test);
    }
}

/* A step takes only constants and variables that differ. Anything else gets a stand-in. */
typedef struct {
    slot slots[GRAPH];
    bool needs_unifying[GRAPH];
} placement;

static placement place_nodes(planner *self, pipeline *line, const plan_scope *scope,
                             const pattern *source) {
    placement made = {0};
    variable_set used = {0};
    if (scope->match.graph.is_named)
        slot_variable(scope->match.graph.name, &used);
    for (unsigned place = SUBJECT; place <= OBJECT; place++) {
        const pattern_node *node = &source->places[place];
        variable_set mentioned = {0};
        node_variables(node, &mentioned);
        bool is_bound = !variables_any(variables_without(mentioned, line->certain));
        if (node->kind <= NODE_TERM) {
            made.slots[place].constant = facts_of(self, source)->terms[place];
        } else if (node->kind == NODE_VARIABLE &&
                   (is_bound || !variables_have(&used, node->number))) {
            variables_add(&used, made.slots[place].name = node->number);
        } else {
            made.slots[place].name = planner_variable(self);
            made.needs_unifying[place] = !is_bound;
            if (is_bound)
                add_bind(line, formula_of_node(self, line, node), made.slots[place].name, true);
        }
    }
    return made;
}

static void unify_stand_ins(planner *self, pipeline *line, const placement *placed,
                            const pattern *source) {
    for (unsigned place = SUBJECT; place <= OBJECT; place++)
        if (placed->needs_unifying[place])
            plan_unify(self, line, formula_of_variable(self, line, placed->slots[place].name),
                       &source->places[place]);
}

static bool is_bound(const pipeline *line, slot place) {
    return place.constant || variables_have(&line->certain, place.name);
}

/* Binds the variable to every subject and object. */
static void plan_all_nodes(planner *self, pipeline *line, const plan_scope *scope, variable name) {
    pipeline branches[2];
    slot node = {.name = name}, property = {.name = planner_variable(self)};
    slot other = {.name = planner_variable(self)};
    for (size_t i = 0; i < 2; i++) {
        branches[i] = pipeline_begin(self->run, line);
        add_match(&branches[i], (slot[]){i ? other : node, property, i ? node : other},
                  &scope->match);
    }
    add_union(line, branches, 2);
}

/* Binds the variable to each node from which the closure may lead somewhere. */
static void plan_starts(planner *self, pipeline *line, plan_scope scope, const pattern *closure,
                        variable name) {
    pipeline starts = planner_begin_apart(self, line, &scope);
    scope.match.may_count = true;
    if (closure->closure.may_be_empty) {
        plan_all_nodes(self, &starts, &scope, name);
    } else {
        plan_group(self, &starts, &scope, closure->children, false);
        add_bind(&starts, formula_of_variable(self, &starts, closure->closure.from), name, true);
    }
    starts.possible = starts.certain = one_variable(name);
    add_distinct(&starts);
    add_join(line, &starts, scope.match.graph, (variable_set){0});
}

static void plan_closure(planner *self, pipeline *line, const plan_scope *outer,
                         const pattern *source, double rows) {
    plan_graph_name(line, outer);
    placement placed = place_nodes(self, line, outer, source);
    slot subject = placed.slots[SUBJECT], object = placed.slots[OBJECT];
    bool has_start = is_bound(line, subject) || is_bound(line, object);
    if (!has_start)
        plan_starts(self, line, *outer, source, subject.name);
    bool is_backwards = !subject.constant && (object.constant || !is_bound(line, subject));
    plan_scope scope = *outer;
    closure_setting setting = {is_backwards ? object : subject,
                               is_backwards ? subject : object,
                               planner_begin_apart(self, line, &scope),
                               is_backwards ? source->closure.to : source->closure.from,
                               is_backwards ? source->closure.from : source->closure.to,
                               scope.match.graph,
                               source->closure.may_be_empty,
                               source->closure.may_repeat,
                               has_start && !subject.constant && !object.constant &&
                                   !source->closure.is_nested};
    pipeline *inner = &setting.one_step;
    variables_add(&inner->certain, setting.from);
    inner->possible = inner->certain;
    self->domains[setting.from] = 1;
    scope.match.may_count = true;
    plan_group(self, inner, &scope, source->children, false);
    line->rows = rows;
    add_closure(line, &setting)->origin = source;
    unify_stand_ins(self, line, &placed, source);
}

static void plan_union(planner *self, pipeline *line, const plan_scope *scope,
                       const pattern *choice) {
    g_auto(ld_buf) branches = {0};
    double rows = 0;
    for (const pattern *group = choice->children; group; group = group->next) {
        pipeline *branch = LD_BUF_PUSH(&branches, pipeline);
        *branch = pipeline_begin(self->run, line);
        plan_group(self, branch, scope, group, false);
        rows += branch->rows;
    }
    line->rows = rows;
    add_union(line, LD_BUF_ITEMS(&branches, pipeline), LD_BUF_COUNT(&branches, pipeline));
}

/* Whether a solution of the group shows that its graph exists. */
static bool matches_a_triple(const pattern *group) {
    const pattern *one = group->children;
    while (one && (one->kind != PATTERN_TRIPLE || is_search_triple(one)))
        one = one->next;
    return one;
}

static void plan_graph(planner *self, pipeline *line, plan_scope scope, const pattern *source) {
    const pattern_node *name = &source->places[GRAPH];
    slot *graph = &scope.match.graph.name;
    scope.match.graph.is_named = true;
    if (name->kind == NODE_TERM && ld_span_starts(name->term.text, LD_SPAN("urn:x-arq:")))
        planner_fail(self, LD_USAGE,
                     "<%.*s> has no special meaning here; the default graph is the union of all "
                     "graphs, so leave GRAPH out",
                     LD_SPAN_ARGS(name->term.text));
    /* Inside its own group the variable is not yet bound. */
    bool has_stand_in =
        name->kind == NODE_VARIABLE && variables_have(&source->children->mentioned, name->number);
    if (name->kind == NODE_TERM)
        *graph = (slot){.constant = id_of_constant(&self->run->ids, &name->term)};
    else
        *graph = (slot){.name = has_stand_in ? planner_variable(self) : name->number};
    if (has_stand_in && variables_have(&line->certain, name->number))
        add_bind(line, formula_of_node(self, line, name), graph->name, true);
    if (is_bound(line, *graph) && !matches_a_triple(source->children))
        add_graphs(line, *graph);
    plan_group(self, line, &scope, source->children, false);
    plan_graph_name(line, &scope);
    if (has_stand_in)
        plan_unify(self, line, formula_of_variable(self, line, graph->name), name);
}

static void plan_subquery(planner *self, pipeline *line, plan_scope scope,
                          const selection *select) {
    /* At the very start it needs no table, since there is nothing to join it with. */
    if (line->is_independent && line->last == line->seed && !variables_any(line->possible) &&
        !scope.match.graph.is_named) {
        plan_selection(self, line, scope, select);
        return;
    }
    pipeline apart = planner_begin_apart(self, line, &scope);
    plan_selection(self, &apart, scope, select);
    line->rows = MAX(line->rows, apart.rows);
    add_join(line, &apart, scope.match.graph, (variable_set){0});
}

void plan_member(planner *self, pipeline *line, const plan_scope *scope, const member *one) {
    const pattern *source = one->source;
    outlook view = {line->possible, line->rows, self->domains};
    if (one->equality) {
        plan_equality(self, line, one->equality);
    } else if (one->table || source->kind == PATTERN_VALUES) {
        outlook_join(self, &view, one);
        line->rows = view.rows;
        add_values(line, one->table ? one->table : table_of_values(self, source));
    } else if (source->kind == PATTERN_TRIPLE) {
        outlook_join(self, &view, one);
        placement placed = place_nodes(self, line, scope, source);
        line->rows = view.rows;
        add_match(line, placed.slots, &scope->match)->origin = source;
        unify_stand_ins(self, line, &placed, source);
    } else if (source->kind == PATTERN_CLOSURE) {
        outlook_join(self, &view, one);
        plan_closure(self, line, scope, source, view.rows);
    } else if (source->kind == PATTERN_GROUP) {
        plan_group(self, line, scope, source, false);
    } else if (source->kind == PATTERN_UNION) {
        plan_union(self, line, scope, source);
    } else if (source->kind == PATTERN_GRAPH) {
        plan_graph(self, line, *scope, source);
    } else if (source->kind == PATTERN_SELECT) {
        plan_subquery(self, line, *scope, source->select);
    }
}
