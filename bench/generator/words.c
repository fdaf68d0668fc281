#include "bench/generator/words.h"

enum {
    CORE_WORDS = 30000
};
/* Beyond the core vocabulary frequency falls faster, which gives Heaps' law of distinct words. */
#define RARE_SHARE 0.09
#define RARE_EXPONENT (-1 / 0.7)
#define LAST_RANK 2.5e8

static const char english[] =
    "the of and in a is was to by for as on with from at it an he that his which also has are "
    "born first or its she who known were their been one after new her american two be had "
    "united located county district states world school city film national album played "
    "between most other during state village south north university released family since "
    "former where population under part time three team british season league series name "
    "species band music river west east year english football station when about based "
    "member called company built area town house war century region written best into over "
    "people second province club game work found career early song group near many later "
    "park church international named government french german served several through college "
    "island high directed party public small local produced television book large building "
    "founded road life published home death award water mountain novel radio singer king "
    "army railway black history white lake battle president";

static const char *const onsets[] = {"b", "c", "d", "f", "g", "h", "k",  "l",  "m",  "n",
                                     "p", "r", "s", "t", "v", "w", "br", "ch", "st", "tr"};
static const char *const vowels[] = {"a", "e", "i", "o", "u", "ea", "ou", "ai"};
/* No ending can be read as another after further syllables, so spellings stay distinct. */
static const char *const endings[] = {"",  "",  "",   "n",  "r",   "s",    "l",    "t",
                                      "m", "s", "nt", "ck", "ted", "ring", "tion", "ty"};

enum {
    SYLLABLES = G_N_ELEMENTS(onsets) * G_N_ELEMENTS(vowels)
};

/* Copied whole, which is quicker than copying just its letters. */
typedef struct {
    char letters[15];
    uint8_t size;
} spelling;

static spelling syllables[SYLLABLES];
static spelling core[CORE_WORDS];
static zipf prose_law, phrase_law;

static void put_spelling(ld_buf *out, const spelling *word) {
    memcpy(ld_buf_reserve(out, sizeof *word), word, sizeof *word);
    out->size += word->size;
}

static void spell(spelling *word, const char *start, const char *end) {
    word->size = (uint8_t)g_snprintf(word->letters, sizeof word->letters, "%s%s", start, end);
}

static void make_up(ld_buf *out, uint64_t rank) {
    for (uint64_t rest = rank; rest; rest /= SYLLABLES)
        put_spelling(out, &syllables[rest % SYLLABLES]);
    dice random = {rank};
    ld_buf_put_text(out, endings[dice_below(&random, G_N_ELEMENTS(endings))]);
}

void words_prepare(void) {
    for (size_t i = 0; i < SYLLABLES; i++)
        spell(&syllables[i], onsets[i % G_N_ELEMENTS(onsets)], vowels[i / G_N_ELEMENTS(onsets)]);
    g_auto(GStrv) common = g_strsplit(english, " ", -1);
    size_t common_count = MIN(g_strv_length(common), WORDS_FIRST_MADE_UP);
    g_auto(ld_buf) word = {0};
    for (size_t rank = 0; rank < CORE_WORDS; rank++) {
        word.size = 0;
        make_up(&word, rank);
        spell(&core[rank], rank < common_count ? common[rank] : ld_buf_text(&word), "");
    }
    prose_law = zipf_over(CORE_WORDS, 1);
    phrase_law = zipf_over(CORE_WORDS, 40);
}

void words_put(ld_buf *out, uint64_t rank) {
    if (rank < CORE_WORDS)
        put_spelling(out, &core[rank]);
    else
        make_up(out, rank);
}

void words_put_capital(ld_buf *out, uint64_t rank) {
    size_t start = out->size;
    words_put(out, rank);
    out->data[start] -= 'a' - 'A';
}

static uint64_t draw_word(dice *random, zipf law) {
    if (dice_share(random) >= RARE_SHARE)
        return dice_rank(random, law);
    return (uint64_t)fmin(CORE_WORDS * pow(dice_share(random), RARE_EXPONENT), LAST_RANK);
}

void words_put_prose(ld_buf *out, dice *random, uint64_t count) {
    bool starts_sentence = false;
    for (uint64_t i = 0; i < count; i++) {
        ld_buf_put_byte(out, ' ');
        (starts_sentence ? words_put_capital : words_put)(out, draw_word(random, prose_law));
        uint64_t pause = dice_below(random, 16);
        starts_sentence = pause == 0 || i + 1 == count;
        if (starts_sentence || pause == 1)
            ld_buf_put_byte(out, starts_sentence ? '.' : ',');
    }
}

void words_put_phrase(ld_buf *out, dice *random, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        if (i)
            ld_buf_put_byte(out, ' ');
        words_put(out, draw_word(random, phrase_law));
    }
}

void words_put_number(ld_buf *out, uint64_t value, unsigned least_digits) {
    char digits[20];
    size_t count = 0;
    for (; value || count < least_digits; value /= 10)
        digits[sizeof digits - ++count] = (char)('0' + value % 10);
    ld_buf_put(out, digits + sizeof digits - count, count);
}
