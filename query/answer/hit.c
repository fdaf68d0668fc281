/* One hit from its row. Names, types and descriptions come first in a row, so the rest is read only
 * when something that matched is still unexplained. */
#include "index/measures.h"
#include "query/answer/answer.h"
#include "query/places.h"
#include "query/vocabulary/sources.h"

enum {
    BARE_VALUE_PENALTY = 1,
    CARD_HEADINGS = 4,
    MOST_TYPES = 10,
    MOST_TYPES_READ = 200,
    DESCRIPTION_BYTES = 1000,
    PROSE_BYTES = 60,      /* a value this long can serve as a snippet */
    PROSE_STATEMENTS = 64, /* how far to look for one, when there is no description */
};

typedef struct {
    search_named shown;
    bool is_asked;
    term_summary summary;
} ranked_type;

typedef struct {
    shaper *page;
    page_hit *hit;
    const backend_row *row;
    label_choice label;
    ranked_type types[MOST_TYPES];
    size_t type_count, types_read, linked_descriptions;
    uint32_t last_type;
    unsigned description_order; /* of the text in page->text; UINT_MAX for none */
    ld_span label_tag, description_tag;
    word_mask unexplained;
    fact_list matched;
} reading;

/* A type that was asked for, then one with a label of its own, then the rarer. */
static bool is_more_telling(const ranked_type *type, const ranked_type *other) {
    if (type->is_asked != other->is_asked)
        return type->is_asked;
    if (type->summary.is_named != other->summary.is_named)
        return type->summary.is_named;
    return type->summary.uses < other->summary.uses;
}

static void offer_type(reading *self, uint32_t node) {
    shaper *page = self->page;
    if (node == self->last_type || self->types_read++ >= MOST_TYPES_READ)
        return;
    self->last_type = node;
    ld_span iri = page->rows->node(page->rows, node);
    if (ld_node_is_blank(iri))
        return;
    ranked_type type = {.is_asked = sorted_set_has(page->query->asked_classes, iri),
                        .summary = summary_of_term(page->access, page->languages, iri)};
    for (size_t i = 0; i < page->word_count; i++)
        if (sorted_set_has(page->word_classes[i], iri)) {
            self->unexplained &= ~((word_mask)1 << i);
            type.is_asked = true;
        }
    size_t at = self->type_count;
    while (at && is_more_telling(&type, &self->types[at - 1]))
        at--;
    /* Two type properties may give the same class. */
    for (size_t i = at; i && self->types[i - 1].summary.uses == type.summary.uses; i--)
        if (ld_span_equal(self->types[i - 1].shown.iri, iri))
            return;
    if (at == MOST_TYPES)
        return;
    self->type_count = MIN(self->type_count + 1, (size_t)MOST_TYPES);
    memmove(self->types + at + 1, self->types + at, (self->type_count - 1 - at) * sizeof type);
    type.shown = (search_named){ld_arena_copy(page->access->arena, iri), type.summary.label};
    self->types[at] = type;
}

static void offer_description(reading *self, const ld_term *literal) {
    unsigned order = label_language_order(self->page->languages, literal->tag);
    if (order >= self->description_order || !literal->text.size)
        return;
    self->description_order = order;
    self->description_tag = ld_arena_copy(self->page->access->arena, literal->tag);
    self->page->text.size = 0;
    ld_buf_put_span(&self->page->text, record_prose(self->page->access->arena, literal));
}

static void offer_linked_description(reading *self, uint32_t node) {
    shaper *page = self->page;
    if (self->linked_descriptions++ >= RECORD_MOST_DESCRIPTIONS)
        return;
    ld_term text =
        record_text_of(page->access, page->languages, page->rows->node(page->rows, node));
    offer_description(self, &text);
}

static void take_label(reading *self, const ld_term *literal) {
    ld_arena *arena = self->page->access->arena;
    self->hit->shown.label = text_within(arena, literal->text, LABEL_MAX_BYTES);
    self->label_tag = ld_arena_copy(arena, literal->tag);
}

static void read_opening(reading *self) {
    shaper *page = self->page;
    ld_arena *arena = page->access->arena;
    row_statement statement;
    while (page->rows->next(page->rows, &statement) && statement.property.flavour == ROW_STATED &&
           statement.property.role < LD_ROLE_OTHER) {
        ld_role role = statement.property.role;
        if (label_offer(&self->label, &statement))
            take_label(self, &statement.object);
        else if (statement.object.is_literal && role == LD_ROLE_DESCRIPTION)
            offer_description(self, &statement.object);
        else if (role == LD_ROLE_DESCRIPTION)
            offer_linked_description(self, statement.node);
        else if (!statement.object.is_literal && role == LD_ROLE_TYPE)
            offer_type(self, statement.node);
        else if (!statement.object.is_literal && role == LD_ROLE_SAME_AS)
            span_list_add(&self->hit->same_as, arena,
                          ld_arena_copy(arena, page->rows->node(page->rows, statement.node)));
    }
}

/* What the table of models finds beyond the opening of the row. */
static void read_record(reading *self) {
    shaper *page = self->page;
    session *access = page->access;
    page_hit *hit = self->hit;
    if (self->row->flags & ROW_HAS_DERIVED_NAMES)
        hit->shown.label = label_of_row(access, page->languages, hit->row);
    else if (!hit->shown.label.size)
        hit->shown.label = label_of_nameless(access, page->languages, hit->node, self->row->flags);
    ld_term found = {record_description(access, page->languages, hit->node), LD_SPAN(""), true};
    if (found.text.size) {
        self->description_order = UINT_MAX;
        offer_description(self, &found);
    }
    if (self->description_order != UINT_MAX)
        hit->shown.description =
            text_within(access->arena, ld_buf_span(&page->text), DESCRIPTION_BYTES);
    hit->shown.image = record_image(access, hit->node);
    span_list_add_all(&hit->same_as, access->arena, record_works(access, hit->node));
}

