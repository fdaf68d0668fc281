/* Failures that need different responses. A function that can fail returns false or NULL and fills
 * the caller's ld_error, which may be NULL. Running out of memory aborts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    LD_OK,
    LD_USAGE,       /* wrong arguments, settings or query: exit status 2, HTTP 400 */
    LD_BAD_INPUT,   /* a document is broken, and retrying will not help */
    LD_NOT_FOUND,   /* no such store, entity, source or job */
    LD_LIMIT,       /* a stated limit was passed */
    LD_IO,          /* the system refused, as on a full disk; a retry may work */
    LD_DAMAGED,     /* stored data is missing or fails its checksum */
    LD_UNAVAILABLE, /* another service cannot be reached */
    LD_CANCELLED,
} ld_status;

typedef struct {
    ld_status status;
    char message[1024]; /* valid UTF-8 that names the cause; no final full stop or newline */
} ld_error;

/* Each fills the error and returns false, for `return ld_fail(...)`. The arguments may point into
 * the error's own message, to add context to it. */
bool ld_fail(ld_error *error, ld_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* LD_IO, with the text of errno after the message. */
bool ld_fail_errno(ld_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool ld_fail_as(ld_error *error, const ld_error *cause);

/* The analyser sees one file at a time, and would follow paths where these return true. */
#ifdef __clang_analyzer__
#define ld_fail(...) ((ld_fail)(__VA_ARGS__), false)
#define ld_fail_errno(...) ((ld_fail_errno)(__VA_ARGS__), false)
#define ld_fail_as(...) ((ld_fail_as)(__VA_ARGS__), false)
#endif
