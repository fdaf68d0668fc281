/* Reads N-Triples and N-Quads. Every other syntax is turned into these, so this is the one place
 * where terms are validated and blank nodes are scoped. */
#pragma once

#include "base/term.h"

enum {
    SCANNER_PADDING = 32,        /* bytes past the text that must be readable */
    SCANNER_SCOPE_BYTES = 2 + 32 /* "_:" and 128 bits in hexadecimal */
};

typedef struct {
    char prefix[SCANNER_SCOPE_BYTES];
} blank_scope;

/* The scope of one file's blank nodes. SHA-256, so that no source can name another's nodes. */
blank_scope blank_scope_of(const char *source, const char *member);

/* Set the first three, and leave the rest {0}. */
typedef struct {
    blank_scope scope;
    bool strict;       /* refuses the IRI characters that only the grammar forbids */
    bool triples_only; /* refuses graph names */

    /* After SCAN_BAD. */
    const char *fault;    /* a constant */
    const char *fault_at; /* where in `line`; its end if the statement is merely unfinished */
    ld_span line;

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

/* LF, CRLF and CR are each one break. The byte after the text must be readable. */
uint64_t scanner_count_lines(ld_span text);
