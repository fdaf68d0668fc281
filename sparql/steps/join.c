/* A hash join with a table, which is given or is filled by an independent pipeline. The key is the
 * shared variables that the table always binds; others are compared afterwards. An incoming
 * solution that leaves part of the key unbound is tried against every row. */
#include "sparql/steps/steps.h"

#define NO_ROW UINT32_MAX

typedef struct {
    step base;
    pipeline filler;
    active_graph graph;
    variable_set overlap;

    bool is_ready;
    id_table table;
    ld_buf cells;
    size_t *key_columns, *shared_columns, shared_count;
    term_id *key;
    id_set keys;
    ld_buf heads, chain; /* by key its first row, and by row the next with the same key */

    bool is_probing, tries_all;
    uint32_t candidate;
    uint16_t rows[BATCH_ROWS];
    uint32_t partners[BATCH_ROWS];
} join;

static bool runs_for_each_graph(const join *self) {
    return self->graph.is_named && !self->graph.name.constant;
}

static variable_set prepare(step *base) {
    join *self = (join *)base;
    if (!base->inner)
        return (variable_set){0};
    variable_set kept = variables_both(base->writes, variables_either(base->needed, base->before));
    self->table.variables = variables_listed(base->run, kept, &self->table.width);
    pipeline_prepare(&self->filler, kept);
    return (variable_set){0};
}

static void fill_from(join *self, const batch *seed, term_id graph) {
    execution *run = self->base.run;
    id_table *table = &self->table;
    pipeline_start(&self->filler, seed);
    for (const batch *found; (found = step_pull(self->filler.last));) {
        term_id *cells = ld_buf_extend(&self->cells, found->count * table->width * sizeof *cells);
        for (size_t column = 0; column < table->width; column++) {
            bool is_graph = graph && table->variables[column] == self->graph.name.name;
            const term_id *from = found->columns[table->variables[column]];
            for (size_t row = 0; row < found->count; row++)
                cells[row * table->width + column] =
                    is_graph ? graph : id_keep(&run->ids.pool, from[row]);
        }
        if ((table->height += found->count) >= NO_ROW - BATCH_ROWS)
            ld_fail(&run->values.failure, LD_LIMIT, "a part of the query has too many solutions");
    }
    table->cells = LD_BUF_ITEMS(&self->cells, term_id);
}

static void fill(join *self) {
    if (!runs_for_each_graph(self)) {
        fill_from(self, NULL, 0);
        return;
    }
    execution *run = self->base.run;
    scan *triples = scan_new(run->source);
    size_t count;
    const term_id *names = scan_graphs(triples, &count);
    scan_free(triples);
    batch seed = {.count = 1, LD_ARENA_NEW(&run->arena, const term_id *, run->variable_count)};
    for (size_t i = 0; i < count && execution_goes_on(run, 100); i++) {
        seed.columns[self->graph.name.name] = &names[i];
        fill_from(self, &seed, names[i]);
    }
}

static term_id cell_at(const join *self, size_t row, size_t column) {
    return self->table.cells[row * self->table.width + column];
}

static void build_index(join *self) {
    execution *run = self->base.run;
    const id_table *table = &self->table;
    self->key_columns = LD_ARENA_NEW(&run->arena, size_t, table->width);
    self->shared_columns = LD_ARENA_NEW(&run->arena, size_t, table->width);
    self->key = LD_ARENA_NEW(&run->arena, term_id, table->width);
    self->keys.pool = &run->ids.pool;
    for (size_t column = 0; column < table->width; column++) {
        if (!variables_have(&self->base.before, table->variables[column]))
            continue;
        self->shared_columns[self->shared_count++] = column;
        size_t row = 0;
        while (row < table->height && cell_at(self, row, column))
            row++;
        if (row == table->height)
            self->key_columns[self->keys.width++] = column;
    }
    for (size_t row = table->height; self->keys.width && row-- && ld_budget_spend(10);) {
        for (size_t i = 0; i < self->keys.width; i++)
            self->key[i] = cell_at(self, row, self->key_columns[i]);
        uint32_t *head = LD_BUF_AT(&self->heads, uint32_t, id_set_add(&self->keys, self->key));
        *LD_BUF_AT(&self->chain, uint32_t, row) = *head - 1;
        *head = (uint32_t)row + 1;
    }
}

static term_id incoming(const join *self, size_t row, size_t column) {
    return self->base.in->columns[self->table.variables[column]][row];
}

