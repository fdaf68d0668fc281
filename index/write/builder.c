#include "index/write/builder.h"

#include "index/field.h"
#include "index/write/links.h"
#include "index/write/properties.h"
#include "store/row_writer.h"

/* What this segment calls an atom. Ids are kept plus one, so that 0 means none yet. */
typedef struct {
    uint32_t symbols[ROW_CLAIMED + 1]; /* as a property, by flavour */
    uint32_t tag;
    uint32_t node; /* as a source, with the numbers of its terms */
    uint32_t source_term, claimer_term, host_term;
} atom_ids;

struct builder {
    row_writer *rows;
    term_writer *terms;
    link_writer links;
    property_writer properties;
    ld_buf sizes, ranks;
    ld_buf atoms; /* atom_ids, by atom id */
    segment_summary summary;

    ld_buf last_host, host_key;
    uint32_t last_host_term;
    uint32_t flag_terms[8];
};

builder *builder_new(store_shelf shelf) {
    builder *self = g_new0(builder, 1);
    self->summary.shelf = shelf;
    self->rows = row_writer_new();
    self->terms = term_writer_new();
    self->links = link_writer_new();
    self->properties = property_writer_new();
    return self;
}

void builder_free(builder *self) {
    row_writer_free(self->rows);
    term_writer_free(self->terms);
    link_writer_free(&self->links);
    property_writer_free(&self->properties);
    ld_buf_free(&self->sizes);
    ld_buf_free(&self->ranks);
    ld_buf_free(&self->atoms);
    ld_buf_free(&self->last_host);
    ld_buf_free(&self->host_key);
    g_free(self);
}

size_t builder_memory(const builder *self) {
    return row_writer_memory(self->rows) + term_writer_memory(self->terms) +
           link_writer_memory(&self->links) + property_writer_memory(&self->properties);
}

static atom_ids *ids_of(builder *self, const atom *of) {
    return LD_BUF_AT(&self->atoms, atom_ids, of->id);
}

static uint32_t property_id(builder *self, const statement *fact) {
    uint32_t *id = &ids_of(self, fact->property)->symbols[fact->flavour];
    if (G_UNLIKELY(!*id)) {
        row_symbol symbol = {fact->property->text, fact->property->role, fact->flavour};
        *id = row_writer_add_symbol(self->rows, symbol) + 1;
        if (fact->flavour <= ROW_COPIED)
            property_declare(&self->properties, *id - 1, symbol);
    }
    return *id - 1;
}

static uint32_t tag_id(builder *self, const atom *tag) {
    if (!tag)
        return ROW_NO_TAG;
    uint32_t *id = &ids_of(self, tag)->tag;
    if (!*id)
        *id = row_writer_add_symbol(self->rows, (row_symbol){tag->text, LD_ROLE_OTHER, 0}) + 1;
    return *id - 1;
}

static uint32_t node_id(builder *self, ld_span node) {
    return link_node_id(&self->links, node, ld_table_announce(&self->links.nodes, node));
}

static uint32_t source_id(builder *self, const atom *source) {
    uint32_t *id = &ids_of(self, source)->node;
    return (*id ? *id : (*id = node_id(self, source->text) + 1)) - 1;
}

static uint32_t host_term(builder *self, ld_span iri) {
    ld_span host = ld_iri_host(iri);
    if (!self->last_host_term || !ld_span_equal(host, ld_buf_span(&self->last_host))) {
        self->last_host.size = self->host_key.size = 0;
        ld_buf_put_span(&self->last_host, host);
        index_host_key(host, &self->host_key);
        self->last_host_term = term_number(self->terms, TERM_HOST, ld_buf_span(&self->host_key));
    }
    return self->last_host_term;
}

static void index_origin(builder *self, const statement *fact) {
    const atom *source = fact->origin->source;
    atom_ids *ids = ids_of(self, source);
    if (fact->flavour == ROW_CLAIMED) {
        if (!ids->claimer_term)
            ids->claimer_term = term_number(self->terms, TERM_CLAIMER, source->text);
        terms_mark(self->terms, ids->claimer_term);
    } else if (fact->flavour == ROW_STATED) {
        if (!ids->source_term) {
            ids->source_term = term_number(self->terms, TERM_SOURCE, source->text);
            ids->host_term = host_term(self, source->text);
        }
        terms_mark(self->terms, ids->source_term);
        terms_mark(self->terms, ids->host_term);
        if (fact->origin->graph.size)
            terms_mark(self->terms, term_number(self->terms, TERM_GRAPH, fact->origin->graph));
    }
}

static row_header header_of(builder *self, const draft_row *row) {
    row_header header = {.statement_count = (uint32_t)statements_count(&row->statements),
                         .stated_count = (uint32_t)draft_row_stated(row)};
    const atom *last = NULL;
    for (uint32_t i = 0; i < header.stated_count && header.source_count < ROW_LISTED_SOURCES; i++) {
        const atom *source = statements_at(&row->statements, i)->origin->source;
        if (source == last)
            continue;
        uint32_t id = source_id(self, last = source);
        uint32_t listed = 0;
        while (listed < header.source_count && header.sources[listed] != id)
            listed++;
        header.sources[listed] = id;
        header.source_count += listed == header.source_count;
    }
    return header;
}

/* What stays the same through one row. */
typedef struct {
    const draft_row *row;
    uint32_t doc;
    bool is_term;
    bool has_name; /* for index_field_of */
} row_state;

