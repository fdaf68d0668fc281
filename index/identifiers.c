#include "index/identifiers.h"

#include "base/reader.h"
#include "base/text.h"
#include "base/vocabulary.h"
#include "index/forms.h"

#include <xxhash.h>

enum {
    MOST_CODE_CHARACTERS = 28,
    MOST_CODE_LETTERS = 4, /* in a row; more make a word, as in 19th-century */
    MOST_SPACED_BYTES = 40,
    ISSN_DIGITS = 8,
    ISBN_10_DIGITS = 10,
    ISBN_13_DIGITS = 13,
    ISNI_DIGITS = 16,
};

static char byte_at(ld_span text, size_t at) {
    return at < text.size ? text.data[at] : 0;
}

/* GLib's is a call. */
static inline char lower(char byte) {
    return (char)(byte | ((unsigned)(byte - 'A') < 26) << 5);
}

/* Unlike strchr, this compiles to a few comparisons. */
static inline bool is_one_of(char byte, const char *bytes) {
    bool found = false;
    for (size_t i = 0; i < strlen(bytes); i++)
        found |= bytes[i] == byte;
    return found;
}

static size_t digits_at(ld_span text, size_t at) {
    size_t end = at;
    while (g_ascii_isdigit(byte_at(text, end)))
        end++;
    return end - at;
}

/* Typesetters turn hyphens into dashes, from U+2010 to U+2015. */
static size_t hyphen_size(ld_span text, size_t at) {
    if (byte_at(text, at) != '\xE2')
        return byte_at(text, at) == '-';
    uint8_t last = (uint8_t)byte_at(text, at + 2);
    return byte_at(text, at + 1) == '\x80' && last >= 0x90 && last <= 0x95 ? 3 : 0;
}

/* Whether a word goes on here. Bytes from C3 to E1 start the letters of spaced scripts. */
static inline bool is_in_word(char byte) {
    return g_ascii_isalnum(byte) || ((uint8_t)byte >= 0xC3 && (uint8_t)byte <= 0xE1);
}

static bool take_word(ld_span *text, const char *word) {
    size_t size = strlen(word);
    if (text->size < size || !ld_span_is_word((ld_span){text->data, size}, word))
        return false;
    *text = ld_span_from(*text, size);
    return true;
}

static inline void key_start(identifier_key *key, const char *scheme) {
    key->text[0] = FORM_OF_IDENTIFIER;
    key->size = 1 + strlen(scheme);
    memcpy(key->text + 1, scheme, key->size - 1);
}

static void key_put(identifier_key *key, char byte) {
    key->text[key->size++] = lower(byte);
}

/* ---- Numbers with a check digit ---- */

static char check_character(unsigned value) {
    return value == 10 ? 'x' : (char)('0' + value);
}

/* The check digit that follows the first `count - 1` of these digits, or 0 if no scheme fits. */
static char check_digit(const char *digits, size_t count) {
    unsigned sum = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        unsigned digit = (unsigned)(digits[i] - '0');
        sum = count == ISNI_DIGITS      ? (sum + digit) * 2
              : count == ISBN_13_DIGITS ? sum + digit * (i % 2 ? 3 : 1)
                                        : sum + digit * (unsigned)(count - i);
    }
    switch (count) {
    case ISSN_DIGITS:
    case ISBN_10_DIGITS:
        return check_character((11 - sum % 11) % 11);
    case ISBN_13_DIGITS:
        return memcmp(digits, "97", 2) == 0 ? check_character((10 - sum % 10) % 10) : 0;
    case ISNI_DIGITS:
        return check_character((12 - sum % 11) % 11);
    default:
        return 0;
    }
}

static bool is_checked(const identifier_key *key) {
    return key->size > ISSN_DIGITS &&
           check_digit(key->text + 1, key->size - 1) == key->text[key->size - 1];
}

static void set_other_isbn(identifier *found) {
    const char *digits = found->key.text + 1;
    size_t count = found->key.size - 1;
    bool is_long = count == ISBN_13_DIGITS && memcmp(digits, "978", 3) == 0;
    if ((!is_long && count != ISBN_10_DIGITS) || !is_checked(&found->key))
        return;
    identifier_key *other = &found->other;
    key_start(other, is_long ? "" : "978");
    for (size_t i = count - ISBN_10_DIGITS; i + 1 < count; i++)
        key_put(other, digits[i]);
    key_put(other, check_digit(other->text + 1, other->size));
}

/* Spaces also part numbers that have nothing to do with each other, so a number that is written
 * with them must also be in its scheme's groups. */
