/* Pieces of OpenSearch's query language. Each takes over the references that it is given. */
#pragma once

#include "base/buf.h"
#include "cluster/client.h"

/* The buffer's text, leaving it empty. */
static inline json_t *dsl_take(ld_buf *text) {
    json_t *string = json_stringn_nocheck(ld_buf_span(text).data, text->size);
    text->size = 0;
    return string;
}

/* {"term": {field: value}}, and the many others of that shape. */
static inline json_t *dsl_leaf(const char *kind, const char *field, json_t *value) {
    return json_pack("{s{so}}", kind, field, value);
}

static inline json_t *dsl_none(void) {
    return json_pack("{s{}}", "match_none");
}

/* `role` is must, filter, should or must_not. */
static inline json_t *dsl_bool(const char *role, json_t *clauses) {
    return dsl_leaf("bool", role, clauses);
}

/* A `bool` with nothing in it would match every row. */
static inline json_t *dsl_any(const char *kind, const char *role, json_t *clauses) {
    if (json_array_size(clauses))
        return dsl_leaf(kind, role, clauses);
    json_decref(clauses);
    return dsl_none();
}

static inline json_t *dsl_best(json_t *clauses) {
    return dsl_any("dis_max", "queries", clauses);
}

static inline json_t *dsl_constant(json_t *filter, double score) {
    return json_pack("{s{sosf}}", "constant_score", "filter", filter, "boost", score);
}
