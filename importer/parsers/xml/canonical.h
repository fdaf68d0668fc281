/* Writes events as Exclusive XML Canonicalization does, for an rdf:XMLLiteral. */
#pragma once

#include "importer/parsers/xml/events.h"

/* Start it as {0}. */
typedef struct {
    ld_buf declared; /* the namespaces that the open elements have written */
    size_t depth;
} canonical_xml;

/* Sorts the tag's attributes. */
void canonical_xml_start(canonical_xml *self, xml_tag *tag, ld_buf *out);
void canonical_xml_end(canonical_xml *self, const char *prefix, const char *local, ld_buf *out);
void canonical_xml_text(ld_span text, ld_buf *out);
void canonical_xml_free(canonical_xml *self);
