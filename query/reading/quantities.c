/* Numbers and dates in words: "more than 2 million", "between 1980 and 1990", "the 3rd century". */
#include "base/text.h"
#include "query/reading/reader.h"

#include <math.h>

enum {
    FIRST_LIKELY_YEAR = 1000,
    LAST_LIKELY_YEAR = 2100,
    FIRST_SHORT_DECADE = 1920, /* "the 20s", while "the 10s" are a century later */
    MOST_RANKED = 100,
    LONGEST_DATE = 3, /* in tokens */
};

/* A number, or the years of a decade or a century. */
typedef struct {
    double low, high, coarse_unit;
    const char *names;
    bool is_date, has_unit, is_duration, is_age;
    bool is_least; /* "100+" */
} extent;

static bool read_ordinal(const token *word, double *number) {
    if (word->meaning && word->meaning->sense == SENSE_ORDINAL) {
        *number = word->meaning->amount;
        return true;
    }
    size_t digits = strspn(word->folded.data, "0123456789");
    return digits && digits <= 2 &&
           value_parse_number((ld_span){word->folded.data, digits}, number);
}

/* "The 70s" and "the seventies" are years, but people are "in their 70s". */
static bool read_short_decade(const sentence *words, size_t *at, extent *found) {
    const token *word = &words->tokens[*at];
    ld_span text = word->folded;
    bool is_in_digits = text.size == strlen("70s") && g_ascii_isdigit(text.data[0]) &&
                        ld_span_ends(text, LD_SPAN("0s"));
    if (!is_in_digits && !sentence_has_at(words, *at, SENSE_DECADE))
        return false;
    double first = is_in_digits ? 10 * g_ascii_digit_value(text.data[0]) : word->meaning->amount;
    bool is_age = *at && ld_span_is_word(word[-1].folded, "their");
    if (!is_age)
        first += first < FIRST_SHORT_DECADE % 100 ? 2000 : 1900;
    *found = (extent){first, first + 9, .is_date = !is_age, .is_age = is_age};
    (*at)++;
    return true;
}

static bool read_span_of_years(const sentence *words, size_t *at, extent *found) {
    const token *word = &words->tokens[*at];
    ld_span digits = word->folded;
    double number = 0;
    value_span years;
    if (is_range_of_years(word->text) && value_parse_span(word->text, &years)) {
        *found = (extent){(double)value_date_of(years.first).year,
                          (double)value_date_of(years.next).year - 1, .is_date = true};
        (*at)++;
        return true;
    }
    bool is_joined = ld_span_ends(word->folded, LD_SPAN(" century"));
    if ((is_joined || sentence_has_at(words, *at + 1, SENSE_CENTURY)) &&
        read_ordinal(word, &number)) {
        *found = (extent){number * 100 - 99, number * 100, .is_date = true};
        *at += is_joined ? 1 : 2;
        return true;
    }
    if (digits.size-- < strlen("100s") || !ld_span_ends(word->folded, LD_SPAN("0s")) ||
        !value_parse_number(digits, &number))
        return false;
    *found = (extent){number, number + (fmod(number, 100) == 0 && number < 2000 ? 99 : 9),
                      .is_date = true};
    (*at)++;
    return true;
}

static bool read_number(const sentence *words, size_t *at, extent *found) {
    double number = 0;
    ld_span text = words->tokens[*at].text;
    bool is_least = ld_span_ends(text, LD_SPAN("+"));
    text.size -= is_least;
    if (sentence_has_at(words, *at, SENSE_NUMBER))
        number = words->tokens[*at].meaning->amount;
    else if (!value_parse_number(text, &number))
        return false;
    *found = (extent){.is_least = is_least};
    for ((*at)++; sentence_has_at(words, *at, SENSE_UNIT); (*at)++) {
        number *= words->tokens[*at].meaning->amount;
        found->names = words->tokens[*at].meaning->names;
        found->coarse_unit = words->tokens[*at].meaning->coarse_unit;
        found->is_duration = words->tokens[*at].meaning->is_duration;
        found->has_unit = true;
    }
    found->low = found->high = number;
    return true;
}

