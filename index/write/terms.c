#include "index/write/terms.h"

#include "base/table.h"
#include "index/forms.h"
#include "index/postings.h"
#include "index/write/inverter.h"
#include "index/write/name_log.h"
#include "index/write/sections.h"
#include "index/write/words.h"

/* A stem in the current doc. Its occurrences are a chain. */
typedef struct {
    uint32_t number;
    uint32_t first, last;
    uint32_t frequency;
    impact_evidence evidence;
} doc_stem;

typedef struct {
    uint32_t position;
    uint32_t next;
} occurrence;

/* Looking a word up misses the cache twice, and most texts have too few words for the misses to
 * overlap. So words wait, with their slots on the way, and are added a batch at a time. */
enum {
    BATCH = 96
};

typedef struct {
    word_key key;
    uint32_t size;
    uint32_t number; /* of its stem; 0 until it is looked up */
    uint32_t place;  /* its position, or the ordinal of the node that it is from */
    float name_weight;
} waiting_word;

struct term_writer {
    word_table words; /* each is stemmed once */
    name_log names;
    ld_table terms; /* all the others: a kind and a text, to its number */
    uint32_t term_count;
    size_t terms_written;
    /* A word's record: a byte of impact, the varint frequency, and varint position gaps. */
    inverter lists;
    segment_writer *out;
    value_table value_table;
    ld_buf values;                /* of the current doc */
    dictionary_writer dictionary; /* empty but in term_writer_finish */

    uint32_t doc;
    uint32_t position;
    uint32_t text_words;
    uint32_t last_statement;
    ld_buf doc_stems;
    ld_buf occurrences;

    index_term_kind waiting_kind; /* TERM_STEM, and after the last doc TERM_NODE_STEM */
    size_t waiting_count, looked_up_count;
    waiting_word waiting[BATCH];

    analysis_words split;
    ld_buf key, name, scratch;
};

term_writer *term_writer_new(segment_writer *out) {
    term_writer *writer = g_new0(term_writer, 1);
    writer->terms = LD_TABLE_OF(uint32_t);
    writer->words = word_table_new();
    writer->waiting_kind = TERM_STEM;
    writer->last_statement = UINT32_MAX;
    writer->out = out;
    writer->value_table = value_table_start(out);
    return writer;
}

void term_writer_free(term_writer *writer) {
    ld_table_free(&writer->terms);
    name_log_free(&writer->names);
    word_table_free(&writer->words);
    inverter_free(&writer->lists);
    analysis_words_free(&writer->split);
    ld_buf *buffers[] = {&writer->values, &writer->doc_stems, &writer->occurrences,
                         &writer->key,    &writer->name,      &writer->scratch};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        ld_buf_free(buffers[i]);
    g_free(writer);
}

size_t term_writer_memory(const term_writer *writer) {
    return ld_table_memory(&writer->terms) + word_table_memory(&writer->words) +
           name_log_memory(&writer->names) + inverter_memory(&writer->lists) +
           writer->value_table.values->bytes.size;
}

static ld_span term_key(term_writer *writer, index_term_kind kind, ld_span text) {
    writer->key.size = 0;
    ld_buf_put_byte(&writer->key, kind);
    ld_buf_put_span(&writer->key, text);
    return ld_buf_span(&writer->key);
}

uint32_t term_number(term_writer *writer, index_term_kind kind, ld_span text) {
    uint32_t *number = ld_table_add(&writer->terms, term_key(writer, kind, text));
    return *number ? *number : (*number = ++writer->term_count);
}

void terms_mark(term_writer *writer, uint32_t number) {
    inverter_mark(&writer->lists, number, writer->doc);
}

