#include "cluster/feed/document.h"

#include "base/json.h"
#include "base/log.h"
#include "base/table.h"
#include "cluster/keys.h"
#include "cluster/row.h"
#include "index/field.h"
#include "index/forms.h"
#include "index/measures.h"
#include "index/reader.h"
#include "query/engine/sort.h"

typedef enum {
    SET_TEXT,
    SET_LINKED,
    SET_KEYS,
    SET_TERMS,
    SET_VALUES,
    SET_NUMBERS,
    SET_ORDER,
    SET_POINTS,
    SET_COUNT
} field_set;

static const char *const set_names[SET_COUNT] = {"text",   "linked",  "keys",  "terms",
                                                 "values", "numbers", "order", "points"};

struct document_writer {
    row_reader *reader;
    analysis_words words;
    ld_buf bytes, mark, name;
    ld_buf key; /* the next member of a set, while it is spelt */

    /* Of the row being written. */
    ld_table sets[SET_COUNT];
    ld_table stems; /* impact_evidence */
    row_places places;
    store_shelf shelf;
    uint32_t text_words;
    bool is_term, has_name;
};

document_writer *document_writer_new(void) {
    document_writer *self = g_new0(document_writer, 1);
    self->reader = row_reader_new();
    self->stems = LD_TABLE_OF(impact_evidence);
    return self;
}

void document_writer_free(document_writer *self) {
    row_reader_free(self->reader);
    analysis_words_free(&self->words);
    ld_buf *buffers[] = {&self->bytes, &self->mark, &self->name, &self->key};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    g_free(self);
}

static void keep(document_writer *self, field_set set) {
    if (set == SET_TERMS)
        ld_buf_put_text(&self->key, TERM_END);
    ld_table_add(&self->sets[set], ld_buf_span(&self->key));
    self->key.size = 0;
}

/* Ends the key with a kind and a text, and keeps it. */
static void add(document_writer *self, field_set set, int kind, ld_span text) {
    ld_buf_put_byte(&self->key, (uint8_t)kind);
    key_put_clipped(&self->key, text);
    keep(self, set);
}

static void add_site(document_writer *self, ld_span iri) {
    g_auto(ld_buf) host = {0};
    index_host_key(ld_iri_host(iri), &host);
    if (!host.size)
        return;
    add(self, SET_KEYS, KEY_HOST, ld_buf_span(&host));
    /* Reversing the labels again gives the host in lower case, and a final dot. */
    self->name.size = 0;
    ld_buf_put_byte(&self->name, ' ');
    index_host_key(ld_buf_span(&host), &self->name);
    ld_buf_put_text(&self->key, SITE_MARK);
    add(self, SET_VALUES, VALUE_OF_LITERAL, (ld_span){self->name.data, self->name.size - 1});
}

/* Adds the split words as one value. Words at one position are joined by a bar. */
static void add_places(document_writer *self, field_set set, ld_span mark, bool is_name) {
    const analysis_words *split = &self->words;
    ld_buf_put_span(&self->key, mark);
    ld_buf_put_text(&self->key, is_name ? " " NAME_MARK : "");
    if (set == SET_TEXT)
        ld_buf_printf(&self->key, " " LENGTH_MARK, MAX(split->positions, 1));
    for (size_t i = 0; i < split->count; i++) {
        bool is_stacked = i && split->words[i].position == split->words[i - 1].position;
        ld_buf_put_byte(&self->key, is_stacked ? '|' : ' ');
        key_put_stem(&self->key, analysis_stem(analysis_word_text(split, i)));
    }
    ld_buf_put_text(&self->key, split->count ? " " VALUE_END : " " NO_WORDS " " VALUE_END);
    keep(self, set);
}

/* The split words, with a space between. `name` is as for analysis_name_key. */
static ld_span spell_name(document_writer *self, ld_span name) {
    self->name.size = 0;
    analysis_name_key(name, &self->words, &self->name);
    return ld_span_of(self->name.data);
}