static bool read_extent(const sentence *words, size_t *at, extent *found) {
    size_t next = *at + sentence_has_at(words, *at, SENSE_ARTICLE);
    if (next >= words->count ||
        (!read_short_decade(words, &next, found) && !read_span_of_years(words, &next, found) &&
         !read_number(words, &next, found)))
        return false;
    if (sentence_has_at(words, next, SENSE_BEFORE_ERA)) {
        *found = (extent){-found->high, -found->low, .is_date = true};
        next++;
    }
    *at = next;
    return true;
}

static bool may_be_year(extent value) {
    return value.is_date || (!value.has_unit && value.low >= FIRST_LIKELY_YEAR &&
                             value.high <= LAST_LIKELY_YEAR && value.low == floor(value.low));
}

/* The upper end after "between 1980" or "from 1980". */
static bool read_upper_end(const sentence *words, size_t *at, extent *value) {
    size_t next = *at + 1;
    extent upper;
    if (*at >= words->count || !words->tokens[*at].is_small || !read_extent(words, &next, &upper))
        return false;
    if (upper.high < 0 && value->low > 0)
        value->low = -value->high;
    upper.low = value->low;
    *value = upper;
    *at = next;
    return true;
}

/* "Born 1879" and "prints 1921" have years, but "Euro 2004" is a name. */
static bool stands_alone(const sentence *words, size_t at) {
    const token *last = &words->tokens[words->count - 1];
    if (!at)
        return !last->is_capital && token_is_plural(last);
    const token *before = &words->tokens[at - 1];
    return sentence_has_at(words, at - 1, SENSE_PROPERTY) ||
           (sentence_has_at(words, at - 1, SENSE_OR) && at > 1 && before[-1].amount) ||
           (at + 1 == words->count && !before->is_capital && token_is_plural(before));
}

/* "In May 1865" and "on 12 May 1865" are left for the clause to read. */
static size_t read_day(session *access, const sentence *words, size_t first, quantity *found) {
    if (!sentence_has_at(words, first, SENSE_IN) && !sentence_has_at(words, first, SENSE_ABOUT))
        return 0;
    for (size_t end = MIN(words->count, first + 1 + LONGEST_DATE); end > first + 2; end--) {
        ld_span text = sentence_text(access, words, first + 1, end);
        value_span span;
        if (value_parse_span(text, &span) &&
            span.next - span.first < value_time_of(1, 3, 1) - value_time_of(1, 1, 1)) {
            *found = (quantity){.day = text, .is_date = true, .may_be_date = true};
            return end;
        }
    }
    return 0;
}

/* A number with no small word before it is part of a name, as in "Apollo 11". */
static size_t read_quantity(session *access, const sentence *words, size_t first, quantity *found) {
    const word_meaning *lead = words->tokens[first].is_small ? words->tokens[first].meaning : NULL;
    size_t at = first + (lead != NULL), day_end = read_day(access, words, first, found);
    extent value;
    if (day_end || sentence_has_at(words, first, SENSE_OR) || !read_extent(words, &at, &value))
        return day_end;
    bool says_or_more = sentence_has_at(words, at, SENSE_OR) && at + 1 < words->count &&
                        ld_span_is_word(words->tokens[at + 1].folded, "more");
    *found = (quantity){.low = value.low,
                        .high = value.high,
                        .coarse_unit = value.coarse_unit,
                        .names = value.names};
    if (value.is_least || says_or_more) {
        found->sign = ">=";
        found->high = value.low;
        return at + (says_or_more ? 2 : 0);
    }
    if (lead && lead->sense == SENSE_COMPARISON) {
        bool takes_high = strcmp(lead->sign, ">") == 0 || strcmp(lead->sign, "<=") == 0;
        found->sign = lead->sign;
        found->low = found->high = takes_high ? value.high : value.low;
        found->names = lead->names ? lead->names : value.names;
        found->is_date = found->may_be_date = value.is_date || lead->dates;
        return at;
    }
    bool is_range = lead && (lead->sense == SENSE_BETWEEN || lead->sense == SENSE_IN) &&
                    read_upper_end(words, &at, &value);
    bool is_year = lead && lead->sense >= SENSE_OF && lead->sense <= SENSE_IN && may_be_year(value);
    bool is_count = lead && lead->sense == SENSE_PREPOSITION && at < words->count;
    bool is_bare = !lead && !value.is_date && may_be_year(value) && stands_alone(words, first);
    if (!is_range && !is_year && !is_count && !is_bare && !value.is_date && !value.is_age)
        return 0;
    *found = (quantity){.sign = "=",
                        .low = value.low,
                        .high = value.high,
                        .coarse_unit = value.coarse_unit,
                        .names = value.names,
                        .is_date = value.is_date,
                        .may_be_date = may_be_year(value),
                        .is_bare = is_bare};
    return at;
}

