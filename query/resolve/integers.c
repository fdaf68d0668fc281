/* Ranges that end at an integer too large for a double. The index keeps doubles, so neighbouring
 * integers share a value there. It settles every other value, and the few rows that have an end's
 * own double are read and compared digit by digit. */
#include "base/text.h"
#include "query/resolve/resolve.h"

#include <math.h>

enum {
    MAX_DIGITS = 320 /* of any double's whole part */
};

typedef struct {
    bool is_negative;
    bool has_fraction;
    size_t count;
    char digits[MAX_DIGITS]; /* of the whole part, with no leading zero */
} exact_number;

/* The text is one that value_parse_number reads. False if it has an exponent. */
static bool read_digits(ld_span text, exact_number *number) {
    bool in_fraction = false;
    number->count = 0;
    number->has_fraction = false;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == 'e' || byte == 'E')
            return false;
        in_fraction |= byte == '.';
        if (!g_ascii_isdigit(byte))
            continue;
        if (in_fraction)
            number->has_fraction |= byte != '0';
        else if ((number->count || byte != '0') && number->count < MAX_DIGITS)
            number->digits[number->count++] = byte;
    }
    return true;
}

/* With an exponent or a unit, the text means no more than its double. */
static exact_number exact_of(ld_span text, double value) {
    exact_number number = {.is_negative = value < 0};
    double as_written = 0;
    if (!value_parse_number(text, &as_written) || as_written != value ||
        !read_digits(text, &number)) {
        char printed[MAX_DIGITS];
        g_snprintf(printed, sizeof printed, "%.0f", fabs(value));
        read_digits(ld_span_of(printed), &number);
    }
    return number;
}

/* Whether a literal lies on the `inward` side (1 or -1) of the end whose double is `rounded`. */
static bool is_within(syntax_end end, double rounded, int inward, ld_span text, double value) {
    if (!end.text.size || value != rounded)
        return value * inward >= rounded * inward;
    exact_number own = exact_of(text, value), limit = exact_of(end.text, rounded);
    int order = own.count != limit.count ? (own.count > limit.count ? 1 : -1)
                                         : memcmp(own.digits, limit.digits, own.count);
    order = order ? order : own.has_fraction - limit.has_fraction;
    return order ? ((order > 0) != own.is_negative) == (inward > 0) : !end.is_open;
}

static bool is_in_interval(const void *interval, const ld_term *literal) {
    const syntax_interval *range = interval;
    ld_span text = ld_span_trim(literal->text);
    double value = 0;
    return value_of_literal(literal, &value) == VALUE_NUMBER &&
           is_within(range->exact_low, range->low, 1, text, value) &&
           is_within(range->exact_high, range->high, -1, text, value);
}

static const tree_node *at_end(session *access, tree_set properties, syntax_end end,
                               double rounded) {
    return end.text.size
               ? session_range(access, properties, (tree_range){VALUE_NUMBER, rounded, rounded})
               : tree_new(access->arena, TREE_NONE);
}

const tree_node *resolve_exact_range(session *access, tree_set properties, syntax_interval range) {
    const tree_node *edges =
        SESSION_COMBINE(access, TREE_OR, at_end(access, properties, range.exact_low, range.low),
                        at_end(access, properties, range.exact_high, range.high));
    tree_set within = rows_with_literal(access, edges, properties, is_in_interval, &range);
    tree_range inside = {
        VALUE_NUMBER, range.exact_low.text.size ? nextafter(range.low, INFINITY) : range.low,
        range.exact_high.text.size ? nextafter(range.high, -INFINITY) : range.high};
    return SESSION_COMBINE(access, TREE_OR, session_range(access, properties, inside),
                           session_these(access, within));
}
