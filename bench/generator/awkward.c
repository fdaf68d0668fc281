/* Shapes that make a careless store quadratic, or make it hold everything in memory. */
#include "base/vocabulary.h"
#include "bench/generator/corpus.h"

enum {
    FILES_PER_FOLDER = 1000,
    STATEMENTS_PER_PROPERTY = 10,
    LONG_LITERAL_BYTES = 1000000,
};

static void write_label(corpus *self, uint64_t entity) {
    corpus_start_statement(self, entity, LD_RDFS "label");
    corpus_put_label(self, entity);
    corpus_end_statement(self);
}

static void write_link(corpus *self, uint64_t entity, uint64_t target) {
    corpus_start_statement(self, entity, DBO "wikiPageWikiLink");
    corpus_put_entity(self, target);
    corpus_end_statement(self);
}

static void start_numbered_file(corpus *self, uint64_t number) {
    char name[48];
    g_snprintf(name, sizeof name, "%" G_GUINT64_FORMAT "/%" G_GUINT64_FORMAT,
               number / FILES_PER_FOLDER, number);
    corpus_start_file(self, name);
}

void write_wide_subject(corpus *self) {
    corpus_start_file(self, "wide-subject");
    write_label(self, 0);
    for (uint64_t i = 1; i < self->size; i++) {
        if (i % 2) {
            write_link(self, 0, i);
        } else {
            corpus_start_statement(self, 0, DBP "note");
            corpus_put_label(self, i);
            corpus_end_statement(self);
        }
    }
}

void write_popular_object(corpus *self) {
    corpus_start_file(self, "popular-object");
    write_label(self, 0);
    for (uint64_t i = 1; i < self->size; i++)
        write_link(self, i, 0);
}

void write_shared_subject(corpus *self) {
    for (uint64_t i = 0; i < self->size; i++) {
        start_numbered_file(self, i);
        write_label(self, 0);
        write_link(self, 0, i + 1);
    }
}

void write_many_sources(corpus *self) {
    for (uint64_t i = 0; i < self->size; i++) {
        start_numbered_file(self, i);
        write_label(self, i);
        write_link(self, i, i / 2);
    }
}

void write_many_properties(corpus *self) {
    corpus_start_file(self, "many-properties");
    dice random = {self->seed};
    for (uint64_t i = 0; i < self->size * STATEMENTS_PER_PROPERTY; i++) {
        corpus_put_entity(self, i / STATEMENTS_PER_PROPERTY);
        ld_buf_put_byte(&self->out, ' ');
        corpus_put_property(self, i % self->size);
        ld_buf_put_text(&self->out, " \"");
        if (i % 2)
            words_put_phrase(&self->out, &random, 2);
        else
            words_put_number(&self->out, dice_below(&random, 10000), 1);
        ld_buf_put_byte(&self->out, '"');
        corpus_end_statement(self);
    }
}

/* Each named entity heads a chain of blank nodes, and each of those has a value. */
void write_blank_nodes(corpus *self) {
    corpus_start_file(self, "blank-nodes");
    dice random = {self->seed};
    for (uint64_t node = 0; node < self->size / 2; node++) {
        if (node % 50 == 0)
            corpus_start_statement(self, node, DBP "detail");
        else
            ld_buf_printf(&self->out, "_:b%" G_GUINT64_FORMAT " <" DBP "detail> ", node - 1);
        ld_buf_printf(&self->out, "_:b%" G_GUINT64_FORMAT, node);
        corpus_end_statement(self);
        ld_buf_printf(&self->out, "_:b%" G_GUINT64_FORMAT " <" LD_RDF "value> \"", node);
        words_put_phrase(&self->out, &random, 2);
        ld_buf_put_byte(&self->out, '"');
        corpus_end_statement(self);
    }
}

void write_long_literals(corpus *self) {
    corpus_start_file(self, "long-literals");
    dice random = {self->seed};
    for (uint64_t i = 0; i < self->size; i++) {
        corpus_start_statement(self, i, DBO "abstract");
        ld_buf_put_byte(&self->out, '"');
        for (size_t start = self->out.size; self->out.size - start < LONG_LITERAL_BYTES;)
            words_put_prose(&self->out, &random, 20);
        ld_buf_put_text(&self->out, "\"@en");
        corpus_end_statement(self);
    }
}
