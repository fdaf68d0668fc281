#pragma once

#include "query/engine/match/matcher.h"

/* A matcher of the tree for each of the call's segments, each able to lead. They are built together
 * because a word's rarity is the whole store's. Follow it with call_check. */
matcher **plan_tree(call *self, const tree_node *tree);
