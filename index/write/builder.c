#include "index/write/builder.h"

#include "index/field.h"
#include "index/points.h"
#include "index/write/links.h"
#include "index/write/literals.h"
#include "index/write/sections.h"

/* What this segment calls an atom. Ids are kept plus one, so that 0 means none yet. */
typedef struct {
    uint32_t symbols[ROW_CLAIMED + 1]; /* as a property, by flavour */
    uint32_t tag;
    uint32_t node; /* as a source, with the numbers of its terms */
    uint32_t source_term, claimer_term, host_term;
} atom_ids;

/* Every source has an atom, and a segment may meet few of a million. */
enum {
    LISTED_ATOMS = 1 << 16
};

struct builder {
    segment_writer *out;
    row_writer *rows; /* NULL if only words are wanted */
    term_writer *terms;
    link_writer links;
    literal_writer literals;
    property_writer properties;
    ld_buf *flags, *sizes, *ranks;
    ld_buf atoms;         /* atom_ids, by atom id */
    ld_table later_atoms; /* the same, from LISTED_ATOMS on */
    segment_summary summary;
    row_places places; /* of the row being added */
    ld_buf points;

    ld_buf last_host, host_key;
    uint32_t last_host_term;
    uint32_t flag_terms[8];
};

builder *builder_new_for_words(store_work *work, store_shelf shelf) {
    builder *self = g_new0(builder, 1);
    self->summary.shelf = shelf;
    self->later_atoms = LD_TABLE_OF(atom_ids);
    self->out = store_work_begin(work);
    self->flags = &segment_writer_section(self->out, SECTION_ROW_FLAGS)->bytes;
    self->sizes = &segment_writer_section(self->out, SECTION_SIZES)->bytes;
    self->ranks = &segment_writer_section(self->out, SECTION_RANKS)->bytes;
    self->terms = term_writer_new(self->out);
    self->links = link_writer_new();
    self->literals = literal_writer_new();
    self->properties = property_writer_new();
    return self;
}

builder *builder_new(store_work *work, store_shelf shelf, row_dictionary *shared) {
    builder *self = builder_new_for_words(work, shelf);
    self->rows = row_writer_new(self->out, shared);
    return self;
}

void builder_free(builder *self) {
    g_clear_pointer(&self->rows, row_writer_free);
    g_clear_pointer(&self->out, segment_writer_free);
    term_writer_free(self->terms);
    link_writer_free(&self->links);
    literal_writer_free(&self->literals);
    property_writer_free(&self->properties);
    ld_buf_free(&self->atoms);
    ld_table_free(&self->later_atoms);
    ld_buf_free(&self->points);
    ld_buf_free(&self->last_host);
    ld_buf_free(&self->host_key);
    g_free(self);
}

size_t builder_memory(const builder *self) {
    return (self->rows ? row_writer_memory(self->rows) : 0) +
           literal_writer_memory(&self->literals) + term_writer_memory(self->terms) +
           link_writer_memory(&self->links) + property_writer_memory(&self->properties) +
           self->points.size + ld_table_memory(&self->later_atoms);
}

static atom_ids *ids_of(builder *self, const atom *of) {
    if (G_LIKELY(of->id < LISTED_ATOMS))
        return LD_BUF_AT(&self->atoms, atom_ids, of->id);
    return ld_table_add(&self->later_atoms, (ld_span){(const char *)&of->id, sizeof of->id});
}

static uint32_t property_id(builder *self, const statement *fact) {
    uint32_t *id = &ids_of(self, fact->property)->symbols[fact->flavour];
    if (G_UNLIKELY(!*id)) {
        row_symbol symbol = {fact->property->text, fact->property->role, fact->flavour};
        *id = property_declare(&self->properties, symbol) + 1;
    }
    return *id - 1;
}

static uint32_t tag_id(builder *self, const atom *tag) {
    if (!tag)
        return 0;
    uint32_t *id = &ids_of(self, tag)->tag;
    return *id ? *id : (*id = literal_tag_id(&self->literals, tag->text));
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
    bool is_term;
    bool has_name; /* for index_field_of */
} row_state;

static ld_term object_of(const statement *fact) {
    return (ld_term){statement_text(fact), fact->tag ? fact->tag->text : LD_SPAN(""),
                     fact->is_literal};
}

static bool is_indexed(const draft_row *row, uint32_t index) {
    const statement *fact = statements_at(&row->statements, index);
    return fact->flavour != ROW_CLAIMED && !(index && statement_same_triple(fact - 1, fact));
}

static void index_text(builder *self, row_state *state, uint32_t index, uint32_t property) {
    const statement *fact = statements_at(&state->row->statements, index);
    if (!fact->is_literal)
        return;
    if (fact->flavour == ROW_COPIED && is_measure(fact->property->text)) {
        row_places_add(&self->places, fact->property->text, statement_text(fact));
        return;
    }
    /* A summary's counts are not words. */
    if (fact->tag && self->summary.shelf == STORE_DOCUMENTS)
        return;
    index_field field = index_field_of(fact->property->role, fact->flavour, &state->has_name);
    ld_term literal = {statement_text(fact), fact->tag ? fact->tag->text : LD_SPAN(""), true};
    terms_add_text(self->terms, &(term_text){literal, field, property, index,
                                             state->is_term && field <= FIELD_ALT_LABEL});
}

enum {
    BATCH = 32
};

typedef struct {
    const statement *facts;
    uint32_t first, count;
    row_entry entries[BATCH];
    uint64_t hashes[BATCH];
    bool are_indexed[BATCH];
} statement_batch;

