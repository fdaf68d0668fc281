/* One source's summary, read from its row. */
#pragma once

#include "query/vocabulary/usage.h"

/* The lists are in no order, and count only this document's statements. */
typedef struct {
    ld_span source;
    uint64_t statements;
    bool is_ontology;
    ld_span home; /* the namespace in which it defines the most terms, or empty */
    used_terms classes, properties, defined, namespaces;
} document_summary;

/* Of a row among the summaries. It lives in the session's arena. */
document_summary summary_read(session *self, backend_ref row);
/* The greatest count that the row has for any of these facts. */
uint64_t summary_count(session *self, backend_ref row, tree_set facts);

static inline const char *summary_kind(const document_summary *summary) {
    return summary->is_ontology ? "ontology" : "document";
}
