/* Reads N-Triples and N-Quads, and so also what the parser processes make of other syntaxes. */
#pragma once

#include "base/rdf/terminals.h"
#include "base/term.h"

enum {
    SCANNER_SCOPE_BYTES = 2 + 32 /* "_:" and 128 bits in hexadecimal */
};

typedef struct {
    char prefix[SCANNER_SCOPE_BYTES];
    char site[SCANNER_SCOPE_BYTES]; /* for an LD_SITE_LABEL */
} blank_scope;

/* The scope of one file's blank nodes. SHA-256, so that no source can name another's nodes,
 * apart from those that the documents of one web site share. */
blank_scope blank_scope_of(const char *source, const char *member);
/* Of a source's file, whose name is NULL if it has only one. The time is 0 unless it is appended.
 */
blank_scope blank_scope_of_file(const char *source, int64_t appended_us, const char *name);

/* Appends the node that a label means. */
void blank_scope_put(const blank_scope *scope, ld_span label, ld_buf *out);

/* Set the first three, and leave the rest {0}. */
typedef struct {
    blank_scope scope;
    ld_terminals rules; /* after SCAN_BAD, its fault is at the line's end if that is unfinished */
    bool triples_only;  /* refuses graph names */

    ld_span line; /* after SCAN_BAD */
    const char *at, *end;
    ld_buf terms[5]; /* those that differ from their spelling */
} scanner;

void scanner_free(scanner *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scanner, scanner_free)

/* Ends the last line if it is unfinished, and adds the padding, so that the text can be scanned. */
void scanner_prepare(ld_buf *text);
/* The text ends with a line break, and is padded. */
void scanner_start(scanner *self, ld_span text);

typedef enum {
    SCAN_QUAD, /* it lasts until the next call */
    SCAN_BAD,  /* one line was skipped */
    SCAN_END,
} scan_result;
scan_result scanner_next(scanner *self, ld_quad *quad);

/* Whether the bad line stops at something that Turtle or TriG allows there. */
bool scanner_fault_suggests_turtle(const scanner *self);
