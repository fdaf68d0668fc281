/* Dates as catalogues write them: EDTF levels 0 and 1, qualifiers, decades, centuries, month names,
 * numeric forms that have one reading, and intervals of all those. */
#include "base/text.h"
#include "index/values.h"

enum {
    SHORTEST_BYTES = 4,
    LONGEST_BYTES = 64,
    DAY_SECONDS = 86400,
    /* Outside EDTF's own forms, a larger number is more likely an amount or a code. */
    LAST_LIKELY_YEAR = 2100,
    SPRING = 21,
    WINTER = 24,
};

/* In English, German, French, Spanish, Italian and Dutch. */
static const char *const month_names[] = {
    " january jan januar jänner janvier janv enero gennaio januari ",
    " february feb februar février févr febrero febbraio februari ",
    " march mar märz mars marzo maart ",
    " april apr avril abril aprile ",
    " may mai mayo maggio mei ",
    " june jun juni juin junio giugno ",
    " july jul juli juillet julio luglio ",
    " august aug août agosto augustus ",
    " september sep sept septembre septiembre settembre ",
    " october oct oktober okt octobre octubre ottobre ",
    " november nov novembre noviembre ",
    " december dec dezember dez décembre déc diciembre dicembre ",
};

/* Each list is in lower case and ends in NULL, and a word comes before any that it starts with. */
typedef const char *const word_list[];
static word_list ordinals = {"st", "nd", "rd", "th", "er", NULL};
static word_list foreign_ordinals = {".", "ème", "de", "e", "°", "º", NULL};
static word_list decades = {"s", "'s", "’s", "er jahre", "er", NULL};
static word_list centuries = {"century", "centuries", "cent.",  "jahrhundert", "jhdt.",  "jhd.",
                              "jh.",     "jh",        "siècle", "eeuw",        "secolo", NULL};
static word_list doubts = {"circa", "ca.",    "ca",      "c.",  "c",     "©",
                           "about", "around", "approx.", "um ", "vers ", NULL};
static word_list befores = {"before ", "not after ", "vor ", "avant ", "voor ", NULL};
static word_list afters = {"after ", "not before ", "since ", "nach ",
                           "seit ",  "après ",      "na ",    NULL};
/* The other words that may be a date's first: those of eras, intervals and unknown digits. */
static word_list other_words = {"bc",  "bce", "ad", "ce", "av", "ap",
                                "apr", "to",  "of", "xx", "uu", NULL};

static bool is_any(char byte, const char *signs) {
    return byte && strchr(signs, byte);
}

static bool take_word(ld_span *text, const char *word) {
    if (!text->size || (text->data[0] | 0x20) != (word[0] | 0x20))
        return false;
    size_t size = strlen(word);
    if (text->size < size || g_ascii_strncasecmp(text->data, word, size) != 0)
        return false;
    *text = ld_span_from(*text, size);
    return true;
}

/* It takes the spaces that follow too. */
static bool take_any(ld_span *text, word_list words) {
    for (; *words; words++)
        if (take_word(text, *words)) {
            *text = ld_span_trim(*text);
            return true;
        }
    return false;
}

/* Takes up to 12 digits, and gives how many. */
static size_t take_number(ld_span *text, int64_t *number) {
    size_t count = 0;
    for (*number = 0; count < MIN(text->size, 12) && g_ascii_isdigit(text->data[count]); count++)
        *number = *number * 10 + (text->data[count] - '0');
    *text = ld_span_from(*text, count);
    return count;
}

static bool years(int64_t first, int64_t count, value_period *period) {
    *period = (value_period){value_time_of(first, 1, 1), value_time_of(first + count, 1, 1)};
    return true;
}

static bool months(int64_t year, int64_t first, int64_t count, value_period *period) {
    int64_t next = first - 1 + count;
    *period = (value_period){value_time_of(year, (int)first, 1),
                             value_time_of(year + next / 12, (int)(next % 12) + 1, 1)};
    return true;
}

/* A day below 0 stands for the whole month. */
static bool calendar_date(int64_t year, int64_t month, int64_t day, value_period *period) {
    if (year > LAST_LIKELY_YEAR || month < 1 || month > 12 || !day)
        return false;
    months(year, month, 1, period);
    if (day < 0)
        return true;
    double first = period->first + (double)(day - 1) * DAY_SECONDS;
    bool exists = first < period->next;
    *period = (value_period){first, first + DAY_SECONDS};
    return exists;
}

