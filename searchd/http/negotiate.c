/* The Accept and Accept-Encoding headers. */
#include "searchd/http/server.h"

typedef struct {
    ld_span name;
    double quality;
} preference;

static bool next_preference(const char **header, preference *next) {
    const char *at = *header + strspn(*header, ", \t");
    const char *end = at + strcspn(at, ",");
    *next = (preference){{at, strcspn(at, ",; \t")}, 1};
    for (; (at = memchr(at, ';', (size_t)(end - at))); at++) {
        const char *key = at + 1 + strspn(at + 1, " \t");
        if (g_ascii_strncasecmp(key, "q=", 2) == 0)
            next->quality = g_ascii_strtod(key + 2, NULL);
    }
    bool found = end > next->name.data;
    *header = end;
    return found;
}

/* 0 if the range does not cover the type; more for a closer range. */
static int closeness(ld_span range, const char *type) {
    if (ld_span_equal(range, LD_SPAN("*/*")) || ld_span_equal(range, LD_SPAN("*")))
        return 1;
    if (ld_span_ends(range, LD_SPAN("/*")))
        return g_ascii_strncasecmp(range.data, type, range.size - 1) == 0 ? 2 : 0;
    return range.size == strlen(type) && g_ascii_strncasecmp(range.data, type, range.size) == 0 ? 3
                                                                                                : 0;
}

/* A type that is named beats one that only a wildcard of the same quality covers. */
static double liking(const char *accept, const char *type) {
    int closest = 0;
    double quality = 0;
    for (preference wanted; next_preference(&accept, &wanted);) {
        int close = closeness(wanted.name, type);
        if (close > closest) {
            closest = close;
            quality = wanted.quality;
        }
    }
    return quality > 0 ? quality + closest * 1e-4 : 0;
}

int http_preferred_type(http_request *request, const char *const *types) {
    request->varies_by_accept = true;
    const char *accept = http_header(request, "Accept");
    if (!accept || !*accept)
        return 0;
    int best = -1;
    double best_liking = 0;
    for (int i = 0; types[i]; i++) {
        double liked = liking(accept, types[i]);
        if (liked > best_liking) {
            best = i;
            best_liking = liked;
        }
    }
    return best;
}

int http_negotiate(http_request *request, const char *const *types, ld_error *error) {
    int best = http_preferred_type(request, types);
    if (best < 0) {
        g_autofree char *offered = g_strjoinv(", ", (char **)types);
        http_refuse(request, MHD_HTTP_NOT_ACCEPTABLE, error, "Accept takes none of %s", offered);
    }
    return best;
}

bool http_accepts_gzip(http_request *request) {
    request->varies_by_encoding = true;
    const char *codings = http_header(request, "Accept-Encoding");
    return codings && liking(codings, "gzip") > 0;
}
