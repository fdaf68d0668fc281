/* A plan as text: a line for each step in the order that they run, with inner pipelines indented
 * under the step that runs them. */
#include "sparql/plan/plan.h"

#include <math.h>

static void put_variable(const sparql_query *query, variable name, ld_buf *out) {
    if (name < query->variable_count && query->names[name].size)
        ld_buf_printf(out, " ?%.*s", LD_SPAN_ARGS(query->names[name]));
    else
        ld_buf_printf(out, " _:%u", name);
}

static void put_node(const sparql_query *query, const pattern_node *node, ld_buf *out) {
    if (node->kind == NODE_VARIABLE) {
        put_variable(query, node->number, out);
    } else if (node->kind == NODE_TRIPLE) {
        ld_buf_put_text(out, " <<(");
        for (unsigned place = SUBJECT; place <= OBJECT; place++)
            put_node(query, &node->triple->places[place], out);
        ld_buf_put_text(out, " )>>");
    } else if (node->kind == NODE_TERM) {
        ld_buf_put_byte(out, ' ');
        if (node->term.is_literal || ld_term_is_triple(&node->term))
            ld_put_term(out, &node->term);
        else
            ld_prefixes_shorten(NULL, node->term.text, out);
    }
}

static void put_pipeline(const pipeline *line, const sparql_query *query, int depth, ld_buf *out);

static void put_step(const step *one, const sparql_query *query, int depth, ld_buf *out) {
    ld_buf_printf(out, "%12.12g %12" G_GUINT64_FORMAT "  %*s%s", ceil(one->expected), one->produced,
                  2 * depth, "", one->name);
    for (unsigned place = SUBJECT; one->origin && place <= OBJECT; place++)
        put_node(query, &one->origin->places[place], out);
    variable_set shown = variables_either(one->reads, one->writes);
    variables_remove(&shown, one->run->weight);
    EACH_VARIABLE (name, &shown)
        if (!one->origin)
            put_variable(query, name, out);
    if (one->read_as.size) {
        ld_buf_put_text(out, ", read as ");
        ld_put_term(out, &(ld_term){.text = one->read_as, .is_literal = true});
    }
    ld_buf_put_byte(out, '\n');
    for (size_t i = 0; i < one->inner_count; i++) {
        if (i)
            ld_buf_printf(out, "%27s%*sor\n", "", 2 * depth, "");
        put_pipeline(&one->inner[i], query, depth + 1, out);
    }
}

static void put_pipeline(const pipeline *line, const sparql_query *query, int depth, ld_buf *out) {
    g_auto(ld_buf) steps = {0};
    for (const step *one = line->last; one != line->seed; one = one->input)
        *LD_BUF_PUSH(&steps, const step *) = one;
    for (size_t i = LD_BUF_COUNT(&steps, const step *); i--;)
        put_step(LD_BUF_ITEMS(&steps, const step *)[i], query, depth, out);
}

void plan_explain(const pipeline *plan, const sparql_query *query, ld_buf *out) {
    ld_buf_printf(out, "%12s %12s  step\n", "estimated", "real");
    put_pipeline(plan, query, 0, out);
}
