/* Completes a query as it is typed: names, readings of plain words, and inside a clause the
 * properties and types in use. Every completion has hits. */
#pragma once

#include "query/request.h"

typedef struct {
    ld_span text;     /* the name, or the words of a reading */
    const char *kind; /* "entity", "property", "type" or "reading" */
    ld_span iri;      /* empty for a reading */
    ld_span query;    /* the whole query, completed with it */
    ld_span read_as;  /* of a reading */
} suggestion;

typedef struct {
    const suggestion *suggestions;
    size_t count;
    ld_span note; /* if the filter names nothing; or empty */
    ld_arena memory;
} suggest_answer;

/* The request is set from suggest_parameters. An unfinished clause is no error. */
suggest_answer *suggest_run(query_context *context, backend *data, const search_request *request,
                            ld_error *error);
void suggest_answer_free(suggest_answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suggest_answer, suggest_answer_free)

/* Appends the body of /suggest. */
void suggest_answer_json(const suggest_answer *answer, ld_buf *out);
