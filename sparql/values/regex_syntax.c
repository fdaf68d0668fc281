#include "sparql/values/regex_syntax.h"

#include <unicode/uset.h>
#include <unicode/ustring.h>

/* The characters that start an XML name, and those that may only follow. */
#define NAME_STARTS                                                                                \
    u"\\:A-Z_a-z\\u00C0-\\u00D6\\u00D8-\\u00F6\\u00F8-\\u02FF\\u0370-\\u037D\\u037F-\\u1FFF"       \
    u"\\u200C\\u200D\\u2070-\\u218F\\u2C00-\\u2FEF\\u3001-\\uD7FF\\uF900-\\uFDCF\\uFDF0-\\uFFFD"   \
    u"\\U00010000-\\U000EFFFF"
#define NAME_FOLLOWERS u"\\-.0-9\\u00B7\\u0300-\\u036F\\u203F\\u2040"

/* The set that an escape stands for if PCRE2 lacks it, or NULL. `rest` follows the backslash, and
 * `*size` becomes the size of the escape there. */
static USet *set_of(ld_span rest, size_t *size) {
    UErrorCode status = U_ZERO_ERROR;
    char letter = g_ascii_tolower(rest.data[0]);
    if (letter == 'i' || letter == 'c')
        return uset_openPattern(letter == 'i' ? u"[" NAME_STARTS u"]"
                                              : u"[" NAME_STARTS NAME_FOLLOWERS u"]",
                                -1, &status);
    UChar block[64];
    if (letter != 'p' || !ld_span_starts(ld_span_from(rest, 1), LD_SPAN("{Is")))
        return NULL;
    const char *name = rest.data + 4;
    const char *end = memchr(name, '}', MIN(rest.size - 4, G_N_ELEMENTS(block)));
    if (!end)
        return NULL;
    USet *set = uset_openEmpty();
    u_strFromUTF8(block, G_N_ELEMENTS(block), NULL, name, (int32_t)(end - name), &status);
    uset_applyPropertyAlias(set, u"Block", -1, block, -1, &status);
    if (U_FAILURE(status))
        g_clear_pointer(&set, uset_close);
    else
        *size = (size_t)(end + 1 - rest.data);
    return set;
}

static void put_ranges(USet *set, GString *out) {
    uset_removeRange(set, 0xD800, 0xDFFF);
    for (int32_t i = 0; i < uset_getItemCount(set); i++) {
        UChar32 first, last;
        uset_getItem(set, i, &first, &last, NULL, 0, &(UErrorCode){U_ZERO_ERROR});
        g_string_append_printf(out, "\\x{%x}-\\x{%x}", (unsigned)first, (unsigned)last);
    }
}

/* Returns how much of `rest` it took. */
static size_t put_escape(ld_span rest, bool in_class, GString *out) {
    size_t size = 1;
    char letter = rest.data[0];
    USet *set = set_of(rest, &size);
    /* PCRE2 leaves marks out of \w, so a word in Devanagari would be none. */
    bool is_word = letter == 'w' || (letter == 'W' && !in_class);
    if (!set && !is_word) {
        g_string_append_c(g_string_append_c(out, '\\'), letter);
        return size;
    }
    g_string_append(out, in_class ? "" : "[");
    if (is_word) {
        g_string_append(out, letter == 'w' ? "\\p{M}\\w" : "^\\p{M}\\w");
    } else {
        if (g_ascii_isupper(letter))
            uset_complement(set);
        put_ranges(set, out);
        uset_close(set);
    }
    g_string_append(out, in_class ? "" : "]");
    return size;
}

/* A subtraction, [A-[B]], becomes (?:[A](?<![B])). */
GString *regex_translate(ld_span pattern, bool drops_spaces) {
    GString *out = g_string_sized_new(pattern.size);
    bool in_class = false;
    size_t class_start = 0, subtractions = 0;
    for (size_t at = 0; at < pattern.size;) {
        char c = pattern.data[at++];
        while (c == '\\' && drops_spaces && !in_class && at < pattern.size &&
               g_ascii_isspace(pattern.data[at]))
            at++;
        ld_span rest = ld_span_from(pattern, at);
        if (c == '\\' && rest.size) {
            at += put_escape(rest, in_class, out);
        } else if (in_class && c == '-' && ld_span_starts(rest, LD_SPAN("["))) {
            g_string_append(g_string_insert(out, (gssize)class_start, "(?:"), "](?<!");
            in_class = false;
            subtractions++;
        } else if (!in_class && c == ']' && subtractions) {
            g_string_append(out, "))");
            subtractions--;
        } else if (in_class || !drops_spaces || !g_ascii_isspace(c)) {
            class_start = !in_class && c == '[' ? out->len : class_start;
            in_class = in_class ? c != ']' : c == '[';
            g_string_append_c(out, c);
        }
    }
    return out;
}
