/* Active contexts. Each holds only the terms that it changes, and never changes once made. */
#pragma once

#include "importer/parsers/jsonld/processor.h"

typedef struct {
    const char *iri;      /* NULL for a term that means nothing */
    const char *type;     /* an IRI, a keyword or NULL */
    const char *language; /* used if `has_language` */
    const char *index;
    json_t *context;
    const char *context_base;
    unsigned containers; /* a set of keywords */
    bool has_language, is_reverse, is_prefix, is_protected;
} jsonld_term;

typedef struct jsonld_context {
    const struct jsonld_context *parent;
    const struct jsonld_context *previous; /* to go back to in the next node, if it is set */
    GHashTable *terms; /* NULL until it has one; a NULL term hides the parent's */
    const char *base, *vocab, *language;
    bool may_have_protected;
} jsonld_context;

typedef enum {
    CONTEXT_EMBEDDED,
    CONTEXT_OF_PROPERTY, /* may redefine protected terms */
    CONTEXT_OF_TYPE,     /* does not reach nested nodes */
} context_scope;

const jsonld_context *context_apply(jsonld *self, const jsonld_context *active, json_t *local,
                                    const char *base_url, context_scope scope);
/* NULL if there is none, and for a NULL name. */
const jsonld_term *context_term(const jsonld_context *context, const char *name);

typedef enum {
    IRI_BY_BASE = 1,
    IRI_BY_VOCAB = 2,
} iri_relativity;

/* An IRI, a blank node's label, a keyword, the value as it is, or NULL. */
const char *context_expand(jsonld *self, const jsonld_context *context, const char *value,
                           unsigned relativity);

/* Between context.c and terms.c. */

typedef struct remote_chain {
    const char *url;
    const struct remote_chain *outer;
} remote_chain;

/* A local context as it is being applied. */
typedef struct {
    jsonld *processor;
    jsonld_context *result;
    const char *base_url;
    const remote_chain *remotes;
    bool overrides_protected;
    bool only_checking; /* a scoped context, which may refer to a context that it is part of */

    json_t *local;
    GHashTable *defined;
    bool protects;
} context_builder;

void context_define_term(context_builder *builder, const char *name);
/* Fails if a term's own context is not valid. */
void context_check_scoped(const context_builder *builder, json_t *scoped);

/* The document of the one context that needs no fetch, or NULL if the URL is not its. */
json_t *schema_org_context(const char *url);
