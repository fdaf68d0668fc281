/* Small steps for reading text. Case and spaces are ASCII's. */
#pragma once

#include "base/span.h"

#define LD_UTF8_MARK "\xEF\xBB\xBF" /* a byte order mark */

static inline ld_span ld_span_trim(ld_span text) {
    while (text.size && g_ascii_isspace(text.data[0]))
        text = ld_span_from(text, 1);
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Moves past the prefix, if the text starts with it. */
static inline bool ld_span_take(ld_span *text, ld_span prefix) {
    if (!ld_span_starts(*text, prefix))
        return false;
    *text = ld_span_from(*text, prefix.size);
    return true;
}

/* Without a leading byte order mark. */
static inline ld_span ld_span_unmarked(ld_span text) {
    ld_span_take(&text, LD_SPAN(LD_UTF8_MARK));
    return text;
}

/* Whether the text is this word, in any case. */
static inline bool ld_span_is_word(ld_span text, const char *word) {
    return text.size == strlen(word) && g_ascii_strncasecmp(text.data, word, text.size) == 0;
}
