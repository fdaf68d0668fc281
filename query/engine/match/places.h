/* Where a query's words stand in each doc of a batch. */
#pragma once

#include "query/engine/match/matcher.h"

/* One word's positions in one doc: rising, then POSTINGS_END. */
typedef const uint32_t *word_places;

typedef struct places places;

places *places_new(const scope *in, const tree_word *words, size_t count);
/* Finds the words in these docs, without reading any position yet. */
void places_find(places *self, const batch *docs);
/* For the doc at this index of that batch. It lasts until the next call for the same word. */
word_places places_of(places *self, size_t word, size_t index);
