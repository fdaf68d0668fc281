#include "searchd/rdf.h"

ingester *http_ingester(const http_request *request, ld_error *error) {
    static GMutex lock;
    static ingester *shared;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (!shared)
        shared = ingester_new(http_data_folder(request), http_settings(request), error);
    return shared;
}

bool http_negotiate_rdf(http_request *request, ld_rdf_syntax *syntax, ld_error *error) {
    const char *types[LD_RDF_SYNTAX_COUNT + 2] = {NULL};
    /* Older clients know N-Triples by this name. */
    types[LD_RDF_SYNTAX_COUNT] = "text/plain";
    for (unsigned i = 0; i < LD_RDF_SYNTAX_COUNT; i++)
        types[i] = ld_rdf_media_type((*syntax + i) % LD_RDF_SYNTAX_COUNT);
    int chosen = http_negotiate(request, types, error);
    if (chosen == LD_RDF_SYNTAX_COUNT)
        *syntax = LD_NTRIPLES;
    else if (chosen >= 0)
        *syntax = (*syntax + (unsigned)chosen) % LD_RDF_SYNTAX_COUNT;
    return chosen >= 0;
}

char *http_url_in_store(http_request *request, const char *path) {
    const char *name = http_store_name(request);
    const char *joint = strchr(path, '?') ? "&store=" : "?store=";
    return g_strconcat(http_base_url(request), path, strcmp(name, "default") == 0 ? NULL : joint,
                       name, NULL);
}