static void add_name(document_writer *self, ld_span text, index_field field) {
    ld_span words = spell_name(self, text);
    if (!words.size || self->name.size >= INDEX_MAX_NAME_KEY_BYTES)
        return;
    add(self, SET_TERMS, DICTIONARY_NAME, words);
    key_put_name(&self->key, field, words);
    keep(self, SET_KEYS);
    key_put_name(&self->key, field, ld_buf_span(&self->name));
    keep(self, SET_KEYS);
}

static void add_unqualified_name(document_writer *self, ld_span name) {
    name = analysis_unqualified(name);
    analysis_split(name, &self->words);
    add_name(self, name, FIELD_TEXT);
}

static void add_part(void *self, ld_span entry) {
    add(self, SET_TERMS, DICTIONARY_WORD, entry);
}

/* The term is split already. */
static void add_text(document_writer *self, const ld_term *term, index_field field, ld_span mark) {
    const analysis_words *split = &self->words;
    ld_span text = term->is_literal ? term->text : LD_SPAN("");
    if (field == FIELD_TEXT)
        self->text_words += split->positions;
    else
        add_name(self, text, field);
    forms_add(term, &self->words);
    add_places(self, SET_TEXT, mark, field <= FIELD_IRI);
    for (size_t i = 0; i < split->count; i++) {
        ld_span word = analysis_word_text(split, i);
        if (form_is_marked(word))
            form_each_part(word, add_part, self);
        else
            add(self, SET_TERMS, DICTIONARY_WORD, word);
        ld_span stem = analysis_stem(word);
        add(self, SET_TERMS, DICTIONARY_STEM, stem);
        if (self->is_term && field <= FIELD_IRI)
            add(self, SET_TERMS, DICTIONARY_TERM_STEM, stem);
        impact_evidence *evidence = ld_table_add(&self->stems, stem);
        evidence->text_frequency += field == FIELD_TEXT;
        evidence->best_name = MAX(evidence->best_name, impact_name_weight(field, split->positions));
    }
    if (field < FIELD_ANCHOR)
        add_unqualified_name(self, text);
}

static void add_order(document_writer *self) {
    ld_buf_put_span(&self->key, ld_buf_span(&self->mark));
    add(self, SET_ORDER, '0' + VALUE_NONE,
        key_head(spell_name(self, LD_SPAN("")), SORT_COMPARED_BYTES));
}

static void add_link(document_writer *self, const ld_quad *quad, row_flavour flavour) {
    ld_span object = quad->object.text;
    ld_buf_put_span(&self->key, ld_buf_span(&self->mark));
    add(self, SET_VALUES, VALUE_OF_LINK, object);
    add(self, SET_TERMS, DICTIONARY_NODE, object);
    if (flavour == ROW_STATED) {
        add(self, SET_KEYS, KEY_STATED_LINK, object);
        ld_buf_put_byte(&self->key, DICTIONARY_INBOUND);
        key_put_inbound(&self->key, object);
        key_put_clipped(&self->key, quad->predicate);
        keep(self, SET_TERMS);
    }
    analysis_split_iri(object, &self->words);
    add_order(self);
    forms_add(&quad->object, &self->words);
    if (self->words.count)
        add_places(self, SET_LINKED, ld_buf_span(&self->mark), false);
    for (size_t i = 0; i < self->words.count; i++) {
        ld_buf_put_byte(&self->key, DICTIONARY_NODE_STEM);
        key_put_stem(&self->key, analysis_stem(analysis_word_text(&self->words, i)));
        add(self, SET_TERMS, ' ', object);
    }
}

static void add_literal_value(document_writer *self, const ld_term *literal) {
    double number = 0;
    value_line line = value_of_literal(literal, &number);
    ld_buf_put_span(&self->key, ld_buf_span(&self->mark));
    if (line != VALUE_NONE) {
        key_put_number(&self->key, line, number);
        keep(self, SET_NUMBERS);
        return;
    }
    self->name.size = 0;
    ld_buf_printf(&self->name, "%.*s ", LD_SPAN_ARGS(literal->tag));
    ld_buf_put_span(&self->name, literal->text);
    add(self, SET_VALUES, VALUE_OF_LITERAL, ld_buf_span(&self->name));
    add_order(self);
}