static bool has_usual_groups(size_t digits, size_t groups, size_t last_group) {
    return digits == ISNI_DIGITS      ? groups == 4 && last_group == 4
           : digits == ISBN_10_DIGITS ? groups == 4 && last_group == 1
                                      : digits == ISBN_13_DIGITS;
}

/* Takes the most groups of digits that have a right check digit. After a scheme's name, the right
 * number of digits is enough. */
static bool read_checked(ld_span text, bool has_scheme, identifier *found) {
    identifier_key key;
    key_start(&key, "");
    bool has_spaces = false, is_found = false, is_right = false;
    for (size_t at = 0, groups = 1;; groups++) {
        size_t size = digits_at(text, at);
        bool ends_in_x = lower(byte_at(text, at + size)) == 'x';
        size += ends_in_x;
        if (!size || key.size + size > 1 + ISNI_DIGITS || is_in_word(byte_at(text, at + size)))
            break;
        for (size_t i = 0; i < size; i++)
            key_put(&key, text.data[at++]);
        size_t hyphen = hyphen_size(text, at), count = key.size - 1;
        bool goes_on = (hyphen || byte_at(text, at) == '.') &&
                       g_ascii_isalnum(byte_at(text, at + MAX(hyphen, 1)));
        bool is_grouped = has_spaces
                              ? has_usual_groups(count, groups, size)
                              : count != ISSN_DIGITS || groups == 1 || (groups == 2 && size == 4);
        if (!goes_on &&
            (is_checked(&key) ? is_grouped || has_scheme
                              : has_scheme && !is_right && check_digit(key.text + 1, count))) {
            *found = (identifier){IDENTIFIER_CHECKED, .bare = {text.data, at}, .words = groups,
                                  .key = key, .joined = key};
            is_found = true;
            is_right = is_checked(&key);
        }
        has_spaces |= !hyphen;
        if (ends_in_x || (!hyphen && byte_at(text, at) != ' '))
            break;
        at += MAX(hyphen, 1);
    }
    if (is_found)
        set_other_isbn(found);
    return is_found;
}

/* ---- DOIs, ARKs and VIAF numbers ---- */

/* Up to a space, without the punctuation of the sentence or query around it. */
static ld_span path_at(ld_span text, const char *ends) {
    size_t size = 0;
    for (unsigned open = 0; size < text.size && (uint8_t)text.data[size] > ' '; size++) {
        char byte = text.data[size];
        if (is_one_of(byte, ends) || (is_one_of(byte, ")]>") && !open--))
            break;
        open += is_one_of(byte, "([<");
    }
    while (size && is_one_of(text.data[size - 1], ".,;:/'"))
        size--;
    return (ld_span){text.data, size};
}

/* A path that is too long for a key ends in a hash. */
static void set_path(const char *scheme, ld_span path, char ignored, identifier *found) {
    *found = (identifier){IDENTIFIER_PATH, .bare = path};
    identifier_key *key = &found->key;
    key_start(key, scheme);
    uint64_t hash = 0;
    for (size_t i = 0; i < path.size; i++) {
        char byte = lower(path.data[i]);
        if (byte == ignored)
            continue;
        if (key->size < sizeof key->text - 17 && g_ascii_isgraph(byte) && byte != '|')
            key_put(key, byte);
        else
            hash = XXH3_64bits_withSeed(&byte, 1, hash + key->size);
    }
    if (hash)
        key->size +=
            (size_t)g_snprintf(key->text + key->size, 17, "%016" G_GINT64_MODIFIER "x", hash);
}

static bool read_doi(ld_span text, identifier *found) {
    size_t digits = ld_span_starts(text, LD_SPAN("10.")) ? digits_at(text, 3) : 0, at = 3 + digits;
    if (digits < 4)
        return false;
    while (byte_at(text, at) == '.' && digits_at(text, at + 1))
        at += 1 + digits_at(text, at + 1);
    ld_span path = byte_at(text, at) == '/' ? path_at(text, "\"") : LD_SPAN("");
    if (path.size <= at)
        return false;
    set_path("doi:", path, 0, found);
    return true;
}

/* The hyphens of an ARK mean nothing. */
static bool read_ark(ld_span text, identifier *found) {
    ld_span path = digits_at(text, 0) ? path_at(text, "\"?#") : LD_SPAN("");
    if (!memchr(path.data, '/', path.size))
        return false;
    set_path("ark:", path, '-', found);
    return true;
}

