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

/* The same, but only for a number or a date that is plain: no span. */
value_line value_of_plain_literal(const ld_term *literal, double *value);

/* Reads the whole text as a decimal number, which may have commas between thousands. */
bool value_parse_number(ld_span text, double *number);

/* The same for a number that has a decimal comma, and may have points or spaces between thousands.
 * A literal is read so only if it has no other reading. */
bool value_parse_comma_number(ld_span text, double *number);

/* What a literal tells of how its property writes numbers. The values are stored. */
typedef enum {
    VALUE_SIGN_NONE,
    VALUE_SIGN_COMMA,  /* 12,5 */
    VALUE_SIGN_LIST,   /* 1,2,3 */
    VALUE_SIGN_POINT,  /* 12.5 and 1,500,000 */
    VALUE_SIGN_EITHER, /* 1,500 and 1.500 */
    VALUE_SIGN_COUNT
} value_sign;
value_sign value_sign_of(const ld_term *literal);

typedef enum {
    VALUE_STYLE_PLAIN,  /* as value_of_literal */
    VALUE_STYLE_COMMAS, /* 1,500 is one and a half, and 1.500 is a thousand times that */
    VALUE_STYLE_LISTS,  /* 12,5 is no number */
} value_style;
value_line value_in_style(const ld_term *literal, value_style style, double *value);

/* A year, month, day or instant, from `first` up to but not including `next`. */
typedef struct {
    double first;
    double next;
} value_period;

/* Reads the whole text as an ISO date or time, or as a year with its era. Where a date is
 * `expected`, a bare year and fields that lack their leading zeros are read too. */
bool value_parse_period(ld_span text, bool expected, value_period *period);

/* -1 for BC and its like in other languages, 1 for AD, or 0 for any other text. */
int value_era_of(ld_span text);

/* A date that is not plain, such as "1861/1863", "ca. 1865" or "May 1958". */
#define VALUE_OPEN_END 1e20
typedef struct {
    double first, next; /* as in a period; an open end is VALUE_OPEN_END, or minus that */
    double point;       /* its place on the time line: where its first known date starts */
} value_span;

/* The first may also read text that is plain, and the second never does. */
bool value_parse_span(ld_span text, value_span *span);
bool value_span_of_literal(const ld_term *literal, value_span *span);

/* The first instant of a day. Days past the month's end run on into the next. */
double value_time_of(int64_t year, int month, int day);
typedef struct {
    int64_t year;
    int month, day;
} value_date;
value_date value_date_of(double time);

/* Converts a number whose datatype is the DBpedia unit of this name. Others are unchanged. */
double value_in_si_units(double number, ld_span unit_name);
