#include "query/lexicon/lexicon.h"

#include "base/budget.h"
#include "base/table.h"

typedef struct {
    const word_meaning *in[LEXICON_LANGUAGES];
} lexicon_entry;

static void add_words(ld_table *entries, const word_meaning *meaning, lexicon_language language) {
    g_auto(GStrv) phrases = g_strsplit(meaning->words[language], " ", -1);
    for (char **phrase = phrases; *phrase; phrase++) {
        lexicon_entry *entry = ld_table_add(entries, ld_span_of(g_strdelimit(*phrase, "_", ' ')));
        entry->in[language] = meaning;
    }
}

static const lexicon_entry *entry_of(ld_span phrase) {
    static ld_table entries;
    static gsize is_made;
    if (g_once_init_enter(&is_made)) {
        /* It outlives the request that needs it first, which must not pay for it. */
        ld_budget *request = ld_budget_enter(NULL);
        entries = LD_TABLE_OF(lexicon_entry);
        for (size_t i = 0; i < lexicon_meaning_count; i++)
            for (lexicon_language language = 0; language < LEXICON_LANGUAGES; language++)
                if (lexicon_meanings[i].words[language])
                    add_words(&entries, &lexicon_meanings[i], language);
        ld_budget_enter(request);
        g_once_init_leave(&is_made, 1);
    }
    return ld_table_find(&entries, phrase);
}

const word_meaning *lexicon_find(lexicon_language language, ld_span phrase) {
    const lexicon_entry *entry = entry_of(phrase);
    return entry ? entry->in[language] : NULL;
}

const char *lexicon_language_tag(ld_span folded) {
    for (size_t i = 0; lexicon_language_tags[i][0]; i++)
        if (ld_span_equal(folded, ld_span_of(lexicon_language_tags[i][0])))
            return lexicon_language_tags[i][1];
    return NULL;
}

bool lexicon_has(ld_span word) {
    return entry_of(word) != NULL;
}
