/* Builds SECTION_TERMS and SECTION_VALUES: words with their positions, and every plain list. */
#pragma once

#include "index/impact.h"
#include "index/reader.h"

typedef struct term_writer term_writer;

term_writer *term_writer_new(segment_writer *out);
void term_writer_free(term_writer *writer);
size_t term_writer_memory(const term_writer *writer);

/* A term's number, which is never 0. */
uint32_t term_number(term_writer *writer, index_term_kind kind, ld_span text);

/* These add to the current doc, from doc 0 on, and terms_end_doc moves to the next. */
void terms_mark(term_writer *writer, uint32_t number);

typedef struct {
    ld_term term;
    index_field field;
    uint32_t property_id;
    uint32_t statement;
    bool names_a_term; /* it is a name of a class or property */
} term_text;

/* First, the subject's words, unless `label`, a text that will follow, has just the same. */
void terms_add_iri(term_writer *writer, ld_span iri, ld_span label, bool is_term);
void terms_add_text(term_writer *writer, const term_text *text);
/* Optional: it starts what ending the doc must wait for, so that other work can go between. */
void terms_look_up(term_writer *writer);
void terms_end_doc(term_writer *writer);

/* After the last doc, for each linked node in rising order. */
void terms_add_node(term_writer *writer, ld_span node, uint32_t ordinal);
/* Counts a linked node's words this many times, and lists nothing. */
void terms_count_node(term_writer *writer, ld_span node, uint32_t times);
/* Call it once, last. With `only_words` it leaves out every kind of term but TERM_WORD. */
void term_writer_finish(term_writer *writer, bool only_words);
