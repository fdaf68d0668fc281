/* The small words and everyday synonyms of some languages. They say how a question is built, and
 * never what it is about: that comes from the store. */
#pragma once

#include "base/span.h"

typedef enum {
    LEXICON_ENGLISH,
    LEXICON_GERMAN,
    LEXICON_FRENCH,
    LEXICON_SPANISH,
    LEXICON_DUTCH,
    LEXICON_ITALIAN,
    LEXICON_LANGUAGES
} lexicon_language;

enum {
    LEXICON_LONGEST_PHRASE = 3
};

typedef enum {
    /* Small words, which steer a reading and are not searched for. */
    SENSE_ARTICLE,
    SENSE_FILLER,
    SENSE_AUXILIARY, /* at the start, it asks for a yes or a no */
    SENSE_AND,
    SENSE_OR,
    SENSE_NOT,
    SENSE_OF,
    SENSE_BY, /* each of these two may stand for one of its `names` */
    SENSE_ABOUT,
    SENSE_IN,
    SENSE_PREPOSITION,
    SENSE_WHICH,
    SENSE_WHERE,
    SENSE_WHEN,
    SENSE_HOW_MANY,
    SENSE_BETWEEN,
    SENSE_COMPARISON, /* by `sign`, of one of `names` if it has any; `dates` if it is about time */

    /* Words that may also be searched for. */
    SENSE_SUPERLATIVE, /* sorted with `sign`, by one of `names` or else by the word that follows */
    SENSE_PROPERTY,    /* one of `names`; or of `dates` or `places`, where those are meant */
    SENSE_RELATION,    /* the same, but said of the hits alone: "members of" asks for no fact */
    SENSE_CLASS,       /* any of `names`; or of `wider`, in a store that has none of them */
    SENSE_NUMBER,      /* `amount` */
    SENSE_ORDINAL,     /* `amount` */
    SENSE_UNIT,        /* multiplies by `amount`, and measures one of `names` if it has any */
    SENSE_DECADE,      /* `amount`, within its century */
    SENSE_CENTURY,
    SENSE_BEFORE_ERA,
} word_sense;

/* Lists of names have commas between, and the likeliest first. Each is as a clause would say it. */
typedef struct {
    word_sense sense;
    bool is_personal; /* a property of people, who often go by a part of their names */
    bool is_duration; /* a unit of time */
    const char *words[LEXICON_LANGUAGES]; /* folded; an underscore joins a phrase */
    const char *names, *dates, *places, *wider, *sign;
    double amount;
    double coarse_unit; /* that a store's bare numbers may be in, as kilometres for metres; or 0 */
} word_meaning;

/* Of folded words with a space between. NULL if the language has no such entry. */
const word_meaning *lexicon_find(lexicon_language language, ld_span phrase);
/* Whether any of the languages has the word. */
bool lexicon_has(ld_span word);

static inline bool meaning_is_small(const word_meaning *meaning) {
    return meaning && meaning->sense <= SENSE_COMPARISON;
}

/* The table of meanings.c. */
extern const word_meaning lexicon_meanings[];
extern const size_t lexicon_meaning_count;

/* English endings that make a word for a place's people, and those that the place may have. */
extern const char lexicon_people_endings[], lexicon_place_endings[];
/* Names of the properties that say where a thing is, or what it lies within. */
extern const char lexicon_place_properties[];
/* Names of those that a date with no property is about. */
extern const char lexicon_date_properties[];
/* The English endings that make a noun of a verb. */
extern const char lexicon_noun_endings[];
/* Last words of a property's name that leave its meaning to the words before. */
extern const char lexicon_neutral_nouns[];
/* The language tag that an English word stands for, or NULL. */
const char *lexicon_language_tag(ld_span folded);
extern const char *const lexicon_language_tags[][2];
