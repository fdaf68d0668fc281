/* ETag and If-None-Match. */
#include "searchd/http/server.h"

#include <inttypes.h>
#include <xxhash.h>

void http_validate(http_request *request, ld_span version) {
    XXH128_hash_t hash =
        XXH3_128bits_withSeed(version.data, version.size, g_str_hash(request->type));
    g_autofree char *tag =
        g_strdup_printf("\"%016" PRIx64 "%016" PRIx64 "\"", hash.high64, hash.low64);
    /* A proxy that compresses puts W/ in front of the tag, and a client may list several. */
    const char *known = http_header(request, "If-None-Match");
    if (known && (strstr(known, tag) || strcmp(known, "*") == 0)) {
        http_drop_reply(request);
        request->type = NULL;
        http_set_status(request, MHD_HTTP_NOT_MODIFIED);
    }
    http_add_header(request, "ETag", tag);
    /* Caches ask each time, so a record that is taken down is gone from them at once. */
    if (!request->grant_count)
        http_add_header(request, "Cache-Control", "no-cache");
}

void http_validate_reply(http_request *request) {
    http_validate(request, ld_buf_span(&request->reply));
}
