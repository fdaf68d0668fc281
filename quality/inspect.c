#include "quality/inspect.h"

#include "base/text.h"
#include "index/postings.h"
#include "index/reader.h"
#include "quality/datatypes.h"

typedef enum {
    UNJUDGED,
    SOUND,
    FAULTY
} verdict;

typedef struct {
    row_symbol symbol;
    uint8_t as_term; /* verdict */
} known_property;

typedef struct {
    uint8_t as_target, as_term; /* verdicts */
} known_node;

typedef struct {
    const quality_inspection *plan;
    row_reader *rows, *other_rows;
    uint64_t row, records;
    ld_buf classes; /* of the row at hand: node ids */

    /* Of the view at hand. */
    size_t view_number;
    const store_view *view;
    uint32_t source;                    /* a node id, or ROW_NO_NODE for all */
    ld_buf properties, nodes, literals; /* by id: known_property, known_node, verdict byte */
    uint8_t flags;
} inspector;

static bool wants(const inspector *self, quality_check check) {
    return self->plan->checks >> check & 1;
}

static void report(inspector *self, quality_check check, ld_span group, quality_fault fault) {
    quality_finding finding = {
        check, self->row, self->view_number, row_subject(self->rows), self->flags, group, fault};
    self->plan->visit(self->plan->context, &finding);
}

/* The text lasts until the next call. */
static quality_fault fault_of(inspector *self, const row_entry *entry, ld_span property) {
    return (quality_fault){property, entry->kind == ROW_NODE
                                         ? (ld_term){.text = row_node(self->rows, entry->object)}
                                         : row_entry_literal(self->rows)};
}

/* ---- Judging objects and terms ---- */

static bool is_described(const store_view *view, uint32_t doc) {
    return !store_is_deleted(view, doc) && !(row_flags(view->segment, doc) & ROW_IS_PLACEHOLDER);
}

static bool is_iri(ld_span node) {
    return !ld_node_is_blank(node) && !ld_node_is_triple(node);
}

static bool leads_nowhere(inspector *self, ld_span node) {
    const store_view *view = NULL;
    uint32_t doc = 0;
    return is_iri(node) && scope_is_own(self->plan->scope, node) &&
           !(store_find_row(self->plan->scope->snapshot, node, &view, &doc) &&
             is_described(view, doc));
}

/* Data often repeats the label of a term that it uses, and that defines nothing. */
static bool is_undefined(inspector *self, ld_span term) {
    if (!is_iri(term) || ld_span_starts(term, LD_SPAN(LD_RDF "_")) ||
        !scope_has_vocabulary_of(self->plan->scope, term))
        return false;
    const store_view *view = NULL;
    uint32_t doc = 0;
    if (!store_find_row(self->plan->scope->snapshot, term, &view, &doc))
        return true;
    uint32_t stated = row_open(self->other_rows, view->segment, doc)->stated_count;
    for (row_statement fact; stated-- && row_next(self->other_rows, &fact);)
        if (fact.property.role == LD_ROLE_TYPE || fact.property.role == LD_ROLE_SUBCLASS ||
            ld_span_equal(fact.property.text, LD_SPAN(LD_RDFS "subPropertyOf")))
            return false;
    return true;
}

static const known_property *property_of(inspector *self, uint32_t id) {
    known_property *known = LD_BUF_AT(&self->properties, known_property, id);
    if (!known->as_term) {
        known->symbol = row_symbol_at(self->view->segment, id);
        bool is_faulty = known->symbol.flavour == ROW_STATED && wants(self, QUALITY_UNDEFINED) &&
                         is_undefined(self, known->symbol.text);
        known->as_term = is_faulty ? FAULTY : SOUND;
    }
    return known;
}

static bool is_faulty_node(inspector *self, uint32_t id, quality_check check) {
    known_node *known = LD_BUF_AT(&self->nodes, known_node, id);
    uint8_t *judged = check == QUALITY_DANGLING ? &known->as_target : &known->as_term;
    if (!*judged) {
        ld_span node = row_node(self->rows, id);
        *judged =
            (check == QUALITY_DANGLING ? leads_nowhere : is_undefined)(self, node) ? FAULTY : SOUND;
    }
    return *judged == FAULTY;
}

static bool is_faulty_literal(inspector *self, const row_entry *entry) {
    uint8_t unshared = UNJUDGED;
    uint8_t *judged = &unshared;
    if (entry->kind == ROW_LITERAL)
        judged = LD_BUF_AT(&self->literals, uint8_t, entry->object);
    else if (!ld_span_starts(row_tag_at(self->view->segment, entry->object), LD_SPAN(LD_XSD)))
        return false;
    if (!*judged) {
        ld_term literal = row_entry_literal(self->rows);
        *judged = literal_fits_datatype(&literal) ? SOUND : FAULTY;
    }
    return *judged == FAULTY;
}

