/* What was learnt about the classes and properties of one snapshot. Threads share it. */
#pragma once

#include "query/context.h"
#include "query/tree.h"

typedef struct {
    tree_set items;
    uint64_t number;
} cache_value;

typedef struct term_cache term_cache;

/* The context's cache for this backend identity; a full one is replaced by an empty one. */
term_cache *query_cache_take(query_context *context, uint64_t identity);
/* The properties that the settings add to `type`. */
tree_set query_added_type_properties(const query_context *context);

/* As tuning_take (query/tuning/watch.h); NULL if the context has no settings. */
const struct tuning *query_tuning_take(query_context *context);

/* A [field NAME] of the settings. */
typedef struct {
    ld_span name, path;
} query_field;
/* In any case of ASCII's letters; NULL if there is none. */
const query_field *query_field_named(const query_context *context, ld_span name);

term_cache *term_cache_new(void);
term_cache *term_cache_retain(term_cache *cache);
void term_cache_release(term_cache *cache);
size_t term_cache_bytes(const term_cache *cache);

/* Values last until the cache is released. Putting copies the key and the value. */
bool term_cache_get(term_cache *cache, ld_span key, cache_value *value);
cache_value term_cache_put(term_cache *cache, ld_span key, cache_value value);
