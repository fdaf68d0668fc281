/* What a name means to RDF/XML's grammar. */
#pragma once

#include "base/table.h"
#include "importer/parsers/xml/events.h"

typedef enum {
    /* Attributes that the grammar reads. */
    NAME_ABOUT,
    NAME_RESOURCE,
    NAME_DATATYPE,
    NAME_NODE_ID,
    NAME_ID,
    NAME_PARSE_TYPE,
    NAME_LANGUAGE,
    NAME_BASE,
    NAME_ATTRIBUTE_COUNT,

    NAME_PLAIN, /* any class or property but those below */
    NAME_TYPE,
    NAME_LI,
    NAME_DESCRIPTION,
    NAME_RDF,
    NAME_ABOUT_EACH, /* withdrawn from RDF, as the next is */
    NAME_BAG_ID,
    NAME_RESERVED, /* another attribute of XML's own */
    NAME_UNBOUND,  /* it has no namespace */
} name_kind;

name_kind rdf_element_kind(const xml_name *name);
/* Early documents write about, ID and their like with no prefix. */
name_kind rdf_attribute_kind(const xml_name *name);

/* Writes over `out` the blank node that an rdf:nodeID names. */
void rdf_named_blank(ld_span name, ld_buf *out);
/* Tools make up names of 32 random digits, which would cost more to store than their nodes'
 * statements. So a document's first few thousand long names get short ones. Each comes from its
 * name's hash, so that a node seldom gets another when the document changes. Start it as {0}. */
typedef struct {
    ld_table given, taken;
} rdf_short_names;
void rdf_short_names_free(rdf_short_names *self);
/* In place of rdf_named_blank. */
void rdf_shortened_blank(rdf_short_names *self, ld_span name, ld_buf *out);

/* The same for one with no name, which differs from all of those. */
void rdf_numbered_blank(uint64_t number, ld_buf *out);