static void inspect_statement(inspector *self, const row_entry *entry,
                              const known_property *known) {
    ld_span property = known->symbol.text;
    if (known->as_term == FAULTY)
        report(self, QUALITY_UNDEFINED, property, fault_of(self, entry, property));
    if (entry->kind != ROW_NODE) {
        if (wants(self, QUALITY_DATATYPE) && is_faulty_literal(self, entry))
            report(self, QUALITY_DATATYPE, property, fault_of(self, entry, property));
        return;
    }
    quality_check check = known->symbol.role == LD_ROLE_TYPE ? QUALITY_UNDEFINED : QUALITY_DANGLING;
    if (!wants(self, check) || !is_faulty_node(self, entry->object, check))
        return;
    quality_fault fault = fault_of(self, entry, property);
    report(self, check, check == QUALITY_UNDEFINED ? fault.value.text : property, fault);
}

/* ---- Names ---- */

typedef struct {
    bool has_any, has_wanted;
} names_seen;

static void note_name(inspector *self, row_symbol property, names_seen *seen) {
    const label_languages *languages = self->plan->languages;
    row_statement name = {.property = property, .object = row_entry_literal(self->rows)};
    if (!label_offer(&(label_choice){.languages = languages}, &name))
        return;
    seen->has_any = true;
    /* Only the wanted languages come before text for all languages. */
    seen->has_wanted |= !languages->count || label_language_order(languages, name.object.tag) <=
                                                 label_language_order(languages, LD_SPAN("@mul"));
}

static void report_by_class(inspector *self, quality_check check) {
    if (!self->classes.size)
        report(self, check, LD_SPAN("none"), (quality_fault){0});
    for (size_t i = 0; i < LD_BUF_COUNT(&self->classes, uint32_t); i++)
        report(self, check, row_node(self->rows, LD_BUF_ITEMS(&self->classes, uint32_t)[i]),
               (quality_fault){0});
}

/* ---- Rows ---- */

static void inspect_row(inspector *self, uint32_t doc) {
    self->flags = row_flags(self->view->segment, doc);
    self->row++;
    self->classes.size = 0;
    bool is_record = !(self->flags & (ROW_NEVER_A_HIT | ROW_IS_CLASS | ROW_IS_PROPERTY));
    bool needs_name = is_record && (wants(self, QUALITY_UNNAMED) || wants(self, QUALITY_LANGUAGE));
    self->records += is_record;
    names_seen seen = {0};
    uint32_t stated = row_open(self->rows, self->view->segment, doc)->stated_count;
    const row_entry *entry;
    for (uint32_t i = 0;
         (i < stated || (needs_name && !seen.has_wanted && self->flags & ROW_HAS_DERIVED_NAMES)) &&
         (entry = row_next_entry(self->rows));
         i++) {
        const known_property *known = property_of(self, entry->property);
        ld_role role = known->symbol.role;
        if (needs_name && !seen.has_wanted && role <= LD_ROLE_TITLE && entry->kind != ROW_NODE)
            note_name(self, known->symbol, &seen);
        if (i < stated && role == LD_ROLE_TYPE && entry->kind == ROW_NODE)
            *LD_BUF_PUSH(&self->classes, uint32_t) = entry->object;
        if (i < stated && (self->source == ROW_NO_NODE || entry->source == self->source))
            inspect_statement(self, entry, known);
    }
    quality_check check = seen.has_any ? QUALITY_LANGUAGE : QUALITY_UNNAMED;
    if (needs_name && !seen.has_wanted && wants(self, check))
        report_by_class(self, check);
}

static void inspect_view(inspector *self) {
    const store_view *view = self->view;
    ld_span source = self->plan->source;
    self->properties.size = self->nodes.size = self->literals.size = 0;
    self->source = ROW_NO_NODE;
    uint32_t count = view->row_count;
    g_autofree uint32_t *docs = NULL;
    if (source.size) {
        g_auto(dictionary_cursor) nodes;
        dictionary_open(&nodes, view->segment, SECTION_NODES);
        index_list list = index_term(view->segment, TERM_SOURCE, source);
        docs = g_new(uint32_t, list.count);
        if (!list.count || !postings_decode(list.data, list.count, docs) ||
            !dictionary_find(&nodes, source))
            return;
        self->source = nodes.ordinal;
        count = list.count;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t doc = docs ? docs[i] : i;
        if (doc < view->row_count && is_described(view, doc))
            inspect_row(self, doc);
    }
}

uint64_t quality_inspect(const quality_inspection *plan) {
    inspector self = {.plan = plan, .rows = row_reader_new(), .other_rows = row_reader_new()};
    const store_snapshot *snapshot = plan->scope->snapshot;
    for (; self.view_number < snapshot->view_count; self.view_number++) {
        self.view = &snapshot->views[self.view_number];
        inspect_view(&self);
    }
    row_reader_free(self.rows);
    row_reader_free(self.other_rows);
    ld_buf_free(&self.classes);
    ld_buf_free(&self.properties);
    ld_buf_free(&self.nodes);
    ld_buf_free(&self.literals);
    return self.records;
}
