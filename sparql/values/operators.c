/* Truth, arithmetic, equality and order. */
#include "base/rdf/triple_term.h"
#include "sparql/values/duration.h"

#include <math.h>

enum {
    UNORDERED = 2 /* the order of NaN and anything */
};

bool operand_truth(const operand *value, bool *truth) {
    if (value->type == TYPE_BOOLEAN)
        *truth = value->truth;
    else if (value->type == TYPE_INTEGER || value->type == TYPE_DECIMAL)
        *truth = value->exact.digits != 0;
    else if (type_is_number(value->type))
        *truth = value->floating != 0 && !isnan(value->floating);
    else if (type_is_text(value->type))
        *truth = value->text.size > 0;
    else
        *truth = false;
    return value->type == TYPE_MALFORMED || value->type == TYPE_BOOLEAN ||
           type_is_number(value->type) || type_is_text(value->type);
}

static double promoted(const operand *number, term_type type) {
    return type == TYPE_FLOAT ? (float)operand_double(number) : operand_double(number);
}

bool operand_calculate(builtin operation, const operand *a, const operand *b, operand *out) {
    if (!type_is_number(a->type) || !type_is_number(b->type))
        return false;
    term_type type = MAX(a->type, b->type);
    if (type >= TYPE_FLOAT) {
        double x = promoted(a, type), y = promoted(b, type);
        return give_floating(out, type,
                             operation == OP_ADD        ? x + y
                             : operation == OP_SUBTRACT ? x - y
                             : operation == OP_MULTIPLY ? x * y
                                                        : x / y);
    }
    decimal x = a->exact, y = b->exact, result;
    if (operation == OP_DIVIDE)
        return decimal_divide(x, y, &result) && give_exact(out, TYPE_DECIMAL, result);
    if (operation == OP_SUBTRACT)
        y.digits = -y.digits;
    return (operation == OP_MULTIPLY ? decimal_multiply : decimal_add)(x, y, &result) &&
           give_exact(out, type, result);
}

static int compare_numbers(const operand *a, const operand *b, term_type type) {
    if (type < TYPE_FLOAT)
        return decimal_compare(a->exact, b->exact);
    double x = promoted(a, type), y = promoted(b, type);
    return isunordered(x, y) ? UNORDERED : (x > y) - (x < y);
}

/* False unless both have values of a kind that is ordered. */
static bool compare_values(const operand *a, const operand *b, int *order) {
    if (type_is_number(a->type) && type_is_number(b->type)) {
        *order = compare_numbers(a, b, MAX(a->type, b->type));
    } else if (a->type == b->type && type_is_time(a->type)) {
        *order = moment_compare(&a->time, &b->time);
        return moments_are_comparable(&a->time, &b->time);
    } else if (a->type == TYPE_BOOLEAN && b->type == TYPE_BOOLEAN) {
        *order = a->truth - b->truth;
    } else if (type_is_text(a->type) && type_is_text(b->type) && ld_span_equal(a->tag, b->tag)) {
        int difference = ld_span_compare(a->text, b->text);
        *order = (difference > 0) - (difference < 0);
    } else {
        return durations_compare(a, b, order);
    }
    return true;
}

bool operand_same(evaluator *self, operand *a, operand *b) {
    if (a->id && b->id)
        return id_same(a->id, b->id);
    if (a->type != b->type)
        return false;
    operand_spell(self, a);
    operand_spell(self, b);
    return ld_span_equal(a->text, b->text) && ld_span_equal(a->tag, b->tag);
}

static bool split_triple(evaluator *self, const operand *triple, operand parts[3]) {
    ld_quad quad;
    if (!ld_triple_parts(triple->text, &self->scratch, &quad))
        return false;
    operand_of_term(&(ld_term){quad.subject, LD_SPAN(""), false}, &parts[0]);
    operand_of_term(&(ld_term){quad.predicate, LD_SPAN(""), false}, &parts[1]);
    operand_of_term(&quad.object, &parts[2]);
    return true;
}

static bool has_unknown_value(const operand *literal) {
    return literal->type == TYPE_MALFORMED || literal->type == TYPE_OTHER;
}

static bool test_equal(evaluator *self, operand *a, operand *b, bool *equal) {
    int order;
    if (compare_values(a, b, &order)) {
        *equal = order == 0;
        return true;
    }
    operand x[3], y[3];
    if (a->type == TYPE_TRIPLE && b->type == TYPE_TRIPLE && split_triple(self, a, x) &&
        split_triple(self, b, y)) {
        *equal = operand_same(self, &x[0], &y[0]) && operand_same(self, &x[1], &y[1]);
        return !*equal || test_equal(self, &x[2], &y[2], equal);
    }
    *equal = operand_same(self, a, b);
    if (*equal || !type_is_literal(a->type) || !type_is_literal(b->type) ||
        a->type == TYPE_LANGUAGE || b->type == TYPE_LANGUAGE)
        return true;
    /* Different spellings may yet have one value. */
    return a->type != b->type && !has_unknown_value(a) && !has_unknown_value(b);
}

bool operand_compare(evaluator *self, builtin operation, operand *a, operand *b, bool *holds) {
    if (operation <= OP_NOT_EQUAL) {
        if (!test_equal(self, a, b, holds))
            return false;
        *holds ^= operation == OP_NOT_EQUAL;
        return true;
    }
    int order;
    if (!compare_values(a, b, &order))
        return false;
    *holds = order ? order == (operation == OP_LESS || operation == OP_AT_MOST ? -1 : 1)
                   : operation >= OP_AT_MOST;
    return true;
}

static term_type rank_of(term_type type) {
    return type_is_number(type)                           ? TYPE_INTEGER
           : type_is_time(type)                           ? TYPE_DATE_TIME
           : type_is_literal(type) && type > TYPE_BOOLEAN ? TYPE_STRING
                                                          : type;
}

static int order_numbers(const operand *a, const operand *b) {
    bool is_exact = MAX(a->type, b->type) < TYPE_FLOAT;
    int order = compare_numbers(a, b, is_exact ? TYPE_DECIMAL : TYPE_DOUBLE);
    return order == UNORDERED ? !!isnan(operand_double(b)) - !!isnan(operand_double(a)) : order;
}

static int order_triples(evaluator *self, operand *a, operand *b) {
    operand x[3], y[3];
    int order = 0;
    if (split_triple(self, a, x) && split_triple(self, b, y))
        for (size_t i = 0; i < 3 && !order; i++)
            order = operand_order(self, &x[i], &y[i]);
    return order;
}

int operand_order(evaluator *self, operand *a, operand *b) {
    term_type rank = rank_of(a->type);
    if (rank != rank_of(b->type) || rank == TYPE_NONE)
        return (int)rank - (int)rank_of(b->type);
    if (rank == TYPE_INTEGER)
        return order_numbers(a, b);
    if (rank == TYPE_DATE_TIME)
        return moment_compare(&a->time, &b->time);
    if (rank == TYPE_BOOLEAN)
        return a->truth - b->truth;
    if (rank == TYPE_TRIPLE)
        return order_triples(self, a, b);
    int order;
    if (id_is_row(a->id) && id_is_row(b->id) && id_rows_order(self->ids, a->id, b->id, &order))
        return order;
    operand_spell(self, a);
    operand_spell(self, b);
    order = ld_span_compare(a->text, b->text);
    return order ? order : ld_span_compare(a->tag, b->tag);
}