/* Takes the 19th, the 19. or the 19e of a century. */
static bool take_ordinal(ld_span *text, int64_t *number) {
    size_t digits = take_number(text, number);
    return digits && digits <= 2 && *number &&
           (take_any(text, ordinals) || take_any(text, foreign_ordinals));
}

/* Reads what follows that: the word for a century, and perhaps an era. */
static bool read_century(int64_t number, ld_span text, value_period *period) {
    text = ld_span_trim(text);
    if (!take_any(&text, centuries))
        return false;
    int era = text.size ? value_era_of(text) : 1;
    return era && years(era > 0 ? number * 100 - 99 : number * -100, 100, period);
}

/* 186X and 18XX, which MARC writes 186u, and older catalogues 186-. */
static bool read_unknown_digits(ld_span text, value_period *period) {
    bool is_negative = ld_span_take(&text, LD_SPAN("-"));
    int64_t year = 0, count = 1;
    size_t digits = take_number(&text, &year);
    if (digits < 2 || !text.size || digits + text.size != 4)
        return false;
    for (size_t i = 0; i < text.size; i++, year *= 10, count *= 10)
        if (!is_any(text.data[i], "xXu-") || text.data[i] != text.data[0])
            return false;
    bool is_edtf = text.data[0] == 'X' && digits == 2;
    return (is_edtf || (year <= LAST_LIKELY_YEAR && (text.data[0] != '-' || year >= 1000))) &&
           years(is_negative ? 1 - year - count : year, count, period);
}

/* Those, and 1865-XX, 1865-04-XX, 1865-21, 1880s and 19th century. */
static bool read_rough_date(ld_span text, value_period *period) {
    int64_t year = 0, month = 0;
    ld_span rest = text;
    if (take_ordinal(&rest, &year))
        return read_century(year, rest, period);
    if (read_unknown_digits(text, period))
        return true;
    if (take_number(&text, &year) != 4)
        return false;
    rest = text;
    if (take_any(&rest, decades) && !rest.size)
        return year % 10 == 0 && year <= LAST_LIKELY_YEAR &&
               years(year, year % 100 || year >= 2000 ? 10 : 100, period);
    if (ld_span_is_word(text, "-xx") || ld_span_is_word(text, "-xx-xx"))
        return years(year, 1, period);
    if (!ld_span_take(&text, LD_SPAN("-")) || take_number(&text, &month) != 2)
        return false;
    if (!text.size && month >= SPRING && month <= WINTER && year <= LAST_LIKELY_YEAR)
        return months(year, 3 + (month - SPRING) * 3, 3, period);
    return ld_span_is_word(text, "-xx") && calendar_date(year, month, -1, period);
}

/* With points, the day comes before the month everywhere. With other signs it depends on the
 * country, so only a date that has one reading is read. */
static bool read_numeric_date(ld_span text, value_period *period) {
    int64_t first = 0, second = 0, third = 0;
    size_t first_digits = take_number(&text, &first);
    if (first_digits == strlen("16380101") && !text.size)
        return calendar_date(first / 10000, first / 100 % 100, first % 100, period);
    if (!first_digits || !text.size || !is_any(text.data[0], "/.-"))
        return false;
    ld_span sign = {text.data, 1};
    text = ld_span_from(text, 1);
    size_t second_digits = take_number(&text, &second);
    if (!text.size)
        return sign.data[0] == '/' && first_digits == 2 && second_digits == 4 &&
               calendar_date(second, first, -1, period);
    size_t third_digits = ld_span_take(&text, sign) ? take_number(&text, &third) : 0;
    if (text.size || second_digits > 2)
        return false;
    if (first_digits == 4)
        return third_digits <= 2 && calendar_date(first, second, third, period);
    if (first_digits > 2 || third_digits != 4)
        return false;
    if (sign.data[0] == '.' || first > 12 || first == second)
        return calendar_date(third, second, first, period);
    return second > 12 && calendar_date(third, first, second, period);
}

static void skip_separators(ld_span *text) {
    while (text->size && is_any(text->data[0], " .,-"))
        *text = ld_span_from(*text, 1);
    if (!take_word(text, "of "))
        take_word(text, "de ");
}

/* 0 if it is no month's name. */
static int take_month(ld_span *text) {
    char word[LONGEST_BYTES + 3] = " ";
    size_t size = 0;
    for (; size < text->size && (g_ascii_isalpha(text->data[size]) || text->data[size] & 0x80);
         size++)
        word[size + 1] = g_ascii_tolower(text->data[size]);
    word[size + 1] = ' ';
    *text = ld_span_from(*text, size);
    for (int month = 0; size >= 3 && month < 12; month++)
        if (strstr(month_names[month], word))
            return month + 1;
    return 0;
}

