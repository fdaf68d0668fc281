#include "importer/links/finding/sitemap.h"

#include "base/text.h"
#include "importer/bytes/stream.h"

enum {
    HEAD_BYTES = 4096,
    MAX_NESTING = 32,
    /* The server's own gzip may wrap a gzipped file. */
    MAX_LAYERS = 2,
};

typedef struct {
    sitemap_visitor *visit;
    void *context;
    unsigned depth;
    bool is_index;
    ld_buf text;
} xml_reader;

static const char *local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static void on_start(GMarkupParseContext *parser G_GNUC_UNUSED, const char *name,
                     const char **keys G_GNUC_UNUSED, const char **values G_GNUC_UNUSED,
                     void *context, GError **error) {
    xml_reader *self = context;
    self->text.size = 0;
    if (++self->depth == 1)
        self->is_index = g_str_equal(local_name(name), "sitemapindex");
    if (self->depth > MAX_NESTING)
        g_set_error(error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT,
                    "elements are nested over %d deep", MAX_NESTING);
}

static void on_text(GMarkupParseContext *parser G_GNUC_UNUSED, const char *text, gsize size,
                    void *context, GError **error G_GNUC_UNUSED) {
    ld_buf_put(&((xml_reader *)context)->text, text, size);
}

/* A deeper loc belongs to a picture or a video. Some indexes leave loc out. */
static void on_end(GMarkupParseContext *parser G_GNUC_UNUSED, const char *name, void *context,
                   GError **error G_GNUC_UNUSED) {
    xml_reader *self = context;
    ld_span url = ld_span_trim(ld_buf_span(&self->text));
    name = local_name(name);
    if ((self->depth == 3 && g_str_equal(name, "loc")) || (self->depth == 2 && url.size))
        self->visit(self->context, self->is_index ? LINK_SITEMAP : LINK_DATA, url);
    else if (g_str_equal(name, "dataDumpLocation"))
        self->visit(self->context, LINK_DUMP, url);
    self->text.size = 0;
    self->depth--;
}

static bool read_xml(ld_span text, sitemap_visitor *visit, void *context, ld_error *error) {
    static const GMarkupParser handlers = {on_start, on_end, on_text, NULL, NULL};
    xml_reader self = {.visit = visit, .context = context};
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(&handlers, G_MARKUP_TREAT_CDATA_AS_TEXT, &self, NULL);
    g_autoptr(GError) fault = NULL;
    bool read = g_markup_parse_context_parse(parser, text.data, (gssize)text.size, &fault) &&
                g_markup_parse_context_end_parse(parser, &fault);
    ld_buf_free(&self.text);
    return read || ld_fail(error, LD_BAD_INPUT, "%s", fault->message);
}

static void read_lines(ld_span text, sitemap_visitor *visit, void *context) {
    for (size_t start = 0, end = 0; end <= text.size; end++) {
        if (end == text.size || text.data[end] == '\n' || text.data[end] == '\r') {
            visit(context, LINK_DATA, (ld_span){text.data + start, end - start});
            start = end + 1;
        }
    }
}

static ld_span content_of(const ld_buf *bytes) {
    ld_span text = ld_buf_span(bytes);
    text = ld_span_unmarked(text);
    return ld_span_trim(text);
}

/* Turtle may start with "http:" too, as a prefixed name, but not with "http://". */
static bool starts_as_list(ld_span head) {
    return ld_span_starts(head, LD_SPAN("http://")) || ld_span_starts(head, LD_SPAN("https://"));
}

static bool starts_as_xml(ld_span head) {
    while (ld_span_starts(head, LD_SPAN("<?")) || ld_span_starts(head, LD_SPAN("<!"))) {
        ld_span close = ld_span_starts(head, LD_SPAN("<!--")) ? LD_SPAN("-->") : LD_SPAN(">");
        const char *end = memmem(head.data, head.size, close.data, close.size);
        if (!end)
            return false;
        head = ld_span_trim(ld_span_from(head, (size_t)(end - head.data) + close.size));
    }
    if (!ld_span_take(&head, LD_SPAN("<")))
        return false;
    g_autofree char *root = ld_span_dup((ld_span){head.data, MIN(head.size, 40)});
    char *end = root + strcspn(root, " \t\r\n/>");
    /* Without its namespace, it could be a relative IRI. */
    bool is_element = g_ascii_isspace(*end) || memmem(head.data, head.size, "<loc>", 5);
    *end = '\0';
    return is_element && (g_str_equal(local_name(root), "urlset") ||
                          g_str_equal(local_name(root), "sitemapindex"));
}

static sitemap_result read_unpacked(stream *input, ld_buf *bytes, sitemap_visitor *visit,
                                    void *context, ld_error *error) {
    bool is_list = starts_as_list(content_of(bytes));
    if (!is_list && !starts_as_xml(content_of(bytes)))
        return SITEMAP_NONE;
    while (!input->ended) {
        if (!stream_read(input, bytes, 1 << 20, error))
            return SITEMAP_BROKEN;
        if (bytes->size > SITEMAP_MAX_BYTES) {
            ld_fail(error, LD_LIMIT, "it unpacks to over %d MiB", SITEMAP_MAX_BYTES >> 20);
            return SITEMAP_BROKEN;
        }
    }
    if (is_list)
        read_lines(content_of(bytes), visit, context);
    return is_list || read_xml(content_of(bytes), visit, context, error) ? SITEMAP_READ
                                                                         : SITEMAP_BROKEN;
}

static bool never(const void *context G_GNUC_UNUSED) {
    return false;
}

sitemap_result sitemap_read(const ingest_body *body, sitemap_visitor *visit, void *context,
                            ld_error *error) {
    import_limits limits = {.max_expansion = 1};
    stream_meter meter = {.limits = &limits, .interrupted = never};
    stream *layers[MAX_LAYERS + 1] = {stream_of_body(body, &meter, NULL)};
    g_auto(ld_buf) bytes = {0};
    sitemap_result result = SITEMAP_NONE;
    size_t top = 0;
    while (layers[top] && stream_read(layers[top], &bytes, HEAD_BYTES, NULL)) {
        stream *unpacked =
            top < MAX_LAYERS ? stream_decompress(layers[top], ld_buf_span(&bytes)) : NULL;
        if (!unpacked) {
            result = read_unpacked(layers[top], &bytes, visit, context, error);
            break;
        }
        stream_unread(layers[top], ld_buf_span(&bytes));
        layers[++top] = unpacked;
        bytes.size = 0;
    }
    for (size_t i = top + 1; i-- > 0;)
        g_clear_pointer(&layers[i], stream_free);
    return result;
}
