/* A source's summary: a row on the snapshot's shelf of documents, whose subject and source are the
 * source's URL. It is written in the commit that changes the source, and is searched like any row.
 * A source with no statements has none. Its URL has no words, since readers may not see all of it.
 *
 * Each count is a statement whose property is a document_fact's letter, an IRI and a space, and
 * whose object is a positive xsd:integer that is in the property's column but is not a word. So
 * "has this property" finds the documents that use a term, and sorting by it ranks them. */
#pragma once

#include "base/buf.h"

typedef enum {
    DOCUMENT_PROPERTY = 'p',  /* statements with this property */
    DOCUMENT_CLASS = 'c',     /* type statements with this class */
    DOCUMENT_DEFINES = 'd',   /* statements that make this IRI a class or a property */
    DOCUMENT_NAMESPACE = 'n', /* the sum of those three over the terms of this namespace */
    DOCUMENT_HOME = 'h',      /* terms defined in this namespace, the one that has the most */
    /* The rest have an empty IRI. */
    DOCUMENT_STATEMENTS = 's',
    DOCUMENT_TYPED = 't',       /* type and subclass statements about IRIs */
    DOCUMENT_IS_ONTOLOGY = 'o', /* the number of terms defined, if half or more of those define */
    /* Text, not counts: the words of the terms' IRIs. */
    DOCUMENT_USED_WORDS = 'u',
    DOCUMENT_DEFINED_WORDS = 'w',
} document_fact;

/* Appends the property of a fact. */
static inline void document_property(document_fact fact, ld_span iri, ld_buf *out) {
    ld_buf_put_byte(out, (uint8_t)fact);
    ld_buf_put_span(out, iri);
    /* The space keeps a name such as "label" from giving the property a role. */
    ld_buf_put_byte(out, ' ');
}

/* The reverse. */
static inline document_fact document_property_fact(ld_span property, ld_span *iri) {
    *iri = property.size < 2 ? LD_SPAN("") : (ld_span){property.data + 1, property.size - 2};
    return (document_fact)(property.size ? property.data[0] : 0);
}