static void add_origin(document_writer *self, const row_statement *statement, ld_span source,
                       const row_statement *previous) {
    if (!previous || previous->source != statement->source) {
        add(self, SET_KEYS, KEY_SOURCE, source);
        add_site(self, source);
    }
}

static void begin_property(document_writer *self, row_symbol property) {
    self->mark.size = 0;
    if (property.flavour > ROW_COPIED)
        return;
    key_put_mark(&self->mark, property.text, property.flavour);
    add(self, SET_KEYS, KEY_HAS, ld_buf_span(&self->mark));
    if (property.flavour == ROW_STATED)
        add(self, SET_TERMS, DICTIONARY_PROPERTY, property.text);
}

static bool is_same_triple(const row_statement *a, const row_statement *b) {
    return a->property_id == b->property_id && a->node == b->node &&
           ld_span_equal(a->object.text, b->object.text) &&
           ld_span_equal(a->object.tag, b->object.tag);
}

static void add_statement(document_writer *self, const whole_row *row, uint32_t index) {
    const row_statement *statement = &row->statements[index];
    const row_statement *previous = index ? statement - 1 : NULL;
    row_flavour flavour = statement->property.flavour;
    ld_quad quad;
    ld_span source;
    whole_row_resolve(row, statement, &quad, &source);
    if (flavour == ROW_STATED)
        add_origin(self, statement, source, previous);
    if (flavour == ROW_CLAIMED || (previous && is_same_triple(previous, statement)))
        return;
    if (!previous || previous->property_id != statement->property_id)
        begin_property(self, statement->property);
    if (!quad.object.is_literal) {
        add_link(self, &quad, flavour);
        return;
    }
    analysis_split(quad.object.text, &self->words);
    if (flavour != ROW_ANCHOR)
        add_literal_value(self, &quad.object);
    if (flavour == ROW_COPIED && is_measure(statement->property.text)) {
        row_places_add(&self->places, statement->property.text, quad.object.text);
        return;
    }
    /* A summary's counts are not words. */
    if (!quad.object.tag.size || self->shelf != STORE_DOCUMENTS)
        add_text(self, &quad.object,
                 index_field_of(statement->property.role, flavour, &self->has_name),
                 ld_buf_span(&self->mark));
}

static void add_subject(document_writer *self, const whole_row *row) {
    ld_span subject = row->texts[0];
    add_site(self, subject);
    analysis_split_iri(subject, &self->words);
    if (self->words.count)
        add_text(self, &(ld_term){.text = subject}, FIELD_IRI, LD_SPAN(""));
    const row_statement *first = row->header.stated_count ? row->statements : NULL;
    bool is_labelled = first && first->object.text.size && first->property.role <= LD_ROLE_NAME;
    if (!is_labelled && ld_span_ends(subject, LD_SPAN(")"))) {
        g_auto(ld_buf) words = {0};
        analysis_iri_label(subject, &words);
        add_unqualified_name(self, ld_buf_span(&words));
    }
}

static void add_points(document_writer *self) {
    for (uint64_t slots = self->places.points; slots; slots &= slots - 1) {
        place_point point = row_places_point(&self->places, __builtin_ctzll(slots));
        ld_buf_printf(&self->key, "%.9f,%.9f", CLAMP(point.latitude, -90, 90),
                      CLAMP(point.longitude, -180, 180));
        keep(self, SET_POINTS);
    }
    self->places.filled = self->places.points = 0;
}

static void add_row(document_writer *self, const whole_row *row) {
    self->is_term = row->flags & (ROW_IS_CLASS | ROW_IS_PROPERTY);
    self->has_name = false;
    self->text_words = 0;
    for (unsigned flag = 1; flag <= row->flags; flag *= 2) {
        if (row->flags & flag) {
            ld_buf_printf(&self->key, "%c%u", KEY_FLAG, flag);
            keep(self, SET_KEYS);
        }
    }
    if (row->header.stated_count || self->is_term)
        add_subject(self, row);
    for (uint32_t i = 0; i < row->header.statement_count; i++)
        add_statement(self, row, i);
    add_points(self);
}

