/* The web site, whose files in searchd/web/ are built into the program. */
#include "searchd/route.h"

#include <zlib.h>

/* No inline code, no markup made from strings, and nothing from other hosts but, if asked for,
 * pictures. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "                \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "                                \
    "require-trusted-types-for 'script'; img-src 'self'"

static const struct {
    const char *name;
    ld_span bytes;
} assets[] = {
#define ASSET(name, bytes) {name, {bytes, sizeof(bytes) - 1}},
#include "searchd/assets.list"
#undef ASSET
};

static ld_span find_asset(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (strcmp(assets[i].name, name) == 0)
            return assets[i].bytes;
    return (ld_span){0};
}

static const char *type_of(const char *name) {
    if (g_str_has_suffix(name, ".js"))
        return "text/javascript";
    if (g_str_has_suffix(name, ".css"))
        return "text/css";
    return g_str_has_suffix(name, ".svg") ? "image/svg+xml" : NULL;
}

static void reply_packed(http_request *request, const char *type, ld_span bytes) {
    ld_buf *out = http_reply(request, type);
    z_stream gzip = {.next_in = (Bytef *)bytes.data, .avail_in = bytes.size};
    if (!http_accepts_gzip(request) ||
        deflateInit2(&gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        ld_buf_put_span(out, bytes);
        return;
    }
    gzip.avail_out = deflateBound(&gzip, bytes.size);
    gzip.next_out = (Bytef *)ld_buf_reserve(out, gzip.avail_out);
    deflate(&gzip, Z_FINISH);
    out->size = gzip.total_out;
    deflateEnd(&gzip);
    http_add_header(request, "Content-Encoding", "gzip");
}

/* Who allowed pictures from other hosts; NULL if nobody has. */
static const char *picture_consent(const http_request *request) {
    const char *cookies = http_header(request, "Cookie");
    if (ld_settings_number(http_settings(request), "server", "images"))
        return "operator";
    return cookies && strstr(cookies, "lodeseek_images=on") ? "reader" : NULL;
}

static bool show_page(http_request *request, G_GNUC_UNUSED ld_error *error) {
    const char *consent = picture_consent(request);
    g_autoptr(GString) page = g_string_new(find_asset("index.html").data);
    g_string_replace(page, "@static@", "static/" ASSETS_DIGEST, 0);
    g_string_replace(page, "@images@", consent ? consent : "off", 0);
    g_autofree char *title = g_markup_escape_text(http_site_title(request), -1);
    g_string_replace(page, "@title@", title, 0);
    http_add_header(request, "Content-Security-Policy", consent ? POLICY " http: https:" : POLICY);
    http_add_header(request, "Referrer-Policy", "no-referrer");
    http_add_header(request, "X-DNS-Prefetch-Control", "off");
    http_add_header(request, "Cache-Control", "private, no-cache");
    reply_packed(request, "text/html", ld_span_of(page->str));
    return true;
}

static bool show_asset(http_request *request, ld_error *error) {
    const char *name = http_text(request, "file");
    ld_span bytes = find_asset(name);
    if (!bytes.data || !type_of(name))
        return ld_fail(error, LD_NOT_FOUND, "there is no file %s", name);
    bool current = strcmp(http_text(request, "digest"), ASSETS_DIGEST) == 0;
    http_add_header(request, "Cache-Control", current ? "max-age=31536000, immutable" : "no-cache");
    reply_packed(request, type_of(name), bytes);
    return true;
}

static bool show_opensearch(http_request *request, G_GNUC_UNUSED ld_error *error) {
    const char *name = http_text(request, "store");
    g_autofree char *more = name ? g_strconcat("&store=", name, NULL) : g_strdup("");
    g_autofree char *xml = g_markup_printf_escaped(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<OpenSearchDescription xmlns=\"http://a9.com/-/spec/opensearch/1.1/\">\n"
        "  <ShortName>lodeseek</ShortName>\n"
        "  <Description>Search Linked Data</Description>\n"
        "  <InputEncoding>UTF-8</InputEncoding>\n"
        "  <Image type=\"image/svg+xml\">%s/static/" ASSETS_DIGEST "/icon.svg</Image>\n"
        "  <Url type=\"text/html\" template=\"%s/?q={searchTerms}%s\"/>\n"
        "  <Url type=\"application/json\" template=\"%s/search?q={searchTerms}%s\"/>\n"
        "</OpenSearchDescription>\n",
        http_base_url(request), http_base_url(request), more, http_base_url(request), more);
    ld_buf_put_text(http_reply(request, "application/opensearchdescription+xml"), xml);
    return true;
}

const http_route http_routes_web[] = {
    {.method = "GET",
     .path = "/",
     .summary = "The web site; with q, the search page",
     .access = HTTP_FOR_ANYONE,
     .ignores_unknown = true,
     .outcomes = (const http_outcome[]){{200, "The page.", "text/html", NULL}, {0}},
     .needs_no_store = true,
     .handle = show_page},
    {.method = "GET",
     .path = "/static/{digest}/{file}",
     .summary = "A file of the web site",
     .access = HTTP_FOR_ANYONE,
     .parameters = (const http_parameter[]){{"digest", HTTP_TEXT, .help = "The site's version."},
                                            {"file", HTTP_TEXT, .help = "The file's name."},
                                            {0}},
     .outcomes =
         (const http_outcome[]){{200, "The file.", "text/javascript text/css image/svg+xml", NULL},
                                {0}},
     .needs_no_store = true,
     .handle = show_asset},
    {.method = "GET",
     .path = "/opensearch.xml",
     .summary = "Let browsers add this search engine",
     .access = HTTP_FOR_ANYONE,
     .outcomes = (const http_outcome[]){{200, "An OpenSearch description.",
                                         "application/opensearchdescription+xml", NULL},
                                        {0}},
     .needs_no_store = true,
     .handle = show_opensearch},
    {0},
};
