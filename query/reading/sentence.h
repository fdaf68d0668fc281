/* A query's plain words, cut into tokens, with what the lexicon says of each. */
#pragma once

#include "query/lexicon/lexicon.h"
#include "query/names/words.h"

enum {
    SENTENCE_MAX_TOKENS = 32 /* a longer text is no question */
};

/* A number or a date with the words around it: "more than 100", "in the 1880s". */
typedef struct {
    const char *sign;   /* as it follows a property in a clause */
    double low, high;   /* the same, unless it is a range */
    ld_span day;        /* in place of those, or empty */
    double coarse_unit; /* see word_meaning */
    const char *names;  /* that its own words imply, or NULL */
    bool is_date;       /* it can only be one */
    bool may_be_date;
    bool is_bare; /* no word marks it, so it may be part of a name after all */
} quantity;

typedef struct {
    ld_span text;      /* as typed, without what would be syntax in a clause */
    const char *start; /* in the query */
    ld_span folded;    /* with a space between its words */
    const word_meaning *meaning;
    const quantity *amount;
    double radius; /* in km, of a phrase such as "within 10 km of" */
    bool is_small; /* it only steers */
    bool is_capital;
    bool has_comma; /* after it */
} token;

typedef struct {
    token *tokens;
    size_t count;
    lexicon_language language;
    ld_span filters; /* the rest of the query: clauses, phrases and the like */
} sentence;

/* Of a clean query. It has no tokens if the query does not parse. */
sentence sentence_of(session *access, ld_span query);
/* Joins the tokens of each quantity or radius into one, and of "top 10" or "the first". */
void sentence_join_quantities(session *access, sentence *self);
/* As it follows a property whose values count in this unit: ">100", ":1880..1889". */
ld_span quantity_test(session *access, const quantity *self, double unit);
/* The tokens from `first` up to `end`, as typed. */
ld_span sentence_text(session *access, const sentence *self, size_t first, size_t end);
/* Makes one token of those. */
token *sentence_join(session *access, sentence *self, size_t first, size_t end);
/* False for a place outside the sentence. */
bool sentence_has_at(const sentence *self, size_t at, word_sense sense);
/* Whether it is an everyday word for a property that only leads to a value, as in "born in". */
bool sentence_has_verb_at(const sentence *self, size_t at);
bool sentence_has_abbreviation_at(const sentence *self, size_t at);
bool sentence_has_possessive_at(const sentence *self, size_t at);
bool sentence_has(const sentence *self, word_sense sense);
/* Whether it opens with a word such as "which", or a phrase such as "how tall". */
bool sentence_is_question(const sentence *self);

/* As in "1861-1863". */
bool is_range_of_years(ld_span text);
/* By its English ending. */
bool token_is_plural(const token *word);
