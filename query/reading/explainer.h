/* Between the files that read a list. Each `explain` function tries one way of going on from a
 * draft, and the explainer keeps the cheapest that explains every token. */
#pragma once

#include "query/reading/reader.h"

/* The costs */
enum {
    SECOND_CHOICE = 1,
    PARTIAL_NAME = 3,
    OTHER_CLASS = 6,
    PROPERTY_VALUE = 7,
    STEERED_NAME = 8,
    LINKED_NAME = 10,
    UNKNOWN_VERB = 8,
    NO_CLASS = 12,
    PLAIN_WORD = 14,
    ANY_VALUE = 15,
    TWO_STEPS = 18,
    NO_MATCHES = 10,
    UNKNOWN_ORDER = 16,
};

typedef struct {
    token_mask used, left_out;
    token_mask waiting; /* numbers and superlatives, until the other clauses have chosen the rows */
    span_list clauses;
    ld_span sort;
    const tree_node *rows; /* without the tests of numbers that none passes */
    uint64_t count;
    unsigned cost;
    size_t class_end;
    bool has_class;
    bool is_guess; /* a word in lower case was taken for a part of a name, or left as a word */
    bool is_firm;  /* something besides names shows what is asked */
} draft;

typedef struct {
    reader *from;
    const sentence *words;
    bool is_inner; /* it reads the inside of a join */
    draft best;
} explainer;

/* list.c */
const word_meaning *lead_of(const explainer *self, size_t at, word_sense low, word_sense high);
draft with_clause(explainer *self, draft so_far, trial clause, size_t first, size_t end,
                  unsigned cost);
bool go_on(explainer *self, draft so_far, trial clause, size_t first, size_t end, unsigned cost);
bool can_afford(const explainer *self, const draft *so_far, unsigned cost);
void extend_draft(explainer *self, draft so_far);
draft best_draft(reader *from, token_mask used, const tree_node *rows, bool is_inner);

/* list_numbers.c */
void explain_measure(explainer *self, draft so_far, size_t at, size_t first, size_t end);
void finish_draft(explainer *self, draft so_far);
void explain_number(explainer *self, draft so_far, size_t at);

/* list_values.c */
bool has_few_links(reader *from, ld_span node);
void explain_value(explainer *self, draft so_far, span_list properties, size_t name,
                   size_t name_end, size_t first, size_t end);
void explain_join(explainer *self, draft so_far, span_list properties, size_t first, size_t rest);
void explain_property(explainer *self, draft so_far, size_t first, size_t end);

/* list_names.c */
bool is_by_chance(const reader *from, uint64_t matches);
void explain_word(explainer *self, draft so_far, size_t at, name_link link);
void explain_name(explainer *self, draft so_far, size_t first, size_t end);