static void find_prose(reading *self) {
    backend_rows *rows = self->page->rows;
    row_statement statement;
    rows->seek(rows, 0);
    for (size_t i = 0; i < PROSE_STATEMENTS && rows->next(rows, &statement); i++) {
        ld_span text = statement.object.text;
        if (statement.property.flavour == ROW_STATED && statement.property.role == LD_ROLE_OTHER &&
            text.size >= PROSE_BYTES && memchr(text.data, ' ', PROSE_BYTES))
            offer_description(self, &statement.object);
    }
}

/* The statement with the most of the unexplained words; UINT32_MAX if none has any. */
static uint32_t best_explanation(reading *self) {
    shaper *page = self->page;
    uint32_t best = UINT32_MAX;
    int best_merit = 0;
    row_statement statement;
    page->rows->seek(page->rows, 0);
    for (uint32_t index = 0; page->rows->next(page->rows, &statement); index++) {
        if (!statement.object.is_literal || is_measure(statement.property.text) ||
            ld_span_equal(statement.property.text, LD_SPAN(LD_TURNED_NAME)))
            continue;
        word_mask found =
            words_in(page, statement.object.text, statement.object.tag, self->unexplained);
        unsigned order = found ? label_language_order(page->languages, statement.object.tag) : 0;
        /* A part's value is also held under the link to the part, which says more. */
        if (found && ld_models_keys_of(statement.property.text) & LD_MODEL_BIT(VALUE))
            order += BARE_VALUE_PENALTY;
        int merit = __builtin_popcountll(found) * 256 - (int)order;
        if (merit > best_merit) {
            best = index;
            best_merit = merit;
        }
        if (found == self->unexplained && !order)
            break;
    }
    return best;
}

static void explain_words(reading *self) {
    shaper *page = self->page;
    uint32_t index = best_explanation(self);
    row_statement statement;
    if (index == UINT32_MAX)
        return;
    page->rows->seek(page->rows, index);
    if (!page->rows->next(page->rows, &statement))
        return;
    ld_span text = record_prose(page->access->arena, &statement.object);
    bool is_prose = statement.property.role == LD_ROLE_DESCRIPTION || text.size >= PROSE_BYTES;
    bool shows = self->description_order == UINT_MAX ||
                 (is_prose && label_language_order(page->languages, statement.object.tag) <=
                                  self->description_order);
    if (shows) {
        words_in(page, text, statement.object.tag, 0);
        set_snippet(page, text, self->unexplained, &self->hit->shown);
    }
    if (!shows || !is_prose)
        *LIST_PUSH(page->access->arena, &self->matched) = shown_fact(page, &statement);
}

static void choose_snippet(reading *self) {
    shaper *page = self->page;
    if (self->unexplained)
        self->unexplained &=
            ~words_in(page, self->hit->shown.label, self->label_tag, self->unexplained);
    if (self->description_order == UINT_MAX)
        find_prose(self);
    if (self->description_order != UINT_MAX) {
        ld_span text = ld_buf_span(&page->text);
        word_mask found = words_in(page, text, self->description_tag, self->unexplained);
        set_snippet(page, text, found, &self->hit->shown);
        self->unexplained &= ~found;
    }
    if (self->unexplained)
        explain_words(self);
}

static void list_sources(reading *self) {
    shaper *page = self->page;
    session *access = page->access;
    const search_request *request = page->query->request;
    const row_header *header = self->row->header;
    ld_span *sources = LD_ARENA_NEW(access->arena, ld_span, header->source_count);
    for (uint32_t i = 0; i < header->source_count; i++)
        sources[i] =
            source_as_shown(access, request, page->rows->node(page->rows, header->sources[i]));
    self->hit->shown.sources = sources;
    self->hit->shown.source_count = header->source_count;
}

void shape_hit(shaper *self, const backend_hit *found, page_hit *hit) {
    session *access = self->access;
    *hit = (page_hit){.row = found->row, .shown.score = found->score};
    reading row = {.page = self,
                   .hit = hit,
                   .row = self->rows->open(self->rows, found->row),
                   .label.languages = self->languages,
                   .last_type = ROW_NO_NODE,
                   .description_order = UINT_MAX,
                   .unexplained = shaper_all_words(self)};
    hit->node = ld_arena_copy(access->arena, self->rows->subject(self->rows));
    hit->shown.iri = ld_node_is_blank(hit->node) ? shown_iri(access, hit->node) : hit->node;
    read_opening(&row);
    read_record(&row);
    if (self->query->probes.count)
        add_matched_values(self, &row.matched);
    choose_snippet(&row);
    list_sources(&row);
    search_named *types = LD_ARENA_NEW(access->arena, search_named, row.type_count);
    for (size_t i = 0; i < row.type_count; i++)
        types[i] = row.types[i].shown;
    hit->shown.types = types;
    hit->shown.type_count = row.type_count;
    hit->shown.matched = row.matched.items;
    hit->shown.matched_count = row.matched.count;
    if (self->query->request->cards) {
        fact_list facts = record_card_of(access, self->languages, hit->node, CARD_HEADINGS).facts;
        hit->shown.facts = facts.items;
        hit->shown.fact_count = facts.count;
    }
    if (self->query->place.is_asked || self->query->request->cards)
        hit->shown.place =
            place_of_row(self->access, found->row, asked_centre(&self->query->place));
}
