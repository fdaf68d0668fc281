/* Explains a number or a superlative by the property that it is about. */
#include "query/reading/explainer.h"

/* A number that nothing reaches is understood all the same, and its answer is that there is none.
 */
static draft with_test(explainer *self, draft so_far, const char *property, size_t at) {
    const quantity *amount = self->words->tokens[at].amount;
    double unit = unit_of_values(self->from, property, amount);
    trial test = try_clause(self->from, so_far.rows, "(%s%s)", property,
                            quantity_test(self->from->access, amount, unit).data);
    if (!test.count) {
        test.tree = so_far.rows;
        so_far.cost += NO_MATCHES;
    }
    so_far.is_firm = true;
    return with_clause(self, so_far, test, at, at + 1, SECOND_CHOICE);
}

static draft with_order(explainer *self, draft so_far, const char *property, size_t at) {
    so_far.sort =
        session_printf(self->from->access, "%s%s", self->words->tokens[at].meaning->sign, property);
    so_far.is_firm = true;
    /* Some rows are known to have the property, so only later clauses need to know which. */
    ld_span has = session_printf(self->from->access, "(%s:*)", property);
    trial clause = so_far.waiting >> at & 1 ? (trial){has, so_far.rows, MAX(so_far.count, 1)}
                                            : try_clause(self->from, so_far.rows, "%s", has.data);
    return with_clause(self, so_far, clause, at, at + 1, SECOND_CHOICE);
}

/* With the property that a span beside it names. */
void explain_measure(explainer *self, draft so_far, size_t at, size_t first, size_t end) {
    const quantity *amount = self->words->tokens[at].amount;
    if (end > self->words->count || so_far.used & tokens_between(first, end))
        return;
    span_list names = properties_mentioned(self->from, first, end, amount && amount->may_be_date);
    const char *property = NULL;
    for (size_t i = 0; !property && i < names.count; i++)
        if (has_numbers(self->from, so_far.rows, names.items[i].data))
            property = names.items[i].data;
    so_far.used |= tokens_between(first, end);
    if (property)
        extend_draft(self, (amount ? with_test : with_order)(self, so_far, property, at));
}

static const char *implied_measure(explainer *self, const draft *so_far, const token *word) {
    const quantity *amount = word->amount;
    bool is_date = amount ? amount->may_be_date : word->meaning->dates != NULL;
    const char *listed = !amount         ? (is_date ? word->meaning->dates : word->meaning->names)
                         : is_date       ? lexicon_date_properties
                         : amount->names ? amount->names
                                         : "age";
    span_list names = {0};
    add_names_in_use(self->from, listed, &names);
    return usual_measure(self->from, so_far->rows, names, is_date);
}

void finish_draft(explainer *self, draft so_far) {
    if (!so_far.clauses.count && !self->words->filters.size)
        return;
    for (size_t at = 0; at < self->words->count; at++) {
        const token *word = &self->words->tokens[at];
        if (!(so_far.waiting >> at & 1))
            continue;
        const char *property = implied_measure(self, &so_far, word);
        if (property) {
            so_far = (word->amount ? with_test : with_order)(self, so_far, property, at);
            if (!so_far.count && word->amount && word->amount->is_bare)
                return;
        } else if (word->amount) {
            return;
        } else {
            so_far.left_out |= tokens_between(at, at + 1);
            so_far.cost += UNKNOWN_ORDER;
        }
    }
    if (so_far.cost < self->best.cost)
        self->best = so_far;
}

void explain_number(explainer *self, draft so_far, size_t at) {
    size_t next = next_content(self->from, at + 1, 0);
    for (size_t size = LONGEST_TERM; size; size--)
        explain_measure(self, so_far, at, next, next + size);
    so_far.used |= tokens_between(at, at + 1);
    so_far.waiting |= tokens_between(at, at + 1);
    so_far.cost += 2 * SECOND_CHOICE;
    extend_draft(self, so_far);
}