static const ld_table *table_of(const builder *self, row_object_kind kind) {
    return kind == ROW_NODE ? &self->links.nodes : &self->literals.texts;
}

static void announce_objects(builder *self, statement_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        __builtin_prefetch(ids_of(self, batch->facts[i].property));
        ld_term object = object_of(&batch->facts[i]);
        row_object_kind kind = batch->entries[i].kind = !object.is_literal        ? ROW_NODE
                                                        : object_is_long(&object) ? ROW_TEXT
                                                                                  : ROW_LITERAL;
        batch->hashes[i] =
            kind == ROW_TEXT ? 0 : ld_table_announce(table_of(self, kind), object.text);
    }
}

static void index_texts(builder *self, row_state *state, statement_batch *batch) {
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->entries[i].property = property_id(self, &batch->facts[i]);
        batch->are_indexed[i] = is_indexed(state->row, batch->first + i);
        if (batch->are_indexed[i])
            index_text(self, state, batch->first + i, batch->entries[i].property);
    }
}

static void find_objects(builder *self, statement_batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        if (batch->entries[i].kind != ROW_TEXT)
            ld_table_approach(table_of(self, batch->entries[i].kind), batch->hashes[i]);
    terms_look_up(self->terms);
    for (size_t i = 0; i < batch->count; i++) {
        row_entry *entry = &batch->entries[i];
        const statement *fact = &batch->facts[i];
        ld_span text = statement_text(fact);
        entry->text_size = entry->kind == ROW_TEXT ? fact->size : 0;
        entry->object = entry->kind == ROW_NODE ? link_node_id(&self->links, text, batch->hashes[i])
                                                : tag_id(self, fact->tag);
        if (entry->kind == ROW_LITERAL)
            entry->object = literal_id(&self->literals, text, batch->hashes[i], entry->object);
    }
}

/* A batch goes through stages, so that its objects come from memory while its texts are split, and
 * its words while its objects are found. */
static void add_statements(builder *self, row_state *state, uint32_t count) {
    statement_batch batch;
    uint32_t source = 0, graph = 0;
    for (uint32_t i = 0; i < count; i++) {
        const statement *fact = statements_at(&state->row->statements, i);
        if (i % BATCH == 0) {
            batch.facts = fact;
            batch.first = i;
            batch.count = MIN(count - i, BATCH);
            announce_objects(self, &batch);
            index_texts(self, state, &batch);
            find_objects(self, &batch);
        }
        if (i == 0 || fact->origin != fact[-1].origin || fact->flavour != fact[-1].flavour) {
            source = source_id(self, fact->origin->source);
            graph = fact->origin->graph.size ? node_id(self, fact->origin->graph) : ROW_NO_NODE;
            index_origin(self, fact);
        }
        row_entry *entry = &batch.entries[i % BATCH];
        entry->source = source;
        entry->graph = graph;
        if (self->rows)
            row_writer_put(self->rows, entry, fact->text);
        if (batch.are_indexed[i % BATCH] && fact->flavour != ROW_ANCHOR)
            property_add(&self->properties, entry);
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
    row_state state = {.row = row, .is_term = row->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY)};
    row_header header = header_of(self, row);
    self->summary.rows++;
    self->summary.statements += header.stated_count;
    ld_buf_put_byte(self->sizes, index_size_code(header.stated_count));
    ld_buf_put_byte(self->flags, row->flags);
    ld_buf_put_byte(self->ranks, row->rank);
    index_flags(self, row->flags);
    if (header.stated_count || state.is_term) {
        terms_mark(self->terms, host_term(self, row->subject));
        const statement *first = header.stated_count ? statements_at(&row->statements, 0) : NULL;
        bool labelled = first && first->is_literal && first->property->role <= LD_ROLE_NAME;
        if (self->summary.shelf != STORE_DOCUMENTS)
            terms_add_iri(self->terms, row->subject, labelled ? statement_text(first) : LD_SPAN(""),
                          state.is_term);
    }
    link_add_subject(&self->links, row->subject);
    if (self->rows)
        row_writer_begin(self->rows, &header);
    add_statements(self, &state, header.statement_count);
    if (self->rows)
        row_writer_end(self->rows);
    points_add(&self->points, &self->places, (uint32_t)self->summary.rows - 1);
    self->places.filled = self->places.points = 0;
    property_end_doc(&self->properties);
    terms_end_doc(self->terms);
}

void builder_count_node(builder *self, ld_span node, uint32_t times) {
    terms_count_node(self->terms, node, times);
}

static void write_statements(builder *self) {
    row_maps maps = {.objects[ROW_NODE] = link_writer_sort(&self->links)};
    literal_writer_finish(&self->literals, self->out, &maps);
    property_writer_finish(&self->properties, self->out, &maps);
    row_writer_finish(self->rows, &maps);
    link_writer_finish(&self->links, &self->properties, &maps, self->terms, self->out);
    literal_writer_free(&self->literals);
    property_writer_free(&self->properties);
    link_writer_free(&self->links);
    points_write(&self->points, self->out);
    ld_buf_free(&self->points);
}

segment *builder_write(builder *self, ld_error *error) {
    index_ranks_finish(self->ranks);
    if (self->rows)
        write_statements(self);
    term_writer_finish(self->terms, !self->rows);
    sections_finish(self->out, self->summary);
    g_autoptr(segment_writer) out = g_steal_pointer(&self->out);
    bool lasts = self->rows != NULL;
    builder_free(self);
    return segment_writer_finish(out, lasts, error);
}
