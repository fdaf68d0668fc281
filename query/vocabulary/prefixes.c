#include "query/vocabulary/prefixes.h"

#include "base/text.h"
#include "query/vocabulary/usage.h"

#include <stdlib.h>

#define VANN_PREFIX "http://purl.org/vocab/vann/preferredNamespacePrefix"
#define VANN_NAMESPACE "http://purl.org/vocab/vann/preferredNamespaceUri"

enum {
    MOST_PREFIXES = 5000,
    LONGEST_NAME = 32,
};

typedef struct {
    ld_prefix prefix;
    uint64_t documents;
} claim;

typedef struct {
    session *access;
    backend_rows *rows;
    claim *items;
    size_t count, capacity;
} claim_list;

/* Others' data must not change what a keyword or a URL means. */
static bool is_usable_name(ld_span name) {
    static const char *const reserved[] = {"is",    "ns",   "uses",  "type", "age", "site",
                                           "links", "http", "https", "file", "urn", "source"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (ld_span_is_word(name, reserved[i]))
            return false;
    for (size_t i = 0; i < name.size; i++)
        if (!g_ascii_isalpha(name.data[i]) &&
            !(i && (g_ascii_isdigit(name.data[i]) || name.data[i] == '-' || name.data[i] == '_')))
            return false;
    return name.size && name.size <= LONGEST_NAME;
}

static bool read_claim(void *context, ld_span subject, backend_ref row) {
    claim_list *list = context;
    ld_arena *arena = list->access->arena;
    /* Many vocabularies give only the prefix, on an IRI that is their namespace. */
    bool is_namespace = ld_span_ends(subject, LD_SPAN("#")) || ld_span_ends(subject, LD_SPAN("/"));
    ld_prefix prefix = {.iri = is_namespace ? ld_arena_copy(arena, subject) : LD_SPAN("")};
    list->rows->open(list->rows, row);
    for (row_statement fact;
         list->rows->next(list->rows, &fact) && fact.property.flavour == ROW_STATED;) {
        if (ld_span_equal(fact.property.text, LD_SPAN(VANN_PREFIX)))
            prefix.name = ld_arena_copy(arena, ld_span_trim(fact.object.text));
        else if (ld_span_equal(fact.property.text, LD_SPAN(VANN_NAMESPACE)))
            prefix.iri = ld_arena_copy(arena, fact.object.is_literal
                                                  ? ld_span_trim(fact.object.text)
                                                  : list->rows->node(list->rows, fact.node));
    }
    prefix.name.size -= ld_span_ends(prefix.name, LD_SPAN(":"));
    if (is_usable_name(prefix.name) && g_uri_peek_scheme(prefix.iri.data))
        *LIST_PUSH(arena, list) =
            (claim){prefix, usage_of(list->access, DOCUMENT_NAMESPACE, prefix.iri).documents};
    return true;
}

/* Of several claims to one name, the namespace that more documents use wins. */
static int compare_claims(const void *first, const void *second) {
    const claim *a = first, *b = second;
    if (a->documents != b->documents)
        return a->documents > b->documents ? -1 : 1;
    return ld_span_compare(a->prefix.iri, b->prefix.iri);
}

/* Names and namespaces, alternately. */
static tree_set declared_prefixes(session *self) {
    cache_value known = {0};
    if (session_recall(self, CACHED_PREFIXES, LD_SPAN(""), &known))
        return known.items;
    claim_list claims = {.access = self, .rows = self->data->rows(self->data)};
    tree_node *claimers = session_has(self, tree_set_of(self->arena, LD_SPAN(VANN_PREFIX)));
    session_each(self, (backend_match){claimers, 0}, read_claim, &claims);
    if (claims.count)
        qsort(claims.items, claims.count, sizeof(claim), compare_claims);
    span_list pairs = {0};
    for (size_t i = 0; i < MIN(claims.count, (size_t)MOST_PREFIXES); i++) {
        span_list_add(&pairs, self->arena, claims.items[i].prefix.name);
        span_list_add(&pairs, self->arena, claims.items[i].prefix.iri);
    }
    known.items = span_list_items(&pairs);
    return session_remember(self, CACHED_PREFIXES, LD_SPAN(""), known).items;
}

const ld_prefixes *session_prefixes(session *self) {
    if (self->prefixes)
        return self->prefixes;
    tree_set pairs = declared_prefixes(self);
    if (!pairs.count)
        return query_prefixes(self->context);
    self->prefixes = ld_prefixes_copy(query_prefixes(self->context));
    for (size_t i = 0; i < pairs.count; i += 2)
        ld_prefixes_add(self->prefixes, (ld_prefix){pairs.items[i], pairs.items[i + 1]});
    return self->prefixes;
}
