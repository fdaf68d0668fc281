/* The operator's synonyms, boosts and exclusions, read again whenever their files change. */
#pragma once

#include "base/prefixes.h"
#include "query/tuning/synonyms.h"

typedef enum {
    TUNING_SYNONYMS,
    TUNING_BOOST,
    TUNING_EXCLUDE,
} tuning_kind;

typedef struct {
    tuning_kind kind;
    const char *store;  /* NULL for every store */
    const char *text;   /* the clauses, or the path of the synonyms */
    const char *origin; /* where the settings say it, for messages */
    float weight;
    synonym_table *synonyms; /* NULL if the file has never been sound */
} tuning_rule;

/* One version, which never changes. */
typedef struct tuning {
    const tuning_rule *rules;
    size_t count;
    ld_span warning; /* for any reader, while a file has a mistake; or empty */
} tuning;

typedef struct tuning_watch tuning_watch;

/* It borrows the prefixes. LD_USAGE names the file and line of a mistake. */
tuning_watch *tuning_watch_new(const ld_settings *settings, const ld_prefixes *prefixes,
                               ld_error *error);
void tuning_watch_free(tuning_watch *watch);

/* What the files say now, at the cost of one stat for each. A file with a mistake is logged once,
 * and counts as it last did. Any thread may call these. */
const tuning *tuning_take(tuning_watch *watch);
void tuning_release(const tuning *version);
