/* Folding and splitting of text that is not ASCII. */
#include "index/analysis_parts.h"

#include <utf8proc.h>

enum {
    MAX_DECOMPOSITION = 32
};

typedef struct {
    int32_t character;
    uint32_t start, end;
} letter;

/* The word being read. Of a paired run it holds only the last characters. */
typedef struct {
    analysis_words *words;
    letter letters[ANALYSIS_MAX_WORD_BYTES];
    size_t count;
    bool paired;
    bool has_pairs;
    bool drops_marks;
} folder;

size_t analysis_decode(ld_span text, size_t at, int32_t *character) {
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.data + at,
                                             (utf8proc_ssize_t)(text.size - at), character);
    if (size > 0)
        return (size_t)size;
    *character = 0xFFFD;
    return 1;
}

static bool within(int32_t character, int32_t first, int32_t last) {
    return character >= first && character <= last;
}

static bool is_ideograph(int32_t c) {
    return within(c, 0x3400, 0x9FFF) || within(c, 0xF900, 0xFAFF) || within(c, 0x20000, 0x323AF);
}

/* Thai, Lao, Burmese, Khmer, kana and ideographs. */
static bool is_written_unspaced(int32_t c) {
    return c >= 0xE00 &&
           (c <= 0xEFF || within(c, 0x1000, 0x109F) || within(c, 0x1780, 0x17FF) ||
            within(c, 0x3005, 0x30FF) || within(c, 0x31F0, 0x31FF) || is_ideograph(c));
}

static bool is_latin_or_greek(int32_t c) {
    return c < 0x400 || within(c, 0x1D00, 0x1FFF) || within(c, 0x2C60, 0x2C7F) ||
           within(c, 0xA720, 0xA7FF);
}

/* Letters whose stroke or ligature Unicode does not decompose. */
static const char *plain_spelling(int32_t character) {
    static const struct {
        int32_t character;
        const char *plain;
    } letters[] = {{0xE6, "ae"}, {0xF0, "d"},  {0xF8, "o"},  {0xFE, "th"},  {0x111, "d"},
                   {0x127, "h"}, {0x131, "i"}, {0x142, "l"}, {0x153, "oe"}, {0x167, "t"}};
    for (size_t i = 0; within(character, 0xE6, 0x167) && i < G_N_ELEMENTS(letters); i++)
        if (letters[i].character == character)
            return letters[i].plain;
    return NULL;
}

static void emit(folder *self, size_t first, size_t count, bool is_extra) {
    analysis_words *words = self->words;
    char *to = ld_buf_reserve(&words->text, ANALYSIS_MAX_WORD_BYTES + 4 + ANALYSIS_PADDING);
    size_t size = 0;
    for (size_t i = first; i < first + count; i++) {
        size_t more =
            (size_t)utf8proc_encode_char(self->letters[i].character, (utf8proc_uint8_t *)to + size);
        if (size + more > ANALYSIS_MAX_WORD_BYTES)
            break;
        size += more;
    }
    analysis_reserve(words, 1);
    words->words[words->count++] =
        (analysis_word){.offset = (uint32_t)words->text.size,
                        .size = (uint32_t)size,
                        .position = is_extra ? words->positions - 1 : words->positions++,
                        .start = self->letters[first].start,
                        .end = self->letters[first + count - 1].end,
                        .is_extra = is_extra,
                        .is_paired = self->paired};
    words->text.size += size;
}

/* An ideograph is often a word by itself, so it is listed alone too. */
static void emit_pair(folder *self) {
    emit(self, 0, 2, false);
    if (is_ideograph(self->letters[0].character))
        emit(self, 0, 1, true);
    self->letters[0] = self->letters[1];
    self->count = 1;
    self->has_pairs = true;
}

static void end_word(folder *self) {
    if (self->paired && self->count == 2)
        emit_pair(self);
    if (self->count && (!self->has_pairs || is_ideograph(self->letters[0].character)))
        emit(self, 0, self->count, self->has_pairs);
    self->count = 0;
    self->paired = self->has_pairs = false;
}

