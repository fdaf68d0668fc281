/* Numbers as most of Europe writes them, and what a literal tells of its property's style. */
#include "base/text.h"
#include "base/vocabulary.h"
#include "index/values.h"

enum {
    LONGEST_BYTES = 40,
    GROUP_DIGITS = 3
};

static size_t leading_digits(ld_span text) {
    size_t count = 0;
    while (count < text.size && g_ascii_isdigit(text.data[count]))
        count++;
    return count;
}

static bool take_group_sign(ld_span *text) {
    return ld_span_take(text, LD_SPAN(".")) || ld_span_take(text, LD_SPAN(" ")) ||
           ld_span_take(text, LD_SPAN("\u00a0")) || ld_span_take(text, LD_SPAN("\u202f"));
}

static void move_bytes(ld_span *text, size_t count, char **out) {
    *out = mempcpy(*out, text->data, count);
    *text = ld_span_from(*text, count);
}

/* The comma itself may be missing. */
static bool read_with_comma(ld_span text, double *number) {
    if (!text.size || text.size > LONGEST_BYTES)
        return false;
    char plain[LONGEST_BYTES], *end = plain;
    if (ld_span_take(&text, LD_SPAN("-")) || ld_span_take(&text, LD_SPAN("\u2212")))
        *end++ = '-';
    else
        ld_span_take(&text, LD_SPAN("+"));
    size_t first = leading_digits(text);
    if (!first)
        return false;
    bool may_have_groups = first <= GROUP_DIGITS && text.data[0] != '0';
    move_bytes(&text, first, &end);
    while (may_have_groups && take_group_sign(&text)) {
        if (leading_digits(text) != GROUP_DIGITS)
            return false;
        move_bytes(&text, GROUP_DIGITS, &end);
    }
    if (text.size) {
        if (!ld_span_take(&text, LD_SPAN(",")) || !text.size || leading_digits(text) != text.size)
            return false;
        *end++ = '.';
        move_bytes(&text, text.size, &end);
    }
    return value_parse_number((ld_span){plain, (size_t)(end - plain)}, number);
}

static const char *comma_in(ld_span text) {
    return text.size <= LONGEST_BYTES ? memchr(text.data, ',', text.size) : NULL;
}

/* "1865,1870" is two years. */
bool value_parse_comma_number(ld_span text, double *number) {
    const char *comma = comma_in(text);
    bool is_two_years = comma == text.data + 4 && text.size == 9 && strchr("12", text.data[0]) &&
                        strchr("12", comma[1]);
    return comma && !is_two_years && read_with_comma(text, number);
}

static bool is_list(ld_span text) {
    size_t commas = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != ',' && !g_ascii_isdigit(text.data[i]))
            return false;
        commas += text.data[i] == ',';
    }
    return commas > 1;
}

value_sign value_sign_of(const ld_term *literal) {
    ld_span text = ld_span_trim(literal->text);
    double by_point = 0, by_comma = 0;
    if (!value_parse_number(text, &by_point))
        return value_parse_comma_number(text, &by_comma) ? VALUE_SIGN_COMMA
               : is_list(text)                           ? VALUE_SIGN_LIST
                                                         : VALUE_SIGN_NONE;
    if (!read_with_comma(text, &by_comma))
        return VALUE_SIGN_POINT;
    if (by_comma == by_point)
        return VALUE_SIGN_NONE;
    bool is_typed = ld_span_starts(literal->tag, LD_SPAN(LD_XSD)) &&
                    !ld_span_equal(literal->tag, LD_SPAN(LD_XSD "string"));
    return is_typed && !comma_in(text) ? VALUE_SIGN_POINT : VALUE_SIGN_EITHER;
}

value_line value_in_style(const ld_term *literal, value_style style, double *value) {
    value_line line = value_of_literal(literal, value);
    if (style == VALUE_STYLE_PLAIN || line == VALUE_TIME)
        return line;
    value_sign sign = value_sign_of(literal);
    if (style == VALUE_STYLE_LISTS)
        return sign == VALUE_SIGN_COMMA ? VALUE_NONE : line;
    bool is_reread = line == VALUE_NONE || sign == VALUE_SIGN_EITHER;
    return is_reread && read_with_comma(ld_span_trim(literal->text), value) ? VALUE_NUMBER : line;
}
