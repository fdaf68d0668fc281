/* The sitemap index, its sitemaps, and the robots.txt that leads to them.
 *
 * A sitemap is a range of the sorted subjects, named by its two ends. So it needs no count of what
 * comes before it, and a change while a crawler reads the sitemaps leaves no gap between them. */
#include "base/rdf/writer.h"
#include "base/url.h"
#include "query/record/record.h"
#include "searchd/publish/locate.h"
#include "searchd/publish/publish.h"
#include "searchd/rdf.h"

#define XML_HEAD(root)                                                                             \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"                                                 \
    "<" root " xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n"

enum {
    /* The protocol's limits. */
    MAX_ENTRIES = 50000,
    MAX_BYTES = 50 << 20,
    MAX_URL_BYTES = 2047,
    /* A range starts well within those, so that it has room to grow. */
    RANGE_SUBJECTS = 20000,
    RANGE_BYTES = 4 << 20,
    MAX_ENTRY_BYTES = 6 * MAX_URL_BYTES,
};

typedef struct {
    http_request *request;
    const publication *owner;
    session *access;
    ld_buf *out;
    size_t entries;
    ld_span start;      /* of every URL */
    ld_span from, to;   /* of the range, after the stem; each is empty at an open end */
    ld_buf url, last;   /* the last subject of an index, or the last URL of a sitemap */
    size_t size, bytes; /* of the range so far */
} sitemap;

/* A sitemap may list only its own host's URLs. */
char *publish_sitemap_url(http_request *request) {
    return g_strconcat(http_is_on_own_host(request) ? http_published_origin(request)
                                                    : http_base_url(request),
                       "/sitemap.xml", NULL);
}

static bool put_entry(sitemap *self, const char *element) {
    if (self->url.size <= MAX_URL_BYTES) {
        ld_buf_printf(self->out, "<%s><loc>", element);
        ld_xml_put_text(self->out, ld_buf_span(&self->url));
        ld_buf_printf(self->out, "</loc></%s>\n", element);
        self->entries++;
    }
    return self->entries < MAX_ENTRIES && self->out->size < MAX_BYTES - MAX_ENTRY_BYTES;
}

static void put_end(ld_buf *url, const char *name, ld_span end) {
    if (!end.size)
        return;
    g_autofree char *escaped = g_uri_escape_bytes((const guint8 *)end.data, end.size, "/");
    ld_buf_printf(url, "&%s=%s", name, escaped);
}

static bool put_range(sitemap *self) {
    self->url.size = 0;
    ld_buf_printf(&self->url, "%.*s?list=true", LD_SPAN_ARGS(self->start));
    put_end(&self->url, "from", self->from);
    put_end(&self->url, "to", self->to);
    return put_entry(self, "sitemap");
}

/* Ends the range before this subject, unless that takes too long a URL to say. */
static bool cut_before(sitemap *self, ld_span subject) {
    size_t shared = ld_span_shared(subject, ld_buf_span(&self->last));
    ld_span end = {subject.data, shared + 1};
    while (end.size < subject.size && (subject.data[end.size] & 0xC0) == 0x80)
        end.size++;
    end = ld_span_from(end, self->owner->stem.size);
    if (end.size > MAX_URL_BYTES / 8)
        return true;
    self->to = ld_arena_copy(self->access->arena, end);
    bool has_room = put_range(self);
    self->from = self->to;
    self->to = LD_SPAN("");
    self->size = self->bytes = 0;
    return has_room;
}

static bool add_to_index(void *context, ld_span subject, G_GNUC_UNUSED backend_ref row) {
    sitemap *self = context;
    if (!publication_holds(self->owner, subject))
        return true;
    if ((self->size >= RANGE_SUBJECTS || self->bytes >= RANGE_BYTES) && !cut_before(self, subject))
        return false;
    self->size++;
    self->bytes += subject.size;
    self->last.size = 0;
    ld_buf_put_span(&self->last, subject);
    return true;
}