static bool read_viaf(ld_span text, identifier *found) {
    ld_span number = {text.data, digits_at(text, 0)};
    if (!number.size || is_in_word(byte_at(text, number.size)))
        return false;
    set_path("viaf:", number, 0, found);
    found->kind = IDENTIFIER_VIAF;
    return true;
}

/* ---- Codes ---- */

static size_t separator_size(ld_span text, size_t at, bool may_have_spaces) {
    size_t end = at;
    for (size_t size = 1; size && end < at + 3; end += size) {
        char byte = byte_at(text, end);
        size = is_one_of(byte, ".,/:_") || (may_have_spaces && byte == ' ')
                   ? 1
                   : hyphen_size(text, end);
    }
    return end - at;
}

static bool is_year(ld_span text, size_t at) {
    return digits_at(text, at) == 4 && (text.data[at] == '1' || !memcmp(text.data + at, "20", 2));
}

static bool is_span_of_years(ld_span text) {
    size_t hyphen = hyphen_size(text, 4);
    return hyphen && text.size == 8 + hyphen && is_year(text, 0) && is_year(text, 4 + hyphen) &&
           memcmp(text.data, text.data + 4 + hyphen, 4) < 0;
}

static bool read_code(ld_span text, bool may_have_spaces, identifier *found) {
    identifier_key *key = &found->key, *joined = &found->joined;
    key_start(key, "");
    key_start(joined, "");
    size_t at = 0, words = 0;
    bool has_digit = false;
    for (size_t next = 0; g_ascii_isalnum(byte_at(text, next)); words++) {
        size_t letters = 0;
        for (at = next; g_ascii_isalnum(byte_at(text, at)); at++) {
            bool is_digit = g_ascii_isdigit(text.data[at]);
            letters = is_digit ? 0 : letters + 1;
            if (letters > MOST_CODE_LETTERS || joined->size > MOST_CODE_CHARACTERS)
                return false;
            bool was_digit = g_ascii_isdigit(key->text[key->size - 1]);
            if (key->size > 1 && (is_digit != was_digit || (is_digit && at == next)))
                key_put(key, '.');
            key_put(key, text.data[at]);
            key_put(joined, text.data[at]);
            has_digit |= is_digit;
        }
        next = at + separator_size(text, at, may_have_spaces);
        if (is_in_word(byte_at(text, next)) && !g_ascii_isalnum(text.data[next]))
            return false;
    }
    found->kind = IDENTIFIER_CODE;
    found->bare = (ld_span){text.data, at};
    found->words = words;
    found->other.size = 0;
    return has_digit && !is_span_of_years(found->bare);
}

/* ---- Schemes ---- */

static bool read_named_number(ld_span text, identifier *found) {
    return read_checked(text, true, found);
}

static bool read_inventory_number(ld_span text, identifier *found) {
    return read_code(text, false, found);
}

static const struct {
    const char *name;
    bool (*read)(ld_span text, identifier *found);
} schemes[] = {
    {"isbn-13", read_named_number},
    {"isbn-10", read_named_number},
    {"isbn13:", read_named_number},
    {"isbn10:", read_named_number},
    {"isbn", read_named_number},
    {"issn-l", read_named_number},
    {"issn", read_named_number},
    {"e-issn", read_named_number},
    {"eissn", read_named_number},
    {"isni", read_named_number},
    {"isni.org/isni", read_named_number},
    {"isni.org", read_named_number},
    {"orcid", read_named_number},
    {"orcid id", read_named_number},
    {"orcid.org", read_named_number},
    {"doi", read_doi},
    {"doi.org", read_doi},
    {"dx.doi.org", read_doi},
    {"ark:", read_ark},
    {"viaf", read_viaf},
    {"viaf id", read_viaf},
    {"viaf.org/viaf", read_viaf},
    {"gnd ", read_inventory_number},
    {"gnd:", read_inventory_number},
    {"inv.-nr", read_inventory_number},
    {"inv. nr", read_inventory_number},
    {"inv. no", read_inventory_number},
    {"inv.nr", read_inventory_number},
    {"inv.no", read_inventory_number},
    {"inv.", read_inventory_number},
};

/* For a scheme's first letter, a bit for each second one. */
static uint32_t scheme_starts[32];

__attribute__((constructor)) static void list_scheme_starts(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        scheme_starts[schemes[i].name[0] & 31] |= UINT32_C(1) << (schemes[i].name[1] & 31);
}

static inline bool may_start_scheme(ld_span text) {
    return text.size > 2 && scheme_starts[text.data[0] & 31] >> (text.data[1] & 31) & 1;
}

