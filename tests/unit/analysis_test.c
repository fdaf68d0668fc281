#include "index/analysis.h"
#include "index/values.h"

#include "base/vocabulary.h"

/* The words with a space between, and a + before each extra one. */
static char *listed(const analysis_words *words) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < words->count; i++)
        g_string_append_printf(text, "%s%s%.*s", i ? " " : "", words->words[i].is_extra ? "+" : "",
                               LD_SPAN_ARGS(analysis_word_text(words, i)));
    return g_string_free(text, FALSE);
}

static void expect_words(void (*split)(ld_span, analysis_words *), const char *const (*cases)[2]) {
    g_auto(analysis_words) words = {0};
    for (; (*cases)[0]; cases++) {
        split(ld_span_of((*cases)[0]), &words);
        g_autofree char *found = listed(&words);
        g_assert_cmpstr(found, ==, (*cases)[1]);
    }
}

static void test_text(void) {
    static const char *const cases[][2] = {
        {"", ""},
        {"AC/DC's [Live]_2", "ac dc s live 2"},
        {"Déjà\u2014vu De\u0301ja\u0300", "deja vu deja"},
        {"Straße Œuvre ﬁn Łódź SØREN İzmir", "strasse oeuvre fin lodz soren izmir"},
        {"ΟΔΌΣ οδός Йод", "οδοσ οδοσ йод"},
        {"Java™ ＡＢＣ co\u00ADop", "java abc coop"},
        {"東京都 ｶﾞｷ x京", "東京 +東 京都 +京 +都 ガキ x 京"},
        {"C++11, c#. a+b F♯ “A+” ab#", "c++ 11 c# a b f# a+ ab"},
        {"Ёлка за́мок ќе", "елка замок ќе"},
        {"أَحْمــد مسؤول مدرسة ٤٢ کتاب\u200cها", "احمد مسؤول مدرسه 42 كتاب ها"},
        {"हिन्दी ज़रूर माँ", "हिंदी जरूर मां"},
        {"서울 \u1109\u1165", "서울 서"},
        {NULL, NULL},
    };
    expect_words(analysis_split, cases);
}

static void test_iris(void) {
    static const char *const cases[][2] = {
        {"http://x.org/AmericanPopSingers", "+americanpopsingers american pop singers"},
        {"http://x.org/resource/AC/DC", "ac dc"},
        {"http://x.org/a#Paul_McCartney", "paul +mccartney mc cartney"},
        {"http://x.org/XMLParser2/", "+xmlparser2 xml parser 2"},
        {"http://x.org/CDs", "cds"},
        {"http://x.org/caf%C3%A9Noir", "+cafenoir cafe noir"},
        {"http://x.org/100%_%FF", "100 ff"},
        {"urn:isbn:123", "123"},
        {"_:abc", ""},
        {NULL, NULL},
    };
    expect_words(analysis_split_iri, cases);
}

/* Words cross the edges of blocks at every offset, next to letters that leave the ASCII path. */
static void test_against_a_plain_split(void) {
    static const char *const pieces[][2] = {{"a", "a"}, {"Z", "z"}, {"0", "0"},     {"9", "9"},
                                            {"É", "e"}, {" ", " "}, {"@", " "},     {"[", " "},
                                            {"`", " "}, {"{", " "}, {"\u2013", " "}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(analysis_words) words = {0};
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        for (int i = 0; i < round % 300; i++) {
            const char *const *piece = pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))];
            g_string_append(text, piece[0]);
            if (*piece[1] != ' ' || (expected->len && !g_str_has_suffix(expected->str, " ")))
                g_string_append(expected, piece[1]);
        }
        analysis_split((ld_span){text->str, text->len}, &words);
        g_autofree char *found = listed(&words);
        g_assert_cmpstr(found, ==, g_strchomp(expected->str));
    }
}

static void test_long_words_are_cut(void) {
    g_auto(analysis_words) words = {0};
    g_autoptr(GString) text = g_string_new("a");
    for (int i = 0; i < 1000; i++)
        g_string_append(text, "я");
    analysis_split(ld_span_of(text->str), &words);
    g_assert_cmpuint(words.count, ==, 1);
    g_assert_cmpuint(words.words[0].size, ==, ANALYSIS_MAX_WORD_BYTES - 1);
    g_assert_cmpuint(words.words[0].end, ==, text->len);
}

