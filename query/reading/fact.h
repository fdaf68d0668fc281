/* Between the files that read a fact. A found_fact with no values means that none was found. */
#pragma once

#include "query/answer/answer.h"
#include "query/reading/reader.h"

typedef struct {
    span_list properties;
    size_t first, end; /* the name */
    bool needs_whole_name;
} fact_question;

typedef struct {
    ld_span entity, property, name;
    bool is_whole;
    fact_list values;
} found_fact;

/* Whether the asked words, which are a part of the hit's name, may stand for it among all that are
 * `named` with them. */
bool goes_by_part(reader *self, const fact_question *asked, const tree_node *named, backend_hit hit,
                  ld_span entity);
found_fact find_fact(reader *self, fact_question asked);
span_list properties_asked(reader *self, size_t first, size_t end);
found_fact with_property_first(reader *self, size_t first, size_t split, size_t end);
plain_reading reading_of_fact(reader *self, const found_fact *fact);
bool find_fact_span(const reader *self, size_t *first, size_t *end);