static bool read_with_scheme(ld_span text, identifier *found) {
    char first = lower(text.data[0]), second = lower(text.data[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        ld_span rest = text;
        if (schemes[i].name[0] != first || schemes[i].name[1] != second ||
            !take_word(&rest, schemes[i].name))
            continue;
        for (int skipped = 0; skipped < 3 && is_one_of(byte_at(rest, 0), " :/.)"); skipped++)
            rest = ld_span_from(rest, 1);
        if (schemes[i].read(rest, found))
            return true;
    }
    return false;
}

static inline bool read_standard(ld_span text, identifier *found) {
    if (!g_ascii_isdigit(byte_at(text, 0)))
        return may_start_scheme(text) && read_with_scheme(text, found);
    return read_doi(text, found) || (text.size >= ISSN_DIGITS && read_checked(text, false, found));
}

static bool set_written(ld_span text, identifier *found) {
    found->written =
        (ld_span){text.data, (size_t)(found->bare.data - text.data) + found->bare.size};
    return true;
}

bool identifier_read(ld_span text, identifier *found) {
    return (read_standard(text, found) || read_code(text, false, found)) &&
           set_written(text, found);
}

static bool ends_text(ld_span text, const identifier *found) {
    size_t at = (size_t)(found->bare.data - text.data) + found->bare.size;
    while (is_one_of(byte_at(text, at), " .,;:/?!)"))
        at++;
    return at == text.size;
}

bool identifier_read_whole(ld_span text, identifier *found) {
    text = ld_span_trim(text);
    return ((read_standard(text, found) && ends_text(text, found)) ||
            (read_code(text, true, found) && ends_text(text, found))) &&
           set_written(text, found);
}

/* ---- IRIs ---- */

static ld_span last_segment(ld_span iri) {
    iri.size -= ld_span_ends(iri, LD_SPAN("/"));
    size_t start = iri.size;
    while (start && (iri.data[start - 1] > '=' || !is_one_of(iri.data[start - 1], "/#:=")))
        start--;
    return ld_span_from(iri, start);
}

/* The next digit that follows a slash or a colon, or the end. Every IRI is searched so. */
static size_t next_number(ld_span iri, size_t at) {
    for (; at < iri.size; at++) {
        /* A digit has the bit 0x10, and unlike a letter lacks 0x40. */
        uint64_t bytes = at + 8 <= iri.size ? ld_load_u64(iri.data + at) : 0x10;
        uint64_t likely = GUINT64_TO_LE(bytes & ~(bytes >> 2) & UINT64_C(0x1010101010101010));
        at += likely ? (size_t)__builtin_ctzll(likely) / 8 : 7;
        if (likely && (unsigned)(iri.data[at] - '0') < 10 && is_one_of(iri.data[at - 1], "/:"))
            break;
    }
    return at;
}

/* Any host may resolve a DOI or an ARK. */
static bool read_path_in(ld_span iri, identifier *found) {
    for (size_t at = next_number(iri, ld_span_starts(iri, LD_SPAN("http")) ? strlen("http://") : 1);
         at < iri.size; at = next_number(iri, at + 1)) {
        ld_span before = {iri.data, at}, rest = ld_span_from(iri, at);
        if (ld_span_ends(before, LD_SPAN("ark:/")) || ld_span_ends(before, LD_SPAN("ark:")))
            return read_ark(rest, found);
        if (ld_span_ends(before, LD_SPAN("viaf/")) || ld_span_ends(before, LD_SPAN("viaf.org/")))
            return read_viaf(rest, found);
        if (!ld_span_starts(rest, LD_SPAN("10.")))
            continue;
        rest = path_at(rest, "?#");
        g_autofree char *plain = g_uri_unescape_segment(rest.data, rest.data + rest.size, NULL);
        if (read_doi(plain ? ld_span_of(plain) : rest, found))
            return true;
    }
    return false;
}

bool identifier_of_iri(ld_span iri, identifier *found) {
    bool is_found = read_path_in(iri, found);
    g_autofree char *small = g_ascii_strdown(iri.data, (gssize)iri.size);
    if (!is_found && (strstr(small, "isbn") || strstr(small, "issn") || strstr(small, "isni") ||
                      strstr(small, "orcid"))) {
        ld_span last = last_segment(iri);
        g_autofree char *plain = g_uri_unescape_segment(last.data, last.data + last.size, NULL);
        is_found = read_checked(plain ? ld_span_of(plain) : last, true, found);
    }
    found->written = found->bare = LD_SPAN("");
    return is_found;
}

/* ---- What is indexed ---- */

/* Data is full of these, and their words in order find them well enough. A year and a serial
 * number, as in 1970.43, is the commonest kind of inventory number. */
static bool is_number_or_date(ld_span code) {
    size_t first = digits_at(code, 0), second = digits_at(code, first + 1);
    if (!first || !second)
        return false;
    if (first + 1 + second == code.size && is_one_of(code.data[first], ".,"))
        return !is_year(code, 0);
    return first == 4 && second == 2 && code.data[4] == '-' && byte_at(code, 7) == '-' &&
           digits_at(code, 8) == 2 && (code.size == 10 || code.data[10] == 'T');
}

static void visit_keys(const identifier *found, identifier_visitor *visit, void *context) {
    if (found->words == 1 && found->bare.data == found->written.data)
        return;
    bool is_code = found->kind == IDENTIFIER_CODE;
    if (is_code && is_number_or_date(found->bare))
        return;
    visit(context, identifier_key_span(&found->key), found->written);
    if (is_code && found->joined.size != found->key.size)
        visit(context, identifier_key_span(&found->joined), found->written);
}

/* "May 14" and "12 mm" are too common to be worth keys, and are found by their words. */
static bool has_small_word(ld_span text) {
    for (size_t i = 1; i < text.size; i++)
        if (g_ascii_islower(text.data[i]) && g_ascii_islower(text.data[i - 1]))
            return true;
    return false;
}

static bool is_spaced_code(const identifier *found) {
    return found->kind == IDENTIFIER_CODE && memchr(found->bare.data, ' ', found->bare.size);
}

/* Reads what starts with the word from `at` to `end`. A word that stands alone needs no key. */
static bool read_from_word(ld_span text, size_t at, size_t end, identifier *found) {
    ld_span rest = ld_span_from(text, at);
    char next = byte_at(text, end);
    if (is_one_of(next, "-.,/:_\xE2") && byte_at(text, end + 1) != ' ')
        return identifier_read(rest, found);
    bool may_go_on = text.data[at] > '9' || g_ascii_isdigit(byte_at(text, end + 1));
    return may_go_on && read_standard(rest, found) && set_written(rest, found);
}

/* Whether it is worth reading as a whole: one word is not, nor is what starts with a long one. */
static inline bool may_be_whole(ld_span text) {
    size_t at = 0;
    for (size_t letters = 0; at < text.size && g_ascii_isalnum(text.data[at]); at++)
        if ((letters = text.data[at] > '9' ? letters + 1 : 0) > MOST_CODE_LETTERS)
            return may_start_scheme(text);
    return at < text.size || may_start_scheme(text);
}

static void each_in_text(ld_span text, identifier_visitor *visit, void *context) {
    identifier found;
    if (digits_at(text, 0) == text.size ||
        (text.size <= strlen("1958-08-16") && is_number_or_date(text)))
        return;
    if (text.size <= MOST_SPACED_BYTES && may_be_whole(text) && !has_small_word(text) &&
        identifier_read_whole(text, &found)) {
        visit_keys(&found, visit, context);
        if (!is_spaced_code(&found))
            return;
    }
    for (size_t at = 0, end = 0; at < text.size; at = end) {
        while (g_ascii_isalnum(byte_at(text, end)))
            end++;
        if (end == at) {
            end++;
        } else if (read_from_word(text, at, end, &found)) {
            visit_keys(&found, visit, context);
            end = at + found.written.size;
        } else {
            /* On to the next word; what follows a hyphen or a dot is no identifier by itself. */
            while (g_ascii_isalnum(byte_at(text, end)) || is_one_of(byte_at(text, end), "-."))
                end++;
        }
    }
}

static bool is_quantity(ld_span tag) {
    return ld_span_take(&tag, LD_SPAN(LD_XSD)) && !ld_span_ends(tag, LD_SPAN("tring")) &&
           !ld_span_equal(tag, LD_SPAN("anyURI")) && !ld_span_equal(tag, LD_SPAN("token"));
}

void identifiers_each(const ld_term *term, bool has_codes, identifier_visitor *visit,
                      void *context) {
    ld_span text = term->text;
    identifier found;
    if (term->is_literal && !ld_span_starts(text, LD_SPAN("http"))) {
        if (!is_quantity(term->tag))
            each_in_text(text, visit, context);
    } else if (read_path_in(text, &found)) {
        visit(context, identifier_key_span(&found.key), text);
    } else if (has_codes && term->is_literal) {
        each_in_text(text, visit, context);
    } else if (has_codes) {
        ld_span last = last_segment(text);
        if (may_be_whole(last) && identifier_read_whole(last, &found))
            visit_keys(&found, visit, context);
    }
}
