/* How a row is spelt in the cluster's fixed fields; documents and queries both come from here. A
 * property is never a field. It is a mark at the start of a term, or beside a value's words.
 *
 *   subject  the subject, clipped. It is the document's id too
 *   row      the whole row (cluster/row.h), which is all that is stored
 *   impacts  each stem, with its impact (index/impact.h) as its frequency
 *   text     a value for each literal: its marks, its stems, and VALUE_END
 *   linked   the same for the words of each linked IRI
 *   keys     a key_kind and a text: terms that only filter
 *   terms    a dictionary_kind, a text and TERM_END: terms that can also be listed in order
 *   values   a mark, a value_kind and a text: links, literals and sites, for filters and facets
 *   numbers  a mark, a value_line digit, and a number in digits that sort
 *   order    a mark, VALUE_NONE as a digit, and folded words, for sorting
 *   points   the places that are points
 *   prior    the rank, if it is not 0
 *   merit    the rank, times 256, plus the size code */
#pragma once

#include "base/buf.h"
#include "index/impact.h"
#include "index/values.h"
#include "store/rows.h"

enum {
    DIGEST_CHARACTERS = 22,
    MARK_CHARACTERS = DIGEST_CHARACTERS + 1,
    /* A name's key only ranks a row that matches anyway, so 48 bits are enough. */
    NAME_DIGEST_CHARACTERS = 8,
    CLIPPED_BYTES = 400,
    /* With so large a k1, and no lengths, BM25 is rarity times frequency over k1. */
    IMPACT_K1 = 10000,
};

#define VALUE_END "$"
#define NAME_MARK "=n"
#define LENGTH_MARK "=%u" /* the number of positions */
#define NO_WORDS "="
#define SITE_MARK "site..................." /* as long as a property's */
/* It sorts before any text, so that a listing can start just before a term. */
#define TERM_END "\x01"
#define CLIP_SIGN "\x7f"
#define STATE_ID "state" /* no subject is spelt so */

typedef enum {
    KEY_HAS = 'p',         /* mark */
    KEY_STATED_LINK = 'o', /* object */
    KEY_SOURCE = 's',
    KEY_HOST = 'h', /* index_host_key */
    KEY_FLAG = 'f', /* in decimal */
    KEY_NAME = 'n', /* the digest of the name's words or its whole key, and an index_field digit */
    KEY_STATE = '!',
} key_kind;

typedef enum {
    DICTIONARY_WORD = 'u',
    DICTIONARY_STEM = 'w',
    DICTIONARY_TERM_STEM = 't',
    DICTIONARY_NAME = 'n',
    DICTIONARY_PROPERTY = 'p',
    DICTIONARY_NODE = 'o',
    DICTIONARY_NODE_STEM = 'i', /* a stem, a space, and a linked IRI that has it */
    DICTIONARY_INBOUND = 'l',   /* key_put_inbound, and a property that is stated to link there */
} dictionary_kind;

typedef enum {
    VALUE_OF_LINK = 'n',
    VALUE_OF_LITERAL = 'l', /* its tag, a space, and its text */
} value_kind;

/* Each of these appends. */

/* Ids and terms have size limits, so a text over CLIPPED_BYTES keeps its start, then has CLIP_SIGN
 * and its digest. Clipping that again changes nothing. */
void key_put_clipped(ld_buf *out, ld_span text);
/* The flavour is ROW_STATED or ROW_COPIED. */
void key_put_mark(ld_buf *out, ld_span property, row_flavour flavour);
void key_put_number(ld_buf *out, value_line line, double number);
/* A stem as one token. */
void key_put_stem(ld_buf *out, ld_span stem);
void key_put_name(ld_buf *out, index_field field, ld_span key);
/* What the terms of all links to the object start with. Sorted IRIs share most of their bytes. */
void key_put_inbound(ld_buf *out, ld_span object);

/* The start that a clipped text kept; any other text is whole. */
ld_span key_unclipped(ld_span text);
/* At most `size` bytes, ending at a character's end. */
ld_span key_head(ld_span text, size_t size);