static void index_statement(builder *self, row_state *state, uint32_t index, const row_entry *ids) {
    const statement *fact = statements_at(&state->row->statements, index);
    if (fact->flavour == ROW_CLAIMED || (index && statement_same_triple(fact - 1, fact)))
        return;
    ld_term object = {statement_text(fact), fact->tag ? fact->tag->text : LD_SPAN(""),
                      fact->is_literal};
    if (fact->flavour != ROW_ANCHOR)
        property_add(&self->properties, state->doc, ids->property, &object);
    if (!fact->is_literal) {
        link_add(&self->links, state->doc, ids->property, ids->node);
        return;
    }
    /* A summary's counts are not words. */
    if (fact->tag && self->summary.shelf == STORE_DOCUMENTS)
        return;
    index_field field = index_field_of(fact->property->role, fact->flavour, &state->has_name);
    terms_add_text(self->terms, &(term_text){object.text, field, ids->property, index,
                                             state->is_term && field <= FIELD_ALT_LABEL});
}

enum {
    BATCH = 32
};

/* In stages, so that the cache misses of a batch overlap. */
static void find_nodes(builder *self, const statement *facts, size_t count, uint32_t ids[BATCH]) {
    uint64_t hashes[BATCH];
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(ids_of(self, facts[i].property));
        if (!facts[i].is_literal)
            hashes[i] = ld_table_announce(&self->links.nodes, statement_text(&facts[i]));
    }
    for (size_t i = 0; i < count; i++) {
        property_announce(&self->properties, property_id(self, &facts[i]));
        if (!facts[i].is_literal)
            ld_table_approach(&self->links.nodes, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = facts[i].is_literal
                     ? ROW_NO_NODE
                     : link_node_id(&self->links, statement_text(&facts[i]), hashes[i]);
}

static void add_statements(builder *self, row_state *state, uint32_t count) {
    uint32_t nodes[BATCH] = {0};
    row_entry entry = {0};
    for (uint32_t i = 0; i < count; i++) {
        const statement *fact = statements_at(&state->row->statements, i);
        if (i % BATCH == 0)
            find_nodes(self, fact, MIN(count - i, BATCH), nodes);
        if (i == 0 || fact->origin != fact[-1].origin || fact->flavour != fact[-1].flavour) {
            ld_span graph = fact->origin->graph;
            entry.source = source_id(self, fact->origin->source);
            entry.graph = graph.size ? node_id(self, graph) : ROW_NO_NODE;
            index_origin(self, fact);
        }
        entry.property = property_id(self, fact);
        entry.node = nodes[i % BATCH];
        entry.tag = tag_id(self, fact->tag);
        entry.text = fact->is_literal ? statement_text(fact) : LD_SPAN("");
        row_writer_put(self->rows, &entry);
        index_statement(self, state, i, &entry);
    }
}

static void index_flags(builder *self, uint8_t flags) {
    for (unsigned bit = 0; flags >> bit; bit++) {
        if (!(flags >> bit & 1))
            continue;
        if (!self->flag_terms[bit])
            self->flag_terms[bit] =
                term_number(self->terms, TERM_FLAG, (ld_span){&(char){(char)(1 << bit)}, 1});
        terms_mark(self->terms, self->flag_terms[bit]);
    }
}

void builder_add(builder *self, const draft_row *row) {
    row_state state = {.row = row,
                       .doc = (uint32_t)self->summary.rows++,
                       .is_term = row->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY)};
    row_header header = header_of(self, row);
    self->summary.statements += header.stated_count;
    ld_buf_put_byte(&self->sizes, index_size_code(header.stated_count));
    ld_buf_put_byte(&self->ranks, row->rank);
    index_flags(self, row->flags);
    if (header.stated_count || state.is_term) {
        terms_mark(self->terms, host_term(self, row->subject));
        const statement *first = header.stated_count ? statements_at(&row->statements, 0) : NULL;
        bool labelled = first && first->is_literal && first->property->role <= LD_ROLE_NAME;
        if (self->summary.shelf != STORE_DOCUMENTS)
            terms_add_iri(self->terms, row->subject, labelled ? statement_text(first) : LD_SPAN(""),
                          state.is_term);
    }
    row_writer_begin(self->rows, row->subject, row->flags, &header);
    add_statements(self, &state, header.statement_count);
    row_writer_end(self->rows);
    terms_end_doc(self->terms);
}

segment *builder_write(builder *self, store_work *work, ld_error *error) {
    ld_buf sections[SECTION_COUNT] = {0};
    self->summary.weight = builder_memory(self);
    ld_buf_put(&sections[SECTION_SUMMARY], &self->summary, sizeof self->summary);
    ld_buf_put_span(&sections[SECTION_SIZES], ld_buf_span(&self->sizes));
    ld_buf_put_span(&sections[SECTION_RANKS], ld_buf_span(&self->ranks));
    index_ranks_finish(&sections[SECTION_RANKS]);
    row_writer_finish(self->rows, sections);
    property_writer_finish(&self->properties, sections);
    property_writer_free(&self->properties);
    link_writer_finish(&self->links, self->terms, sections);
    link_writer_free(&self->links);
    term_writer_finish(self->terms, sections);
    builder_free(self);
    return store_work_write(work, sections, error);
}
