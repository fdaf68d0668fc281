#include "index/write/summaries.h"

#include "index/analysis.h"
#include "index/write/tally.h"
#include "store/scratch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    KNOWN_TERMS_BYTES = 4 << 20
};

/* Small sources mostly use the same few terms, so each is analysed once. */
typedef struct {
    ld_span namespace, words;
} known_term;

typedef struct {
    const job *change;
    job *summaries;
    row_reader *rows;
    index_feed *feed;
    scratch_array slots; /* change_slot */
    ld_table counts;     /* of one source: a fact's property to an int64_t */
    ld_table known;
    ld_buf key, used_words, defined_words;
} summarising;

static int64_t *count_of(summarising *self, document_fact fact, ld_span iri) {
    self->key.size = 0;
    document_property(fact, iri, &self->key);
    return ld_table_add(&self->counts, ld_buf_span(&self->key));
}

static bool is_tallied(document_fact fact) {
    return fact == DOCUMENT_PROPERTY || fact == DOCUMENT_CLASS || fact == DOCUMENT_DEFINES ||
           fact == DOCUMENT_TYPED;
}

static void read_stored(summarising *self, ld_span source) {
    const store_view *view = NULL;
    uint32_t doc = 0;
    if (!store_find_row(self->summaries->draft.base, source, &view, &doc))
        return;
    row_open(self->rows, view->segment, doc);
    for (row_statement stored; row_next(self->rows, &stored);) {
        ld_span iri;
        document_fact fact = document_property_fact(stored.property.text, &iri);
        g_autofree char *digits = is_tallied(fact) ? ld_span_dup(stored.object.text) : NULL;
        if (digits)
            *count_of(self, fact, iri) += g_ascii_strtoll(digits, NULL, 10);
    }
}

/* Both as written and split, so that favoritePetFood is found whole and by "pet". */
static void add_words(ld_buf *words, ld_span term) {
    size_t start = words->size;
    analysis_iri_label(term, words);
    if (!ld_span_equal(ld_span_from(ld_buf_span(words), start), ld_iri_last_part(term))) {
        ld_buf_put_byte(words, ' ');
        ld_buf_put_span(words, ld_iri_last_part(term));
    }
    ld_buf_put_byte(words, '\n');
}

/* It lasts until the next call. */
static const known_term *know(summarising *self, ld_span term) {
    if (ld_table_memory(&self->known) > KNOWN_TERMS_BYTES)
        ld_table_free(&self->known);
    known_term *known = ld_table_add(&self->known, term);
    if (!known->words.size) {
        self->key.size = 0;
        add_words(&self->key, term);
        *known = (known_term){ld_iri_namespace(ld_table_text(&self->known, known)),
                              ld_arena_copy(&self->known.entries, ld_buf_span(&self->key))};
    }
    return known;
}

/* `homes` counts the terms defined in each namespace. */
static void choose_home(summarising *self, const ld_table *homes) {
    const int64_t *most = NULL;
    for (size_t i = 0; i < ld_table_count(homes); i++) {
        const int64_t *terms = ld_table_record_at(homes, i);
        most = !most || *terms > *most ? terms : most;
    }
    if (most)
        *count_of(self, DOCUMENT_HOME, ld_table_text(homes, most)) = *most;
}

static void derive_facts(summarising *self) {
    g_auto(ld_table) homes = LD_TABLE_OF(int64_t);
    int64_t defining = 0;
    int64_t defined = 0;
    self->used_words.size = self->defined_words.size = 0;
    for (size_t i = 0, tallied = ld_table_count(&self->counts); i < tallied; i++) {
        const int64_t *count = ld_table_record_at(&self->counts, i);
        ld_span term;
        document_fact fact = document_property_fact(ld_table_text(&self->counts, count), &term);
        if (*count <= 0 || fact == DOCUMENT_TYPED)
            continue;
        const known_term *known = know(self, term);
        *count_of(self, DOCUMENT_NAMESPACE, known->namespace) += *count;
        ld_buf_put_span(fact == DOCUMENT_DEFINES ? &self->defined_words : &self->used_words,
                        known->words);
        if (fact == DOCUMENT_PROPERTY)
            *count_of(self, DOCUMENT_STATEMENTS, LD_SPAN("")) += *count;
        defining += fact == DOCUMENT_DEFINES ? *count : 0;
        defined += fact == DOCUMENT_DEFINES;
        if (fact == DOCUMENT_DEFINES)
            ++*(int64_t *)ld_table_add(&homes, known->namespace);
    }
    choose_home(self, &homes);
    if (2 * defining >= *count_of(self, DOCUMENT_TYPED, LD_SPAN("")))
        *count_of(self, DOCUMENT_IS_ONTOLOGY, LD_SPAN("")) = defined;
}

