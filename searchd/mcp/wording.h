/* Each words one route's answer for an assistant. */
#pragma once

#include "searchd/mcp/digest.h"

/* search.c */
void word_search(digest *out, const json_t *answer);
void word_terms(digest *out, const json_t *answer);

/* entity.c */
void word_entity(digest *out, const json_t *entity);
/* A line for each fact, with the sources of the statements of `entity` that give its value. */
void word_facts(digest *out, const json_t *facts, const json_t *entity);

/* overview.c */
void word_overview(digest *out, const json_t *stats);

/* lines.c: the start of SPARQL's results, as TSV or Turtle. */
void word_lines(digest *out, ld_span text);
