/* A namespace is own if the store describes an IRI in it, on a host that has most of the IRIs that
 * some source describes, unless that is an ontology. The host leaves out a thesaurus whose labels a
 * catalogue repeats, and the namespace leaves out the catalogue's own pictures and web pages. */
#include "quality/scope.h"

#include "index/documents.h"
#include "index/postings.h"
#include "index/postings/cursor.h"
#include "index/reader.h"

/* The host and the first folder, as in http://example.org/object/, or all up to an earlier hash. */
static ld_span namespace_of(ld_span iri) {
    ld_span host = ld_iri_host(iri);
    if (!host.size)
        return ld_iri_namespace(iri);
    size_t end = iri.size;
    unsigned slashes = 0;
    for (size_t at = (size_t)(host.data - iri.data); at < iri.size && slashes < 2; at++) {
        if (iri.data[at] == '#')
            return (ld_span){iri.data, at + 1};
        if (iri.data[at] == '/') {
            end = at + 1;
            slashes++;
        }
    }
    return (ld_span){iri.data, end};
}

/* An IRI with no host, such as a URN, has its namespace for one. */
static ld_span host_of(ld_span name_space) {
    ld_span host = ld_iri_host(name_space);
    return host.size ? host : name_space;
}

typedef struct {
    uint32_t number; /* from 1 */
    bool is_own;
} host;

typedef struct {
    uint64_t subjects;
} host_share;

typedef struct {
    const ld_table *ontologies; /* sources */
    ld_table described;         /* namespaces */
    ld_table hosts;             /* host */
    ld_table shares;            /* host_share, by a host's u32 number and a source */
    ld_buf key, last;
} survey;

/* Gives the number of each doc's host, or 0 unless it is a live IRI that something is stated of. */
static uint32_t *survey_subjects(survey *self, const store_view *view) {
    uint32_t *hosts = g_new0(uint32_t, view->row_count);
    const host *current = NULL;
    g_auto(dictionary_cursor) subjects;
    dictionary_open(&subjects, view->segment, SECTION_SUBJECTS);
    for (uint32_t doc = 0; doc < view->row_count && dictionary_next(&subjects); doc++) {
        if (store_is_deleted(view, doc) || ld_node_is_blank(subjects.key) ||
            row_flags(view->segment, doc) & ROW_IS_PLACEHOLDER)
            continue;
        ld_span name_space = namespace_of(subjects.key);
        if (!current || !ld_span_equal(name_space, ld_buf_span(&self->last))) {
            ld_table_add(&self->described, name_space);
            host *found = ld_table_add(&self->hosts, host_of(name_space));
            found->number = found->number ? found->number : (uint32_t)ld_table_count(&self->hosts);
            current = found;
            self->last.size = 0;
            ld_buf_put_span(&self->last, name_space);
        }
        hosts[doc] = current->number;
    }
    return hosts;
}

static void survey_sources(survey *self, const store_view *view, const uint32_t *hosts) {
    g_auto(dictionary_cursor) terms;
    dictionary_open(&terms, view->segment, SECTION_TERMS);
    for (bool more = dictionary_seek(&terms, (ld_span){&(char){TERM_SOURCE}, 1});
         more && terms.key.data[0] == TERM_SOURCE; more = dictionary_next(&terms)) {
        if (ld_table_find(self->ontologies, ld_span_from(terms.key, 1)))
            continue;
        g_autofree uint32_t *docs = g_new(uint32_t, terms.count);
        bool is_sound = terms.count && postings_decode(terms.data, terms.count, docs);
        host_share *share = NULL;
        for (uint32_t i = 0, last = 0; is_sound && i < terms.count; i++) {
            uint32_t number = docs[i] < view->row_count ? hosts[docs[i]] : 0;
            if (!number)
                continue;
            if (number != last) {
                self->key.size = 0;
                ld_buf_put_u32(&self->key, last = number);
                ld_buf_put_span(&self->key, terms.key);
                share = ld_table_add(&self->shares, ld_buf_span(&self->key));
            }
            share->subjects++;
        }
    }
}

