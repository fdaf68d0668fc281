#include "base/budget.h"
#include "base/vocabulary.h"
#include "sparql/values/functions.h"

enum {
    USUAL_ARGUMENTS = 4
};

static FUNCTION(apply_comparison) {
    bool holds;
    return operand_compare(self, call->operation, &arguments[0], &arguments[1], &holds) &&
           give_truth(out, holds);
}

static FUNCTION(apply_not) {
    bool truth;
    return operand_truth(arguments, &truth) && give_truth(out, !truth);
}

static FUNCTION(apply_if_unique) {
    *out = *arguments;
    return out->type <= TYPE_IRI || type_is_text(out->type);
}

#define XPATH "http://www.w3.org/2005/xpath-functions#"
#define JENA "http://jena.apache.org/ARQ/function#"

/* The standard defines these functions by XPath's, and other stores take either name. */
static const struct {
    const char *iri;
    builtin operation;
    unsigned least, most;
} other_names[] = {{XPATH "abs", OP_ABS, 1, 1},
                   {XPATH "ceiling", OP_CEIL, 1, 1},
                   {XPATH "floor", OP_FLOOR, 1, 1},
                   {XPATH "round", OP_ROUND, 1, 1},
                   {XPATH "upper-case", OP_UCASE, 1, 1},
                   {XPATH "lower-case", OP_LCASE, 1, 1},
                   {XPATH "string-length", OP_STRLEN, 1, 1},
                   {XPATH "substring", OP_SUBSTR, 2, 3},
                   {XPATH "substring-before", OP_STRBEFORE, 2, 2},
                   {XPATH "substring-after", OP_STRAFTER, 2, 2},
                   {XPATH "contains", OP_CONTAINS, 2, 2},
                   {XPATH "starts-with", OP_STRSTARTS, 2, 2},
                   {XPATH "ends-with", OP_STRENDS, 2, 2},
                   {XPATH "concat", OP_CONCAT, 0, ANY_NUMBER},
                   {XPATH "encode-for-uri", OP_ENCODE_FOR_URI, 1, 1},
                   {XPATH "matches", OP_REGEX, 2, 3},
                   {XPATH "replace", OP_REPLACE, 3, 4}};

static FUNCTION(apply_local_name) {
    operand_spell(self, arguments);
    return arguments->type == TYPE_IRI && give_string(out, ld_iri_last_part(arguments->text));
}

static FUNCTION(apply_namespace) {
    operand_spell(self, arguments);
    return arguments->type == TYPE_IRI && give_string(out, ld_iri_namespace(arguments->text));
}

static bool link_call(formula *self, ld_span iri) {
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (ld_span_equal(iri, ld_span_of(other_names[i].iri))) {
            self->operation = other_names[i].operation;
            return self->count >= other_names[i].least && self->count <= other_names[i].most &&
                   formula_link(self, iri);
        }
    bool is_local_name = ld_span_equal(iri, LD_SPAN(JENA "localname"));
    if (is_local_name || ld_span_equal(iri, LD_SPAN(JENA "namespace"))) {
        self->apply = is_local_name ? apply_local_name : apply_namespace;
        return self->count == 1;
    }
    if (ld_span_equal(iri, LD_SPAN("http://www.opengis.net/def/function/geosparql/distance"))) {
        self->apply = apply_distance;
        return self->count == 2 || self->count == 3;
    }
    bool is_string = ld_span_equal(iri, LD_SPAN(LD_XSD "string"));
    self->apply = apply_cast;
    self->cast = is_string ? TYPE_STRING : literal_tag_of(iri).type;
    self->constant.tag = is_string ? LD_SPAN("") : iri;
    return self->count == 1 && self->cast <= TYPE_STRING;
}

bool formula_link(formula *self, ld_span iri) {
    static formula_function *const functions[OP_COUNT] = {[OP_NOT] = apply_not,
                                                          [OP_IF_UNIQUE] = apply_if_unique,
                                                          [OP_PLUS] = apply_sign,
                                                          [OP_NEGATE] = apply_sign,
#define X(name, least, most, apply) [OP_##name] = (apply),
                                                          SPARQL_FUNCTIONS(X)
#undef X
    };
    builtin operation = self->operation;
    self->apply = operation >= OP_EQUAL && operation <= OP_AT_LEAST ? apply_comparison
                  : operation >= OP_ADD && operation <= OP_DIVIDE   ? apply_arithmetic
                                                                    : functions[operation];
    return operation != OP_CALL || link_call(self, iri);
}

