/* An HTML or XHTML page as a libxml2 tree, and the readers of the data that it embeds. */
#pragma once

#include "base/arena.h"
#include "importer/parsers/parser.h"

#include <libxml/tree.h>

typedef struct {
    const parse_job *job;
    xmlNode *root;
    const char *base; /* the job's, or that of <base> */
    ld_arena arena;   /* holds every text that the calls below return */
    ld_buf scratch;
} web_page;

/* The caller frees the document. */
xmlDoc *page_build_tree(const parse_job *job, ld_span bytes, ld_error *error);

/* The element after this one, in document order, or NULL. */
xmlNode *page_next(xmlNode *element);
bool page_is(const xmlNode *element, const char *name);
/* NULL if it is absent. */
const char *page_attribute(web_page *page, const xmlNode *element, const char *name);
/* Its own language attribute, or NULL. */
const char *page_language(web_page *page, const xmlNode *element);
const char *page_text(web_page *page, const xmlNode *element);
const char *page_format(web_page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes the next word of a list, which may be NULL; NULL after the last. */
const char *page_next_word(web_page *page, const char **list);
/* As a browser would: without the spaces around it, and with those inside escaped. */
const char *page_resolve(web_page *page, const char *reference);

/* The datatype that a <time>'s value has by its form, or NULL. */
const char *page_time_datatype(const char *value);
/* A datatype overrules a language, and both may be NULL. */
ld_term page_literal(web_page *page, const char *text, const char *datatype, const char *language);

static inline ld_term page_node(const char *node) {
    return (ld_term){.text = ld_span_of(node)};
}

void page_read_rdfa(web_page *page);
void page_read_microdata(web_page *page);
/* False only if a remote context is missing. */
bool page_read_scripts(web_page *page, ld_error *error);
