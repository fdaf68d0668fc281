/* What is known about data models, such as CIDOC-CRM or BIBFRAME. It is all data: the built-in
 * table of base/models/table.c, and the [model NAME] sections of the settings. Logic asks for the
 * entries under a key (base/models/keys.def), and never names a vocabulary itself.
 *
 * Every entry is a path, so a class or a property is a path of one step:
 *
 *     entry  = [Label "="] path ["+" path]      an underscore in the label is a space
 *     path   = step {"/" step}
 *     step   = ["^"] term {"[" ["!"] term "]"}   "^" goes backwards
 *     term   = prefix:name | <IRI> | word
 *
 * A step's value passes [term] if it is that term, or has a link to it, as to its class. A term may
 * be a pattern, where * is any text and ? is a digit. After a prefix, * stays within the namespace.
 * The steps of paths that are followed are never patterns.
 *
 * A process has one table, which never changes once threads run, and is never freed. Settings
 * cannot change the role of a property, so rows that were written under other settings stay sound:
 * they only lack the parts and names that `rebuild` would give them. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/settings.h"

typedef enum {
#define FIXED_KEY(id) LD_MODEL_##id,
#define MODEL_KEY(id, name, help) LD_MODEL_##id,
#include "base/models/keys.def"
#undef FIXED_KEY
#undef MODEL_KEY
    LD_MODEL_KEY_COUNT
} ld_model_key;

typedef struct {
    ld_span text; /* followed by a NUL */
    bool is_word; /* it is no IRI */
    bool is_pattern;
    bool is_local; /* its * matches no slash or hash */
} ld_model_term;

typedef struct {
    ld_model_term term;
    bool is_negated;
} ld_model_filter;

typedef struct {
    ld_model_term term;
    bool is_inverse;
    const ld_model_filter *filters;
    size_t filter_count;
} ld_model_step;

typedef struct ld_model_path ld_model_path;
struct ld_model_path {
    ld_span label; /* what a card calls it; may be empty */
    const ld_model_step *steps;
    size_t step_count;
    const ld_model_path *partner; /* the second of a pair, or NULL */
    bool is_from_settings;
};

typedef struct {
    const ld_model_path *items;
    size_t count;
} ld_model_paths;

/* Adds the settings' entries. Call it before any thread starts. LD_USAGE names a bad entry. */
bool ld_models_configure(const ld_settings *settings, ld_error *error);
/* Of the settings' entries under the keys that rows are built from; 0 if there are none. */
uint64_t ld_models_fingerprint(void);

/* In order of preference: those of the settings first. Each comes in all its spellings. */
ld_model_paths ld_models_get(ld_model_key key);
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared
#define LD_MODELS_EACH(path, key)                                                                  \
    for (const ld_model_path *path = ld_models_get(key).items,                                     \
                             *path##_end = path + ld_models_get(key).count;                        \
         path < path##_end; path++)
// NOLINTEND(bugprone-macro-parentheses)

/* A bit for each key that has a path whose first step is this IRI, in either direction. It costs a
 * look-up and some dozens of comparisons, so a hot loop keeps the answer. */
typedef uint64_t ld_model_keys;
#define LD_MODEL_BIT(id) ((ld_model_keys)1 << LD_MODEL_##id)
ld_model_keys ld_models_keys_of(ld_span iri);
/* Whether the key lists this word, in any case, or a pattern that it matches. */
bool ld_models_has_word(ld_model_key key, ld_span word);

bool ld_model_term_matches(const ld_model_term *term, ld_span text);
/* What the first * of a pattern stands for; empty if the text does not match. */
ld_span ld_model_term_capture(const ld_model_term *term, ld_span text);
/* For a pair of patterns that end in *: if the IRI matches `from`, appends its form under `to`. */
bool ld_model_rewrite(const ld_model_path *from, const ld_model_path *to, ld_span iri, ld_buf *out);

/* A bit for each of the step's filters whose term is this text. Gather them over a value and all
 * that it links to, and then ask whether the value passes. */
uint32_t ld_model_filters_met(const ld_model_step *step, ld_span text);
bool ld_model_filters_pass(const ld_model_step *step, uint32_t met);

/* Reads one entry, with its text in the arena. Prefixes are those of base/prefixes.h. */
struct ld_prefixes;
bool ld_model_path_parse(ld_span text, const struct ld_prefixes *prefixes, ld_arena *arena,
                         ld_model_path *path, ld_error *error);
