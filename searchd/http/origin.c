/* Which hosts this service answers for, and which other sites' pages may read it. */
#include "base/text.h"
#include "base/url.h"
#include "searchd/http/server.h"

#include <arpa/inet.h>

#define HOST_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:[]"

static void drop_final_slashes(char *text) {
    for (size_t size = strlen(text); size && text[size - 1] == '/'; size--)
        text[size - 1] = '\0';
}

/* NULL unless it is a plain http or https URL. */
static GUri *parse_site(const char *text) {
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    bool plain = uri && g_str_has_prefix(g_uri_get_scheme(uri), "http") && g_uri_get_host(uri) &&
                 !g_uri_get_userinfo(uri) && !g_uri_get_query(uri) && !g_uri_get_fragment(uri);
    return plain ? g_steal_pointer(&uri) : NULL;
}

static bool load_public_url(http_server *server, ld_error *error) {
    const char *text = ld_settings_text(server->settings, "server", "public_url");
    if (!text || !*text)
        return true;
    g_autoptr(GUri) uri = parse_site(text);
    if (!uri)
        return ld_fail(error, LD_USAGE,
                       "public_url: expected a URL such as https://example.org/search, not \"%s\"",
                       text);
    server->public_url = g_uri_to_string(uri);
    server->public_host = g_strdup(g_uri_get_host(uri));
    server->public_path = g_strdup(g_uri_get_path(uri));
    drop_final_slashes(server->public_url);
    drop_final_slashes(server->public_path);
    if (!*server->public_path)
        g_clear_pointer(&server->public_path, g_free);
    return true;
}

/* As browsers spell it: with no path, and no default port. */
static char *origin_of(GUri *uri) {
    const char *scheme = g_uri_get_scheme(uri);
    int port = g_uri_get_port(uri);
    bool is_default = port == (strcmp(scheme, "https") == 0 ? 443 : 80);
    return g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, g_uri_get_host(uri), is_default ? -1 : port,
                      "", NULL, NULL);
}

bool http_load_origins(http_server *server, ld_error *error) {
    server->cors = ld_settings_list(server->settings, "server", "cors");
    for (char **origin = server->cors; *origin; origin++) {
        if (strcmp(*origin, "*") == 0)
            continue;
        g_autoptr(GUri) uri = parse_site(*origin);
        if (!uri)
            return ld_fail(error, LD_USAGE,
                           "cors: expected an origin such as https://example.org, not \"%s\"",
                           *origin);
        g_free(*origin);
        *origin = origin_of(uri);
    }
    return load_public_url(server, error) &&
           publication_load(&server->published, server->settings, error);
}

static bool is_loopback_name(const char *host) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6) ||
               (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
    return strcmp(host, "localhost") == 0 || g_str_has_suffix(host, ".localhost");
}

/* In lower case, without brackets or port. */
static char *host_name(const char *authority) {
    bool bracketed = *authority == '[';
    authority += bracketed;
    return g_ascii_strdown(authority, (gssize)strcspn(authority, bracketed ? "]" : ":"));
}

bool http_is_loopback(const char *authority) {
    g_autofree char *host = host_name(authority);
    return is_loopback_name(host);
}

static bool is_sent_to(const http_request *request, const char *host) {
    const char *authority = http_header(request, "Host");
    if (!authority || !host)
        return false;
    g_autofree char *named = host_name(authority);
    return g_ascii_strcasecmp(named, host) == 0;
}

/* A page on another site can point its own name at 127.0.0.1, and so read this service as if it
 * were its own; only the Host header gives that away. */
bool http_check_host(http_request *request, ld_error *error) {
    const http_server *server = request->server;
    const char *authority = http_header(request, "Host");
    if (!authority)
        return true;
    if (authority[strspn(authority, HOST_CHARACTERS)])
        return ld_fail(error, LD_USAGE, "the Host header is not a host name");
    g_autofree char *host = host_name(authority);
    if (!server->on_loopback || is_loopback_name(host) ||
        is_sent_to(request, server->public_host) || is_sent_to(request, server->published.host))
        return true;
    return http_refuse(request, MHD_HTTP_FORBIDDEN, error,
                       "the Host %s is not this service; behind a proxy, set [server] public_url",
                       host);
}

const char *http_base_url(http_request *request) {
    const http_server *server = request->server;
    const char *authority = http_header(request, "Host");
    if (server->public_url || !authority)
        return server->public_url ? server->public_url : server->url;
    /* Only the base tells whether a proxy in front has TLS. */
    bool is_secure = is_sent_to(request, server->published.host) &&
                     g_str_has_prefix(server->published.base, "https:");
    g_autofree char *url = g_strconcat(is_secure ? "https://" : "http://", authority, NULL);
    return http_keep(request, ld_span_of(url));
}

bool http_is_on_own_host(const http_request *request) {
    const http_server *server = request->server;
    return server->public_host && !is_sent_to(request, server->public_host) &&
           is_sent_to(request, server->published.host);
}

const char *http_published_origin(http_request *request) {
    return http_keep(request, http_is_on_own_host(request)
                                  ? request->server->published.origin
                                  : ld_url_origin(ld_span_of(http_base_url(request))));
}

static const char *allowed_origin(const http_request *request) {
    const char *origin = http_header(request, "Origin");
    for (char **listed = request->server->cors; origin && *listed; listed++) {
        if (strcmp(*listed, "*") == 0)
            return "*";
        if (g_ascii_strcasecmp(*listed, origin) == 0)
            return origin;
    }
    return NULL;
}

bool http_check_origin(http_request *request, ld_error *error) {
    const char *origin = http_header(request, "Origin");
    return !origin || allowed_origin(request) ||
           ld_span_is_word(ld_url_origin(ld_span_of(http_base_url(request))), origin) ||
           http_refuse(request, MHD_HTTP_FORBIDDEN, error,
                       "pages of another origin may not use %s; see [server] cors",
                       request->route->path);
}

void http_add_cors(http_request *request) {
    const char *origin = allowed_origin(request);
    if (!origin)
        return;
    http_add_header(request, "Access-Control-Allow-Origin", origin);
    http_add_header(request, "Access-Control-Expose-Headers", "Link, Location, Retry-After");
    if (request->allowed_methods) {
        http_add_header(request, "Access-Control-Allow-Methods", request->allowed_methods);
        http_add_header(request, "Access-Control-Allow-Headers",
                        "Accept, Authorization, Content-Encoding, Content-Type, "
                        "MCP-Protocol-Version, Mcp-Method, Mcp-Name");
        http_add_header(request, "Access-Control-Max-Age", "600");
    }
}
