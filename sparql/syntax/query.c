/* The four forms of query, and their modifiers. */
#include "base/text.h"
#include "sparql/syntax/parser.h"

static ld_span name_of(const parser *self, variable one) {
    return LD_BUF_ITEMS(&self->names, ld_span)[one];
}

static binding **add_binding(parser *self, binding **end, binding item) {
    *end = ld_arena_alloc(self->arena, sizeof item);
    **end = item;
    return &(*end)->next;
}

static void select_variables(parser *self, selection *select, variable_set set, bool only_named) {
    binding **end = &select->columns;
    EACH_VARIABLE (one, &set)
        if (!only_named || name_of(self, one).size)
            end = add_binding(self, end, (binding){.target = one});
}

/* False for "*". */
static bool read_columns(parser *self, selection *select) {
    token_need_word(self, "SELECT");
    select->is_distinct = token_take_word(self, "DISTINCT");
    if (!select->is_distinct)
        token_take_word(self, "REDUCED");
    if (token_take(self, '*'))
        return false;
    self->aggregating = select;
    variable_set listed = {0};
    for (binding **end = &select->columns; self->kind == '(' || self->kind == LD_TOKEN_VARIABLE;) {
        binding column = {0};
        if (token_take(self, '(')) {
            column.value = read_expression(self);
            token_need_word(self, "AS");
        }
        column.position = syntax_position(self);
        column.target = read_variable(self);
        if (column.value)
            token_need(self, ')', "\")\"");
        if (column.value || !variables_have(&listed, column.target))
            end = add_binding(self, end, column);
        variables_add(&listed, column.target);
    }
    if (!select->columns)
        syntax_expected(self, "a variable, an expression in brackets, or \"*\"");
    self->aggregating = NULL;
    return true;
}

static binding read_key(parser *self) {
    if (self->kind == LD_TOKEN_VARIABLE)
        return (binding){.target = read_variable(self)};
    bool is_bracketed = token_take(self, '(');
    binding key = {.value = is_bracketed ? read_expression(self) : read_constraint(self)};
    if (is_bracketed && token_take_word(self, "AS"))
        key.target = read_variable(self);
    else if (key.value->node.kind == NODE_VARIABLE)
        key = (binding){.target = key.value->node.number};
    else
        key.target = new_variable(self);
    if (is_bracketed)
        token_need(self, ')', "\")\"");
    return key;
}

static binding read_order(parser *self) {
    bool is_descending = token_is_word(self, "DESC");
    if ((token_take_word(self, "ASC") || token_take_word(self, "DESC")) && self->kind != '(')
        syntax_expected(self, "\"(\"");
    if (self->kind == LD_TOKEN_VARIABLE)
        return (binding){.target = read_variable(self)};
    const expression *value = read_constraint(self);
    if (value->node.kind == NODE_VARIABLE)
        return (binding){.target = value->node.number, .is_descending = is_descending};
    return (binding){value, new_variable(self), .is_descending = is_descending};
}

static binding *read_by(parser *self, binding (*read)(parser *)) {
    binding *first = NULL, **end = &first;
    token_need_word(self, "BY");
    do
        end = add_binding(self, end, read(self));
    while (self->kind == LD_TOKEN_VARIABLE || starts_constraint(self) ||
           token_is_word(self, "ASC") || token_is_word(self, "DESC"));
    return first;
}

static uint64_t read_count(parser *self) {
    if (self->kind != LD_TOKEN_INTEGER || !g_ascii_isdigit(self->lexer.token.text.data[0])) {
        syntax_expected(self, "a whole number");
        return 0;
    }
    uint64_t count = g_ascii_strtoull(self->lexer.token.text.data, NULL, 10);
    token_advance(self);
    return MIN(count, (uint64_t)INT64_MAX);
}

static void read_modifiers(parser *self, selection *select) {
    if (token_take_word(self, "GROUP")) {
        select->keys = read_by(self, read_key);
        select->is_grouped = true;
    }
    self->aggregating = select;
    expression **end = &select->having;
    for (bool more = token_take_word(self, "HAVING"); more; more = starts_constraint(self)) {
        *end = read_constraint(self);
        end = &(*end)->next;
    }
    if (token_take_word(self, "ORDER"))
        select->order = read_by(self, read_order);
    self->aggregating = NULL;
    select->limit = token_take_word(self, "LIMIT") ? read_count(self) : UINT64_MAX;
    if (token_take_word(self, "OFFSET"))
        select->offset = read_count(self);
    if (select->limit == UINT64_MAX && token_take_word(self, "LIMIT"))
        select->limit = read_count(self);
    if (token_take_word(self, "VALUES"))
        select->values = read_values(self);
}

