/* The numbers and times that a comparison allows. */
#include "index/places.h"
#include "query/syntax/parser.h"

#include <math.h>

#define LEAST_INEXACT 0x1p53

static bool is_whole_year(value_period period) {
    value_date date = value_date_of(period.first);
    return period.first == value_time_of(date.year, 1, 1) &&
           period.next == value_time_of(date.year + 1, 1, 1);
}

static bool read_loose_point(ld_span text, syntax_range *point) {
    value_span span;
    double degrees = 0;
    if (value_parse_span(text, &span))
        point->times = (syntax_interval){
            .applies = true, .low = span.first, .high = nextafter(span.next, -INFINITY)};
    else if (g_strstr_len(text.data, (gssize)text.size, "°") && place_parse_degrees(text, &degrees))
        point->numbers = (syntax_interval){.applies = true, .low = degrees, .high = degrees};
    return point->is_loose = point->numbers.applies || point->times.applies;
}

/* A year is also its number, and an integer also the whole of its year. */
static bool read_point(ld_span text, syntax_range *point) {
    *point = (syntax_range){0};
    double number = 0;
    value_period period;
    point->numbers.applies =
        value_parse_number(text, &number) || value_parse_comma_number(text, &number);
    if (value_parse_period(text, true, &period)) {
        point->times = (syntax_interval){
            .applies = true, .low = period.first, .high = nextafter(period.next, -INFINITY)};
        if (!point->numbers.applies && is_whole_year(period)) {
            point->numbers.applies = true;
            number = (double)value_date_of(period.first).year;
        }
    }
    point->numbers.low = point->numbers.high = number;
    if (fabs(number) >= LEAST_INEXACT && !memchr(text.data, 'e', text.size) &&
        !memchr(text.data, 'E', text.size))
        point->numbers.exact_low.text = point->numbers.exact_high.text = text;
    return point->numbers.applies || point->times.applies || read_loose_point(text, point);
}

static void compare(clause_operator op, syntax_interval *values) {
    syntax_interval point = *values;
    bool is_exact = point.exact_low.text.size > 0;
    if (op == OPERATOR_BELOW || op == OPERATOR_AT_MOST) {
        values->low = -INFINITY;
        values->exact_low = (syntax_end){0};
    }
    if (op == OPERATOR_ABOVE || op == OPERATOR_AT_LEAST) {
        values->high = INFINITY;
        values->exact_high = (syntax_end){0};
    }
    values->exact_high.is_open = op == OPERATOR_BELOW;
    values->exact_low.is_open = op == OPERATOR_ABOVE;
    if (op == OPERATOR_BELOW && !is_exact)
        values->high = nextafter(point.low, -INFINITY);
    if (op == OPERATOR_ABOVE && !is_exact)
        values->low = nextafter(point.high, INFINITY);
}

bool range_of_comparison(clause_operator op, ld_span text, syntax_range *range) {
    if (!read_point(text, range))
        return false;
    compare(op, &range->numbers);
    compare(op, &range->times);
    return true;
}

static syntax_interval overlap(syntax_interval from, syntax_interval to) {
    return (syntax_interval){from.applies && to.applies, from.low, to.high, from.exact_low,
                             to.exact_high};
}

bool range_between(ld_span low, ld_span high, bool includes_high, syntax_range *range) {
    syntax_interval all = {.applies = true, .low = -INFINITY, .high = INFINITY};
    syntax_range from = {.numbers = all, .times = all};
    syntax_range to = from;
    if ((low.size && !range_of_comparison(OPERATOR_AT_LEAST, low, &from)) ||
        (high.size &&
         !range_of_comparison(includes_high ? OPERATOR_AT_MOST : OPERATOR_BELOW, high, &to)))
        return false;
    *range = (syntax_range){.numbers = overlap(from.numbers, to.numbers),
                            .times = overlap(from.times, to.times)};
    return range->numbers.applies || range->times.applies;
}
