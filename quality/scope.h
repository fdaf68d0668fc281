/* Where a missing description is a fault: in the store's own namespaces, and in the vocabularies
 * that it has loaded. Both are those of the whole store, whichever source is examined. */
#pragma once

#include "base/table.h"
#include "store/store.h"

typedef struct {
    const store_snapshot *snapshot;
    ld_span base; /* if it is not empty, it alone tells what is own */
    /* Each has a bool: whether it has been asked for. */
    ld_table own, vocabularies;
} quality_scope;

/* It borrows both arguments. `base` may be NULL. */
quality_scope scope_of(const store_snapshot *snapshot, const char *base);
void scope_free(quality_scope *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(quality_scope, scope_free)

bool scope_is_own(quality_scope *self, ld_span iri);
bool scope_has_vocabulary_of(quality_scope *self, ld_span term);
