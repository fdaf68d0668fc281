/* Tokens, and what each may do. */
#include "base/text.h"
#include "base/token.h"
#include "base/url.h"
#include "searchd/http/server.h"
#include "store/privacy.h"

enum {
    DIGEST_BYTES = 32,
};

typedef enum {
    GRANT_EVERYTHING,
    GRANT_REFRESH,
    GRANT_READ,
} grant_kind;

struct http_grant {
    grant_kind kind;
    uint8_t digest[DIGEST_BYTES]; /* comparing digests tells a timer nothing about the secret */
    char *store;
    char **prefixes;
};

static void digest_of(ld_span secret, uint8_t digest[DIGEST_BYTES]) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)secret.data, (gssize)secret.size);
    gsize size = DIGEST_BYTES;
    g_checksum_get_digest(sum, digest, &size);
}

static void grant_free(void *data) {
    http_grant *grant = data;
    g_free(grant->store);
    g_strfreev(grant->prefixes);
    g_free(grant);
}

static http_grant *add_grant(http_server *server, grant_kind kind, const char *secret,
                             const char *name_of_store) {
    http_grant *grant = g_new0(http_grant, 1);
    grant->kind = kind;
    grant->store = g_strdup(name_of_store);
    digest_of(ld_span_of(secret), grant->digest);
    g_ptr_array_add(server->grants, grant);
    return grant;
}

/* A private store needs no secret of its own, since the main token reads it. */
static bool add_section(http_server *server, grant_kind kind, const char *section,
                        ld_error *error) {
    const char *secret = ld_settings_text(server->settings, section, "secret");
    g_autofree char *name = g_strstrip(
        g_strdup(kind == GRANT_READ ? strchr(section, ' ')
                                    : ld_settings_text(server->settings, section, "store")));
    ld_error cause;
    if (!store_check_name(name, &cause))
        return ld_fail(error, LD_USAGE, "[%s]: %s", section, cause.message);
    if (kind == GRANT_READ)
        g_hash_table_add(server->private_stores, g_strdup(name));
    if (kind == GRANT_READ && !secret)
        return true;
    if (!secret || strlen(secret) < LD_SECRET_LEAST_BYTES)
        return ld_fail(error, LD_USAGE, "[%s] needs a secret of %d characters or more", section,
                       LD_SECRET_LEAST_BYTES);
    http_grant *grant = add_grant(server, kind, secret, name);
    if (kind == GRANT_READ)
        return true;
    grant->prefixes = ld_settings_list(server->settings, section, "prefix");
    return *grant->prefixes || ld_fail(error, LD_USAGE, "[%s] needs a prefix", section);
}

static bool add_sections(http_server *server, grant_kind kind, const char *family,
                         ld_error *error) {
    g_auto(GStrv) sections = ld_settings_sections(server->settings, family);
    for (char **section = sections; *section; section++)
        if (!add_section(server, kind, *section, error))
            return false;
    return true;
}

