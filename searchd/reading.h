/* What the routes that read a store share. */
#pragma once

#include "cluster/backend.h"
#include "query/request.h"
#include "searchd/route.h"

#define HTTP_NAMED_SHAPE "{iri:string label:string}"
#define HTTP_FACTS_SHAPE                                                                           \
    "[{property:string property_label:string value:string label?:string language?:string "         \
    "direction?:string datatype?:string inverse?:boolean}]"

query_context *http_query_context(const http_request *request);
/* NULL unless searches go there. */
cluster *http_cluster(const http_request *request);
/* Over the request's store. The caller closes it. */
backend *http_open_backend(http_request *request, ld_error *error);
/* Of the store in the data folder. The caller releases it. */
const store_snapshot *http_snapshot(http_request *request, ld_error *error);
/* Those of Accept-Language. */
label_languages http_languages(http_request *request);

/* Appends a source as the sender of the request may see it. It fits search_request.put_source. */
void http_put_source(void *request, ld_span source, ld_buf *out);

/* Fills a search from the request's parameters that the table names. */
bool http_search_request(http_request *request, const search_parameter *table,
                         search_request *search, ld_error *error);

/* For `declare_parameters`: add those that query/ declares, and checks for itself. */
void http_declare(GArray *parameters, const char *name, const char *value_name, const char *help);
void http_declare_search(GArray *parameters, const search_parameter *table);