static void append(folder *self, letter next) {
    if (self->paired && self->count == 2)
        emit_pair(self);
    if (self->count == G_N_ELEMENTS(self->letters)) {
        self->letters[self->count - 1].end = next.end;
        return;
    }
    self->letters[self->count++] = next;
}

static bool compose_with_last(folder *self, letter next) {
    letter *last = &self->letters[self->count - 1];
    int32_t pair[] = {last->character, next.character};
    if (utf8proc_normalize_utf32(pair, 2, UTF8PROC_COMPOSE | UTF8PROC_STABLE) != 1)
        return false;
    *last = (letter){pair[0], last->start, next.end};
    return true;
}

/* Marks may be typed in any order; the canonical one is by combining class. */
static void order_marks(folder *self) {
    for (size_t i = self->count - 1; i > 0; i--) {
        int32_t mark = self->letters[i].character;
        int32_t previous = self->letters[i - 1].character;
        int order = utf8proc_get_property(mark)->combining_class;
        if (!order || utf8proc_get_property(previous)->combining_class <= order)
            return;
        self->letters[i].character = previous;
        self->letters[i - 1].character = mark;
    }
}

static void add_mark(folder *self, letter mark) {
    if (!self->count)
        return;
    if (self->drops_marks) {
        self->letters[self->count - 1].end = mark.end;
    } else if (!compose_with_last(self, mark)) {
        append(self, mark);
        order_marks(self);
    }
}

static void add_letter(folder *self, letter next) {
    bool paired = is_written_unspaced(next.character);
    if (paired != self->paired)
        end_word(self);
    self->paired = paired;
    self->drops_marks = is_latin_or_greek(next.character);
    bool is_jamo = within(next.character, 0x1100, 0x11FF);
    if (is_jamo && self->count && compose_with_last(self, next))
        return;
    const char *plain = plain_spelling(next.character);
    if (!plain)
        append(self, next);
    for (; plain && *plain; plain++)
        append(self, (letter){*plain, next.start, next.end});
}

static void add_folded(folder *self, letter next) {
    utf8proc_category_t category = utf8proc_category(next.character);
    /* These modifier letters are typed as apostrophes. */
    bool is_apostrophe = within(next.character, 0x2B9, 0x2BF);
    if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME)
        add_mark(self, next);
    else if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO && !is_apostrophe)
        add_letter(self, next);
    else
        end_word(self);
}

static void add_character(folder *self, letter next) {
    int32_t pieces[MAX_DECOMPOSITION];
    int state = 0;
    /* Were symbols decomposed, a trade mark sign would join the word before it. */
    bool is_symbol = utf8proc_category(next.character) == UTF8PROC_CATEGORY_SO;
    if (is_symbol || next.character == 0x200B) {
        end_word(self);
        return;
    }
    utf8proc_ssize_t count = utf8proc_decompose_char(
        next.character, pieces, MAX_DECOMPOSITION,
        UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, &state);
    for (utf8proc_ssize_t i = 0; i < count && i < MAX_DECOMPOSITION; i++)
        add_folded(self, (letter){pieces[i], next.start, next.end});
}

void analysis_add_unicode(ld_span text, uint32_t start, uint32_t end, analysis_words *words) {
    folder self;
    self.words = words;
    self.count = 0;
    self.paired = self.has_pairs = self.drops_marks = false;
    text.size = end;
    for (uint32_t at = start; at < end;) {
        letter next = {(uint8_t)text.data[at], at, at + 1};
        if (next.character < 0x80) {
            next.character |= 0x20; /* the run's ASCII is only letters and digits */
            add_letter(&self, next);
        } else {
            next.end = at + (uint32_t)analysis_decode(text, at, &next.character);
            add_character(&self, next);
        }
        at = next.end;
    }
    end_word(&self);
}
