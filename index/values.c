#include "index/values.h"

#include "base/text.h"
#include "base/vocabulary.h"

#include <math.h>

enum {
    MAX_VALUE_BYTES = 96,
    EXACT_DIGITS = 15
};

#define UNIT_NAMESPACE "http://dbpedia.org/datatype/"

/* Copies the digits before the point, leaving out commas that stand between thousands. */
static size_t copy_whole_part(ld_span text, size_t at, char **out) {
    size_t first = at;
    while (at < text.size && g_ascii_isdigit(text.data[at]))
        *(*out)++ = text.data[at++];
    if (at == first || at - first > 3 || text.data[first] == '0')
        return at;
    while (at + 4 <= text.size && text.data[at] == ',' && g_ascii_isdigit(text.data[at + 1]) &&
           g_ascii_isdigit(text.data[at + 2]) && g_ascii_isdigit(text.data[at + 3]) &&
           (at + 4 == text.size || !g_ascii_isdigit(text.data[at + 4]))) {
        memcpy(*out, text.data + at + 1, 3);
        *out += 3;
        at += 4;
    }
    return at;
}

static size_t skip_digits(ld_span text, size_t at) {
    while (at < text.size && g_ascii_isdigit(text.data[at]))
        at++;
    return at;
}

static bool is_exponent(ld_span text) {
    if (text.size < 2 || (text.data[0] | 0x20) != 'e')
        return false;
    size_t first = text.data[1] == '+' || text.data[1] == '-' ? 2 : 1;
    return first < text.size && skip_digits(text, first) == text.size;
}

/* Both operands are exact, so the quotient is rounded as strtod would round it. */
static double short_decimal(const char *digits, const char *end) {
    int64_t whole = 0;
    double divisor = 1;
    bool in_fraction = false;
    for (; digits < end; digits++) {
        if (*digits == '.') {
            in_fraction = true;
            continue;
        }
        whole = whole * 10 + (*digits - '0');
        divisor *= in_fraction ? 10 : 1;
    }
    return (double)whole / divisor;
}

bool value_parse_number(ld_span text, double *number) {
    bool negative = ld_span_take(&text, LD_SPAN("-")) || ld_span_take(&text, LD_SPAN("\u2212"));
    if (!negative)
        ld_span_take(&text, LD_SPAN("+"));
    if (text.size > MAX_VALUE_BYTES)
        return false;
    char plain[MAX_VALUE_BYTES + 1];
    char *end = plain;
    size_t point = copy_whole_part(text, 0, &end);
    size_t at = point < text.size && text.data[point] == '.' ? skip_digits(text, point + 1) : point;
    if ((!point && at < 2) || (at < text.size && !is_exponent(ld_span_from(text, at))))
        return false;
    memcpy(end, text.data + point, text.size - point);
    end += text.size - point;
    *end = '\0';
    bool is_short = at == text.size && end - plain <= EXACT_DIGITS;
    double size = is_short ? short_decimal(plain, end) : g_ascii_strtod(plain, NULL);
    *number = negative && size ? -size : size;
    return isfinite(size);
}

static bool is_date_type(ld_span datatype) {
    return ld_span_take(&datatype, LD_SPAN(LD_XSD)) && (ld_span_starts(datatype, LD_SPAN("date")) ||
                                                        ld_span_starts(datatype, LD_SPAN("gYear")));
}

/* Publishers put whole times, with their own zone, in literals that are typed as days or years. */
static ld_span without_clock(ld_span text, ld_span datatype) {
    const char *clock = memchr(text.data, 'T', text.size);
    if (clock && !ld_span_starts(datatype, LD_SPAN(LD_XSD "dateTime")))
        text.size = (size_t)(clock - text.data);
    return text;
}

static bool may_be_value(ld_span text) {
    if (!text.size || text.size > MAX_VALUE_BYTES)
        return false;
    char first = text.data[0];
    return g_ascii_isdigit(first) || first == '-' || first == '+' || first == '.' ||
           first == "\u2212"[0] || ld_span_starts(text, LD_SPAN("AD "));
}

value_line value_of_plain_literal(const ld_term *literal, double *value) {
    ld_span text = ld_span_trim(literal->text);
    if (!may_be_value(text))
        return VALUE_NONE;
    ld_span datatype = literal->tag;
    value_period period;
    if (is_date_type(datatype) &&
        value_parse_period(without_clock(text, datatype), true, &period)) {
        *value = period.first;
        return VALUE_TIME;
    }
    if (value_parse_number(text, value) || value_parse_comma_number(text, value)) {
        if (ld_span_take(&datatype, LD_SPAN(UNIT_NAMESPACE)))
            *value = value_in_si_units(*value, datatype);
        return VALUE_NUMBER;
    }
    if (!value_parse_period(text, false, &period))
        return VALUE_NONE;
    *value = period.first;
    return VALUE_TIME;
}

value_line value_of_literal(const ld_term *literal, double *value) {
    value_line line = value_of_plain_literal(literal, value);
    value_span span;
    if (line != VALUE_NONE || !value_parse_span(literal->text, &span))
        return line;
    *value = span.point;
    return VALUE_TIME;
}

bool value_span_of_literal(const ld_term *literal, value_span *span) {
    return value_parse_span(literal->text, span) &&
           value_of_plain_literal(literal, &(double){0}) == VALUE_NONE;
}
