/* The tuning of a session's store, as trees. A session sees one version, and resolves each rule
 * when it is first needed. Results last until the session is closed. */
#pragma once

#include "query/session.h"
#include "query/tuning/watch.h"

typedef struct {
    const tuning_rule *rule;
    const tree_node *rows;
} tuning_boost;

typedef struct {
    tuning_boost *items;
    size_t count, capacity;
} boost_list;

typedef struct {
    const synonym_table **items;
    size_t count, capacity;
} synonym_tables;

/* The same tree if nothing is excluded. An exclusion that cannot be resolved fails the session. */
const tree_node *without_excluded(session *access, const tree_node *tree);
boost_list tuning_boosts(session *access);
/* For backend_request.favour; NULL if there are no boosts. */
const tree_node *tuning_favour(session *access);
synonym_tables tuning_synonyms(session *access);

/* Notes a file that has a mistake, and if asked the resolved rules that name nothing. */
void tuning_add_notes(session *access, bool with_doubts);
void session_tuning_free(struct session_tuning *self);
