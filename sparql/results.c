#include "sparql/results.h"

#include "sparql/plan/plan.h"

sparql_results *sparql_run(const sparql_query *query, const store_snapshot *snapshot,
                           const sparql_options *options, ld_error *error) {
    g_autoptr(sparql_results) self = g_new0(sparql_results, 1);
    execution *run = &self->run;
    self->query = query;
    self->options = *options;
    run->values = (evaluator){&run->ids, .base = query->base, .now_us = g_get_real_time()};
    if (!id_space_open(&run->ids, snapshot, error))
        return NULL;
    if (query->uses_service) {
        ld_fail(error, LD_USAGE,
                "SERVICE is not supported, since a query never makes requests of other servers; "
                "load that data into the store");
        return NULL;
    }
    bool has_dataset = options->dataset.merged.is_given || options->dataset.named.is_given;
    run->source = scan_source_new(&run->ids, has_dataset ? options->dataset : query->dataset,
                                  options->put_graph, options->context);
    if (!plan_query(run, query, &self->options, &self->plan, error) || !sparql_finish(self, error))
        return NULL;
    self->terms = LD_ARENA_NEW(&run->arena, ld_term, query->variable_count);
    pipeline_start(&self->plan, NULL);
    return g_steal_pointer(&self);
}

void sparql_results_free(sparql_results *results) {
    if (!results)
        return;
    execution *run = &results->run;
    quad_maker_clear(&results->quads);
    execution_end(run);
    if (run->source)
        scan_source_free(run->source);
    evaluator_clear(&run->values);
    id_space_close(&run->ids);
    ld_arena_free(&run->arena);
    ld_arena_free(&results->texts);
    g_free(results);
}

bool results_advance(sparql_results *self) {
    if (self->is_at_end)
        return false;
    if (!self->solutions || ++self->row == self->solutions->count) {
        self->solutions = step_pull(self->plan.last);
        self->row = 0;
    }
    self->is_at_end = !self->solutions || !execution_goes_on(&self->run, 50);
    return !self->is_at_end;
}

term_id results_value(const sparql_results *self, variable name) {
    return variables_have(&self->plan.possible, name) ? self->solutions->columns[name][self->row]
                                                      : 0;
}

bool sparql_next_row(sparql_results *results, const ld_term **row) {
    if (!results_advance(results))
        return false;
    ld_arena_reset(&results->texts);
    unsigned index = 0;
    for (const binding *column = results->query->select.columns; column; column = column->next) {
        results->terms[index] = id_term(&results->run.ids, results_value(results, column->target),
                                        index, &results->texts);
        index++;
    }
    *row = results->terms;
    return true;
}

bool sparql_finish(sparql_results *results, ld_error *error) {
    const ld_error *failure = &results->run.values.failure;
    return ld_budget_check(error) && ld_damage_check(error) &&
           (!failure->status || ld_fail_as(error, failure));
}

void sparql_explain(const sparql_results *results, ld_buf *out) {
    plan_explain(&results->plan, results->query, out);
}