static void start_probe(join *self) {
    self->tries_all = !self->keys.width;
    for (size_t i = 0; i < self->keys.width; i++) {
        self->key[i] = incoming(self, self->base.at, self->key_columns[i]);
        self->tries_all |= !self->key[i];
    }
    uint32_t number = self->tries_all ? ID_SET_ABSENT : id_set_find(&self->keys, self->key);
    self->candidate = number != ID_SET_ABSENT ? LD_BUF_ITEMS(&self->heads, uint32_t)[number] - 1
                      : self->tries_all       ? 0
                                              : NO_ROW;
}

static bool is_compatible(const join *self, bool must_overlap) {
    for (size_t i = 0; i < self->shared_count; i++) {
        size_t column = self->shared_columns[i];
        term_id mine = incoming(self, self->base.at, column);
        term_id theirs = cell_at(self, self->candidate, column);
        if (!mine || !theirs)
            continue;
        if (!id_same(mine, theirs))
            return false;
        must_overlap &= !variables_have(&self->overlap, self->table.variables[column]);
    }
    return !must_overlap;
}

static size_t probe(join *self) {
    step *base = &self->base;
    bool must_overlap = variables_any(self->overlap);
    size_t count = 0;
    while (count < BATCH_ROWS && base->at < base->in->count && ld_budget_spend(4)) {
        if (!self->is_probing)
            start_probe(self);
        self->is_probing = self->candidate < self->table.height;
        if (!self->is_probing) {
            base->at++;
            continue;
        }
        bool fits = is_compatible(self, must_overlap);
        self->rows[count] = (uint16_t)base->at;
        self->partners[count] = self->candidate;
        count += fits;
        /* MINUS, which asks for an overlap, needs only one partner. */
        self->candidate = fits && must_overlap ? NO_ROW
                          : self->tries_all    ? self->candidate + 1
                                            : LD_BUF_ITEMS(&self->chain, uint32_t)[self->candidate];
    }
    return count;
}

static const batch *next(step *base) {
    join *self = (join *)base;
    size_t count = 0;
    for (; !count; count = probe(self)) {
        if (!step_has_input(base))
            return NULL;
        if (!self->is_ready && base->inner)
            fill(self);
        if (!self->is_ready)
            build_index(self);
        self->is_ready = true;
    }
    for (size_t column = 0; column < self->table.width; column++) {
        variable name = self->table.variables[column];
        if (!variables_have(&base->needed, name))
            continue;
        bool is_shared = variables_have(&base->before, name);
        term_id *to = step_column(base, name);
        for (size_t i = 0; i < count; i++) {
            to[i] = cell_at(self, self->partners[i], column);
            if (!to[i] && is_shared)
                to[i] = incoming(self, self->rows[i], column);
        }
    }
    return step_give_rows(base, self->rows, count);
}

static void restart(step *base) {
    ((join *)base)->is_probing = false;
}

static void clear(step *base) {
    join *self = (join *)base;
    ld_buf_free(&self->cells);
    id_set_free(&self->keys);
    ld_buf_free(&self->heads);
    ld_buf_free(&self->chain);
}

static join *add_table(pipeline *to, const char *name, variable_set possible,
                       variable_set certain) {
    static const step_class class = {next, prepare, restart, clear};
    join *self = pipeline_add(to, &class, sizeof *self, name, possible);
    self->base.reads = possible;
    to->certain = variables_either(to->certain, certain);
    return self;
}

step *add_values(pipeline *to, const id_table *table) {
    variable_set possible = {0};
    for (size_t column = 0; column < table->width; column++)
        variables_add(&possible, table->variables[column]);
    variable_set certain = possible;
    for (size_t i = 0; i < table->width * table->height; i++)
        if (!table->cells[i])
            variables_remove(&certain, table->variables[i % table->width]);
    join *self = add_table(to, table->search ? "search" : "values", possible, certain);
    self->base.origin = table->search;
    self->base.read_as = table->read_as;
    self->table = *table;
    return &self->base;
}

step *add_join(pipeline *to, const pipeline *inner, active_graph graph, variable_set overlap) {
    variable_set name = {0};
    if (graph.is_named)
        slot_variable(graph.name, &name);
    join *self = add_table(to, "hash join", variables_either(inner->possible, name),
                           variables_either(inner->certain, name));
    self->filler = *inner;
    self->graph = graph;
    self->overlap = overlap;
    self->base.inner = &self->filler;
    self->base.inner_count = 1;
    return &self->base;
}
