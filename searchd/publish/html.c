#include "searchd/publish/html.h"

#include "base/text.h"
#include "searchd/rdf.h"

/* It is inside each page, which therefore looks right whichever paths a proxy passes on. */
static const char style[] =
    ":root{color-scheme:light dark;--paper:#fbfaf7;--line:#e0ddd4;--ink:#1d2524;--soft:#59625f;"
    "--accent:#0c6264}"
    "@media(prefers-color-scheme:dark){:root{--paper:#131918;--line:#2e3937;--ink:#e6ebe9;"
    "--soft:#a3b0ac;--accent:#7fd3cd}}"
    "body{max-width:56rem;margin:0 auto;padding:0 1.2rem;background:var(--paper);color:var(--ink);"
    "font:1rem/1.55 system-ui,sans-serif;overflow-wrap:anywhere}"
    "h1,h2,header>a{font-family:Charter,'Noto Serif',Georgia,serif;font-weight:600;line-height:1.2}"
    "h1{font-size:2.2rem;margin:2rem 0 .3rem}h2,summary{font-size:1.15rem;margin:2rem 0 .6rem}"
    "a{color:var(--accent);text-underline-offset:.18em}"
    "header{display:flex;flex-wrap:wrap;gap:.6rem 2rem;align-items:center;"
    "justify-content:space-between;padding:1rem 0;border-bottom:1px solid var(--line)}"
    "header>a{font-size:1.25rem;color:inherit;text-decoration:none}"
    "input,button{font:inherit;padding:.3rem .7rem;border:1px solid var(--soft);"
    "border-radius:.4rem;background:none;color:inherit}"
    "img{display:block;max-width:100%;max-height:28rem;margin:1.2rem 0}"
    "dl{display:grid;grid-template-columns:minmax(6rem,13rem) 1fr;gap:.3rem 1.2rem;margin:1.2rem 0}"
    "dt{grid-column:1}dd{grid-column:2;margin:0;white-space:pre-line}"
    "dd dl{display:block;margin:.2rem 0 .5rem;padding-left:.8rem;font-size:.9rem;"
    "border-left:2px solid var(--line)}dd dd{margin-left:1rem}"
    "dt,small,footer,.kinds{color:var(--soft)}.kinds{margin:0}summary{cursor:pointer}"
    "footer{margin:2.5rem 0;border-top:1px solid var(--line);font-size:.875rem}";

static void put_text(ld_buf *out, ld_span text) {
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte < ' ' && byte != '\n')
            ld_buf_put_byte(out, ' ');
        else if (strchr("<>&\"", byte))
            ld_buf_printf(out, "&#%u;", byte);
        else
            ld_buf_put_byte(out, byte);
    }
}

void html_put_texts(html *self, const char *markup, const ld_span *texts, size_t count) {
    for (const char *gap; count && (gap = strchr(markup, '$')); markup = gap + 1, count--) {
        ld_buf_put(self->out, markup, (size_t)(gap - markup));
        put_text(self->out, *texts++);
    }
    html_put_markup(self, markup);
}

ld_span html_address(html *self, ld_span node) {
    if (!publication_holds(self->owner, node))
        return ld_span_starts(node, LD_SPAN("http://")) || ld_span_starts(node, LD_SPAN("https://"))
                   ? node
                   : LD_SPAN("");
    g_auto(ld_buf) url = {0};
    ld_buf_put_text(&url, self->origin);
    publication_put_target(self->owner, node, &url);
    const char *fragment = memchr(node.data, '#', node.size);
    if (fragment)
        ld_buf_put_span(&url, ld_span_from(node, (size_t)(fragment - node.data)));
    return ld_arena_copy(http_arena(self->request), ld_buf_span(&url));
}

void html_put_link(html *self, ld_span node, ld_span label) {
    ld_span address = html_address(self, node);
    if (address.size)
        html_put(self, "<a href=\"$\">$</a>", address, label);
    else
        html_put(self, "$", label);
}

ld_span html_site_address(html *self, const char *name, ld_span value) {
    g_autofree char *escaped = g_uri_escape_bytes((const guint8 *)value.data, value.size, NULL);
    g_autofree char *path = name ? g_strconcat("/?", name, "=", escaped, NULL) : g_strdup("/");
    g_autofree char *url = http_url_in_store(self->request, path);
    return ld_arena_copy(http_arena(self->request), ld_span_of(url));
}

static void *digest_style(G_GNUC_UNUSED void *unused) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[32];
    gsize size = sizeof digest;
    g_checksum_update(sum, (const guchar *)style, -1);
    g_checksum_get_digest(sum, digest, &size);
    return g_base64_encode(digest, size);
}

static void add_policy(http_request *request) {
    static GOnce once = G_ONCE_INIT;
    bool shows_images = ld_settings_number(http_settings(request), "server", "images");
    g_autofree char *policy = g_strdup_printf(
        "default-src 'none'; style-src 'sha256-%s'; base-uri 'none'; frame-ancestors 'none'; "
        "img-src 'self'%s",
        (const char *)g_once(&once, digest_style, NULL), shows_images ? " http: https:" : "");
    http_add_header(request, "Content-Security-Policy", policy);
    http_add_header(request, "X-DNS-Prefetch-Control", "off");
}

html html_begin(http_request *request, ld_span title) {
    html self = {request, http_publication(request), http_published_origin(request),
                 http_reply(request, "text/html")};
    add_policy(request);
    html_put(&self,
             "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>$ – $</title>\n",
             title, ld_span_of(http_site_title(request)));
    ld_buf_printf(self.out, "<style>%s</style>\n", style);
    return self;
}

void html_begin_body(html *self) {
    html_put(self,
             "</head>\n<body>\n<header><a href=\"$\">$</a>\n<form action=\"$/\" role=\"search\">"
             "<input type=\"search\" name=\"q\" aria-label=\"Search\"> ",
             html_site_address(self, NULL, LD_SPAN("")), ld_span_of(http_site_title(self->request)),
             ld_span_of(http_base_url(self->request)));
    if (strcmp(self->owner->store, "default") != 0)
        html_put(self, "<input type=\"hidden\" name=\"store\" value=\"$\">",
                 ld_span_of(self->owner->store));
    html_put_markup(self, "<button>Search</button></form></header>\n<main>\n");
}

void html_end(html *self) {
    html_put_markup(self, "</body>\n</html>\n");
}