static void check_grouped(parser *self, const binding *column, const expression *value,
                          const variable_set *visible) {
    if (!value || value->node.kind == NODE_VARIABLE) {
        variable used = value ? value->node.number : column->target;
        if (!variables_have(visible, used))
            syntax_fail_at(self, column->position, LD_USAGE,
                           "?%.*s must be in GROUP BY, or inside an aggregate such as SAMPLE",
                           LD_SPAN_ARGS(name_of(self, used)));
        return;
    }
    for (const expression *argument = value->arguments; argument; argument = argument->next)
        check_grouped(self, column, argument, visible);
}

/* The variables that the columns can use. */
static variable_set visible_in(const selection *select) {
    variable_set visible = select->is_grouped ? (variable_set){0} : select->where->possible;
    for (const binding *key = select->keys; key; key = key->next)
        variables_add(&visible, key->target);
    for (const aggregate *one = select->aggregates; one; one = one->next)
        variables_add(&visible, one->result);
    return select->values ? variables_either(visible, select->values->possible) : visible;
}

static void check_columns(parser *self, const selection *select) {
    variable_set visible = visible_in(select);
    for (const binding *column = select->columns; column && !self->failed; column = column->next) {
        if (select->is_grouped)
            check_grouped(self, column, column->value, &visible);
        if (column->value && variables_have(&visible, column->target))
            syntax_fail_at(self, column->position, LD_USAGE, "?%.*s is already in use",
                           LD_SPAN_ARGS(name_of(self, column->target)));
        variables_add(&visible, column->target);
    }
}

static void read_where(parser *self, selection *select) {
    if (!token_take_word(self, "WHERE") && self->kind != '{')
        syntax_expected(self, "WHERE or \"{\"");
    select->where = read_group(self);
}

static void read_select(parser *self, selection *select, bool is_outermost) {
    text_position position = syntax_position(self);
    bool has_columns = read_columns(self, select);
    if (is_outermost)
        read_dataset(self, "FROM");
    read_where(self, select);
    read_modifiers(self, select);
    if (has_columns)
        check_columns(self, select);
    else if (select->is_grouped)
        syntax_fail_at(self, position, LD_USAGE, "a query with groups cannot select \"*\"");
    else
        select_variables(self, select, visible_in(select), true);
}

pattern *read_subquery(parser *self) {
    pattern *subquery = new_pattern(self, PATTERN_SELECT);
    selection *select = LD_ARENA_NEW(self->arena, selection, 1);
    read_select(self, select, false);
    for (const binding *column = select->columns; column; column = column->next) {
        variables_add(&subquery->possible, column->target);
        if (!column->value && variables_have(&select->where->certain, column->target))
            variables_add(&subquery->certain, column->target);
    }
    for (const binding *key = select->keys; key; key = key->next)
        if (key->value)
            variables_remove(&subquery->certain, key->target);
    if (select->is_grouped && !select->keys)
        subquery->certain = (variable_set){0};
    subquery->mentioned = variables_either(subquery->possible, select->where->mentioned);
    for (const binding *column = select->columns; column; column = column->next)
        if (column->value)
            expression_variables(column->value, &subquery->mentioned);
    subquery->select = select;
    return subquery;
}

static scan_graph_names graphs_of(parser *self, const ld_buf *names) {
    return (scan_graph_names){true, (ld_span *)ld_arena_copy(self->arena, ld_buf_span(names)).data,
                              LD_BUF_COUNT(names, ld_span)};
}

void read_dataset(parser *self, const char *word) {
    g_auto(ld_buf) merged = {0}, named = {0};
    while (token_take_word(self, word)) {
        ld_buf *names = token_take_word(self, "NAMED") ? &named : &merged;
        *LD_BUF_PUSH(names, ld_span) = read_iri(self);
    }
    if (merged.size || named.size)
        self->query->dataset = (scan_dataset){graphs_of(self, &merged), graphs_of(self, &named)};
}

void read_template_triples(parser *self) {
    for (bool more = true; more && starts_triples(self); more = token_take(self, '.'))
        read_triples(self);
}

/* Blank nodes become the variables from `first` on. */
static pattern_node as_variables(parser *self, pattern_node node, variable first) {
    if (node.kind == NODE_BLANK)
        return variable_node(first + node.number);
    if (node.kind == NODE_TRIPLE) {
        quad_pattern *parts = LD_ARENA_NEW(self->arena, quad_pattern, 1);
        for (unsigned place = SUBJECT; place <= OBJECT; place++)
            parts->places[place] = as_variables(self, node.triple->places[place], first);
        node.triple = parts;
    }
    return node;
}

pattern *template_as_pattern(parser *self) {
    variable first = (variable)LD_BUF_COUNT(&self->names, ld_span);
    for (unsigned i = 0; i < self->blank_count; i++)
        new_variable(self);
    group_builder whole = new_group(self);
    for (quad_pattern *quad = self->query->template; quad && !self->failed; quad = quad->next) {
        bool has_graph = quad->places[GRAPH].kind != NODE_NONE;
        group_builder inner = has_graph ? new_group(self) : whole;
        self->target.into = has_graph ? &inner : &whole;
        add_triple(self, as_variables(self, quad->places[SUBJECT], first), quad->places[PREDICATE],
                   as_variables(self, quad->places[OBJECT], first));
        if (has_graph)
            group_add(&whole, graph_pattern(self, quad->places[GRAPH], inner.group));
        self->target.into = NULL;
    }
    return whole.group;
}

