/* A resolved query: which rows match, and what each match adds to the score. It holds only nodes
 * (base/term.h), stems and numbers, so any back end can run it.
 *
 * A tree borrows everything, and may share subtrees. Sets may be in any order, and may repeat. */
#pragma once

#include "base/arena.h"
#include "index/places.h"
#include "index/values.h"

typedef struct {
    const ld_span *items;
    size_t count;
} tree_set;

/* A word's other forms score so much less that the typed one comes first, even in a longer name. */
#define TREE_OTHER_FORM_SHARE 0.4F

/* One word of a query. */
typedef struct {
    tree_set stems;    /* any of them: one, or the expansion of a prefix or a typing mistake */
    uint32_t position; /* in its phrase, as analysis_word gives it */
    ld_span typed;     /* if not empty, the stem that scores in full; the others score a share */
} tree_word;

typedef enum {
    TREE_NONE, /* no row */
    TREE_ALL,  /* every row */

    TREE_AND,  /* every child; their scores add up. With no child, every row */
    TREE_OR,   /* any child; the scores of those that match add up. With no child, no row */
    TREE_BEST, /* any child; the best one scores */
    TREE_NOT,  /* rows that children[0] does not match */

    /* These two score `weight` times BM25F. */
    TREE_WORD, /* words[0] is in a name, literal or anchor, or the row has a `link` (to a type or
                * other node with that word), which scores like a mention in a short text */
    TREE_TEXT, /* one value within `scope` has all the `words`; in place if `is_phrase`. With no
                * words, the row has a literal that has none, such as "" */

    /* These score `weight`. */
    TREE_LINK,    /* `link` */
    TREE_RANGE,   /* one value of `properties` lies in `range` */
    TREE_HAS,     /* it has any of `properties` */
    TREE_SUBJECT, /* its subject is one of `subjects` */
    TREE_NAME,    /* a name or anchor is `text`, folded words with a space between; or starts so,
                   * if `is_prefix` */
    TREE_SITE,    /* its IRI or a source is on the host `text`, or on a subdomain */
    TREE_SOURCE,  /* the source `text` states something about it */
    TREE_FLAG,    /* it has any of the row_flag bits in `flags` */
    TREE_NEAR,    /* one of its places is a point within `km` of `centre` */
} tree_kind;

typedef enum {
    TREE_IN_ANY_VALUE, /* names, the IRI's words, literals and anchors */
    TREE_IN_PROPERTY,  /* a literal of one of `properties` */
    TREE_IN_NAME,      /* a name, the IRI's words included */
    TREE_IN_TERM_NAME, /* the same, of a class or property; far quicker than TREE_FLAG beside it */
} tree_scope;

/* A link by one of the node's `properties`, or by any property if there are none. */
typedef struct {
    tree_set objects; /* to any of these, */
    /* or, if there are any words, to any IRI that has them all in its own words. */
    const tree_word *words;
    size_t word_count;
    bool is_sorted; /* the objects are in order, which can make a large set quicker */
} tree_link;

/* Both ends are included, and may be infinite. For an open end use nextafter. The line VALUE_NONE
 * has no ends: it is every literal that is neither a number nor a time. */
typedef struct {
    value_line line;
    double low, high;
} tree_range;

typedef struct tree_node tree_node;
struct tree_node {
    tree_kind kind;
    float weight; /* of a leaf; never negative. 0 only filters, and 1 suits a word */

    const tree_node *const *children;
    size_t child_count;

    const tree_word *words;
    size_t word_count;
    tree_scope scope;
    bool is_phrase;
    uint32_t value_positions; /* unless it is 0, the value has exactly this many words */

    tree_set properties;
    bool stated_only; /* leaves out what the row copied from its parts */
    tree_link link;
    tree_range range;
    tree_set subjects;

    ld_span text;
    bool is_prefix;
    uint8_t flags;
    place_point centre;
    double km;
};

static inline tree_node *tree_new(ld_arena *arena, tree_kind kind) {
    tree_node *node = LD_ARENA_NEW(arena, tree_node, 1);
    node->kind = kind;
    return node;
}

/* It copies the array, not the children. */
static inline tree_node *tree_parent(ld_arena *arena, tree_kind kind,
                                     const tree_node *const *children, size_t count) {
    const tree_node **copy = LD_ARENA_NEW(arena, const tree_node *, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = children[i];
    tree_node *node = tree_new(arena, kind);
    node->children = copy;
    node->child_count = count;
    return node;
}

/* It copies the span, not its text. */
static inline tree_set tree_set_of(ld_arena *arena, ld_span item) {
    ld_span *copy = LD_ARENA_NEW(arena, ld_span, 1);
    *copy = item;
    return (tree_set){copy, 1};
}
