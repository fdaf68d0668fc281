/* Plain words as the clause query that they mean. The store is the dictionary: spans of the words
 * are looked up as its classes, properties and names, and joined in the ways that have matches. A
 * reading is only query text, so it can be shown, corrected and run again. */
#pragma once

#include "query/resolve/resolve.h"

typedef struct {
    ld_span query;    /* empty if there is no reading */
    ld_span sort;     /* or empty */
    ld_span left_out; /* the words that it does not use, or empty */
    bool asks_count;
    const search_direct_answer *answer; /* or NULL */
} plain_reading;

/* `typed` is the query as words, and `matches` are its matches in their usual order, or NULL to
 * have them searched for. There is no reading for a name, nor for other words that have enough
 * matches and ask for nothing more. */
plain_reading read_plain_words(const resolution *typed, const backend_result *matches);
/* A quick test for a small word, a synonym or a class in the plural. */
bool words_ask_for_more(session *access, ld_span query);
/* Where a question's last name starts, with any article, as after "albums by"; or NULL. */
const char *start_of_last_name(session *access, ld_span query);
/* A reading for a query without matches, after correcting the words that the store lacks. If there
 * is a reading, `respelled` gets the corrected query. */
plain_reading read_respelled_words(const resolution *typed, ld_span *respelled);
/* A query for the best matches of the words, with the clauses unchanged; or empty. */
ld_span best_match_query(const resolution *typed);