/* 12 May 1958, May 12th, 1958 and May 1958. */
static bool read_named_date(ld_span text, value_period *period) {
    int64_t day = -1, year = 0;
    size_t year_at = text.size;
    while (year_at && g_ascii_isdigit(text.data[year_at - 1]))
        year_at--;
    ld_span last = ld_span_from(text, year_at);
    if (take_number(&last, &year) != 4)
        return false;
    text.size = year_at;
    int month = 0;
    while (text.size) {
        bool is_day = g_ascii_isdigit(text.data[0]);
        if (is_day ? day >= 0 || take_number(&text, &day) > 2
                   : month || !(month = take_month(&text)))
            return false;
        if (is_day)
            take_any(&text, ordinals);
        skip_separators(&text);
    }
    return calendar_date(year, month, day, period);
}

/* A c before a digit may also be for copyright, which comes to the same. */
static void take_circa(ld_span *text) {
    if (text->size && !g_ascii_isdigit(text->data[0]))
        take_any(text, doubts);
}

static bool is_likely(value_period period) {
    return period.first <= value_time_of(LAST_LIKELY_YEAR, 1, 1);
}

/* Doubt does not widen a date: how far "circa" reaches is not for us to guess. */
static bool read_date(ld_span text, value_period *period) {
    text = ld_span_trim(text);
    while (text.size && is_any(text.data[text.size - 1], "?~% "))
        text.size--;
    int64_t year = 0;
    ld_span rest = text;
    if (ld_span_take(&rest, LD_SPAN("Y"))) {
        bool is_negative = ld_span_take(&rest, LD_SPAN("-"));
        return take_number(&rest, &year) > 4 && !rest.size &&
               years(is_negative ? -year : year, 1, period);
    }
    take_circa(&text);
    rest = text;
    ld_span_take(&rest, LD_SPAN("-"));
    bool is_year = take_number(&rest, &year) == 4 && !rest.size;
    if (value_parse_period(text, is_year, period))
        return is_likely(*period);
    return read_rough_date(text, period) || read_numeric_date(text, period) ||
           read_named_date(text, period);
}

/* The ends of 1861-63, 300-250 BC and 18th-19th century, of which one leans on the other. */
static bool read_short_ends(ld_span left, ld_span right, value_period *from, value_period *to) {
    int64_t first = 0, last = 0;
    take_circa(&left);
    ld_span own = left, other = right;
    if (take_ordinal(&own, &first) && !own.size)
        return take_ordinal(&other, &last) && read_century(first, other, from) &&
               read_century(last, other, to);
    size_t first_digits = take_number(&left, &first);
    if (!first_digits || left.size)
        return false;
    if (right.size > 2 && g_ascii_isdigit(right.data[0]) && read_date(right, to) &&
        to->first < value_time_of(0, 1, 1))
        return years(-first, 1, from);
    return first_digits == 4 && first <= LAST_LIKELY_YEAR && take_number(&right, &last) == 2 &&
           !right.size && last > 12 && years(first, 1, from) &&
           years(first - first % 100 + last, 1, to);
}

/* "Before 1900" may well mean early in that year, so the date itself is included. */
static bool read_open_span(ld_span text, value_span *span) {
    value_period period;
    bool opens = take_any(&text, befores);
    bool stays = !opens && take_any(&text, afters);
    if (!opens && !stays)
        stays = text.size == strlen("1995-") && text.data[--text.size] == '-';
    if (!(opens || stays) || !read_date(text, &period))
        return false;
    *span = (value_span){opens ? -VALUE_OPEN_END : period.first,
                         stays ? VALUE_OPEN_END : period.next, period.first};
    return true;
}

/* In EDTF, two points are an open end, and nothing is an unknown one. */
static bool read_ends(ld_span left, ld_span right, bool is_edtf, value_span *span) {
    value_period from, to;
    bool opens = ld_span_equal(left, LD_SPAN("..")), stays = ld_span_equal(right, LD_SPAN(".."));
    if (is_edtf && (opens || !left.size))
        left = right;
    else if (is_edtf && (stays || !right.size))
        right = left;
    if (!(read_date(left, &from) && read_date(right, &to)) &&
        !read_short_ends(left, right, &from, &to))
        return false;
    *span = (value_span){opens ? -VALUE_OPEN_END : from.first, stays ? VALUE_OPEN_END : to.next,
                         from.first};
    return from.first < to.next;
}

