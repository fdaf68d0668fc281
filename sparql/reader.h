/* Runs a query for one reader, with search inside it and with graphs named as that reader may see
 * them. */
#pragma once

#include "query/request.h"
#include "sparql/sparql.h"

typedef struct {
    query_context *queries;
    scan_dataset dataset; /* as in sparql_options */
    /* Each search starts from this, which gives its languages and the way to show sources. */
    search_request search;
    const store_snapshot *snapshot; /* set by sparql_reader_run */
} sparql_reader;

/* As sparql_run. The reader must outlast the results. */
sparql_results *sparql_reader_run(sparql_reader *self, const sparql_query *query,
                                  const store_snapshot *snapshot, ld_error *error);
