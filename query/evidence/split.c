/* A blank node is identified by a key: a triple that joins it, by a functional or inverse
 * functional property, to a term that is ground or already identified. The other blank nodes hold
 * their triples together, and each piece then takes along the keys of its identified nodes. */
#include "query/evidence/graph.h"

#include <stdlib.h>

#define NONE UINT32_MAX

typedef struct {
    const evidence_graph *graph;
    ld_arena *arena;
    uint32_t *keys;    /* by variable: its key, or NONE */
    uint32_t *depths;  /* by variable: the keys between it and the ground, its own included */
    uint32_t *carrier; /* by triple: the last molecule that took it */
    size_t bytes;      /* of all molecules */
} splitter;

static uint32_t *filled(ld_arena *arena, size_t count) {
    return memset(ld_arena_alloc(arena, count * sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

/* ---- Keys ---- */

/* A triple that would identify one of its ends, if the other were known. */
typedef struct {
    uint32_t triple;
    int end;
    const uint32_t *sharers; /* how many terms it would identify as that one */
    uint32_t next;           /* that waits for the same variable */
} key_offer;

typedef struct {
    bool asked;
    bool identifies[ENDS];
} property_traits;

static bool note_type(void *context, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    property_traits *traits = context;
    ld_span type = quad->object.is_literal ? LD_SPAN("") : quad->object.text;
    traits->identifies[OBJECT] |= ld_span_equal(type, LD_SPAN(LD_OWL "FunctionalProperty"));
    traits->identifies[SUBJECT] |= ld_span_equal(type, LD_SPAN(LD_OWL "InverseFunctionalProperty"));
    return true;
}

static const property_traits *traits_of(ld_table *known, pattern_scanner *scanner, ld_span property,
                                        ld_error *error) {
    property_traits *traits = ld_table_add(known, property);
    triple_pattern types = {.subject = property, .property = LD_SPAN(LD_RDF "type")};
    if (!traits->asked && !pattern_scan(scanner, &types, NULL, note_type, traits, error))
        return NULL;
    traits->asked = true;
    return traits;
}

static bool list_offers(const evidence_graph *graph, pattern_scanner *scanner, ld_table *sharers,
                        ld_buf *offers, ld_error *error) {
    g_auto(ld_table) known = LD_TABLE_OF(property_traits);
    for (uint32_t i = 0; i < graph_size(graph); i++) {
        const graph_triple *triple = graph_triple_at(graph, i);
        for (int end = 0; end < ENDS; end++) {
            if (triple->ends[end]->variable == NO_VARIABLE)
                continue;
            const property_traits *traits =
                traits_of(&known, scanner, triple->property->term.text, error);
            if (!traits)
                return false;
            if (!traits->identifies[end])
                continue;
            uintptr_t identity[] = {(uintptr_t)triple->property, (uintptr_t)triple->ends[!end],
                                    (uintptr_t)end};
            uint32_t *count = ld_table_add(sharers, (ld_span){(char *)identity, sizeof identity});
            ++*count;
            *LD_BUF_PUSH(offers, key_offer) = (key_offer){i, end, count, NONE};
        }
    }
    return true;
}

/* Of equally short keys, the choice should not depend on the order of the input. */
static bool is_better_key(const splitter *self, const key_offer *offer, uint32_t variable) {
    const graph_triple *new = graph_triple_at(self->graph, offer->triple);
    const graph_triple *old = graph_triple_at(self->graph, self->keys[variable]);
    const graph_term *old_value = old->ends[old->ends[SUBJECT]->variable == variable];
    int order = ld_span_compare(new->property->term.text, old->property->term.text);
    return (order ? order
                  : ld_span_compare(new->ends[!offer->end]->term.text, old_value->term.text)) < 0;
}

/* Takes the offers of one list, and queues the variables that they newly identify. */
static void take_offers(splitter *self, const key_offer *offers, uint32_t first, uint32_t depth,
                        ld_buf *queue) {
    for (uint32_t i = first; i != NONE; i = offers[i].next) {
        const graph_triple *triple = graph_triple_at(self->graph, offers[i].triple);
        uint32_t variable = triple->ends[offers[i].end]->variable;
        if (self->keys[variable] == NONE)
            *LD_BUF_PUSH(queue, uint32_t) = variable;
        else if (self->depths[variable] < depth || !is_better_key(self, &offers[i], variable))
            continue;
        self->keys[variable] = offers[i].triple;
        self->depths[variable] = depth;
    }
}

/* Breadth first from the ground, so that each node gets a shortest chain of keys. A key that two
 * nodes share identifies neither, or putting the pieces together would join them. */
static void choose_keys(splitter *self, key_offer *offers, uint32_t count) {
    uint32_t *waiting = filled(self->arena, self->graph->variable_count);
    uint32_t grounded = NONE;
    for (uint32_t i = 0; i < count; i++) {
        const graph_triple *triple = graph_triple_at(self->graph, offers[i].triple);
        uint32_t needed = triple->ends[!offers[i].end]->variable;
        uint32_t *list = needed == NO_VARIABLE ? &grounded : &waiting[needed];
        if (*offers[i].sharers == 1) {
            offers[i].next = *list;
            *list = i;
        }
    }
    g_auto(ld_buf) queue = {0};
    take_offers(self, offers, grounded, 1, &queue);
    for (size_t i = 0; i < LD_BUF_COUNT(&queue, uint32_t); i++) {
        uint32_t variable = LD_BUF_ITEMS(&queue, uint32_t)[i];
        take_offers(self, offers, waiting[variable], self->depths[variable] + 1, &queue);
    }
}

/* ---- Pieces ---- */

/* Gives each triple the next one of its piece, or NONE, and marks the first of each piece. */
static uint32_t *chain_pieces(splitter *self, bool *is_first) {
    uint32_t size = graph_size(self->graph);
    uint32_t *holder = filled(self->arena, self->graph->variable_count);
    uint32_t *parents = filled(self->arena, size);
    for (uint32_t i = 0; i < size; i++) {
        parents[i] = i;
        for (int end = 0; end < ENDS; end++) {
            uint32_t variable = graph_triple_at(self->graph, i)->ends[end]->variable;
            if (variable == NO_VARIABLE || self->keys[variable] != NONE)
                continue;
            if (holder[variable] != NONE)
                parents[sets_root(parents, holder[variable])] = i;
            holder[variable] = i;
        }
    }
    uint32_t *next = filled(self->arena, size);
    uint32_t *last = filled(self->arena, size);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t root = sets_root(parents, i);
        is_first[i] = last[root] == NONE;
        if (!is_first[i])
            next[last[root]] = i;
        last[root] = i;
    }
    return next;
}

static void carry(splitter *self, uint32_t triple, uint32_t molecule, ld_buf *members) {
    if (triple == NONE || self->carrier[triple] == molecule)
        return;
    self->carrier[triple] = molecule;
    self->bytes += graph_triple_at(self->graph, triple)->line.size;
    *LD_BUF_PUSH(members, uint32_t) = triple;
}

/* The list grows as it is read, which follows each chain of keys to the ground. */
static void carry_keys(splitter *self, uint32_t molecule, ld_buf *members) {
    for (size_t i = 0; i < LD_BUF_COUNT(members, uint32_t); i++) {
        const graph_triple *triple =
            graph_triple_at(self->graph, LD_BUF_ITEMS(members, uint32_t)[i]);
        for (int end = 0; end < ENDS; end++)
            if (triple->ends[end]->variable != NO_VARIABLE)
                carry(self, self->keys[triple->ends[end]->variable], molecule, members);
    }
}

static int compare_indexes(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static bool gather(splitter *self, ld_buf *molecules, ld_error *error) {
    uint32_t size = graph_size(self->graph);
    bool *is_first = LD_ARENA_NEW(self->arena, bool, size);
    const uint32_t *next = chain_pieces(self, is_first);
    g_auto(ld_buf) members = {0};
    for (uint32_t first = 0; first < size; first++) {
        if (!is_first[first])
            continue;
        members.size = 0;
        for (uint32_t triple = first; triple != NONE; triple = next[triple])
            carry(self, triple, first, &members);
        carry_keys(self, first, &members);
        triple_list molecule = {(uint32_t *)ld_arena_copy(self->arena, ld_buf_span(&members)).data,
                                LD_BUF_COUNT(&members, uint32_t)};
        if (molecule.count > EVIDENCE_MAX_MOLECULE_TRIPLES)
            return ld_fail(error, LD_LIMIT,
                           "blank nodes hold %zu triples together, and the limit is %d",
                           molecule.count, EVIDENCE_MAX_MOLECULE_TRIPLES);
        if (self->bytes > EVIDENCE_MAX_BYTES)
            return ld_fail(error, LD_LIMIT, "the graph's molecules pass the limit of %d MiB",
                           EVIDENCE_MAX_BYTES >> 20);
        qsort(molecule.triples, molecule.count, sizeof(uint32_t), compare_indexes);
        *LD_BUF_PUSH(molecules, triple_list) = molecule;
    }
    return true;
}

bool molecules_split(const evidence_graph *graph, pattern_scanner *scanner, ld_arena *arena,
                     ld_buf *molecules, ld_error *error) {
    splitter self = {.graph = graph,
                     .arena = arena,
                     .keys = filled(arena, graph->variable_count),
                     .depths = filled(arena, graph->variable_count),
                     .carrier = filled(arena, graph_size(graph))};
    g_auto(ld_table) sharers = LD_TABLE_OF(uint32_t);
    g_auto(ld_buf) offers = {0};
    if (!list_offers(graph, scanner, &sharers, &offers, error))
        return false;
    choose_keys(&self, LD_BUF_ITEMS(&offers, key_offer),
                (uint32_t)LD_BUF_COUNT(&offers, key_offer));
    return gather(&self, molecules, error);
}
