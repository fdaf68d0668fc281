/* The terms of RDF's own standards, and the roles that properties play in a row. */
#pragma once

#include "base/models.h"

#define LD_RDF "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
#define LD_RDFS "http://www.w3.org/2000/01/rdf-schema#"
#define LD_OWL "http://www.w3.org/2002/07/owl#"
#define LD_XSD "http://www.w3.org/2001/XMLSchema#"
#define LD_SKOS "http://www.w3.org/2004/02/skos/core#"

/* A blank node whose label starts so is the same node in every document of its web site. */
#define LD_SITE_LABEL "lodeseek-site-"
/* How such a node starts once it is stored. */
#define LD_SITE_BLANK "_:s"

/* The properties under which a row holds the names that are derived for it. */
#define LD_NAME "urn:lodeseek:known-as"
#define LD_OTHER_NAME "urn:lodeseek:also-known-as"
/* It finds a row as a name does, but is not shown. */
#define LD_TURNED_NAME "urn:lodeseek:name-in-order"
/* The datatype of an LD_NAME that came by a path of the settings, and has no language. */
#define LD_CHOSEN_NAME "urn:lodeseek:chosen-name"

/* A row lists its statements in this order, so a label is found first. The values are stored. */
typedef enum {
    LD_ROLE_PREF_LABEL,
    LD_ROLE_LABEL,
    LD_ROLE_NAME,
    LD_ROLE_ALT_LABEL,
    LD_ROLE_TITLE, /* a name only for a subject that has none of the four above */
    LD_ROLE_TYPE,
    LD_ROLE_SUBCLASS,
    LD_ROLE_REDIRECT,
    LD_ROLE_SAME_AS,
    LD_ROLE_DESCRIPTION,
    LD_ROLE_OTHER,
} ld_role;

/* What follows the last slash, hash or colon, ignoring a final slash or hash. */
ld_span ld_iri_last_part(ld_span iri);
/* What comes before that. */
ld_span ld_iri_namespace(ld_span iri);
ld_role ld_property_role(ld_span property);

/* The key of the table of models that lists a role's properties. */
static inline ld_model_key ld_role_key(ld_role role) {
    return (ld_model_key)role;
}

/* Whether having this type makes a subject a class, or a property. */
bool ld_type_declares_class(ld_span type);
bool ld_type_declares_property(ld_span type);