ld_span quantity_test(session *access, const quantity *self, double unit) {
    if (self->day.size)
        return session_printf(access, ":%s", self->day.data);
    return self->low == self->high
               ? session_printf(access, "%s%.15g", self->sign, self->low / unit)
               : session_printf(access, ":%.15g..%.15g", self->low / unit, self->high / unit);
}

/* "Within 10 km of" and "less than 5 miles from". */
static void join_radius(session *access, sentence *self, size_t first) {
    const word_meaning *lead = self->tokens[first].meaning;
    bool is_within = lead && (lead->sense == SENSE_IN ||
                              (lead->sense == SENSE_COMPARISON && lead->sign[0] == '<'));
    size_t at = first + 1;
    extent distance;
    if (!is_within || !read_extent(self, &at, &distance) || !distance.names ||
        distance.is_duration || !strstr(distance.names, "length") ||
        !(sentence_has_at(self, at, SENSE_OF) || sentence_has_at(self, at, SENSE_IN) ||
          sentence_has_at(self, at, SENSE_BY)))
        return;
    token *whole = sentence_join(access, self, first, at + 1);
    *whole = (token){.text = whole->text,
                     .folded = whole->folded,
                     .meaning = lexicon_find(LEXICON_ENGLISH, LD_SPAN("near")),
                     .radius = distance.low / 1000};
}

/* "Top 10" says only how many to show, which the page does. "The first book" is the earliest. */
static void join_ranking(session *access, sentence *self, size_t at) {
    token *word = &self->tokens[at];
    bool is_top = ld_span_is_word(word->folded, "top");
    size_t end = at + is_top;
    extent many;
    if (end < self->count && read_number(self, &end, &many) && !many.has_unit &&
        many.low <= MOST_RANKED && (is_top || sentence_has_at(self, end, SENSE_SUPERLATIVE))) {
        word = sentence_join(access, self, at, end);
        word->meaning = lexicon_find(LEXICON_ENGLISH, LD_SPAN("all"));
        word->is_small = true;
    } else if (ld_span_equal(word->text, LD_SPAN("first")) && at + 1 < self->count &&
               !sentence_has_at(self, at + 1, SENSE_CENTURY) && is_class_word(access, word + 1)) {
        word->meaning = lexicon_find(LEXICON_ENGLISH, LD_SPAN("earliest"));
    }
}

void sentence_join_quantities(session *access, sentence *self) {
    for (size_t at = 0; at < self->count; at++) {
        join_radius(access, self, at);
        join_ranking(access, self, at);
        quantity found;
        size_t end = read_quantity(access, self, at, &found);
        if (!end)
            continue;
        quantity *kept = LD_ARENA_NEW(access->arena, quantity, 1);
        *kept = found;
        token *whole = sentence_join(access, self, at, end);
        *whole = (token){.text = whole->text, .folded = whole->folded, .amount = kept};
    }
}
