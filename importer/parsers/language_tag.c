#include "importer/parsers/parser.h"

ld_span parse_language_tag(ld_span language, ld_buf *out) {
    out->size = 0;
    if (language.size)
        ld_buf_put_byte(out, '@');
    /* A tag is written bare, so it must not hold what could end it. The scanner refuses "?". */
    for (size_t i = 0; i < language.size; i++) {
        char byte = language.data[i];
        ld_buf_put_byte(out, byte == '_' || byte == '-' ? '-' : g_ascii_isalnum(byte) ? byte : '?');
    }
    return ld_buf_span(out);
}
