/* The operations of an update. */
#include "sparql/syntax/parser.h"

/* The target's graph, which WITH may have set, is that of triples outside any GRAPH. */
static void read_quads(parser *self, bool is_removal) {
    pattern_node usual = self->target.graph;
    self->target.is_removal = is_removal;
    token_need(self, '{', "\"{\"");
    read_template_triples(self);
    while (token_take_word(self, "GRAPH")) {
        self->target.graph = read_iri_or_variable(self);
        token_need(self, '{', "\"{\"");
        read_template_triples(self);
        token_need(self, '}', "a triple or \"}\"");
        token_take(self, '.');
        self->target.graph = usual;
        read_template_triples(self);
    }
    token_need(self, '}', "a triple, GRAPH or \"}\"");
}

static void read_with(parser *self) {
    self->target.graph = iri_node(read_iri(self));
    ld_span *name = LD_ARENA_NEW(self->arena, ld_span, 1);
    *name = self->target.graph.term.text;
    self->query->dataset.merged = (scan_graph_names){true, name, 1};
}

static void read_modify(parser *self, sparql_operation *operation) {
    sparql_query *changes = LD_ARENA_NEW(self->arena, sparql_query, 1);
    begin_query(self, changes, SPARQL_CONSTRUCT);
    bool has_with = token_take_word(self, "WITH");
    if (has_with)
        read_with(self);
    bool deletes = token_take_word(self, "DELETE");
    if (!deletes && !token_take_word(self, "INSERT"))
        syntax_expected(self, "DELETE or INSERT");
    self->target.is_data = !has_with && token_take_word(self, "DATA");
    bool is_short = !has_with && !self->target.is_data && deletes && token_take_word(self, "WHERE");
    read_quads(self, deletes);
    if (self->target.is_data) {
        changes->select.where = new_group(self).group;
    } else if (is_short) {
        changes->select.where = template_as_pattern(self);
    } else {
        if (deletes && token_take_word(self, "INSERT"))
            read_quads(self, false);
        read_dataset(self, "USING");
        token_need_word(self, "WHERE");
        changes->select.where = read_group(self);
    }
    end_query(self);
    operation->changes = changes;
    operation->reads = !self->target.is_data;
    operation->has_dataset = changes->dataset.merged.is_given;
}

static sparql_target read_graph(parser *self) {
    token_need_word(self, "GRAPH");
    return (sparql_target){SPARQL_ONE_GRAPH, read_iri(self)};
}

static sparql_target read_graph_or_default(parser *self) {
    if (token_take_word(self, "DEFAULT"))
        return (sparql_target){.kind = SPARQL_DEFAULT_GRAPH};
    token_take_word(self, "GRAPH");
    return (sparql_target){SPARQL_ONE_GRAPH, read_iri(self)};
}

static sparql_target read_graphs(parser *self) {
    if (token_take_word(self, "NAMED"))
        return (sparql_target){.kind = SPARQL_NAMED_GRAPHS};
    if (token_take_word(self, "ALL"))
        return (sparql_target){.kind = SPARQL_ALL_GRAPHS};
    if (!token_is_word(self, "GRAPH") && !token_is_word(self, "DEFAULT"))
        syntax_expected(self, "GRAPH, DEFAULT, NAMED or ALL");
    return read_graph_or_default(self);
}

static void read_targets(parser *self, sparql_operation *operation) {
    operation->is_silent = token_take_word(self, "SILENT");
    if (operation->kind == SPARQL_LOAD) {
        operation->from = (sparql_target){SPARQL_ONE_GRAPH, read_iri(self)};
        if (token_take_word(self, "INTO"))
            operation->to = read_graph(self);
    } else if (operation->kind == SPARQL_CREATE) {
        operation->to = read_graph(self);
    } else if (operation->kind == SPARQL_CLEAR || operation->kind == SPARQL_DROP) {
        operation->to = read_graphs(self);
    } else {
        operation->from = read_graph_or_default(self);
        token_need_word(self, "TO");
        operation->to = read_graph_or_default(self);
    }
}

static sparql_operation read_operation(parser *self, bool is_first) {
    static const char *const words[] = {"LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY"};
    sparql_operation operation = {.kind = SPARQL_MODIFY};
    for (unsigned i = 0; i < G_N_ELEMENTS(words) && !operation.kind; i++)
        if (token_take_word(self, words[i]))
            operation.kind = SPARQL_LOAD + i;
    if (operation.kind)
        read_targets(self, &operation);
    else if (token_is_word(self, "WITH") || token_is_word(self, "INSERT") ||
             token_is_word(self, "DELETE"))
        read_modify(self, &operation);
    else
        syntax_expected(self, is_first ? "SELECT, CONSTRUCT, ASK, DESCRIBE or an update"
                                       : "an operation such as INSERT or DELETE");
    return operation;
}

void read_update(parser *self, sparql_query *update) {
    g_auto(ld_buf) operations = {0};
    while (self->kind != LD_TOKEN_END) {
        sparql_operation operation = read_operation(self, !operations.size);
        *LD_BUF_PUSH(&operations, sparql_operation) = operation;
        if (self->kind != LD_TOKEN_END)
            token_need(self, ';', "\";\" or the end of the update");
        read_prologue(self);
    }
    update->form = SPARQL_UPDATE;
    update->operation_count = LD_BUF_COUNT(&operations, sparql_operation);
    update->operations =
        (sparql_operation *)ld_arena_copy(self->arena, ld_buf_span(&operations)).data;
}
