/* A term with its value, as expressions pass it around. A function that returns false has met what
 * the standard calls an error, which affects only the solution in hand. */
#pragma once

#include "scan/terms/ids.h"
#include "sparql/syntax/builtins.h"
#include "sparql/values/decimal.h"
#include "sparql/values/moment.h"

typedef struct {
    term_type type;
    unsigned lane; /* for id_term */
    term_id id;    /* 0 if it was computed */
    ld_span text;  /* for rows and computed numbers its `data` is NULL until operand_spell */
    ld_span tag;
    union {
        bool truth;
        decimal exact;
        double floating;
        moment time;
    };
} operand;

/* What one query's expressions share. */
typedef struct {
    id_space *ids;
    ld_arena scratch; /* for the text of operands; its user resets it between solutions */
    ld_buf buffer;    /* for any function that calls no other meanwhile */
    ld_span base;
    int64_t now_us;
    char blank_stem[40]; /* of new blank nodes; empty until it is needed */
    uint64_t blank_count;
    struct regex_state *regexes;
    ld_error failure; /* a limit that ends the whole query, if its status is set */

    /* The solution in hand. */
    const term_id *const *columns;
    size_t row;
    uint64_t first_serial; /* that of row 0; each solution has its own */
} evaluator;

void evaluator_clear(evaluator *self);
/* A label that no store holds, and that is the same for the same two numbers. */
ld_span evaluator_blank(evaluator *self, uint64_t first, uint64_t second, ld_arena *arena);
/* False, with the query failed, if no text may be that long. */
bool evaluator_allows_text(evaluator *self, size_t size);

/* False if it is unbound. */
bool operand_of_id(evaluator *self, term_id id, unsigned lane, operand *out);
/* It borrows the text. */
void operand_of_term(const ld_term *term, operand *out);
void operand_spell_now(evaluator *self, operand *value);
/* As id_of_term. */
term_id operand_id(evaluator *self, operand *value, ld_arena *passing);

static inline void operand_spell(evaluator *self, operand *value) {
    if (!value->text.data)
        operand_spell_now(self, value);
}

/* It must have been spelled. */
static inline ld_term operand_term(const operand *value) {
    return (ld_term){value->text, value->tag, type_is_literal(value->type)};
}

/* Each returns true, for `return give_…`. */
static inline bool give_text(operand *out, term_type type, ld_span text, ld_span tag) {
    out->type = type;
    out->id = 0;
    out->text = text;
    out->tag = tag;
    return true;
}

static inline bool give_string(operand *out, ld_span text) {
    return give_text(out, TYPE_STRING, text, LD_SPAN(""));
}

static inline bool give_unspelled(operand *out, term_type type) {
    out->type = type;
    out->id = 0;
    out->text.data = NULL;
    return true;
}

static inline bool give_truth(operand *out, bool truth) {
    out->truth = truth;
    return give_unspelled(out, TYPE_BOOLEAN);
}

static inline bool give_exact(operand *out, term_type type, decimal number) {
    out->exact = number;
    return give_unspelled(out, type);
}

static inline bool give_integer(operand *out, int64_t number) {
    return give_exact(out, TYPE_INTEGER, (decimal){number, 0});
}

static inline bool give_floating(operand *out, term_type type, double number) {
    out->floating = type == TYPE_FLOAT ? (float)number : number;
    return give_unspelled(out, type);
}

/* ---- operators.c ---- */

static inline double operand_double(const operand *number) {
    return number->type >= TYPE_FLOAT ? number->floating : decimal_to_double(number->exact);
}

/* The effective boolean value. */
bool operand_truth(const operand *value, bool *truth);
/* OP_ADD to OP_DIVIDE. `out` may be `a`. */
bool operand_calculate(builtin operation, const operand *a, const operand *b, operand *out);
/* OP_EQUAL to OP_AT_LEAST. */
bool operand_compare(evaluator *self, builtin operation, operand *a, operand *b, bool *holds);
bool operand_same(evaluator *self, operand *a, operand *b);
/* The order of ORDER BY, MIN and MAX, in which all terms have a place. */
int operand_order(evaluator *self, operand *a, operand *b);
