/* What the generator is asked for, and where its lines go. */
#pragma once

#include "bench/generator/words.h"

#define DBR "http://dbpedia.org/resource/"
#define DBO "http://dbpedia.org/ontology/"
#define DBP "http://dbpedia.org/property/"

typedef struct {
    uint64_t size; /* triples, or whatever the shape counts */
    uint64_t seed;
    uint64_t edition;     /* 0 for the original; each other one changes its own subjects */
    double changed_share; /* of subjects, in such an edition */
    const char *folder;   /* NULL for standard output */
    ld_buf out;
    int fd;
} corpus;

/* These end the program if they cannot write. */
/* Sends the next lines to FOLDER/NAME.nt. */
void corpus_start_file(corpus *self, const char *name);
void corpus_end_statement(corpus *self);
void corpus_finish(corpus *self);

/* Each writes a whole corpus. */
void write_dbpedia(corpus *self);
void write_shuffled(corpus *self);
void write_wide_subject(corpus *self);
void write_popular_object(corpus *self);
void write_shared_subject(corpus *self);
void write_many_sources(corpus *self);
void write_many_properties(corpus *self);
void write_blank_nodes(corpus *self);
void write_long_literals(corpus *self);

/* Every entity number has a different name. */
void corpus_put_name(corpus *self, uint64_t entity, char space);
/* Its IRI in angle brackets. */
void corpus_put_entity(corpus *self, uint64_t entity);
/* The subject, then the property with a space on each side. */
void corpus_start_statement(corpus *self, uint64_t entity, const char *property);
void corpus_put_label(corpus *self, uint64_t entity);
/* The IRI of a raw infobox property, in angle brackets. */
void corpus_put_property(corpus *self, uint64_t number);