/* `name_weight` is 0 for FIELD_TEXT. */
static inline void add_occurrence(term_writer *writer, uint32_t number, uint32_t position,
                                  float name_weight) {
    inverter_key *key = inverter_key_at(&writer->lists, number);
    uint32_t index = (uint32_t)LD_BUF_COUNT(&writer->occurrences, occurrence);
    uint32_t stem_count = (uint32_t)LD_BUF_COUNT(&writer->doc_stems, doc_stem);
    doc_stem *stem = NULL;
    /* `scratch` is left over from an earlier doc unless the stem that it points to points back. */
    if (key->scratch < stem_count &&
        (stem = &LD_BUF_ITEMS(&writer->doc_stems, doc_stem)[key->scratch])->number == number) {
        occurrence *last = &LD_BUF_ITEMS(&writer->occurrences, occurrence)[stem->last];
        if (last->position == position)
            return;
        stem->last = last->next = index;
    } else {
        key->scratch = stem_count;
        stem = LD_BUF_PUSH(&writer->doc_stems, doc_stem);
        *stem = (doc_stem){.number = number, .first = index, .last = index};
    }
    LD_BUF_PUSH(&writer->occurrences, occurrence)->position = position;
    stem->frequency++;
    stem->evidence.text_frequency += name_weight == 0;
    stem->evidence.best_name = MAX(stem->evidence.best_name, name_weight);
}

static inline uint32_t *stem_of(word_record *word, index_term_kind kind) {
    return kind == TERM_STEM ? &word->stem : &word->node_stem;
}

/* Most stems are words too. So one that is its own stem lies in the table of words, where it is
 * found and sorted at no extra cost. This may add it there. */
static uint32_t number_stem(term_writer *writer, word_record *word, ld_span text) {
    ld_span stem = word->is_stem ? text : analysis_stem(text);
    /* It is dear to tell that of a form in a language. */
    if (!stem.size || stem.data[0] == FORM_OF_LANGUAGE)
        return term_number(writer, writer->waiting_kind, stem);
    if ((word->is_stem = ld_span_equal(stem, text)))
        return ++writer->term_count;
    writer->scratch.size = 0;
    ld_buf_put_span(&writer->scratch, stem);
    ld_buf_reserve(&writer->scratch, sizeof(word_key));
    stem = ld_buf_span(&writer->scratch);
    word_key key = word_announce(&writer->words, stem);
    word = word_add(&writer->words, stem, &key);
    if (!(word->is_stem = word->is_stem || ld_span_equal(analysis_stem(stem), stem)))
        return term_number(writer, writer->waiting_kind, stem);
    uint32_t *number = stem_of(word, writer->waiting_kind);
    return *number ? *number : (*number = ++writer->term_count);
}

static inline uint32_t count_word(term_writer *writer, ld_span text, const word_key *key) {
    word_record *word = word_add(&writer->words, text, key);
    uint32_t *number = stem_of(word, writer->waiting_kind);
    if (G_UNLIKELY(!*number))
        *number = number_stem(writer, word, text);
    word->occurrences++;
    return *number;
}

void terms_look_up(term_writer *writer) {
    for (; writer->looked_up_count < writer->waiting_count; writer->looked_up_count++) {
        waiting_word *word = &writer->waiting[writer->looked_up_count];
        if (!word->number)
            word->number = count_word(writer, (ld_span){(const char *)word->key.halves, word->size},
                                      &word->key);
        __builtin_prefetch(inverter_key_at(&writer->lists, word->number));
    }
}

static void add_waiting_words(term_writer *writer) {
    terms_look_up(writer);
    const waiting_word *end = writer->waiting + writer->waiting_count;
    for (const waiting_word *word = writer->waiting; word < end; word++) {
        if (writer->waiting_kind == TERM_STEM)
            add_occurrence(writer, word->number, word->place, word->name_weight);
        else
            inverter_mark(&writer->lists, word->number, word->place);
    }
    writer->waiting_count = writer->looked_up_count = 0;
    word_table_reserve(&writer->words, 2 * (size_t)BATCH);
}