static bool feed_words(summarising *self, uint32_t slot, ld_span source, document_fact fact,
                       ld_error *error) {
    ld_span words =
        ld_buf_span(fact == DOCUMENT_USED_WORDS ? &self->used_words : &self->defined_words);
    self->key.size = 0;
    document_property(fact, LD_SPAN(""), &self->key);
    ld_quad quad = {source, ld_buf_span(&self->key), {words, LD_SPAN(""), true}, LD_SPAN("")};
    return !words.size || index_feed_add(self->feed, slot, &quad, error);
}

static bool feed_summary(summarising *self, ld_span source, ld_error *error) {
    uint32_t slot = (uint32_t)LD_BUF_COUNT(&self->slots, change_slot);
    atom *owner = atom_of(self->summaries->atoms, source);
    owner->replaced = true;
    *SCRATCH_PUSH(&self->slots, change_slot) =
        (change_slot){.source = owner, .outcome.applied = true};
    for (size_t i = 0; i < ld_table_count(&self->counts); i++) {
        const int64_t *count = ld_table_record_at(&self->counts, i);
        char digits[24];
        ld_span number = {digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, *count)};
        ld_quad quad = {source,
                        ld_table_text(&self->counts, count),
                        {number, LD_SPAN(LD_XSD "integer"), true},
                        LD_SPAN("")};
        if (*count > 0 && !index_feed_add(self->feed, slot, &quad, error))
            return false;
    }
    return feed_words(self, slot, source, DOCUMENT_USED_WORDS, error) &&
           feed_words(self, slot, source, DOCUMENT_DEFINED_WORDS, error);
}

static void read_tallies(summarising *self, sorter_reader *tallies, uint32_t slot) {
    index_outcome *outcome = &self->change->slots[slot].outcome;
    for (const char *group;
         (group = sorter_group(tallies)) && ld_load_u32(group_subject(group).data) == slot;
         sorter_next(tallies)) {
        for (ld_reader body = ld_reader_of(group_body(group)); ld_reader_more(&body);) {
            tally_entry entry = tally_read(&body, self->change->atoms);
            *count_of(self, entry.fact, entry.term->text) += (int64_t)(entry.gained - entry.lost);
            outcome->added += entry.fact == DOCUMENT_PROPERTY ? entry.gained : 0;
            outcome->removed += entry.fact == DOCUMENT_PROPERTY ? entry.lost : 0;
        }
    }
}

static bool feed_summaries(summarising *self, sorter *subjects, ld_error *error) {
    g_autoptr(sorter_reader) tallies =
        sorter_reader_new((const sorter *[]){self->change->tallies}, 1);
    sorter_seek(tallies, LD_SPAN(""));
    for (const char *group; (group = sorter_group(tallies));) {
        uint32_t slot = ld_load_u32(group_subject(group).data);
        ld_span source = self->change->slots[slot].source->text;
        ld_table_free(&self->counts);
        read_tallies(self, tallies, slot);
        read_stored(self, source);
        /* The order of the words must not depend on how the counts came. */
        ld_table_sort(&self->counts);
        derive_facts(self);
        sorter_add(subjects, 0, source, LD_SPAN(""));
        if (!feed_summary(self, source, error))
            return false;
    }
    feed_flush(self->feed);
    return true;
}

bool summaries_write(job *change, job *summaries, ld_error *error) {
    summaries->commit_lock = fcntl(change->commit_lock, F_DUPFD_CLOEXEC, 0);
    if (summaries->commit_lock < 0)
        return ld_fail_errno(error, "cannot share the lock of %s", store_folder(change->target));
    if (!sorter_finish(change->tallies, error) || !job_start_draft(summaries, error))
        return false;
    summaries->options.permille = NULL;
    /* It borrows the change's atoms, which already name every source. */
    atom_table *own_atoms = summaries->atoms;
    summaries->atoms = change->atoms;
    summaries->input = sorter_new(summaries->work, 1, summaries->options.memory / 4);
    summarising self = {.change = change,
                        .summaries = summaries,
                        .rows = row_reader_new(),
                        .slots.folder = store_folder(change->target),
                        .feed = feed_new(summaries->atoms, summaries->input, 0, 0),
                        .counts = LD_TABLE_OF(int64_t),
                        .known = LD_TABLE_OF(known_term)};
    g_autoptr(sorter) subjects = job_subjects_new(summaries);
    bool written = feed_summaries(&self, subjects, error) && sorter_finish(subjects, error) &&
                   sorter_finish(summaries->input, error);
    summaries->slots = LD_BUF_ITEMS(&self.slots, change_slot);
    written = written && job_run(summaries, subjects, error);
    summaries->slots = NULL;
    summaries->atoms = own_atoms;
    g_clear_pointer(&summaries->input, sorter_free);
    row_reader_free(self.rows);
    feed_free(self.feed);
    ld_table_free(&self.counts);
    ld_table_free(&self.known);
    scratch_array_free(&self.slots);
    ld_buf_free(&self.key);
    ld_buf_free(&self.used_words);
    ld_buf_free(&self.defined_words);
    return written;
}
