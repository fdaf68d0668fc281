#include "index/forms.h"

#include "index/analysis_parts.h"
#include "index/identifiers.h"

#include <stdlib.h>

void form_put_language(const language_rules *of, ld_span word, ld_buf *out) {
    ld_buf_put_byte(out, FORM_OF_LANGUAGE);
    ld_buf_put_span(out, word);
    ld_buf_put_byte(out, ':');
    ld_buf_put_span(out, language_code(of));
}

const language_rules *form_language(ld_span form) {
    return form.size > strlen("~:de") ? language_of(ld_span_from(form, form.size - 2)) : NULL;
}

/* What stands for a letter on a keyboard that lacks it, or NULL if that is just its folded form. */
static const char *transcription_of(int32_t letter) {
    switch (letter) {
    case L'ä':
        return "ae";
    case L'ö':
    case L'ø':
        return "oe";
    case L'ü':
        return "ue";
    case L'å':
        return "aa";
    case L'đ':
        return "dj";
    default:
        return NULL;
    }
}

/* The two spellings run side by side, since a letter folds to one other, or a ligature to two. */
static bool put_transcribed(ld_span folded, ld_span spelling, ld_buf *out) {
    bool has_any = false;
    size_t from = 0;
    for (size_t at = 0; at < spelling.size && from < folded.size;) {
        int32_t letter = 0;
        at += analysis_decode(spelling, at, &letter);
        if (g_unichar_ismark((gunichar)letter))
            continue;
        if ((uint8_t)folded.data[from] >= 0x80)
            return false;
        const char *pair = transcription_of(letter);
        size_t size =
            MIN(letter == L'æ' || letter == L'œ' || letter == L'þ' ? 2 : 1, folded.size - from);
        ld_buf_put_span(out, pair ? ld_span_of(pair) : (ld_span){folded.data + from, size});
        from += size;
        has_any |= pair != NULL;
    }
    return has_any;
}

bool form_put_spelling(ld_span folded, ld_span spelling, ld_buf *out) {
    ld_buf_put_byte(out, FORM_OF_SPELLING);
    size_t start = out->size;
    if (put_transcribed(folded, spelling, out))
        return true;
    out->size = start;
    ld_buf_put_span(out, spelling);
    return false;
}

typedef struct {
    analysis_words split;
    ld_buf stem;
} stem_room;

static void free_stem_room(void *room) {
    analysis_words_free(&((stem_room *)room)->split);
    ld_buf_free(&((stem_room *)room)->stem);
    g_free(room);
}

ld_span form_stem(ld_span form) {
    static GPrivate key = G_PRIVATE_INIT(free_stem_room);
    const language_rules *of = form.data[0] == FORM_OF_LANGUAGE ? form_language(form) : NULL;
    if (!of || !of->stemmer)
        return form;
    stem_room *room = g_private_get(&key);
    if (!room)
        g_private_set(&key, room = g_new0(stem_room, 1));
    /* A stemmer needs the accents of an ending, but a stem must be found without its own. */
    analysis_split(language_stem(of, form_word(form)), &room->split);
    if (room->split.count != 1)
        return form;
    room->stem.size = 0;
    form_put_language(of, analysis_word_text(&room->split, 0), &room->stem);
    return ld_buf_span(&room->stem);
}

/* Forms are added after the words, and sorted in among them at the end. */

static void begin_form(analysis_words *words, size_t beside) {
    analysis_reserve(words, 1);
    /* The words that are copied from lie in the same buffer, which therefore must not move. */
    ld_buf_reserve(&words->text, FORM_MAX_BYTES + 4 + ANALYSIS_PADDING);
    const analysis_word *word = &words->words[beside];
    words->words[words->count] = (analysis_word){.offset = (uint32_t)words->text.size,
                                                 .position = word->position,
                                                 .start = word->start,
                                                 .end = word->end,
                                                 .is_extra = true};
}

static analysis_word *end_form(analysis_words *words) {
    analysis_word *form = &words->words[words->count++];
    form->size = (uint16_t)(words->text.size - form->offset);
    return form;
}

static bool is_hangul(ld_span word) {
    return (uint8_t)word.data[0] >= 0xEA && (uint8_t)word.data[0] <= 0xED;
}

G_GNUC_NO_INLINE static void add_word_forms(analysis_words *words, size_t index,
                                            const language_rules *of) {
    /* Only Korean is written in its script, so it needs no tag. */
    if (is_hangul(analysis_word_text(words, index)))
        of = language_of(LD_SPAN("ko"));
    bool is_latin = (uint8_t)analysis_word_text(words, index).data[0] < 0x80;
    bool has_language = of && language_writes(of, analysis_word_text(words, index));
    if (words->words[index].spelling_size) {
        begin_form(words, index);
        form_put_spelling(analysis_word_text(words, index), analysis_word_spelling(words, index),
                          &words->text);
        end_form(words);
    }
    if (!has_language)
        return;
    begin_form(words, index);
    ld_span folded = analysis_word_text(words, index);
    bool keeps_accents = of->stemmer && !(of->traits & LANGUAGE_COMPOUNDS) && is_latin;
    form_put_language(of, keeps_accents ? analysis_word_spelling(words, index) : folded,
                      &words->text);
    end_form(words);
}

