/* The values of xsd:duration and its two subtypes, and arithmetic on times, by XPath's rules. */
#pragma once

#include "sparql/values/operand.h"

/* OP_ADD or OP_SUBTRACT of a time and a duration, or OP_SUBTRACT of two times of one type. The
 * times are xsd:dateTime or xsd:date. False for anything else. */
bool time_calculate(evaluator *self, builtin operation, const operand *a, const operand *b,
                    operand *out);
/* False unless both are durations, and their order does not depend on the lengths of months. */
bool durations_compare(const operand *a, const operand *b, int *order);
