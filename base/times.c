#include "base/times.h"

#include <glib.h>
#include <inttypes.h>
#include <time.h>

ld_time_text ld_format_time(int64_t milliseconds) {
    ld_time_text out = {0};
    struct tm parts;
    if (gmtime_r(&(time_t){milliseconds / 1000}, &parts))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return out;
}

ld_time_text ld_format_duration(int64_t milliseconds) {
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {{"d", 86400000}, {"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}};
    size_t unit = 0;
    while (milliseconds % units[unit].size)
        unit++;
    ld_time_text out;
    g_snprintf(out.text, sizeof out.text, "%" PRId64 "%s", milliseconds / units[unit].size,
               units[unit].name);
    return out;
}