static void read_construct(parser *self, selection *select) {
    bool is_short = self->kind != '{';
    if (is_short) {
        read_dataset(self, "FROM");
        if (!token_take_word(self, "WHERE"))
            syntax_expected(self, "\"{\" or WHERE");
    }
    token_need(self, '{', "\"{\"");
    read_template_triples(self);
    token_need(self, '}', "a triple or \"}\"");
    if (is_short) {
        select->where = template_as_pattern(self);
    } else {
        read_dataset(self, "FROM");
        read_where(self, select);
    }
    read_modifiers(self, select);
}

static void read_describe(parser *self, selection *select) {
    pattern_node none = {.kind = NODE_NONE};
    bool is_all = token_take(self, '*');
    for (bool more = !is_all; more; more = token_is_iri(self) || self->kind == LD_TOKEN_VARIABLE)
        add_triple(self, read_iri_or_variable(self), none, none);
    read_dataset(self, "FROM");
    if (token_is_word(self, "WHERE") || self->kind == '{')
        read_where(self, select);
    else
        select->where = new_group(self).group;
    read_modifiers(self, select);
    EACH_VARIABLE (one, &select->where->possible)
        if (is_all && name_of(self, one).size)
            add_triple(self, variable_node(one), none, none);
}

void begin_query(parser *self, sparql_query *query, sparql_form form) {
    query->form = form;
    query->base = self->base;
    query->select.limit = UINT64_MAX;
    self->query = query;
    self->template_end = &query->template;
    self->target = (triple_target){.scope = ++self->scope_count};
    self->names.size = self->pattern_count = self->blank_count = 0;
    ld_table_free(&self->variables);
    ld_table_free(&self->pattern_labels);
    ld_table_free(&self->template_labels);
}

void end_query(parser *self) {
    sparql_query *query = self->query;
    query->variable_count = (unsigned)LD_BUF_COUNT(&self->names, ld_span);
    query->names = (ld_span *)ld_arena_copy(self->arena, ld_buf_span(&self->names)).data;
    ld_span *columns = LD_ARENA_NEW(self->arena, ld_span, query->variable_count);
    query->columns = columns;
    for (binding *column = query->select.columns; column && !self->failed; column = column->next)
        columns[query->column_count++] = query->names[column->target];
    variable_set used = {0};
    for (const quad_pattern *quad = query->template; quad; quad = quad->next)
        for (unsigned place = SUBJECT; place < PLACE_COUNT; place++)
            node_variables(&quad->places[place], &used);
    if (query->template)
        select_variables(self, &query->select, used, false);
}

static void read_text(parser *self, sparql_query *query) {
    read_prologue(self);
    begin_query(self, query, SPARQL_SELECT);
    if (token_is_word(self, "SELECT")) {
        read_select(self, &query->select, true);
    } else if (token_take_word(self, "ASK")) {
        query->form = SPARQL_ASK;
        read_dataset(self, "FROM");
        read_where(self, &query->select);
        read_modifiers(self, &query->select);
        query->select.limit = MIN(query->select.limit, 1);
    } else if (token_take_word(self, "CONSTRUCT")) {
        query->form = SPARQL_CONSTRUCT;
        read_construct(self, &query->select);
    } else if (token_take_word(self, "DESCRIBE")) {
        query->form = SPARQL_DESCRIBE;
        read_describe(self, &query->select);
    } else {
        read_update(self, query);
        return;
    }
    if (self->kind != LD_TOKEN_END)
        syntax_expected(self, "the end of the query, or a modifier such as LIMIT");
    end_query(self);
}

sparql_query *sparql_parse(ld_span text, ld_span base, const ld_prefixes *known, ld_error *error) {
    g_autoptr(sparql_query) query = g_new0(sparql_query, 1);
    ld_table labels = {.record_size = sizeof(blank_label)};
    parser self = {.lexer = {.rules.strict = true, .sparql = true},
                   .arena = &query->arena,
                   .error = error,
                   .base = ld_arena_copy(&query->arena, base),
                   .known = known,
                   .prefixes = LD_TABLE_OF(ld_span),
                   .variables = LD_TABLE_OF(variable),
                   .data_labels = labels,
                   .pattern_labels = labels,
                   .template_labels = labels};
    ld_lexer_start(&self.lexer, ld_span_unmarked(text), 1);
    token_advance(&self);
    read_text(&self, query);
    ld_table *tables[] = {&self.prefixes, &self.variables, &self.data_labels, &self.pattern_labels,
                          &self.template_labels};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        ld_table_free(tables[i]);
    ld_lexer_free(&self.lexer);
    ld_buf_free(&self.scratch);
    ld_buf_free(&self.names);
    return self.failed ? NULL : g_steal_pointer(&query);
}