/* A doc's words are placed from `start` on, and a node's all at `start`. */
static void add_words(term_writer *writer, uint32_t start, float name_weight) {
    const analysis_words *split = &writer->split;
    for (size_t i = 0; i < split->count; i++) {
        ld_span text = analysis_word_text(split, i);
        waiting_word *word = &writer->waiting[writer->waiting_count];
        /* An identifier is its own stem and seldom comes again, so it needs no record as a word. */
        if (G_UNLIKELY(text.data[0] == FORM_OF_IDENTIFIER)) {
            word->number = term_number(writer, writer->waiting_kind, text);
        } else {
            word->key = word_announce(&writer->words, text);
            word->size = (uint32_t)text.size;
            word->number =
                text.size > sizeof word->key.halves ? count_word(writer, text, &word->key) : 0;
        }
        word->place = start + (writer->waiting_kind == TERM_STEM ? split->words[i].position : 0);
        word->name_weight = name_weight;
        if (++writer->waiting_count == BATCH)
            add_waiting_words(writer);
    }
}

static void mark_name(term_writer *writer, ld_span name, index_field field) {
    if (!writer->split.count || writer->split.count > INDEX_MAX_NAME_KEY_BYTES)
        return;
    writer->name.size = 0;
    ld_buf_put_byte(&writer->name, TERM_NAME);
    analysis_name_key(name, &writer->split, &writer->name);
    if (writer->name.size > INDEX_MAX_NAME_KEY_BYTES)
        return;
    index_name_key(&writer->name);
    ld_buf_put_byte(&writer->name, field);
    name_log_add(&writer->names, ld_buf_span(&writer->name), writer->doc);
}

static void add_term_stems(term_writer *writer) {
    for (size_t i = 0; i < writer->split.count; i++)
        terms_mark(writer, term_number(writer, TERM_TERM_STEM,
                                       analysis_stem(analysis_word_text(&writer->split, i))));
}

/* "Mercury (planet)" is also called Mercury, after all that are called just that. */
static void add_unqualified_name(term_writer *writer, ld_span name) {
    name = analysis_unqualified(name);
    if (!name.size)
        return;
    analysis_split(name, &writer->split);
    mark_name(writer, name, FIELD_TEXT);
}

static void add_split_text(term_writer *writer, const term_text *text) {
    uint32_t length = writer->split.positions;
    if (text->field != FIELD_TEXT)
        mark_name(writer, text->term.is_literal ? text->term.text : LD_SPAN(""), text->field);
    forms_add(&text->term, &writer->split);
    if (text->names_a_term)
        add_term_stems(writer);
    if (text->field == FIELD_TEXT) {
        add_words(writer, writer->position, 0);
        writer->text_words += length;
    } else {
        add_words(writer, writer->position, impact_name_weight(text->field, length));
    }
    if (!writer->split.count) {
        add_occurrence(writer, term_number(writer, TERM_STEM, LD_SPAN("")), writer->position, 0);
        length = 1;
    }
    ld_buf_put_varint(&writer->values, (uint32_t)(text->property_id + 1));
    uint32_t passed = text->statement - writer->last_statement;
    ld_buf_put_varint(&writer->values, (uint64_t)length << 2 | MIN(passed, 3));
    if (passed >= 3)
        ld_buf_put_varint(&writer->values, passed - 3);
    writer->last_statement = text->statement;
    writer->position += length + INDEX_VALUE_GAP;
}

/* Whether the split text is the label's words, in a label that has nothing else but spaces. */
static bool spells(const analysis_words *split, ld_span label) {
    size_t at = 0;
    for (size_t i = 0; i < split->count; i++) {
        ld_span word = analysis_word_text(split, i);
        if (split->words[i].is_extra || at + word.size > label.size ||
            g_ascii_strncasecmp(label.data + at, word.data, word.size) != 0)
            return false;
        at += word.size;
        if (at < label.size && label.data[at] != ' ')
            return false;
        at++;
    }
    return at == label.size + 1;
}

