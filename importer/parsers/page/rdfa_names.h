/* RDFa's ways to write an IRI: terms, CURIEs and plain references. */
#pragma once

#include "importer/parsers/page/page.h"

#define LD_RDFA "http://www.w3.org/ns/rdfa#"

typedef struct rdfa_prefix rdfa_prefix;

/* What an element inherits. Set `page`, and leave the rest {0}. */
typedef struct {
    web_page *page;
    const rdfa_prefix *prefixes;
    const char *vocabulary;
} rdfa_names;

/* Adds the prefixes that the element declares. */
void rdfa_declare_prefixes(rdfa_names *names, const xmlNode *element);

/* Each gives an IRI, a blank node, or NULL for a value that means nothing or is NULL. */
/* For about and resource. */
const char *rdfa_resource(const rdfa_names *names, const char *value);
/* For a word of property, rel, rev, typeof and datatype. */
const char *rdfa_term(const rdfa_names *names, const char *word);
