/* What the routes that take or give whole RDF documents share. */
#pragma once

#include "base/rdf/writer.h"
#include "importer/ingest.h"
#include "searchd/route.h"

#define HTTP_RDF_TYPES &LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE)[1]
#define HTTP_RDF_BODY_TYPES "application/trig" LD_RDF_SYNTAXES(LD_RDF_SPACED_TYPE)

/* The process's one ingester, made when it is first needed. */
ingester *http_ingester(const http_request *request, ld_error *error);

/* The syntax that Accept likes best; `*syntax` starts as the one that wins ties. */
bool http_negotiate_rdf(http_request *request, ld_rdf_syntax *syntax, ld_error *error);

/* The public URL of a path, with the request's store if that is not the default. Freed with g_free.
 */
char *http_url_in_store(http_request *request, const char *path);