void terms_add_iri(term_writer *writer, ld_span iri, ld_span label, bool is_term) {
    analysis_split_iri(iri, &writer->split);
    if (writer->split.count && !spells(&writer->split, label))
        add_split_text(
            writer, &(term_text){{.text = iri}, FIELD_IRI, INDEX_NO_PROPERTY, UINT32_MAX, is_term});
    if (!label.size && ld_span_ends(iri, LD_SPAN(")"))) {
        g_auto(ld_buf) words = {0};
        analysis_iri_label(iri, &words);
        add_unqualified_name(writer, ld_buf_span(&words));
    }
}

void terms_add_text(term_writer *writer, const term_text *text) {
    analysis_split(text->term.text, &writer->split);
    add_split_text(writer, text);
    if (text->field < FIELD_ANCHOR)
        add_unqualified_name(writer, text->term.text);
}

void terms_end_doc(term_writer *writer) {
    add_waiting_words(writer);
    const occurrence *occurrences = LD_BUF_ITEMS(&writer->occurrences, occurrence);
    float text_weight = impact_text_weight(writer->text_words);
    writer->scratch.size = 0;
    for (size_t i = 0; i < LD_BUF_COUNT(&writer->doc_stems, doc_stem); i++) {
        const doc_stem *stem = &LD_BUF_ITEMS(&writer->doc_stems, doc_stem)[i];
        char *start = ld_buf_reserve(&writer->scratch, 16 + 5 * (size_t)stem->frequency);
        *start = (char)impact_of(stem->evidence, text_weight);
        char *at = ld_write_varint(start + 1, stem->frequency);
        for (uint32_t index = stem->first, position = 0;; index = occurrences[index].next) {
            at = ld_write_varint(at, occurrences[index].position - position);
            position = occurrences[index].position;
            if (index == stem->last)
                break;
        }
        inverter_add(&writer->lists, stem->number, writer->doc,
                     (ld_span){start, (size_t)(at - start)});
    }
    value_table_add(&writer->value_table, ld_buf_span(&writer->values));
    writer->values.size = writer->doc_stems.size = writer->occurrences.size = 0;
    writer->position = writer->text_words = 0;
    writer->last_statement = UINT32_MAX;
    writer->doc++;
}

void terms_add_node(term_writer *writer, ld_span node, uint32_t ordinal) {
    analysis_split_iri(node, &writer->split);
    forms_add(&(ld_term){.text = node}, &writer->split);
    writer->waiting_kind = TERM_NODE_STEM;
    add_words(writer, ordinal, 0);
}

void terms_count_node(term_writer *writer, ld_span node, uint32_t times) {
    add_waiting_words(writer);
    analysis_split_iri(node, &writer->split);
    for (size_t i = 0; i < writer->split.count; i++) {
        word_table_reserve(&writer->words, BATCH + 1);
        ld_span text = analysis_word_text(&writer->split, i);
        word_key key = word_announce(&writer->words, text);
        word_add(&writer->words, text, &key)->occurrences += times;
    }
}

static uint32_t encode_word_list(term_writer *writer, uint32_t number, ld_buf *out) {
    inverter_list list = inverter_list_of(&writer->lists, number);
    /* Each position took a byte or more. */
    size_t most_positions = (size_t)(list.extra.end - list.extra.at);
    writer->scratch.size = 0;
    uint32_t *docs = ld_buf_extend(&writer->scratch, 9 * (size_t)list.count + 4 * most_positions);
    uint32_t *frequencies = docs + list.count;
    uint32_t *gaps = frequencies + list.count;
    uint8_t *impacts = (uint8_t *)(gaps + most_positions);
    for (uint32_t i = 0, *gap = gaps; i < list.count; i++) {
        docs[i] = inverter_step(&list);
        impacts[i] = ld_read_byte(&list.extra);
        frequencies[i] = (uint32_t)ld_read_varint(&list.extra);
        for (uint32_t left = frequencies[i]; left; left--)
            *gap++ = (uint32_t)ld_read_varint(&list.extra);
    }
    postings_encode(&(postings_list){list.count, docs, impacts, frequencies, gaps}, out);
    return list.count;
}

enum {
    SOON = 6, /* keys ahead */
    LATER = 12
};

