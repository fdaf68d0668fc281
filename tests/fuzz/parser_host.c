#include "tests/fuzz/parser_host.h"

static ld_span unread;

void host_parse(parser *parse, rdf_format format, ld_span document) {
    unread = document;
    parse_job job = {.format = format,
                     .strict = document.size % 4 == 0,
                     .wants_links = true,
                     .base = "http://example.org/dir/doc",
                     .media_type = ""};
    ld_error error = {0};
    g_assert_true(parse(&job, &error) || error.status != LD_OK);
}

/* In small parts, so that their edges fall everywhere. */
ld_span parse_read(void) {
    ld_span part = {unread.data, MIN(unread.size, 61)};
    unread = ld_span_from(unread, part.size);
    return part;
}

bool parse_read_whole(G_GNUC_UNUSED const parse_job *job, ld_buf *out,
                      G_GNUC_UNUSED ld_error *error) {
    ld_buf_put_span(out, unread);
    return true;
}

/* One context refers to itself, another is plain, and any other is missing. */
ld_span parse_remote_context(const char *url) {
    if (g_str_has_suffix(url, "/loop"))
        return LD_SPAN("{\"@context\": {\"l\": {\"@id\": \"urn:l\", \"@context\": \"loop\"}}}");
    return g_str_has_suffix(url, "/terms") ? LD_SPAN("{\"@context\": {\"p\": \"urn:p\"}}")
                                           : LD_SPAN("");
}

void parse_emit(const ld_quad *quad) {
    g_auto(ld_buf) line = {0};
    ld_put_quad(&line, quad);
    g_assert_true(!memchr(line.data, '\n', line.size - 1) && !memchr(line.data, '\r', line.size));
}

void parse_skip(G_GNUC_UNUSED uint64_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void parse_link(G_GNUC_UNUSED ingest_link_kind kind, ld_span url, ld_span media_type) {
    g_free(ld_span_dup(url));
    g_free(ld_span_dup(media_type));
}