static inline bool evaluate(evaluator *self, formula *what, operand *out) {
    if (what->operation != OP_NODE)
        return formula_evaluate(self, what, out);
    if (what->is_variable)
        return operand_of_id(self, self->columns[what->source][self->row], what->source, out);
    *out = what->constant;
    return out->type != TYPE_NONE;
}

static bool truth_of(evaluator *self, formula *what, bool *truth) {
    operand value;
    return evaluate(self, what, &value) && operand_truth(&value, truth);
}

/* An error counts only if no argument settles the matter. */
static bool evaluate_logic(evaluator *self, formula *what, operand *out) {
    bool settling = what->operation == OP_OR, is_sound = true, truth;
    for (unsigned i = 0; i < what->count; i++) {
        if (!truth_of(self, &what->arguments[i], &truth))
            is_sound = false;
        else if (truth == settling)
            return give_truth(out, settling);
    }
    return is_sound && give_truth(out, !settling);
}

static bool evaluate_in(evaluator *self, formula *what, operand *out) {
    operand sought, item;
    if (what->count > 1 && !evaluate(self, what->arguments, &sought))
        return false;
    bool is_sound = true, equal;
    for (unsigned i = 1; i < what->count; i++) {
        if (!evaluate(self, &what->arguments[i], &item) ||
            !operand_compare(self, OP_EQUAL, &sought, &item, &equal))
            is_sound = false;
        else if (equal)
            return give_truth(out, true);
    }
    return is_sound && give_truth(out, false);
}

static bool evaluate_call(evaluator *self, formula *call, operand *out) {
    operand usual[USUAL_ARGUMENTS];
    operand *arguments = call->count <= USUAL_ARGUMENTS
                             ? usual
                             : ld_arena_alloc(&self->scratch, call->count * sizeof *arguments);
    for (unsigned i = 0; i < call->count; i++) {
        if (!evaluate(self, &call->arguments[i], &arguments[i]))
            return false;
        /* The caller counts the work on texts of a usual length. */
        if (G_UNLIKELY(arguments[i].text.data && arguments[i].text.size > 256) &&
            !ld_budget_spend(arguments[i].text.size))
            return false;
    }
    return call->apply(self, call, arguments, out);
}

static inline term_id id_at_hand(const evaluator *self, const formula *what) {
    return what->is_variable ? self->columns[what->source][self->row] : what->constant.id;
}

/* A node with a row equals nothing but its own id. */
static inline bool compares_with_row(const evaluator *self, const formula *what, bool *truth) {
    if (what->operation != OP_EQUAL && what->operation != OP_NOT_EQUAL)
        return false;
    term_id a = id_at_hand(self, &what->arguments[0]), b = id_at_hand(self, &what->arguments[1]);
    *truth = (a == b) == (what->operation == OP_EQUAL);
    return a && b && (id_is_row(a) || id_is_row(b));
}

bool formula_evaluate(evaluator *self, formula *what, operand *out) {
    bool truth;
    if (compares_with_row(self, what, &truth))
        return give_truth(out, truth);
    if (what->apply)
        return evaluate_call(self, what, out);
    switch (what->operation) {
    case OP_NODE:
        return evaluate(self, what, out);
    case OP_IN:
        return evaluate_in(self, what, out);
    case OP_BOUND:
        return give_truth(out, what->arguments->is_variable &&
                                   self->columns[what->arguments->source][self->row]);
    case OP_IF:
        return truth_of(self, what->arguments, &truth) &&
               evaluate(self, &what->arguments[truth ? 1 : 2], out);
    case OP_COALESCE:
        for (unsigned i = 0; i < what->count; i++)
            if (evaluate(self, &what->arguments[i], out))
                return true;
        return false;
    default:
        return evaluate_logic(self, what, out);
    }
}

bool formula_holds(evaluator *self, formula *what) {
    bool truth;
    return truth_of(self, what, &truth) && truth;
}