static void write_list(term_writer *writer, ld_span key, uint32_t number) {
    ld_buf *out = &writer->dictionary.data->bytes;
    dictionary_add(&writer->dictionary, key,
                   key.data[0] == TERM_STEM
                       ? encode_word_list(writer, number, out)
                       : inverter_encode(&writer->lists, number, &writer->scratch, out));
}

static const uint32_t *term_ahead(const term_writer *writer, size_t steps) {
    return ld_table_record_at(
        &writer->terms, MIN(writer->terms_written + steps, ld_table_count(&writer->terms) - 1));
}

/* Those of the table `terms`. */
static void write_terms_below(term_writer *writer, ld_span end) {
    for (; writer->terms_written < ld_table_count(&writer->terms); writer->terms_written++) {
        const uint32_t *number = term_ahead(writer, 0);
        ld_span key = ld_table_text(&writer->terms, number);
        if (ld_span_compare(key, end) >= 0)
            return;
        inverter_look_ahead(&writer->lists, *term_ahead(writer, SOON), *term_ahead(writer, LATER));
        write_list(writer, key, *number);
    }
}

static void write_stems(term_writer *writer, index_term_kind kind) {
    word_slot *words = writer->words.slots;
    for (size_t i = 0, last = writer->words.count - 1; i < writer->words.count; i++) {
        inverter_look_ahead(&writer->lists, *stem_of(&words[MIN(i + SOON, last)].record, kind),
                            *stem_of(&words[MIN(i + LATER, last)].record, kind));
        uint32_t number = *stem_of(&words[i].record, kind);
        if (!number || !words[i].record.is_stem)
            continue;
        ld_span key = term_key(writer, kind, word_slot_text(&words[i]));
        write_terms_below(writer, key);
        write_list(writer, key, number);
    }
    write_terms_below(writer, term_key(writer, kind + 1, LD_SPAN("")));
}

typedef struct {
    ld_table parts; /* with their occurrences */
    uint32_t occurrences;
} word_listing;

static void keep_part(void *context, ld_span entry) {
    word_listing *listing = context;
    *(uint32_t *)ld_table_add(&listing->parts, entry) = listing->occurrences;
}

static void write_words(term_writer *writer) {
    word_listing listing = {.parts = LD_TABLE_OF(uint32_t)};
    for (size_t i = 0; i < writer->words.count; i++) {
        ld_span word = word_slot_text(&writer->words.slots[i]);
        listing.occurrences = writer->words.slots[i].record.occurrences;
        if (form_is_marked(word))
            form_each_part(word, keep_part, &listing);
        else if (listing.occurrences)
            dictionary_add(&writer->dictionary, term_key(writer, TERM_WORD, word),
                           listing.occurrences);
    }
    ld_table_sort(&listing.parts);
    for (size_t i = 0; i < ld_table_count(&listing.parts); i++) {
        const uint32_t *count = ld_table_record_at(&listing.parts, i);
        dictionary_add(&writer->dictionary,
                       term_key(writer, TERM_WORD, ld_table_text(&listing.parts, count)), *count);
    }
    ld_table_free(&listing.parts);
}

/* The kinds come in byte order. */
static void write_all_kinds(term_writer *writer) {
    inverter_finish(&writer->lists);
    ld_table_sort(&writer->terms);
    write_stems(writer, TERM_NODE_STEM);
    write_terms_below(writer, term_key(writer, TERM_NAME, LD_SPAN("")));
    name_log_write(&writer->names, &writer->dictionary);
    write_terms_below(writer, term_key(writer, TERM_WORD, LD_SPAN("")));
    write_words(writer);
    write_stems(writer, TERM_STEM);
}

void term_writer_finish(term_writer *writer, bool only_words) {
    add_waiting_words(writer);
    value_table_finish(&writer->value_table);
    writer->dictionary = dictionary_start(writer->out, SECTION_TERMS);
    word_table_sort(&writer->words);
    (only_words ? write_words : write_all_kinds)(writer);
    dictionary_finish(&writer->dictionary);
}
