/* Times as people read them. */
#pragma once

#include <stdint.h>

/* Text returned by value, for use within one expression or scope. */
typedef struct {
    char text[32];
} ld_time_text;

/* "2026-01-31T12:00:00Z", from milliseconds since 1970. */
ld_time_text ld_format_time(int64_t milliseconds);
/* "90s", "6h" or "1d": the largest unit that is exact, as the settings spell it. */
ld_time_text ld_format_duration(int64_t milliseconds);
