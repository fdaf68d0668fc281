#include "base/error.h"

#include <errno.h>
#include <stdarg.h>

#undef ld_fail
#undef ld_fail_errno
#undef ld_fail_as

static void set_message(ld_error *error, ld_status status, const char *message) {
    if (!error)
        return;
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    const char *end = NULL;
    error->status = status;
    g_strlcpy(error->message, valid, sizeof error->message);
    /* The cut may have split a character. */
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
}

bool ld_fail(ld_error *error, ld_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    set_message(error, status, message);
    return false;
}

bool ld_fail_errno(ld_error *error, const char *format, ...) {
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ld_fail(error, LD_IO, "%s: %s", message, cause);
}

bool ld_fail_as(ld_error *error, const ld_error *cause) {
    if (error)
        *error = *cause;
    return false;
}
