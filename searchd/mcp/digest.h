/* A tool's answer: lines of text, of bounded size, whose facts carry marks such as [1] that a list
 * of sources at the end explains. Others' text is cut short and kept on its line, so it cannot pass
 * for another fact. The functions take parts of a route's JSON, and pass over what is absent. */
#pragma once

#include "base/prefixes.h"
#include "searchd/route.h"

enum {
    DIGEST_BYTES = 16000, /* it ends within a few lines of this */
};
/* Of an entity: enough to get past its names in every language. */
#define DIGEST_STATEMENTS 2000

typedef struct {
    http_request *request;
    const json_t *asked; /* the route's parameters */
    ld_buf *out;
    json_t *sources; /* an object of their numbers */
    size_t source_bytes;
} digest;

digest digest_begin(http_request *request, const json_t *asked, ld_buf *out);
/* Adds the list of sources. */
void digest_end(digest *self);
void digest_clear(digest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(digest, digest_clear)

/* A route's JSON, which the caller frees; or NULL. */
json_t *digest_ask(digest *self, const char *path, const json_t *parameters, ld_error *error);
/* The same for a further question, in the same store and language, without which the answer still
 * stands. It takes over the parameters. */
json_t *digest_ask_more(digest *self, const char *path, json_t *parameters);
/* A count that was asked for, in either spelling; 0 if it was not. */
size_t digest_asked_count(const digest *self, const char *name);

/* Whether loops should stop, and say what is left. */
bool digest_is_full(const digest *self);
/* For the tool's own words. */
#define digest_say(self, ...) ld_buf_printf((self)->out, __VA_ARGS__)

void digest_text(digest *self, const json_t *text, size_t most_bytes);
/* A line of `heading` and the text, if there is any. */
void digest_line(digest *self, const char *heading, const json_t *text);
/* With its prefix if that is one that queries know, and otherwise in angle brackets. */
void digest_iri(digest *self, const json_t *iri);
/* The same, with its label in brackets unless the IRI spells that. */
void digest_term(digest *self, const json_t *iri, const json_t *label);
/* An object's `label` and `iri`. */
void digest_named(digest *self, const json_t *named);
/* The labels of an array of those, in brackets. */
void digest_types(digest *self, const json_t *types);
/* The `value` of a fact, a statement or a cell: a literal in quotes, or a label and an IRI. */
void digest_value(digest *self, const json_t *holder);
/* The marks of an array of sources. */
void digest_cite(digest *self, const json_t *sources);

static inline const json_t *member(const json_t *object, const char *key) {
    return json_object_get(object, key);
}

static inline long long number_at(const json_t *object, const char *key) {
    return json_integer_value(member(object, key));
}
