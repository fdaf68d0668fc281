/* Some filters tell which few values a variable can have. Those values are offered as one more
 * member of the join, which can then start from them. The filter itself still applies. */
#include "sparql/plan/planner.h"

enum {
    LEAST_GAIN = 8, /* over the narrowest pattern, for a list to be worth making */
    MOST_LISTED_ROWS = 1 << 20
};

typedef struct {
    planner *planner;
    variable_set certain;  /* once the members are joined */
    variable_set open;     /* those that were not before */
    variable_set subjects; /* those of them that are the subject of a triple, and so rows */
    double most_rows;
} opening;

static bool is_constant(const expression *one) {
    return one->operation == OP_NODE && one->node.kind == NODE_TERM;
}

/* An IRI or a string, which equals no other term. */
static bool is_unique_constant(const expression *one) {
    const ld_term *term = &one->node.term;
    return is_constant(one) && (term->is_literal ? type_is_text(literal_tag_of(term->tag).type)
                                                 : !ld_term_is_triple(term));
}

static bool is_variable_in(const expression *one, const variable_set *set) {
    return one->node.kind == NODE_VARIABLE && variables_have(set, one->node.number);
}

static member list_member(planner *self, const expression *name, const ld_buf *ids) {
    id_table *table = PLAN_NEW(self, id_table, 1);
    ld_span cells = ld_arena_copy(&self->run->arena, ld_buf_span(ids));
    *table = (id_table){&name->node.number, (const term_id *)cells.data, 1,
                        .height = LD_BUF_COUNT(ids, term_id)};
    return member_of_table(table);
}

/* ?x = <a>, and ?x IN ("a", "b"). */
static member hint_of_terms(const opening *self, const expression *test) {
    const expression *name = test->arguments;
    if (test->operation != OP_IN && is_unique_constant(name))
        name = name->next;
    if (!is_variable_in(name, &self->open))
        return (member){0};
    g_auto(id_set) terms = {.width = 1};
    for (const expression *item = test->arguments; item; item = item->next) {
        if (item != name && !is_unique_constant(item))
            return (member){0};
        if (item != name)
            id_set_add(&terms,
                       &(term_id){id_of_constant(&self->planner->run->ids, &item->node.term)});
    }
    return list_member(self->planner, name, &terms.tuples);
}

/* ?x = ?y, so that one is looked up by the other. */
static member hint_of_equality(const opening *self, const expression *test) {
    const expression *a = test->arguments, *b = a->next;
    member hint = {.equality = test};
    if (!is_variable_in(a, &self->certain) || !is_variable_in(b, &self->certain))
        return (member){0};
    expression_variables(test, &hint.certain);
    return hint;
}

/* isBLANK(?s), and STRSTARTS(STR(?s), "…"). */
static member hint_of_prefix(const opening *self, const expression *name, ld_span prefix) {
    g_auto(ld_buf) rows = {0};
    if (!is_variable_in(name, &self->subjects) ||
        !id_list_rows(&self->planner->run->ids, prefix,
                      (size_t)MIN(self->most_rows, MOST_LISTED_ROWS), &rows))
        return (member){0};
    return list_member(self->planner, name, &rows);
}

/* EXISTS over triples alone, as a subquery for the variables that it shares. */
static member hint_of_exists(const opening *self, const pattern *group) {
    variable_set shared = variables_both(group->certain, self->open);
    for (const pattern *one = group->children; one; one = one->next)
        if (one->kind != PATTERN_TRIPLE || is_search_triple(one))
            return (member){0};
    if (group->expressions || !variables_any(shared) ||
        member_rows(self->planner, NULL, &(member){.source = group}) > self->most_rows)
        return (member){0};
    selection *select = PLAN_NEW(self->planner, selection, 1);
    *select = (selection){group, .is_distinct = true, .limit = UINT64_MAX};
    EACH_VARIABLE (name, &shared) {
        binding *column = PLAN_NEW(self->planner, binding, 1);
        *column = (binding){.target = name, .next = select->columns};
        select->columns = column;
    }
    pattern *subquery = PLAN_NEW(self->planner, pattern, 1);
    *subquery = (pattern){PATTERN_SELECT, .select = select, shared, shared, group->mentioned};
    return (member){subquery, .certain = shared, .possible = shared};
}

static member hint_of(const opening *self, const plan_scope *scope, const expression *test) {
    const expression *first = test->arguments;
    switch (test->operation) {
    case OP_EQUAL:
    case OP_SAMETERM:
        return first->node.kind == NODE_VARIABLE && first->next->node.kind == NODE_VARIABLE
                   ? hint_of_equality(self, test)
                   : hint_of_terms(self, test);
    case OP_IN:
        return hint_of_terms(self, test);
    case OP_ISBLANK:
        return hint_of_prefix(self, first, LD_SPAN("_:"));
    case OP_STRSTARTS:
        return first->operation == OP_STR && is_constant(first->next)
                   ? hint_of_prefix(self, first->arguments, first->next->node.term.text)
                   : (member){0};
    case OP_EXISTS:
        return scope->match.graph.is_named ? (member){0} : hint_of_exists(self, test->exists);
    default:
        return (member){0};
    }
}

void add_hints(planner *self, const pipeline *line, const plan_scope *scope,
               const expression *const *filters, size_t filter_count, ld_buf *members) {
    opening chance = {self, .most_rows = G_MAXDOUBLE};
    for (size_t i = 0; i < LD_BUF_COUNT(members, member) && filter_count; i++) {
        const member *one = &LD_BUF_ITEMS(members, member)[i];
        double rows = member_rows(self, line, one) / LEAST_GAIN;
        chance.most_rows = MIN(chance.most_rows, rows);
        chance.open = variables_either(chance.open, variables_without(one->certain, line->certain));
        if (one->source && one->source->kind == PATTERN_TRIPLE &&
            one->source->places[SUBJECT].kind == NODE_VARIABLE)
            variables_add(&chance.subjects, one->source->places[SUBJECT].number);
    }
    chance.certain = variables_either(chance.open, line->certain);
    chance.subjects = variables_both(chance.subjects, chance.open);
    for (size_t i = 0; i < filter_count && planner_goes_on(self, line); i++) {
        member hint = hint_of(&chance, scope, filters[i]);
        hint.is_hint = true;
        if (!variables_any(hint.certain))
            continue;
        *LD_BUF_PUSH(members, member) = hint;
        chance.certain =
            variables_without(chance.certain, hint.equality ? hint.certain : (variable_set){0});
        chance.open = variables_without(chance.open, hint.certain);
        chance.subjects = variables_without(chance.subjects, hint.certain);
    }
}

void plan_equality(planner *self, pipeline *line, const expression *equality) {
    const pattern_node *from = &equality->arguments->node, *to = &equality->arguments->next->node;
    if (!variables_have(&line->certain, from->number)) {
        from = to;
        to = &equality->arguments->node;
    }
    if (!variables_have(&line->certain, from->number))
        return;
    self->domains[to->number] = self->domains[from->number];
    add_bind(line, formula_of_call(self, OP_IF_UNIQUE, formula_of_node(self, line, from)),
             to->number, false);
}
