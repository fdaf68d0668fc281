/* What a term is, as far as operators care. */
#pragma once

#include "base/span.h"

/* ORDER BY keeps to this order between different kinds. */
typedef enum {
    TYPE_NONE, /* unbound, or an error */
    TYPE_BLANK,
    TYPE_IRI,
    TYPE_INTEGER, /* a sum has the later type of its two numbers */
    TYPE_DECIMAL,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DATE_TIME,
    TYPE_DATE,
    TYPE_YEAR_MONTH,
    TYPE_YEAR,
    TYPE_BOOLEAN,
    TYPE_STRING,
    TYPE_LANGUAGE,
    TYPE_MALFORMED, /* a number or boolean that its datatype does not allow */
    TYPE_OTHER,
    TYPE_TRIPLE
} term_type;

static inline bool type_is_number(term_type type) {
    return type >= TYPE_INTEGER && type <= TYPE_DOUBLE;
}

static inline bool type_is_time(term_type type) {
    return type >= TYPE_DATE_TIME && type <= TYPE_YEAR;
}

static inline bool type_is_text(term_type type) {
    return type == TYPE_STRING || type == TYPE_LANGUAGE;
}

static inline bool type_is_literal(term_type type) {
    return type >= TYPE_INTEGER && type <= TYPE_OTHER;
}

/* A literal's tag, as ld_term has it, and what it means. */
typedef struct {
    ld_span text;
    term_type type;
    double least, most; /* of an integer */
    uint64_t seed;      /* that a pool gives a language, for the hashes of its texts */
} literal_tag;

/* The result borrows the text. */
literal_tag literal_tag_of(ld_span text);
/* The usual tag of a type up to TYPE_STRING. */
const literal_tag *type_tag(term_type type);
