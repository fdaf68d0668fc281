/* The facts that tell most about a record, in plain words: first those that the table of models
 * names, such as who made it and when, and then its commonest other properties. */
#pragma once

#include "query/record/record.h"
#include "query/search.h"

typedef struct {
    search_fact *items;
    size_t count, capacity;
} fact_list;

/* Whether any fact has this value. */
bool facts_have_value(const fact_list *facts, ld_span value);

/* Whether a property is about the record and not the thing. */
bool record_is_bookkeeping(session *access, ld_span property);

enum {
    RECORD_MOST_LINKED = 6
};

/* It lives in the session's arena. */
typedef struct {
    fact_list facts;  /* a few values under each heading */
    fact_list linked; /* the first entities that these properties lead to, and that can be hits */
} record_card;

record_card record_card_of(session *access, const label_languages *languages, ld_span node,
                           size_t headings);

/* What the table calls a value that the node has from a part through this property, such as
 * "Medium"; empty if it has no such name. */
ld_span record_heading_of(session *access, const label_languages *languages, ld_span node,
                          ld_span property, ld_span value);