static void write_impacts(document_writer *self, ld_json *json) {
    for (size_t i = 0; i < ld_table_count(&self->stems); i++) {
        const impact_evidence *evidence = ld_table_record_at(&self->stems, i);
        key_put_stem(&self->key, ld_table_text(&self->stems, evidence));
        ld_buf_printf(&self->key, "|%d ",
                      impact_levels[impact_of(*evidence, impact_text_weight(self->text_words))]);
    }
    ld_json_span(json, "impacts", ld_buf_span(&self->key));
    self->key.size = 0;
    ld_table_free(&self->stems);
}

static void write_set(ld_table *set, const char *name, ld_json *json) {
    if (!ld_table_count(set))
        return;
    ld_json_array(json, name);
    for (size_t i = 0; i < ld_table_count(set); i++)
        ld_json_span(json, NULL, ld_table_text(set, ld_table_record_at(set, i)));
    ld_json_end_array(json);
    ld_table_free(set);
}

/* Indexes one encoded row, and stores another, which is the same unless they are cut. */
static bool write_row(document_writer *self, const store_view *view, ld_span indexed,
                      ld_span stored, ld_buf *out, ld_error *error) {
    g_auto(whole_row) row;
    if (!whole_row_decode(indexed, &row))
        segment_mark_damaged(view->segment);
    if (!ld_damage_check(error))
        return false;
    self->shelf = (store_shelf)segment_summarise(view->segment).shelf;
    add_row(self, &row);

    g_autoptr(ld_json) json = ld_json_new(out);
    ld_json_object(json, NULL);
    key_put_clipped(&self->key, row.texts[0]);
    ld_json_span(json, "subject", ld_buf_span(&self->key));
    self->key.size = 0;
    whole_row_spell(stored, &self->key);
    ld_json_span(json, "row", ld_buf_span(&self->key));
    self->key.size = 0;
    ld_json_int(json, "merit", row.rank * 256 + index_size_code(row.header.stated_count));
    if (row.rank)
        ld_json_int(json, "prior", row.rank);
    write_impacts(self, json);
    for (field_set set = 0; set < SET_COUNT; set++)
        write_set(&self->sets[set], set_names[set], json);
    ld_json_end_object(json);
    return true;
}

/* The index of a statement takes many times the room of the statement, so it is cut first, and the
 * stored row stays whole for as long as it takes no more than half the room. */
bool document_write(document_writer *self, const store_view *view, uint32_t doc, size_t most_bytes,
                    ld_buf *out, ld_error *error) {
    size_t start = out->size, reach = most_bytes;
    self->bytes.size = 0;
    bool is_whole = whole_row_encode(self->reader, view, doc, reach, &self->bytes);
    ld_span first = ld_buf_span(&self->bytes);
    if (!write_row(self, view, first, first, out, error))
        return false;
    if (is_whole && out->size - start <= most_bytes)
        return true;

    g_auto(ld_buf) cut = {0};
    whole_row_spell(first, &cut);
    bool stores_whole = is_whole && cut.size <= most_bytes / 2;
    for (reach = MIN(reach, first.size); out->size - start > most_bytes && reach > 1;) {
        reach /= 2;
        out->size = start;
        cut.size = 0;
        whole_row_encode(self->reader, view, doc, reach, &cut);
        ld_span indexed = ld_buf_span(&cut);
        if (!write_row(self, view, indexed, stores_whole ? first : indexed, out, error))
            return false;
    }
    g_autofree char *subject = ld_printable(key_head(row_subject(self->reader), CLIPPED_BYTES));
    ld_warn("%s is too large for the cluster, which %s only the first values of its largest "
            "properties",
            subject, stores_whole ? "matches" : "matches and shows");
    return true;
}