static void test_same_word(void) {
    static const char *const same[][2] = {{"floor", "floors"},
                                          {"city", "cities"},
                                          {"star", "starring"},
                                          {"class", "classes"},
                                          {"movie", "movies"},
                                          {"building", "buildings"},
                                          {"house", "housing"},
                                          {"day", "days"},
                                          {"university", "universities"},
                                          {"engineer", "engineering"},
                                          {"install", "installed"},
                                          {"business", "businesses"},
                                          {"die", "dying"},
                                          {"organize", "organized"},
                                          {"committee", "committees"}};
    static const char *const different[][2] = {
        {"animal", "animation"},   {"universe", "university"}, {"engine", "engineering"},
        {"organ", "organization"}, {"producer", "produce"},    {"new", "news"}};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        g_assert_true(analysis_same_word(ld_span_of(same[i][0]), ld_span_of(same[i][1])));
    for (size_t i = 0; i < G_N_ELEMENTS(different); i++)
        g_assert_false(
            analysis_same_word(ld_span_of(different[i][0]), ld_span_of(different[i][1])));
}

static void test_literals(void) {
    const struct {
        const char *text, *tag;
        value_line line;
        double value;
    } cases[] = {
        {" 163 ", "@en", VALUE_NUMBER, 163},
        {"-1,000,000.5", "", VALUE_NUMBER, -1000000.5},
        {"8.0E8", "", VALUE_NUMBER, 8e8},
        {"-1.000,5", "", VALUE_NUMBER, -1000.5},
        {".1", "", VALUE_NUMBER, 0.1},
        {"182.88", "http://dbpedia.org/datatype/centimetre", VALUE_NUMBER, 1.8288},
        {"32", "http://dbpedia.org/datatype/degreeFahrenheit", VALUE_NUMBER, 273.15},
        {"1970-01-02", "", VALUE_TIME, 86400},
        {"1970-01-02+02:00", LD_XSD "date", VALUE_TIME, 86400},
        {"1970-1-2", LD_XSD "date", VALUE_TIME, 86400},
        {"1970-01-01T02:00:01.5+02:00", "", VALUE_TIME, 1.5},
        {"1970-01-01T00:00:00+02:00", LD_XSD "gYear", VALUE_TIME, 0},
        {"1970-05:00", LD_XSD "gYear", VALUE_TIME, 0},
        {"+1970-00-00T00:00:00Z", LD_XSD "dateTime", VALUE_TIME, 0},
        {"1958-1960", "", VALUE_TIME, value_time_of(1958, 1, 1)},
        {"63 BC", "", VALUE_TIME, value_time_of(-63, 1, 1)},
        {"-0063", LD_XSD "gYear", VALUE_TIME, value_time_of(-63, 1, 1)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ld_term literal = {ld_span_of(cases[i].text), ld_span_of(cases[i].tag), true};
        double value = 0;
        g_assert_cmpint(value_of_literal(&literal, &value), ==, cases[i].line);
        g_assert_cmpfloat(value, ==, cases[i].value);
    }
    static const char *const others[] = {"",      "-",       ".",          "1,5,",       "1e",
                                         "1e999", "0x10",    "12 Monkeys", "1.2.3",      "3-10",
                                         "NaN",   "--08-16", "2001-02-29", "1958-08-16x"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        double value = 0;
        ld_term literal = {.text = ld_span_of(others[i]), .is_literal = true};
        g_assert_cmpint(value_of_literal(&literal, &value), ==, VALUE_NONE);
    }
}

static void test_calendar_against_the_c_library(void) {
    for (time_t time = -100000000000; time < 100000000000; time += 7777777) {
        struct tm expected;
        gmtime_r(&time, &expected);
        value_date date = value_date_of((double)time);
        g_assert_cmpint(date.year, ==, expected.tm_year + 1900);
        g_assert_cmpint(date.month, ==, expected.tm_mon + 1);
        g_assert_cmpint(date.day, ==, expected.tm_mday);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/analysis/text", test_text);
    g_test_add_func("/analysis/iris", test_iris);
    g_test_add_func("/analysis/plain-split", test_against_a_plain_split);
    g_test_add_func("/analysis/long-words", test_long_words_are_cut);
    g_test_add_func("/analysis/same-word", test_same_word);
    g_test_add_func("/values/literals", test_literals);
    g_test_add_func("/values/calendar", test_calendar_against_the_c_library);
    return g_test_run();
}
