/* Short names for namespaces: the common ones, and those that the settings add. */
#pragma once

#include "base/buf.h"
#include "base/settings.h"

typedef struct {
    ld_span name; /* without the colon */
    ld_span iri;
} ld_prefix;

/* Never changes once made, so threads can share it. */
typedef struct ld_prefixes ld_prefixes;

/* `settings` may be NULL. LD_USAGE if [query] prefixes is malformed. */
ld_prefixes *ld_prefixes_new(const ld_settings *settings, ld_error *error);
/* A copy, which borrows their text, to add to before it is shared. An added prefix is borrowed too,
 * and yields to an earlier one of its name. */
ld_prefixes *ld_prefixes_copy(const ld_prefixes *prefixes);
void ld_prefixes_add(ld_prefixes *prefixes, ld_prefix prefix);
void ld_prefixes_free(ld_prefixes *prefixes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ld_prefixes, ld_prefixes_free)

/* Those of the settings come first. Below, NULL prefixes mean the built-in ones alone. */
const ld_prefix *ld_prefixes_list(const ld_prefixes *prefixes, size_t *count);
/* Each gives NULL if there is none. An IRI's prefix is the one with the longest namespace. */
const ld_prefix *ld_prefix_named(const ld_prefixes *prefixes, ld_span name);
const ld_prefix *ld_prefix_of(const ld_prefixes *prefixes, ld_span iri);

/* Appends the IRI that `dbo:Person` or `<http://…>` stands for. False for any other text. */
bool ld_prefixes_expand(const ld_prefixes *prefixes, ld_span text, ld_buf *out);
/* Appends `dbo:Person`, or else the IRI in angle brackets, as a query would name it. */
void ld_prefixes_shorten(const ld_prefixes *prefixes, ld_span iri, ld_buf *out);
