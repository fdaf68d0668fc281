#include "searchd/reading.h"

#include "importer/control/reports.h"
#include "scan/snapshot.h"
#include "searchd/http/server.h"

query_context *http_query_context(const http_request *request) {
    return request->server->queries;
}

cluster *http_cluster(const http_request *request) {
    return request->server->cluster;
}

backend *http_open_backend(http_request *request, ld_error *error) {
    if (request->server->cluster)
        return backend_open_cluster(request->server->cluster, http_store_name(request), error);
    store *source = http_store(request, error);
    return source ? backend_open_local(source, error) : NULL;
}

const store_snapshot *http_snapshot(http_request *request, ld_error *error) {
    store *source = http_store(request, error);
    return source ? scan_snapshot_take(source, error) : NULL;
}

label_languages http_languages(http_request *request) {
    label_languages languages = {0};
    request->varies_by_language = true;
    label_languages_parse(ld_span_of(http_header(request, "Accept-Language")), &languages);
    return languages;
}

void http_put_source(void *request, ld_span source, ld_buf *out) {
    if (http_is_operator(request)) {
        ld_buf_put_span(out, source);
        return;
    }
    /* Only a query string depends on the catalog, which knows whether a crawl found the URL. */
    store *target = memchr(source.data, '?', source.size) ? http_store(request, NULL) : NULL;
    g_autoptr(catalog_txn) txn = target ? catalog_read(target, NULL) : NULL;
    g_auto(ld_buf) scratch = {0};
    ld_buf_put_span(out, report_public_source(txn, source, &scratch));
}

bool http_search_request(http_request *request, const search_parameter *table,
                         search_request *search, ld_error *error) {
    *search = search_request_default();
    search->languages = http_languages(request);
    search->put_source = http_put_source;
    search->source_context = request;
    for (const search_parameter *known = table; known->name; known++) {
        const char *value = http_text(request, known->name);
        if (value && !search_request_set(search, table, known->name, value, error))
            return false;
    }
    return true;
}

void http_declare(GArray *parameters, const char *name, const char *value_name, const char *help) {
    http_parameter parameter = {.name = name,
                                .kind = !value_name                    ? HTTP_FLAG
                                        : strcmp(value_name, "N") == 0 ? HTTP_COUNT
                                                                       : HTTP_TEXT,
                                .help = help,
                                .required = strcmp(name, "q") == 0 || strcmp(name, "iri") == 0};
    g_array_append_val(parameters, parameter);
}

void http_declare_search(GArray *parameters, const search_parameter *table) {
    for (const search_parameter *known = table; known->name; known++) {
        http_declare(parameters, known->name, known->value_name, known->help);
        g_array_index(parameters, http_parameter, parameters->len - 1).required =
            search_parameter_is_subject(known);
    }
}
