/* Resolved trees as OpenSearch queries over the fields of cluster/keys.h. Scores follow
 * query/engine/score.h. The caller releases every result. */
#pragma once

#include "cluster/client.h"
#include "query/backend.h"

/* Both fail with LD_LIMIT, naming what the cluster cannot run. */
/* The matches, with no score. */
json_t *translate_match(backend_match match, ld_error *error);
/* The matches, scored. Just those with the request's very name score `*exact_score` or more. */
json_t *translate_ranking(const backend_request *request, double *exact_score, ld_error *error);

/* The marks of the properties, as an array. */
json_t *translate_marks(tree_set properties, bool stated_only);
/* Rows with a value in the range after one of the marks, which it borrows. */
json_t *translate_range(const json_t *marks, tree_range range);
/* The `sort` of a search. The last two values of a hit are its merit and its id. */
json_t *translate_order(const backend_request *request);
/* An aggregation: the count, sum, least and greatest of the marks' numbers, or of their fractions.
 */
json_t *translate_statistics(const json_t *marks, value_line line, bool fractions);
