/* Text to words, the same way for rows and for queries.
 *
 * A word is folded: NFKC, lower case, and no accents or ligatures on Latin and Greek letters.
 * Chinese, Japanese and Thai runs become overlapping pairs of characters. */
#pragma once

#include "base/buf.h"

/* A longer word is cut here, at a character's end. */
enum {
    ANALYSIS_MAX_WORD_BYTES = 64
};

typedef struct {
    uint32_t offset; /* of the folded word, in analysis_words.text */
    uint32_t size;
    uint32_t position; /* counts words from 0 */
    uint32_t start;    /* the bytes of the input that it came from; unset for an IRI */
    uint32_t end;
    bool is_extra; /* another way to find the words at and after this position: an unsplit run */
} analysis_word;

/* Start it as {0}, and reuse it. At least 16 bytes can be read past each word. */
typedef struct {
    analysis_word *words; /* positions never fall */
    size_t count;
    uint32_t positions; /* one more than the last position */
    ld_buf text;
    size_t capacity;
} analysis_words;

void analysis_words_free(analysis_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(analysis_words, analysis_words_free)

static inline ld_span analysis_word_text(const analysis_words *words, size_t index) {
    return (ld_span){words->text.data + words->words[index].offset, words->words[index].size};
}

/* Each replaces the contents of `words`. A blank node has no words. */
void analysis_split(ld_span text, analysis_words *words);
void analysis_split_iri(ld_span iri, analysis_words *words);

/* The stem of a folded word, which lasts until this thread's next call. */
ld_span analysis_stem(ld_span word);

/* Appends an IRI's words as a label for people: "Paul McCartney", "floor count". */
void analysis_iri_label(ld_span iri, ld_buf *out);

/* Appends the key of a whole name: its folded words with a space between, then a NUL, then, if
 * folding removed any accent, the name's lower-case spelling. `words` is `name`, split; for an
 * IRI's words, `name` is empty. */
void analysis_name_key(ld_span name, const analysis_words *words, ld_buf *out);
