#include "searchd/publication.h"

#include "base/text.h"
#include "base/url.h"

/* The URL that a setting gives, as a client would ask for it. */
static char *read_url(const char *key, const char *text, ld_error *error) {
    g_autofree char *user = ld_url_user_info(text);
    char *url = user || strpbrk(text, " \t<>\"") ? NULL : ld_url_fetch(text, NULL);
    if (!url)
        ld_fail(error, LD_USAGE,
                "[publish] %s: expected one URL, such as https://example.org/id/, not \"%s\"", key,
                text);
    return url;
}

static char *decoded(ld_span path) {
    g_auto(ld_buf) escaped = {0};
    ld_url_put_escaped(&escaped, path);
    return g_uri_unescape_string(ld_buf_text(&escaped), NULL);
}

bool publication_load(publication *self, const ld_settings *settings, ld_error *error) {
    const char *base = ld_settings_text(settings, "publish", "base");
    *self = (publication){.store = ld_settings_text(settings, "publish", "store"),
                          .license = ld_settings_text(settings, "publish", "license")};
    if (!base)
        return true;
    /* It is often pasted from Turtle. */
    bool is_bracketed = *base == '<' && g_str_has_suffix(base, ">");
    self->base = g_strndup(base + is_bracketed, strlen(base) - (is_bracketed ? 2 : 0));
    g_autofree char *url = read_url("base", self->base, error);
    g_autofree char *license = self->license ? read_url("license", self->license, error) : NULL;
    if (!url || (self->license && !license) || !store_check_name(self->store, error))
        return false;
    self->stem = (ld_span){self->base, strcspn(self->base, "#")};
    self->stem.size -= ld_span_ends(self->stem, LD_SPAN("/"));
    const char *authority = strstr(self->base, "://") + strlen("://");
    self->origin = (ld_span){self->base, authority - self->base + strcspn(authority, "/?#")};
    self->host = ld_span_dup(ld_url_host(ld_span_of(url)));
    self->path = decoded(ld_span_from(self->stem, self->origin.size));
    return self->path || ld_fail(error, LD_USAGE, "[publish] base may not hold %%00");
}

void publication_clear(publication *self) {
    g_free(self->base);
    g_free(self->host);
    g_free(self->path);
}

bool publication_holds(const publication *self, ld_span iri) {
    return ld_url_is_under(iri, ld_span_of(self->base)) || ld_span_equal(iri, self->stem);
}

bool publication_covers(const publication *self, const char *target) {
    g_autofree char *path = *target == '/' ? decoded(ld_span_of(target)) : NULL;
    return path && (!*self->path || ld_url_is_under(ld_span_of(path), ld_span_of(self->path)));
}

void publication_put_target(const publication *self, ld_span iri, ld_buf *out) {
    ld_span path = ld_span_from(iri, self->origin.size);
    const char *fragment = memchr(path.data, '#', path.size);
    path.size = fragment ? (size_t)(fragment - path.data) : path.size;
    if (!ld_span_starts(path, LD_SPAN("/")))
        ld_buf_put_byte(out, '/');
    ld_url_put_escaped(out, path);
}

const publication *http_published(const http_request *request, ld_error *error) {
    const publication *self = http_publication(request);
    if (self && strcmp(self->store, http_store_name(request)) == 0)
        return self;
    ld_fail(error, LD_NOT_FOUND, "the store %s is not published; see [publish] in the settings",
            http_store_name(request));
    return NULL;
}