typedef struct {
    analysis_words *words;
    size_t count; /* without the forms */
    size_t at;
    ld_span literal; /* empty for an IRI */
} identifier_site;

static void add_identifier(void *context, ld_span key, ld_span written) {
    identifier_site *site = context;
    analysis_words *words = site->words;
    uint32_t start = site->literal.size ? (uint32_t)(written.data - site->literal.data) : 0;
    if (start < words->words[site->at].start)
        site->at = 0;
    while (site->at + 1 < site->count && words->words[site->at].end <= start)
        site->at++;
    begin_form(words, site->at);
    ld_buf_put_span(&words->text, key);
    analysis_word *form = end_form(words);
    if (site->literal.size)
        form->end = MAX(form->end, start + (uint32_t)written.size);
}

static int compare_places(const void *first, const void *second) {
    const analysis_word *a = first, *b = second;
    return a->position != b->position ? (a->position > b->position) - (a->position < b->position)
                                      : (a->offset > b->offset) - (a->offset < b->offset);
}

/* Merges from the back, out of a copy of the forms that lies beyond them. */
G_GNUC_NO_INLINE static void sort_forms_in(analysis_words *words, size_t word_count) {
    size_t left = words->count - word_count;
    analysis_reserve(words, left);
    analysis_word *all = words->words, *forms = all + words->count;
    memcpy(forms, all + word_count, left * sizeof *forms);
    if (left > 1)
        qsort(forms, left, sizeof *forms, compare_places);
    for (size_t to = words->count; left;) {
        bool takes_word = word_count && all[word_count - 1].position > forms[left - 1].position;
        all[--to] = takes_word ? all[--word_count] : forms[--left];
    }
}

void forms_add(const ld_term *term, analysis_words *words) {
    size_t count = words->count;
    bool is_tagged =
        term->tag.size && term->tag.data[0] == '@' && !ld_span_equal(term->tag, LD_SPAN("@en"));
    const language_rules *of = is_tagged ? language_of(ld_tag_language(term->tag)) : NULL;
    of = of == language_english ? NULL : of;
    for (size_t i = 0; (of || words->is_wide) && i < count; i++)
        add_word_forms(words, i, of);
    /* An IRI's words are only those of its last part. */
    if (count && (words->has_digits || !term->is_literal)) {
        identifier_site site = {words, count, 0, term->is_literal ? term->text : LD_SPAN("")};
        identifiers_each(term, words->has_digits, add_identifier, &site);
    }
    if (words->count > count)
        sort_forms_in(words, count);
}

/* A part of a word in Latin letters has a vowel. */
static bool is_sayable(ld_span letters) {
    for (size_t i = 0; i < letters.size; i++)
        if (strchr("aeiouy", letters.data[i]) || (uint8_t)letters.data[i] >= 0x80)
            return true;
    return false;
}

static void visit_part(const language_rules *of, ld_span word, size_t cut, part_visitor *visit,
                       void *context) {
    char entry[FORM_MAX_BYTES];
    char *at = mempcpy(stpcpy(entry, PART_MARK), word.data + cut, word.size - cut);
    at = mempcpy(stpcpy(at, " "), word.data, cut);
    at = mempcpy(stpcpy(at, " "), of->codes, 2);
    visit(context, (ld_span){entry, (size_t)(at - entry)});
}

void form_each_part(ld_span form, part_visitor *visit, void *context) {
    const language_rules *of = form.data[0] == FORM_OF_LANGUAGE ? form_language(form) : NULL;
    bool compounds = of && of->traits & LANGUAGE_COMPOUNDS;
    if (!compounds && (!of || of->stemmer))
        return;
    ld_span word = form_word(form);
    /* In bytes: Öl and Tür, or two Korean syllables. */
    size_t least_head = of->script == USCRIPT_HANGUL ? 6 : 2, least_tail = MAX(least_head, 3);
    if (word.size <= least_tail + 1)
        return;
    visit_part(of, word, 0, visit, context);
    for (size_t cut = least_head; compounds && cut + least_tail <= word.size; cut++)
        if (U8_IS_SINGLE(word.data[cut]) || U8_IS_LEAD(word.data[cut]))
            if (is_sayable((ld_span){word.data, cut}) && is_sayable(ld_span_from(word, cut)))
                visit_part(of, word, cut, visit, context);
}

bool word_part_read(ld_span entry, word_part *part) {
    entry = ld_span_from(entry, strlen(PART_MARK));
    const char *space = memchr(entry.data, ' ', entry.size);
    size_t tail = space ? (size_t)(space - entry.data) : entry.size;
    if (entry.size < tail + strlen("  de"))
        return false;
    *part = (word_part){{entry.data, tail},
                        {space + 1, entry.size - tail - strlen("  de")},
                        language_of(ld_span_from(entry, entry.size - 2))};
    return part->language != NULL;
}
