/* Literals as points on the number line or the time line. */
#pragma once

#include "base/term.h"

typedef enum {
    VALUE_NUMBER,
    VALUE_TIME,
    VALUE_NONE
} value_line;

/* A number is in SI units if its datatype is a unit. A time is the seconds from 1970 to its first
 * instant, with years as written. Quick to refuse ordinary text. */
value_line value_of_literal(const ld_term *literal, double *value);
