#include "base/log.h"
#include "base/url.h"
#include "crawler/http/hop.h"

enum {
    MAX_VALIDATOR_BYTES = 512,
    MAX_LINK_HEADERS = 64,
    /* An unwanted body is read up to here, which keeps its connection usable. */
    MAX_DISCARDED_BYTES = 64 * 1024,
    BYTES_THAT_EARN_A_MS = 8,
    MAX_RETRY_AFTER_SECONDS = 7 * 24 * 3600,
};

bool answer_fail(fetch *self, fetch_outcome outcome, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(self->result.error);
    self->result.error = ld_printable(ld_span_of(message));
    self->result.outcome = outcome;
    return false;
}

/* Borrowed until the transfer's handle is used again. */
static const char *header(const fetch *self, const char *name, size_t index) {
    struct curl_header *found;
    return curl_easy_header(self->easy, name, index, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : NULL;
}

static char *marked_header(const fetch *self, const char *name) {
    const char *value = header(self, name, 0);
    bool usable = value && *value && strlen(value) <= MAX_VALIDATOR_BYTES &&
                  !strpbrk(value, "\r\n") && g_str_is_ascii(value);
    return usable ? validator_mark(self, value) : NULL;
}

/* A file that changed in the second when it was served may change again and keep its date. */
static bool date_is_settled(const fetch *self) {
    const char *modified = header(self, "Last-Modified", 0);
    const char *date = modified ? header(self, "Date", 0) : NULL;
    return modified && (!date || curl_getdate(date, NULL) > curl_getdate(modified, NULL));
}

static void read_description(fetch *self, bool encoded) {
    fetch_result *result = &self->result;
    const char *type = header(self, "Content-Type", 0);
    result->content_type = type ? ld_printable((ld_span){type, MIN(strlen(type), 256)}) : NULL;
    result->etag = marked_header(self, "ETag");
    result->modified = date_is_settled(self) ? marked_header(self, "Last-Modified") : NULL;

    if (self->request.purpose != FETCH_FOR_DATA)
        return;
    const char *caching = self->request.job ? header(self, "Cache-Control", 0) : NULL;
    result->is_immutable = caching && strstr(caching, "immutable");
    if (result->etag && !g_str_has_prefix(validator_unmark(self, result->etag), "W/"))
        self->range_validator = g_strdup(result->etag);
    else if (!encoded)
        self->range_validator = g_strdup(result->modified);
}

static void read_links(fetch *self) {
    const char *value;
    for (size_t i = 0; i < MAX_LINK_HEADERS && (value = header(self, "Link", i)); i++) {
        g_autofree char *earlier = self->result.links;
        self->result.links = earlier ? g_strconcat(earlier, ", ", value, NULL) : g_strdup(value);
    }
}

static bool is_media(const char *type) {
    static const char *const prefixes[] = {"image/", "audio/",   "video/",
                                           "font/",  "text/css", "application/pdf"};
    for (size_t i = 0; type && i < G_N_ELEMENTS(prefixes); i++)
        if (g_ascii_strncasecmp(type, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool fail_too_large(fetch *self) {
    g_autofree char *limit = g_format_size_full(self->max_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return answer_fail(self, FETCH_TOO_LARGE, "the body is over the limit of %s", limit);
}

static bool fail_to_spool(fetch *self, const ld_error *error) {
    return answer_fail(self, FETCH_NO_ROOM, "%s", error->message);
}

static bool restart_file(fetch *self, const char *validator) {
    ld_error error;
    self->resumed_at = 0;
    return !self->result.file || spool_file_restart(self->result.file, validator, &error) ||
           fail_to_spool(self, &error);
}

/* Some servers ignore If-Range, so the part itself must show that it is of the same version. */
static bool continues_file(const fetch *self) {
    g_autofree char *start = g_strdup_printf("bytes %" G_GUINT64_FORMAT "-", self->resumed_at);
    const char *range = header(self, "Content-Range", 0);
    return range && g_str_has_prefix(range, start) &&
           g_strcmp0(self->range_validator, spool_file_validator(self->result.file)) == 0;
}

/* Chunks mark the end of a body, and so do the frames of HTTP/2. */
static bool is_framed(const fetch *self) {
    long version = 0;
    curl_easy_getinfo(self->easy, CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0 || header(self, "Transfer-Encoding", 0);
}

static bool begin_body(fetch *self) {
    fetch_result *result = &self->result;
    const char *encoding = header(self, "Content-Encoding", 0);
    if (encoding && self->request.purpose == FETCH_FOR_DATA &&
        (!g_ascii_strcasecmp(encoding, "br") || !g_ascii_strcasecmp(encoding, "deflate")))
        return answer_fail(self, FETCH_UNREADABLE,
                           "the server sent Content-Encoding %s, which was not asked for",
                           encoding);
    if (self->request.job && header(self, "X-SQL-State", 0))
        return answer_fail(self, FETCH_CUT_OFF,
                           "the endpoint ran out of time, and sent only part of its answer");
    read_description(self, encoding != NULL);
    read_links(self);
    if (self->request.skip_media && is_media(result->content_type))
        return answer_fail(self, FETCH_MEDIA, "it is %s", result->content_type);

    if (result->status == 206 && !continues_file(self))
        return restart_file(self, NULL) &&
               answer_fail(self, FETCH_CUT_OFF,
                           "the server sent a part that does not continue the body");
    if (result->status != 206 && !restart_file(self, self->range_validator))
        return false;
    curl_off_t length = -1;
    curl_easy_getinfo(self->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    result->end_unmarked = length < 0 && !is_framed(self);
    self->answered_ms = uv_now(self->owner->loop);
    self->max_bytes = self->request.max_bytes;
    if (length < 0 && self->request.max_stream_bytes)
        self->max_bytes = MIN(self->max_bytes, self->request.max_stream_bytes);
    return self->request.purpose == FETCH_FOR_ROBOTS || length < 0 ||
           self->resumed_at + (uint64_t)length <= self->max_bytes || fail_too_large(self);
}

static void read_redirect(fetch *self) {
    const char *location = header(self, "Location", 0);
    self->result.outcome = FETCH_REDIRECTED;
    self->result.location = location ? ld_url_resolve(self->url, location) : NULL;
    if (!self->result.location)
        answer_fail(self, FETCH_BAD_REDIRECT, "HTTP %d leads to no http or https URL",
                    self->result.status);
}

static const char *credentials_advice(const fetch *self, int status) {
    if ((status == 401 || status == 403) && !self->request.sends_credentials &&
        fetch_access_headers(self->owner->access, self->url))
        return "; its [site] credentials were not sent, since another origin led there";
    return status == 401 ? "; credentials go in a [site ORIGIN] section of the settings" : "";
}

static void fail_at_proxy(fetch *self, long status) {
    answer_fail(self, status == 429 || status >= 500 ? FETCH_UNREACHABLE : FETCH_PROXY_REFUSED,
                "the proxy answered HTTP %ld for %.*s%s", status,
                LD_SPAN_ARGS(ld_url_site(ld_span_of(self->url))),
                status == 407 ? "; its user and password go in [fetch] proxy, as "
                                "http://USER:PASSWORD@HOST:PORT"
                              : "");
}

static void read_refusal(fetch *self, int status) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(self->easy, CURLINFO_RETRY_AFTER, &seconds);
    self->result.retry_after_ms = CLAMP(seconds, 0, MAX_RETRY_AFTER_SECONDS) * 1000;
    bool stale_part = status == 416 && self->resumed_at && restart_file(self, NULL);
    fetch_outcome outcome = stale_part                       ? FETCH_CUT_OFF
                            : status == 404                  ? FETCH_MISSING
                            : status == 410                  ? FETCH_GONE
                            : status == 425 || status == 429 ? FETCH_BUSY
                            : status == 408 || status >= 500 ? FETCH_SERVER_ERROR
                                                             : FETCH_DENIED;
    answer_fail(self, outcome, "the server answered HTTP %d%s", status,
                credentials_advice(self, status));
}

/* False to hang up. */
static bool read_head(fetch *self) {
    long status = 0;
    curl_easy_getinfo(self->easy, CURLINFO_RESPONSE_CODE, &status);
    self->head_read = true;
    self->result.status = (int)status;
    if (status == 200 || status == 203 || status == 204 || (status == 206 && self->resumed_at))
        return begin_body(self);
    if (status == 304 && self->conditional) {
        self->result.outcome = FETCH_NOT_MODIFIED;
        self->result.etag = g_strdup(self->request.etag);
        self->result.modified = g_strdup(self->request.modified);
    } else if (status >= 300 && status <= 308 && status != 304) {
        read_redirect(self);
    } else if (status == 407 && self->proxy) {
        fail_at_proxy(self, status);
    } else {
        read_refusal(self, (int)status);
    }
    return true;
}

static bool move_to_file(fetch *self, ld_error *error) {
    fetch_result *result = &self->result;
    result->file = spool_file_open(self->owner->data, self->request.job, error);
    bool moved = result->file && spool_file_restart(result->file, self->range_validator, error) &&
                 spool_file_append(result->file, ld_buf_span(&result->bytes), error);
    ld_buf_free(&result->bytes);
    return moved;
}

static bool keep(fetch *self, ld_span bytes) {
    fetch_result *result = &self->result;
    uint64_t total = self->resumed_at + self->received;
    bool fits = total <= self->max_bytes;
    if (self->request.purpose == FETCH_FOR_ROBOTS) {
        ld_buf_put(&result->bytes, bytes.data,
                   MIN(bytes.size, self->max_bytes - result->bytes.size));
        return fits;
    }
    if (!fits)
        return restart_file(self, NULL) && fail_too_large(self);
    uint64_t patience_ms = (uint64_t)self->request.patience_ms;
    if (patience_ms &&
        uv_now(self->owner->loop) - self->answered_ms > patience_ms + total / BYTES_THAT_EARN_A_MS)
        return answer_fail(self, FETCH_TOO_SLOW, "the body came too slowly");
    if (!result->file && total <= SPOOL_SMALL_BYTES) {
        ld_buf_put_span(&result->bytes, bytes);
        return true;
    }
    ld_error error;
    return ((result->file || move_to_file(self, &error)) &&
            spool_file_append(result->file, bytes, &error)) ||
           fail_to_spool(self, &error);
}

size_t answer_write(char *bytes, size_t size, size_t count, void *context) {
    fetch *self = context;
    ld_span chunk = {bytes, size * count};
    self->received += chunk.size;
    bool more = (self->head_read || read_head(self)) &&
                (self->result.outcome == FETCH_OK ? keep(self, chunk)
                                                  : self->received <= MAX_DISCARDED_BYTES);
    self->hung_up = !more;
    return more ? chunk.size : CURL_WRITEFUNC_ERROR;
}

/* Servers often put a charset there. */
static bool has_false_encoding(const fetch *self) {
    const char *encoding = header(self, "Content-Encoding", 0);
    return encoding && !self->request.ignores_encoding &&
           !g_regex_match_simple("gzip|deflate|compress|zstd|\\bbr\\b", encoding, G_REGEX_CASELESS,
                                 0);
}

static void fail_in_transfer(fetch *self, CURLcode code) {
    long tunnel_status = 0;
    curl_easy_getinfo(self->easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    self->result.is_mislabelled = code == CURLE_BAD_CONTENT_ENCODING && has_false_encoding(self);
    ld_span site = ld_url_site(ld_span_of(self->url));
    /* libcurl's own words about a proxy may repeat its password. */
    const char *cause =
        *self->curl_message && !self->proxy ? self->curl_message : curl_easy_strerror(code);
    if (self->guarded_kind && !self->connected)
        answer_fail(self, FETCH_GUARDED,
                    "%.*s is a %s address; allow it with --allow or [fetch] allow",
                    LD_SPAN_ARGS(site), self->guarded_kind);
    else if (tunnel_status >= 300)
        fail_at_proxy(self, tunnel_status);
    else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        answer_fail(self, FETCH_UNTRUSTED,
                    "the certificate of %.*s is not trusted (a private CA goes in [fetch] "
                    "ca_file): %s",
                    LD_SPAN_ARGS(site), cause);
    else if (code == CURLE_BAD_CONTENT_ENCODING || code == CURLE_URL_MALFORMAT)
        answer_fail(self, FETCH_UNREADABLE, "%s", cause);
    else if (code == CURLE_OPERATION_TIMEDOUT && self->head_read)
        answer_fail(self, FETCH_TOO_SLOW, "the body came too slowly: %s", cause);
    else if (self->head_read)
        answer_fail(self, FETCH_CUT_OFF, "the body was cut off: %s", cause);
    else
        answer_fail(self, FETCH_UNREACHABLE, "cannot reach %.*s%s: %s", LD_SPAN_ARGS(site),
                    self->proxy ? " through the proxy" : "", cause);
}

/* A server may answer a range with only the start of it. */
static bool part_reaches_end(const fetch *self) {
    const char *range = header(self, "Content-Range", 0);
    const char *total = range ? strchr(range, '/') : NULL;
    return total && g_ascii_strtoull(total + 1, NULL, 10) == self->resumed_at + self->received;
}

void answer_end(fetch *self, CURLcode code) {
    fetch_result *result = &self->result;
    /* A body that cannot be decoded does not change what a 404 or a redirect means. */
    if ((code == CURLE_OK || code == CURLE_BAD_CONTENT_ENCODING) && !self->head_read)
        read_head(self);
    if (self->hung_up || result->outcome != FETCH_OK)
        return;
    if (code != CURLE_OK) {
        fail_in_transfer(self, code);
        if (self->request.job && self->range_validator && result->bytes.size)
            move_to_file(self, NULL);
    } else if (result->status == 206 && !part_reaches_end(self)) {
        answer_fail(self, FETCH_CUT_OFF, "the server sent only part of the body");
    }
}