static void choose_hosts(survey *self) {
    g_auto(ld_table) totals = LD_TABLE_OF(uint64_t);
    for (size_t i = 0; i < ld_table_count(&self->shares); i++) {
        const host_share *share = ld_table_record_at(&self->shares, i);
        ld_span source = ld_span_from(ld_table_text(&self->shares, share), sizeof(uint32_t));
        *(uint64_t *)ld_table_add(&totals, source) += share->subjects;
    }
    for (size_t i = 0; i < ld_table_count(&self->shares); i++) {
        const host_share *share = ld_table_record_at(&self->shares, i);
        ld_span key = ld_table_text(&self->shares, share);
        const uint64_t *total = ld_table_find(&totals, ld_span_from(key, sizeof(uint32_t)));
        host *its = ld_table_record_at(&self->hosts, ld_load_u32(key.data) - 1);
        its->is_own |= 2 * share->subjects > *total;
    }
}

static void find_own(quality_scope *scope, const ld_table *ontologies) {
    survey self = {
        .ontologies = ontologies, .hosts = LD_TABLE_OF(host), .shares = LD_TABLE_OF(host_share)};
    for (size_t i = 0; i < scope->snapshot->view_count; i++) {
        g_autofree uint32_t *hosts = survey_subjects(&self, &scope->snapshot->views[i]);
        survey_sources(&self, &scope->snapshot->views[i], hosts);
    }
    choose_hosts(&self);
    for (size_t i = 0; i < ld_table_count(&self.described); i++) {
        ld_span each = ld_table_text(&self.described, ld_table_record_at(&self.described, i));
        if (((const host *)ld_table_find(&self.hosts, host_of(each)))->is_own)
            ld_table_add(&scope->own, each);
    }
    ld_table_free(&self.described);
    ld_table_free(&self.hosts);
    ld_table_free(&self.shares);
    ld_buf_free(&self.key);
    ld_buf_free(&self.last);
}

/* An ontology often declares a few terms of others, so only its home namespace counts. */
static void find_vocabularies(quality_scope *scope, const store_view *summaries,
                              ld_table *sources) {
    g_auto(ld_buf) key = {0};
    document_property(DOCUMENT_IS_ONTOLOGY, LD_SPAN(""), &key);
    index_property ontologies;
    if (!index_property_find(summaries->segment, ld_buf_span(&key), ROW_STATED, &ontologies))
        return;
    g_autoptr(row_reader) rows = row_reader_new();
    postings_cursor docs;
    postings_open(&docs, ontologies.docs.data, ontologies.docs.count, false);
    for (uint32_t block = 0; postings_open_block(&docs, block); block++) {
        for (uint32_t slot = 0; slot < docs.size; slot++) {
            uint32_t doc = postings_docs(&docs)[slot];
            if (doc >= summaries->row_count || store_is_deleted(summaries, doc))
                continue;
            row_open(rows, summaries->segment, doc);
            ld_table_add(sources, row_subject(rows));
            ld_span home;
            for (row_statement fact; row_next(rows, &fact);)
                if (document_property_fact(fact.property.text, &home) == DOCUMENT_HOME)
                    ld_table_add(&scope->vocabularies, home);
        }
    }
}

quality_scope scope_of(const store_snapshot *snapshot, const char *base) {
    quality_scope self = {snapshot, ld_span_of(base), LD_TABLE_OF(bool), LD_TABLE_OF(bool)};
    g_auto(ld_table) ontologies = {0};
    for (size_t i = 0; i < snapshot->documents->view_count; i++)
        find_vocabularies(&self, &snapshot->documents->views[i], &ontologies);
    if (self.base.size)
        ld_table_add(&self.own, self.base);
    else
        find_own(&self, &ontologies);
    return self;
}

void scope_free(quality_scope *self) {
    ld_table_free(&self->own);
    ld_table_free(&self->vocabularies);
}

static bool ask(ld_table *table, ld_span name_space) {
    bool *is_asked_for = ld_table_find(table, name_space);
    if (is_asked_for)
        *is_asked_for = true;
    return is_asked_for != NULL;
}

bool scope_is_own(quality_scope *self, ld_span iri) {
    bool is_given = self->base.size && ld_span_starts(iri, self->base);
    return (is_given || !self->base.size) &&
           ask(&self->own, is_given ? self->base : namespace_of(iri));
}

bool scope_has_vocabulary_of(quality_scope *self, ld_span term) {
    return ask(&self->vocabularies, ld_iri_namespace(term));
}
