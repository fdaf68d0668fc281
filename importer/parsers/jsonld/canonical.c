#include "importer/parsers/jsonld/expanded.h"

#include <math.h>
#include <stdlib.h>

/* The fewest digits that give the number back, with the point after the first. */
typedef struct {
    char digits[24];
    int count;
    int exponent;
} decimal;

static decimal decimal_of(double number) {
    char text[32];
    number = fabs(number);
    for (int precision = 0; precision <= 16; precision++) {
        g_snprintf(text, sizeof text, "%.*e", precision, number);
        if (g_ascii_strtod(text, NULL) == number)
            break;
    }
    decimal result = {0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at != '.')
            result.digits[result.count++] = *at;
    result.exponent = (int)strtol(at + 1, NULL, 10);
    return result;
}

void json_put_double(ld_buf *out, double number) {
    decimal form = decimal_of(number);
    ld_buf_printf(out, "%s%c.%sE%d", number < 0 ? "-" : "", form.digits[0],
                  form.count > 1 ? form.digits + 1 : "0", form.exponent);
}

/* As JavaScript writes it. */
static void put_number(ld_buf *out, double number) {
    static const char zeros[] = "000000000000000000000";
    decimal form = decimal_of(number);
    int whole = form.exponent + 1;
    ld_buf_put_text(out, number < 0 ? "-" : "");
    if (whole > 21 || whole <= -6)
        ld_buf_printf(out, "%c%s%se%+d", form.digits[0], form.count > 1 ? "." : "", form.digits + 1,
                      form.exponent);
    else if (whole >= form.count)
        ld_buf_printf(out, "%s%.*s", form.digits, whole - form.count, zeros);
    else if (whole > 0)
        ld_buf_printf(out, "%.*s.%s", whole, form.digits, form.digits + whole);
    else
        ld_buf_printf(out, "0.%.*s%s", -whole, zeros, form.digits);
}

static void put_string(ld_buf *out, ld_span text) {
    static const char named[] = "\"\\\b\f\n\r\t";
    ld_buf_put_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        const char *found = byte ? strchr(named, byte) : NULL;
        if (found)
            ld_buf_printf(out, "\\%c", "\"\\bfnrt"[found - named]);
        else if (byte < 0x20)
            ld_buf_printf(out, "\\u%04x", byte);
        else
            ld_buf_put_byte(out, byte);
    }
    ld_buf_put_byte(out, '"');
}

/* UTF-16 order differs from UTF-8's only in putting U+E000 to U+FFFF last. */
static int compare_keys(const void *first, const void *second) {
    const uint8_t *a = *(const uint8_t *const *)first;
    const uint8_t *b = *(const uint8_t *const *)second;
    for (; *a && *a == *b; a++)
        b++;
    return (*a + ((*a | 1) == 0xef ? 16 : 0)) - (*b + ((*b | 1) == 0xef ? 16 : 0));
}

static void put_object(ld_buf *out, json_t *object) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (void *entry = json_object_iter(object); entry;
         entry = json_object_iter_next(object, entry))
        g_ptr_array_add(keys, (char *)json_object_iter_key(entry));
    g_ptr_array_sort(keys, compare_keys);
    ld_buf_put_byte(out, '{');
    for (size_t i = 0; i < keys->len; i++) {
        ld_buf_put_text(out, i ? "," : "");
        put_string(out, ld_span_of(keys->pdata[i]));
        ld_buf_put_byte(out, ':');
        json_put_canonical(out, json_object_get(object, keys->pdata[i]));
    }
    ld_buf_put_byte(out, '}');
}

void json_put_canonical(ld_buf *out, json_t *value) {
    if (json_is_object(value)) {
        put_object(out, value);
    } else if (json_is_array(value)) {
        ld_buf_put_byte(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            ld_buf_put_text(out, i ? "," : "");
            json_put_canonical(out, json_array_get(value, i));
        }
        ld_buf_put_byte(out, ']');
    } else if (json_is_string(value)) {
        put_string(out, (ld_span){json_string_value(value), json_string_length(value)});
    } else if (json_is_number(value)) {
        put_number(out, json_number_value(value));
    } else {
        ld_buf_put_text(out, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    }
}
