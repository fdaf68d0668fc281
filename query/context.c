#include "base/budget.h"
#include "base/text.h"
#include "query/names/cache.h"
#include "query/sets.h"
#include "query/syntax/syntax.h"
#include "query/tuning/watch.h"

enum {
    KEPT_CACHES = 8,
    FULL_BYTES = 16 << 20,
};

typedef struct {
    uint64_t identity;
    uint64_t last_use;
    term_cache *cache;
} cache_slot;

struct query_context {
    ld_prefixes *prefixes;
    tuning_watch *tuning; /* NULL with no settings */
    span_list type_properties;
    struct {
        query_field *items;
        size_t count, capacity;
    } fields;
    ld_arena memory;
    GMutex lock;
    uint64_t uses;
    cache_slot slots[KEPT_CACHES];
};

static bool read_fields(query_context *context, const ld_settings *settings, ld_error *error) {
    static const char *const keywords[] = {"type", "age", "site", "source", "links", "is", "ns"};
    g_auto(GStrv) sections = settings ? ld_settings_sections(settings, "field") : NULL;
    for (char **section = sections; section && *section; section++) {
        const char *name = *section + strlen("field "),
                   *path = ld_settings_text(settings, *section, "path");
        if (!path || !*path)
            return ld_fail(error, LD_USAGE, "[%s] needs a path", *section);
        if (strpbrk(name, "^+:,<>=()\"|"))
            return ld_fail(error, LD_USAGE, "[%s]: a field's name must be plain words", *section);
        for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
            if (g_ascii_strcasecmp(name, keywords[i]) == 0)
                return ld_fail(error, LD_USAGE,
                               "[%s]: queries give that name a meaning of their own", *section);
        *LIST_PUSH(&context->memory, &context->fields) =
            (query_field){ld_arena_copy(&context->memory, ld_span_of(name)),
                          ld_arena_copy(&context->memory, ld_span_of(path))};
    }
    return true;
}

const query_field *query_field_named(const query_context *context, ld_span name) {
    for (size_t i = 0; i < context->fields.count; i++)
        if (ld_span_is_word(name, context->fields.items[i].name.data))
            return &context->fields.items[i];
    return NULL;
}

query_context *query_context_new(const ld_settings *settings, ld_error *error) {
    g_autoptr(query_context) context = g_new0(query_context, 1);
    g_mutex_init(&context->lock);
    context->prefixes = ld_prefixes_new(settings, error);
    if (!context->prefixes || !read_fields(context, settings, error))
        return NULL;
    if (settings && !(context->tuning = tuning_watch_new(settings, context->prefixes, error)))
        return NULL;
    g_auto(GStrv) names = settings ? ld_settings_list(settings, "query", "type_properties") : NULL;
    for (char **name = names; name && *name; name++) {
        ld_span kept = ld_arena_copy(&context->memory, ld_span_of(*name));
        ld_span iri = syntax_iri(kept, context->prefixes, &context->memory);
        if (!iri.size) {
            ld_fail(error, LD_USAGE,
                    "[query] type_properties: expected an IRI or a prefixed name, not \"%s\"",
                    *name);
            return NULL;
        }
        span_list_add(&context->type_properties, &context->memory, iri);
    }
    return g_steal_pointer(&context);
}

void query_context_free(query_context *context) {
    for (size_t i = 0; i < KEPT_CACHES; i++)
        term_cache_release(context->slots[i].cache);
    g_clear_pointer(&context->tuning, tuning_watch_free);
    if (context->prefixes)
        ld_prefixes_free(context->prefixes);
    ld_arena_free(&context->memory);
    g_mutex_clear(&context->lock);
    g_free(context);
}

const ld_prefixes *query_prefixes(const query_context *context) {
    return context->prefixes;
}

const tuning *query_tuning_take(query_context *context) {
    return context->tuning ? tuning_take(context->tuning) : NULL;
}

tree_set query_added_type_properties(const query_context *context) {
    return span_list_items(&context->type_properties);
}

/* The slot that has this identity, or else the one unused for longest. */
static cache_slot *slot_for(query_context *context, uint64_t identity) {
    cache_slot *oldest = context->slots;
    for (cache_slot *slot = context->slots; slot < context->slots + KEPT_CACHES; slot++) {
        if (slot->cache && slot->identity == identity)
            return slot;
        oldest = slot->last_use < oldest->last_use ? slot : oldest;
    }
    return oldest;
}

/* Takes out the cache that was unused for longest, if together they pass their share of memory. */
static term_cache *take_excess(query_context *context) {
    size_t bytes = 0;
    cache_slot *oldest = NULL;
    for (cache_slot *slot = context->slots; slot < context->slots + KEPT_CACHES; slot++) {
        if (!slot->cache)
            continue;
        bytes += term_cache_bytes(slot->cache);
        oldest = !oldest || slot->last_use < oldest->last_use ? slot : oldest;
    }
    return oldest && bytes > ld_budget_cache_bytes() / 4 ? g_steal_pointer(&oldest->cache) : NULL;
}

term_cache *query_cache_take(query_context *context, uint64_t identity) {
    term_cache *replaced = NULL;
    g_mutex_lock(&context->lock);
    term_cache *excess = take_excess(context);
    cache_slot *slot = slot_for(context, identity);
    if (!slot->cache || slot->identity != identity || term_cache_bytes(slot->cache) > FULL_BYTES) {
        replaced = slot->cache;
        *slot = (cache_slot){.identity = identity, .cache = term_cache_new()};
    }
    slot->last_use = ++context->uses;
    term_cache *cache = term_cache_retain(slot->cache);
    g_mutex_unlock(&context->lock);
    term_cache_release(replaced);
    term_cache_release(excess);
    return cache;
}
