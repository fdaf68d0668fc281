#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static const char *log_name = "lodeseek";

void ld_log_set_name(const char *name) {
    log_name = name;
}

char *ld_printable(ld_span text) {
    g_autofree char *valid = g_utf8_make_valid(text.size ? text.data : "", (gssize)text.size);
    GString *line = g_string_sized_new(text.size);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(character) ? ' ' : character);
    }
    return g_string_free(line, FALSE);
}

G_GNUC_PRINTF(2, 0) static void put_line(const char *level, const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *line = ld_printable(ld_span_of(message));
    fprintf(stderr, "%s: %s%s\n", log_name, level, line);
}

void ld_log(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_line("", format, arguments);
    va_end(arguments);
}

void ld_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_line("warning: ", format, arguments);
    va_end(arguments);
}
