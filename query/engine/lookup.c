#include "query/engine/lookup.h"

#include "query/engine/objects.h"

/* The cursor is at the first key that is not below some earlier text. A prefix's stems are nearly
 * consecutive keys, so this one or the next usually settles a later text. */
static bool find_later(dictionary_cursor *terms, ld_span key) {
    if (terms->ordinal == terms->key_count)
        return false;
    int order = ld_span_compare(terms->key, key);
    if (order < 0)
        order = dictionary_next(terms) ? ld_span_compare(terms->key, key) : 1;
    return order < 0 ? dictionary_find(terms, key) : order == 0;
}

/* One cursor serves them all, since it finds a nearby key quickly, and sets are mostly sorted. */
void lookup_terms(const scope *in, index_term_kind kind, tree_set texts, ld_buf *lists) {
    if (texts.count == 1 && call_spend(in->call, WORK_LOOKUP)) {
        lists_add(lists, index_term(in->file, kind, texts.items[0]));
        return;
    }
    g_auto(ld_buf) key = {0};
    g_auto(dictionary_cursor) terms;
    dictionary_open(&terms, in->file, SECTION_TERMS);
    for (size_t i = 0; i < texts.count && call_spend(in->call, WORK_LOOKUP); i++, key.size = 0) {
        ld_buf_put_byte(&key, kind);
        ld_buf_put_span(&key, texts.items[i]);
        bool is_later = i && ld_span_compare(texts.items[i - 1], texts.items[i]) < 0;
        if ((is_later ? find_later : dictionary_find)(&terms, ld_buf_span(&key)))
            lists_add(lists, (index_list){terms.count, terms.data});
    }
}

void lookup_prefix(const scope *in, index_term_kind kind, ld_span prefix, ld_buf *lists) {
    g_auto(ld_buf) key = {0};
    ld_buf_put_byte(&key, kind);
    ld_buf_put_span(&key, prefix);
    g_auto(dictionary_cursor) terms;
    dictionary_open(&terms, in->file, SECTION_TERMS);
    for (bool more = dictionary_seek(&terms, ld_buf_span(&key));
         more && ld_span_starts(terms.key, ld_buf_span(&key)) && call_spend(in->call, 2 * WORK_KEY);
         more = dictionary_next(&terms))
        lists_add(lists, (index_list){terms.count, terms.data});
}

matcher *lookup_nodes(const scope *in, const tree_word *words, size_t count) {
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    scope *ordinals = CALL_NEW(in->call, scope, 1);
    *ordinals = *in;
    ordinals->doc_count = nodes.key_count;

    matcher **children = CALL_NEW(in->call, matcher *, count);
    g_auto(ld_buf) lists = {0};
    for (size_t i = 0; i < count; i++) {
        lists.size = 0;
        lookup_terms(in, TERM_NODE_STEM, words[i].stems, &lists);
        children[i] = match_lists(ordinals, &lists, 0);
        if (!children[i])
            return NULL;
    }
    return match_and(ordinals, children, count);
}

typedef struct {
    const scope *in;
    const tree_node *node;
    property_set properties;
    bool has_properties; /* they are looked up at the first link, since most words have none */
    ld_buf *lists;
} link_search;

static property_set properties_of(link_search *search) {
    const tree_node *node = search->node;
    if (!search->has_properties)
        search->properties = scope_properties(search->in, node->properties, node->stated_only);
    search->has_properties = true;
    return search->properties;
}

static bool wants_property(link_search *search, uint32_t id) {
    const tree_node *node = search->node;
    if (!node->properties.count)
        return row_symbol_at(search->in->file, id).flavour <=
               (node->stated_only ? ROW_STATED : ROW_COPIED);
    return property_set_has(properties_of(search), id);
}

static void add_links(link_search *search, const dictionary_cursor *object) {
    for (index_links links = index_links_at(object); index_links_next(&links);) {
        call_spend(search->in->call, WORK_KEY);
        if (wants_property(search, links.property_id))
            lists_add(search->lists, links.docs);
        property_set wanted = search->properties;
        if (search->has_properties &&
            (!wanted.count || links.property_id >= wanted.items[wanted.count - 1].id))
            return;
    }
}

/* A large join is quicker from the properties' side. Finding their objects reads every node once,
 * which is worth it only if the look-ups would read most of their blocks anyway. */
static bool join_from_properties(link_search *search, uint32_t node_count) {
    enum {
        MOST_SCANS = 3
    };
    const tree_node *node = search->node;
    tree_set objects = node->link.objects;
    if (!node->link.is_sorted || !node->properties.count || objects.count < node_count / 32)
        return false;
    property_set properties = properties_of(search);
    uint64_t statements = 0;
    for (size_t i = 0; i < properties.count; i++)
        statements += properties.items[i].statements;
    if (properties.count > MOST_SCANS || statements / 4 > objects.count)
        return false;
    for (size_t i = 0; i < properties.count; i++)
        objects_among(search->in, properties.items[i].id, objects, search->lists);
    return true;
}

void lookup_links(const scope *in, const tree_node *node, ld_buf *lists) {
    const tree_link *link = &node->link;
    if (!link->objects.count && !link->word_count)
        return;
    link_search search = {.in = in, .node = node, .lists = lists};
    g_auto(dictionary_cursor) nodes;
    dictionary_open(&nodes, in->file, SECTION_NODES);
    size_t count = join_from_properties(&search, nodes.key_count) ? 0 : link->objects.count;
    for (size_t i = 0; i < count && call_spend(in->call, WORK_LOOKUP); i++)
        if (dictionary_find(&nodes, link->objects.items[i]))
            add_links(&search, &nodes);

    matcher *named = link->word_count ? lookup_nodes(in, link->words, link->word_count) : NULL;
    batch ordinals;
    for (uint32_t from = 0; named && from != POSTINGS_END && call_spend(in->call, 0);) {
        from = named->next(named, from, SCORE_NO_FLOOR, &ordinals);
        call_spend(in->call, ordinals.count * WORK_LOOKUP / 2);
        for (size_t i = 0; i < ordinals.count; i++)
            if (dictionary_seek_ordinal(&nodes, ordinals.docs[i]))
                add_links(&search, &nodes);
    }
}

uint64_t lists_total(const ld_buf *lists) {
    uint64_t total = 0;
    for (size_t i = 0; i < LD_BUF_COUNT(lists, index_list); i++)
        total += LD_BUF_ITEMS(lists, index_list)[i].count;
    return total;
}
