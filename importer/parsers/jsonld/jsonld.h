/* JSON-LD 1.1 to RDF: https://www.w3.org/TR/json-ld11-api/ */
#pragma once

#include "importer/parsers/parser.h"

#include <jansson.h>

/* NULL if the text is not JSON. */
json_t *jsonld_load(ld_span text, ld_error *error);

/* Emits the document's statements, or none of them: LD_NOT_FOUND if a remote context is not at
 * hand, LD_BAD_INPUT with the standard's name for any other fault. */
bool jsonld_emit(json_t *document, const char *base, bool strict, GHashTable *blank_labels,
                 ld_error *error);

/* What the documents of one page share, so that their blank nodes agree. */
GHashTable *jsonld_blank_labels_new(void);
