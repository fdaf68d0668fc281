/* A file of synonyms in Solr's format. Entries are found by the stems of their words, so "cars"
 * finds the entry "car". A table never changes, and threads share it. */
#pragma once

#include "base/error.h"
#include "query/tree.h"

enum {
    SYNONYM_MAX_WORDS = 16,        /* of one entry */
    SYNONYM_MAX_ALTERNATIVES = 200 /* that one entry stands for */
};

typedef struct {
    ld_span text;  /* as written */
    ld_span words; /* folded, with a space after each */
    ld_span stems; /* likewise */
} synonym_entry;

/* What one line says that an entry stands for. In a line without =>, that includes the entry. */
typedef struct synonym_rule synonym_rule;
struct synonym_rule {
    const synonym_entry *from, *to;
    size_t count; /* of `to` */
    const synonym_rule *next;
};

typedef struct synonym_table synonym_table;

/* LD_USAGE names the file and the line. */
synonym_table *synonyms_read(const char *path, ld_error *error);
/* Both take NULL. */
synonym_table *synonyms_retain(synonym_table *table);
void synonyms_release(synonym_table *table);

/* The rules for the entry with these stems, or NULL. */
const synonym_rule *synonyms_find(const synonym_table *table, ld_span stems);
