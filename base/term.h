/* RDF terms, unescaped, as valid UTF-8.
 *
 * A node is an absolute IRI, or "_:" and a label for a blank node. Stored labels start with a
 * digest of their source, so they are unique in a store. */
#pragma once

#include "base/buf.h"

typedef struct {
    ld_span text; /* the node, or the literal's lexical form */
    ld_span tag;  /* of a literal: "@" and a lower-case language, or a datatype IRI, or empty */
    bool is_literal;
} ld_term;

typedef struct {
    ld_span subject;
    ld_span predicate;
    ld_term object;
    ld_span graph; /* empty for a triple, whose graph is its source */
} ld_quad;

/* Users address the blank node _:LABEL by this prefix and LABEL. */
#define LD_SKOLEM_PREFIX "urn:lodeseek:genid:"

static inline bool ld_node_is_blank(ld_span node) {
    return node.size && node.data[0] == '_';
}

static inline ld_span ld_tag_language(ld_span tag) {
    return tag.size && tag.data[0] == '@' ? ld_span_from(tag, 1) : LD_SPAN("");
}

/* Each returns its argument, or for a blank node the other spelling, written over `scratch`. */
ld_span ld_node_to_iri(ld_span node, ld_buf *scratch);
ld_span ld_iri_to_node(ld_span iri, ld_buf *scratch);

/* An IRI's host as written, without user information or port; empty if it has none. */
ld_span ld_iri_host(ld_span iri);
/* Whether two sources are on one site. Local files are one site. */
bool ld_same_site(ld_span source, ld_span other);

/* Append canonical N-Quads. A quad ends with " .\n", and has no graph if that is empty. */
void ld_put_node(ld_buf *out, ld_span node);
void ld_put_term(ld_buf *out, const ld_term *term);
void ld_put_quad(ld_buf *out, const ld_quad *quad);