static void begin_grants(http_server *server) {
    server->grants = g_ptr_array_new_with_free_func(grant_free);
    server->private_stores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void http_grant_reading(http_server *server, const char *name_of_store) {
    begin_grants(server);
    add_grant(server, GRANT_READ, "", name_of_store);
    g_auto(GStrv) sections = ld_settings_sections(server->settings, "private");
    for (char **section = sections; *section; section++)
        g_hash_table_add(server->private_stores, g_strstrip(g_strdup(strchr(*section, ' '))));
}

bool http_load_grants(http_server *server, ld_error *error) {
    begin_grants(server);
    g_autofree char *token = ld_token_load(server->data, error);
    if (!token)
        return false;
    add_grant(server, GRANT_EVERYTHING, token, NULL);
    store_apply_privacy(server->data, server->settings);
    if (!server->cluster)
        store_warn_of_stray_privacy(server->data, server->settings);
    return add_sections(server, GRANT_REFRESH, "token", error) &&
           add_sections(server, GRANT_READ, "private", error);
}

/* Several sections may share one secret, and its bearer then has all their grants. */
static void collect_grants(http_request *request, const char *secret) {
    const GPtrArray *known = request->server->grants;
    uint8_t digest[DIGEST_BYTES];
    /* $(cat token) sends whatever an editor put around it. */
    digest_of(ld_span_trim(ld_span_unmarked(ld_span_trim(ld_span_of(secret)))), digest);
    request->grants = LD_ARENA_NEW(&request->arena, const http_grant *, known->len);
    for (guint i = 0; i < known->len; i++) {
        const http_grant *grant = known->pdata[i];
        if (memcmp(grant->digest, digest, sizeof digest) == 0)
            request->grants[request->grant_count++] = grant;
    }
}

/* With a NULL name, for any store. */
static bool grant_covers(const http_grant *grant, grant_kind kind, const char *name_of_store) {
    return grant->kind == kind && (!name_of_store || strcmp(grant->store, name_of_store) == 0);
}

static bool has_grant(const http_request *request, grant_kind kind, const char *name_of_store) {
    for (size_t i = 0; i < request->grant_count; i++)
        if (request->grants[i]->kind == GRANT_EVERYTHING ||
            grant_covers(request->grants[i], kind, name_of_store))
            return true;
    return false;
}

bool http_is_operator(const http_request *request) {
    return has_grant(request, GRANT_EVERYTHING, NULL);
}

/* NULL unless the header is of this scheme, whose name ends with a space. */
static const char *credentials_of(const char *header, const char *scheme) {
    size_t size = strlen(scheme);
    return header && g_ascii_strncasecmp(header, scheme, size) == 0 ? header + size : NULL;
}

/* The bearer token, or else the password, whatever the user name; or NULL. A browser that has been
 * given a password sends it with any site's forms, so none counts beside an Origin. */
static char *presented_secret(const http_request *request) {
    const char *header = http_header(request, "Authorization");
    const char *basic = credentials_of(header, "Basic ");
    if (!basic || http_header(request, "Origin"))
        return g_strdup(credentials_of(header, "Bearer "));
    gsize size = 0;
    g_autofree char *pair = (char *)g_base64_decode(basic, &size);
    const char *colon = memchr(pair, ':', size);
    return colon ? g_strndup(colon + 1, size - (size_t)(colon + 1 - pair)) : NULL;
}

/* A Basic challenge would make a browser ask for a password over the web site's own form. */
void http_add_challenges(http_request *request) {
    http_add_header(request, "WWW-Authenticate", "Bearer");
    if (request->route && request->route->offers_basic)
        http_add_header(request, "WWW-Authenticate", "Basic realm=\"lodeseek\"");
}

static bool check_grant(http_request *request, grant_kind kind, ld_error *error) {
    g_autofree char *secret = presented_secret(request);
    if (!request->grant_count)
        return http_refuse(request, MHD_HTTP_UNAUTHORIZED, error,
                           "%s; send \"Authorization: Bearer TOKEN\" with the contents of the file "
                           "\"token\" in the data folder",
                           secret ? "the token is wrong" : "a token is needed");
    return has_grant(request, kind, NULL) ||
           http_refuse(request, MHD_HTTP_FORBIDDEN, error, "this token may not use %s %s%s",
                       request->route->method, request->route->path,
                       request->route->access == HTTP_FOR_READERS ? " to make changes" : "");
}

bool http_check_operator(http_request *request, ld_error *error) {
    return check_grant(request, GRANT_EVERYTHING, error);
}

bool http_check_token(http_request *request, ld_error *error) {
    g_autofree char *secret = presented_secret(request);
    if (secret)
        collect_grants(request, secret);
    http_access access = request->route->access;
    return access == HTTP_FOR_READERS || access == HTTP_FOR_ANYONE ||
           check_grant(request, access == HTTP_FOR_OPERATOR ? GRANT_EVERYTHING : GRANT_REFRESH,
                       error);
}

bool http_may_read(const http_request *request, const char *name_of_store) {
    const http_server *server = request->server;
    return has_grant(request, GRANT_READ, name_of_store) ||
           (!g_hash_table_contains(server->private_stores, name_of_store) &&
            !store_is_private(server->data, name_of_store));
}

bool http_check_store(http_request *request, ld_error *error) {
    const char *name = http_store_name(request);
    if (!store_check_name(name, error))
        return false;
    return request->route->access != HTTP_FOR_READERS || http_may_read(request, name) ||
           http_refuse(request, MHD_HTTP_UNAUTHORIZED, error,
                       "the store %s is private; send \"Authorization: Bearer TOKEN\"", name);
}

/* Servers differ in what they decode before they resolve "..", so every spelling is refused. */
static bool may_climb(const char *rest) {
    g_autofree char *path = g_uri_unescape_segment(rest, rest + strcspn(rest, "?#"), NULL);
    if (!path)
        return true;
    g_auto(GStrv) steps = g_strsplit_set(path, "/\\;", -1);
    return g_strv_contains((const char *const *)steps, "..") || strpbrk(path, "\t\r\n");
}

static bool is_under(const char *url, const char *prefix) {
    return ld_url_is_under(ld_span_of(url), ld_span_of(prefix)) && !may_climb(url + strlen(prefix));
}

bool http_may_refresh(const http_request *request, const char *name_of_store, const char *url) {
    for (size_t i = 0; i < request->grant_count; i++) {
        if (!grant_covers(request->grants[i], GRANT_REFRESH, name_of_store))
            continue;
        for (char **prefix = request->grants[i]->prefixes; *prefix; prefix++)
            if (is_under(url, *prefix))
                return true;
    }
    return http_is_operator(request);
}