static bool read_interval(ld_span text, value_span *span) {
    for (size_t at = 0; at < text.size; at++) {
        ld_span rest = ld_span_from(text, at);
        if ((ld_span_take(&rest, LD_SPAN("/")) || ld_span_take(&rest, LD_SPAN("-")) ||
             ld_span_take(&rest, LD_SPAN("–")) || ld_span_take(&rest, LD_SPAN("—")) ||
             ld_span_take(&rest, LD_SPAN(" to "))) &&
            read_ends(ld_span_trim((ld_span){text.data, at}), ld_span_trim(rest),
                      text.data[at] == '/', span))
            return true;
    }
    return false;
}

/* ---- Refusing. A load asks of every short literal, so other text must be told apart fast. ---- */

static inline bool is_letter(char byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

/* Its first three letters as a number. */
static inline unsigned word_start(ld_span text) {
    unsigned number = 0;
    for (size_t i = 0; i < MIN(text.size, 3) && is_letter(text.data[i]); i++)
        number = number << 5 | (text.data[i] & 31);
    return number;
}

static bool known_starts[1 << 15];

__attribute__((constructor)) static void list_known_starts(void) {
    const char *const *lists[] = {ordinals, foreign_ordinals, decades, centuries,
                                  doubts,   befores,          afters,  other_words};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            known_starts[word_start(ld_span_of(*word))] = true;
    for (size_t i = 0; i < G_N_ELEMENTS(month_names); i++)
        for (const char *space = month_names[i]; space[1]; space = strchr(space + 1, ' '))
            known_starts[word_start(ld_span_of(space + 1))] = true;
}

static bool has_digit(ld_span text) {
    for (size_t i = text.size; i--;)
        if ((unsigned)(text.data[i] - '0') < 10)
            return true;
    return false;
}

/* With any time. */
static inline bool is_plain_day(ld_span text) {
    if (text.size < 10 || text.data[4] != '-' || text.data[7] != '-' || text.data[9] > '9')
        return false;
    return text.size == 10 || (text.data[10] == 'T' && g_ascii_isalnum(text.data[text.size - 1]) &&
                               text.size <= strlen("1958-08-16T00:00:00.000+00:00") &&
                               !memchr(text.data, '/', text.size));
}

/* Its first word must start as one of a date's does, unless that is a single letter. With no word,
 * it must be more than a number or an ISO day, and have no run of digits that a date could not. */
static inline bool may_be_span(ld_span text) {
    if (text.size < SHORTEST_BYTES || text.size > LONGEST_BYTES || is_plain_day(text))
        return false;
    if (text.size == strlen("16380101/16381231") && text.data[8] == '/')
        return true;
    size_t run = 0, signs = 0;
    bool has_triple = false;
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if ((unsigned)(byte - '0') < 10) {
            if (++run > 4)
                return false;
        } else if (is_letter(byte)) {
            unsigned start = word_start(ld_span_from(text, at));
            return (start < 32 || known_starts[start]) && has_digit(text);
        } else {
            has_triple |= run == 3 && at + 1 < text.size && g_ascii_isdigit(text.data[at + 1]);
            signs += byte == '.' ? 1 : at || byte != '-' ? 2 : 0;
            run = 0;
        }
    }
    return signs > 1 && !has_triple;
}

static bool read_span(ld_span text, value_span *span) {
    text = ld_span_trim(text);
    if (!text.size)
        return false;
    if (text.data[0] == '[' && text.data[text.size - 1] == ']')
        text = (ld_span){text.data + 1, text.size - 2};
    value_period period;
    if (!read_date(text, &period))
        return read_open_span(text, span) || read_interval(text, span);
    *span = (value_span){period.first, period.next, period.first};
    return true;
}

/* A museum may date a bronze twice in one literal: when it was modelled, and when cast. */
G_GNUC_NO_INLINE static bool read_spans(ld_span text, value_span *span) {
    text = ld_span_trim(text);
    size_t size = 0;
    while (size < text.size && !is_any(text.data[size], "\n;"))
        size++;
    if (!read_span((ld_span){text.data, size}, span))
        return false;
    value_span others = *span;
    if (size < text.size && !read_spans(ld_span_from(text, size + 1), &others))
        return false;
    *span = (value_span){MIN(span->first, others.first), MAX(span->next, others.next),
                         MIN(span->point, others.point)};
    return true;
}

bool value_parse_span(ld_span text, value_span *span) {
    return may_be_span(text) && read_spans(text, span);
}