static void write_index(sitemap *self) {
    g_autofree char *url = publish_sitemap_url(self->request);
    self->start = ld_arena_copy(self->access->arena, ld_span_of(url));
    ld_buf_put_text(self->out, XML_HEAD("sitemapindex"));
    locate_each(self->access, self->owner->stem, LD_SPAN(""), add_to_index, self);
    if (self->size)
        put_range(self);
    ld_buf_put_text(self->out, "</sitemapindex>\n");
}

/* Its record's page shows it, and links to it. */
static bool is_shown_elsewhere(sitemap *self, ld_span subject, backend_ref ref) {
    backend_rows *rows = session_name_rows(self->access);
    if (!(rows->open(rows, ref)->flags & ROW_IS_PART))
        return false;
    g_auto(ld_arena) memory = {0};
    g_auto(session) access;
    session_open(&access, self->access->context, self->access->data, &memory);
    access.name_rows = rows;
    ld_span record = record_holder(&access, subject);
    self->access->failed |= !session_finish(&access, &self->access->error);
    return publication_holds(self->owner, record);
}

static bool add_to_list(void *context, ld_span subject, backend_ref row) {
    sitemap *self = context;
    if (self->to.size &&
        ld_span_compare(ld_span_from(subject, self->owner->stem.size), self->to) >= 0)
        return false;
    if (!publication_holds(self->owner, subject))
        return true;
    self->url.size = 0;
    ld_buf_put_span(&self->url, self->start);
    publication_put_target(self->owner, subject, &self->url);
    /* A sitemap may not be empty, so its first subject is listed even if it is a part. */
    if (ld_span_equal(ld_buf_span(&self->url), ld_buf_span(&self->last)) ||
        (self->entries && is_shown_elsewhere(self, subject, row)))
        return true;
    self->last.size = 0;
    ld_buf_put_span(&self->last, ld_buf_span(&self->url));
    return put_entry(self, "url");
}

static void write_list(sitemap *self) {
    ld_span stem = self->owner->stem;
    self->start = ld_span_of(http_published_origin(self->request));
    self->from = ld_span_of(http_text(self->request, "from"));
    self->to = ld_span_of(http_text(self->request, "to"));
    ld_buf_put_text(self->out, XML_HEAD("urlset"));
    locate_each(self->access, stem,
                session_printf(self->access, "%.*s%s", LD_SPAN_ARGS(stem), self->from.data),
                add_to_list, self);
    ld_buf_put_text(self->out, "</urlset>\n");
}

bool publish_sitemap(http_request *request, ld_error *error) {
    const publication *owner = http_published(request, error);
    g_auto(publish_reading) reading = {0};
    if (!owner || !publish_open(&reading, request, error))
        return false;
    sitemap self = {.request = request,
                    .owner = owner,
                    .access = &reading.access,
                    .out = http_reply(request, "application/xml")};
    (http_number(request, "list", false) ? write_list : write_index)(&self);
    ld_buf_free(&self.url);
    ld_buf_free(&self.last);
    if (!session_finish(&reading.access, error))
        return false;
    if (!self.entries)
        return ld_fail(error, LD_NOT_FOUND,
                       "there is nothing to list; [publish] base is %s, and IRIs must start with "
                       "exactly that",
                       owner->base);
    http_validate_reply(request);
    return true;
}

/* A crawl that took the documents and the whole dump too would hold each blank node twice. */
bool publish_robots(http_request *request, ld_error *error) {
    if (!http_published(request, error))
        return false;
    g_autofree char *sitemap_url = publish_sitemap_url(request);
    g_autofree char *dump_url = http_url_in_store(request, "/dump");
    ld_buf_printf(
        http_reply(request, "text/plain"),
        "User-agent: *\nDisallow:\n\nUser-agent: lodeseek\nDisallow: %s$\n\nSitemap: %s\n",
        ld_url_path(ld_span_of(dump_url)).data, sitemap_url);
    http_validate_reply(request);
    return true;
}
