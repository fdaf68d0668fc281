/* From the text in a tree to one segment's posting lists. Each appends to an array of index_list.
 */
#pragma once

#include "query/engine/match/matcher.h"

void lookup_terms(const scope *in, index_term_kind kind, tree_set texts, ld_buf *lists);
void lookup_prefix(const scope *in, index_term_kind kind, ld_span prefix, ld_buf *lists);
/* For a TREE_LINK, or for a TREE_WORD's link. */
void lookup_links(const scope *in, const tree_node *node, ld_buf *lists);
/* The same for every segment at once, into an array for each. A class with its subclasses is looked
 * up once for a segment, and the lists that add no row are then left out. */
void lookup_all_links(call *work, const tree_node *node, ld_buf *lists);

/* Matches, not docs, but the ordinals in SECTION_NODES of the IRIs that have all these words. */
matcher *lookup_nodes(const scope *in, const tree_word *words, size_t count);

uint64_t lists_total(const ld_buf *lists);
