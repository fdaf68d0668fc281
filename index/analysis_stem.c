/* English stems, from Snowball. */
#include "index/analysis.h"

#include <libstemmer.h>

static void free_stemmer(void *stemmer) {
    sb_stemmer_delete(stemmer);
}

static struct sb_stemmer *thread_stemmer(void) {
    static GPrivate key = G_PRIVATE_INIT(free_stemmer);
    struct sb_stemmer *stemmer = g_private_get(&key);
    if (!stemmer) {
        stemmer = sb_stemmer_new("english", NULL);
        g_private_set(&key, stemmer);
    }
    return stemmer;
}

ld_span analysis_stem(ld_span word) {
    if (word.size < 3 || !g_ascii_islower(word.data[word.size - 1]))
        return word;
    struct sb_stemmer *stemmer = thread_stemmer();
    const sb_symbol *stem = sb_stemmer_stem(stemmer, (const sb_symbol *)word.data, (int)word.size);
    if (!stem)
        g_error("out of memory");
    return (ld_span){(const char *)stem, (size_t)sb_stemmer_length(stemmer)};
}

static ld_span without_ending(ld_span word) {
    static const char *const endings[] = {"yings", "ying", "ings", "ing", "ies", "ied",
                                          "es",    "ed",   "ie",   "s",   "e",   "y"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        ld_span ending = ld_span_of(endings[i]);
        if (word.size > ending.size + 1 && ld_span_ends(word, ending))
            return (ld_span){word.data, word.size - ending.size};
    }
    return word;
}

bool analysis_same_word(ld_span word, ld_span other) {
    if (ld_span_equal(word, other))
        return true;
    ld_span base = without_ending(word);
    ld_span other_base = without_ending(other);
    if (!ld_span_starts(other, base) && !ld_span_starts(word, other_base))
        return false;
    /* One letter may be doubled or be taken for an ending: starring and star, buses and bus. */
    ld_span longer = base.size > other_base.size ? base : other_base;
    size_t extra = longer.size - MIN(base.size, other_base.size);
    if (extra > 1 || (extra && !strchr("sey", longer.data[longer.size - 1]) &&
                      longer.data[longer.size - 1] != longer.data[longer.size - 2]))
        return false;
    char stem[ANALYSIS_MAX_WORD_BYTES];
    ld_span first = analysis_stem(word);
    first.size = MIN(first.size, sizeof stem);
    memcpy(stem, first.data, first.size);
    return ld_span_equal((ld_span){stem, first.size}, analysis_stem(other));
}
