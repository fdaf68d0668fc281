/* The numbers and times that a comparison allows. */
#include "query/syntax/parser.h"

#include <math.h>

static bool is_whole_year(value_period period) {
    value_date date = value_date_of(period.first);
    return period.first == value_time_of(date.year, 1, 1) &&
           period.next == value_time_of(date.year + 1, 1, 1);
}

/* A year is also its number, and an integer also the whole of its year. */
static bool read_point(ld_span text, syntax_range *point) {
    *point = (syntax_range){0};
    double number = 0;
    value_period period;
    point->numbers.applies = value_parse_number(text, &number);
    if (value_parse_period(text, true, &period)) {
        point->times = (syntax_interval){true, period.first, nextafter(period.next, -INFINITY)};
        if (!point->numbers.applies && is_whole_year(period)) {
            point->numbers.applies = true;
            number = (double)value_date_of(period.first).year;
        }
    }
    point->numbers.low = point->numbers.high = number;
    return point->numbers.applies || point->times.applies;
}

static void compare(clause_operator op, syntax_interval *values) {
    syntax_interval point = *values;
    if (op == OPERATOR_BELOW || op == OPERATOR_AT_MOST)
        values->low = -INFINITY;
    if (op == OPERATOR_ABOVE || op == OPERATOR_AT_LEAST)
        values->high = INFINITY;
    if (op == OPERATOR_BELOW)
        values->high = nextafter(point.low, -INFINITY);
    if (op == OPERATOR_ABOVE)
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
    return (syntax_interval){from.applies && to.applies, from.low, to.high};
}

bool range_between(ld_span low, ld_span high, bool includes_high, syntax_range *range) {
    syntax_range from = {{true, -INFINITY, INFINITY}, {true, -INFINITY, INFINITY}};
    syntax_range to = from;
    if ((low.size && !range_of_comparison(OPERATOR_AT_LEAST, low, &from)) ||
        (high.size &&
         !range_of_comparison(includes_high ? OPERATOR_AT_MOST : OPERATOR_BELOW, high, &to)))
        return false;
    *range = (syntax_range){overlap(from.numbers, to.numbers), overlap(from.times, to.times)};
    return range->numbers.applies || range->times.applies;
}
