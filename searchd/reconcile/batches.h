/* Reads the JSON that reconciliation clients send, and writes the members of the reply. LD_USAGE
 * says what is wrong with it; the reconciler keeps its own failures. */
#pragma once

#include "query/reconcile/reconcile.h"

enum {
    RECONCILE_MAX_BATCH = 1000 /* queries, or ids */
};

bool reconcile_answer_queries(reconciler *self, const char *text, ld_json *reply, ld_error *error);
bool reconcile_answer_extension(reconciler *self, const char *text, ld_json *reply,
                                ld_error *error);
