#include "importer/links/finding/scope.h"

#include "base/url.h"

enum {
    MAX_SITE_BYTES = 264
};

struct crawl_scope {
    bool any;
    GHashTable *sites;   /* with every port, unless they name one */
    GHashTable *seeded;  /* sites, each with just its own port */
    GPtrArray *patterns; /* borrowed: prefixes, and hosts that a table cannot match */
};

crawl_scope *crawl_scope_new(const crawl_plan *plan) {
    crawl_scope *scope = g_new0(crawl_scope, 1);
    scope->sites = g_hash_table_new(g_str_hash, g_str_equal);
    scope->seeded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scope->patterns = g_ptr_array_new();
    for (guint i = 0; i < plan->scope->len; i++) {
        char *entry = plan->scope->pdata[i];
        scope->any |= g_str_equal(entry, "any");
        if (strpbrk(entry, "/*") || g_str_has_suffix(entry, ":80") ||
            g_str_has_suffix(entry, ":443"))
            g_ptr_array_add(scope->patterns, entry);
        else
            g_hash_table_add(scope->sites, entry);
    }
    for (guint i = 0; !plan->scope->len && i < plan->seeds->len; i++)
        g_hash_table_add(scope->seeded,
                         ld_span_dup(ld_url_site(ld_span_of(plan->seeds->pdata[i]))));
    return scope;
}

void crawl_scope_free(crawl_scope *scope) {
    g_hash_table_unref(scope->sites);
    g_hash_table_unref(scope->seeded);
    g_ptr_array_unref(scope->patterns);
    g_free(scope);
}

static bool lists(GHashTable *table, ld_span name) {
    char key[MAX_SITE_BYTES];
    if (name.size >= sizeof key || !g_hash_table_size(table))
        return false;
    memcpy(key, name.data, name.size);
    key[name.size] = '\0';
    return g_hash_table_contains(table, key);
}

bool crawl_scope_holds(const crawl_scope *scope, ld_span url) {
    ld_span site = ld_url_site(url);
    if (scope->any || lists(scope->seeded, site) || lists(scope->sites, site) ||
        lists(scope->sites, ld_url_host(url)))
        return true;
    for (guint i = 0; i < scope->patterns->len; i++) {
        const char *pattern = scope->patterns->pdata[i];
        if (strchr(pattern, '/') ? ld_span_starts(url, ld_span_of(pattern))
                                 : ld_url_is_on(url, ld_span_of(pattern)))
            return true;
    }
    return false;
}
