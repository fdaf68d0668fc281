/* A rule is kept as a byte that is 1 for Allow, then its sized pattern. */
#include "crawler/sites/robots.h"

#include "base/reader.h"
#include "base/text.h"
#include "base/url.h"

enum {
    MAX_DELAY_SECONDS = 24 * 3600
};

/* The groups that name one token, merged. */
typedef struct {
    robots_file file;
    bool found;
    bool current; /* the group being read is one of them */
} audience;

typedef struct {
    const char *product;
    audience own, anyone;
    bool in_rules;
    ld_buf sitemaps;
} parser;

static ld_span leading_token(ld_span text) {
    size_t size = 0;
    while (size < text.size &&
           (g_ascii_isalpha(text.data[size]) || text.data[size] == '-' || text.data[size] == '_'))
        size++;
    return (ld_span){text.data, size};
}

/* Escapes the characters that are special in a pattern. */
static void put_plain(ld_buf *out, ld_span text, bool keep_stars) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '$' || (text.data[i] == '*' && !keep_stars))
            ld_buf_put_text(out, text.data[i] == '$' ? "%24" : "%2A");
        else
            ld_buf_put_byte(out, (uint8_t)text.data[i]);
    }
}

static void add_rule(audience *group, bool allow, ld_span value) {
    if (!group->current || !value.size)
        return;
    bool anchored = ld_span_ends(value, LD_SPAN("$"));
    g_auto(ld_buf) escaped = {0};
    g_auto(ld_buf) pattern = {0};
    ld_url_put_escaped(&escaped, (ld_span){value.data, value.size - anchored});
    put_plain(&pattern, ld_buf_span(&escaped), true);
    ld_buf_put(&pattern, "$", anchored);
    ld_buf_put_byte(&group->file.rules, allow);
    ld_buf_put_sized(&group->file.rules, ld_buf_span(&pattern));
}

/* A Crawl-delay does not end a group, but it is meant for the agents just above it: the first
 * one counts. */
static void set_delay(audience *group, ld_span value) {
    g_autofree char *text = ld_span_dup(value);
    double seconds = g_ascii_strtod(text, NULL);
    if (group->current && !group->file.delay_ms && seconds > 0)
        group->file.delay_ms = (int64_t)(MIN(seconds, MAX_DELAY_SECONDS) * 1000 + 0.5);
}

static void read_agent(parser *self, ld_span value) {
    if (self->in_rules)
        self->own.current = self->anyone.current = self->in_rules = false;
    if (ld_span_is_word(leading_token(value), self->product))
        self->own.current = self->own.found = true;
    else if (value.size && *value.data == '*' &&
             (value.size == 1 || g_ascii_isspace(value.data[1])))
        self->anyone.current = true;
}

static void read_line(parser *self, ld_span line) {
    const char *comment = memchr(line.data, '#', line.size);
    line = ld_span_trim((ld_span){line.data, comment ? (size_t)(comment - line.data) : line.size});
    ld_span key = leading_token(line);
    ld_span value = ld_span_trim(ld_span_from(line, key.size));
    if (!ld_span_starts(value, LD_SPAN(":")))
        return;
    value = ld_span_trim(ld_span_from(value, 1));
    if (ld_span_is_word(key, "user-agent")) {
        read_agent(self, value);
    } else if (ld_span_is_word(key, "allow") || ld_span_is_word(key, "disallow")) {
        self->in_rules = true;
        add_rule(&self->own, ld_span_is_word(key, "allow"), value);
        add_rule(&self->anyone, ld_span_is_word(key, "allow"), value);
    } else if (ld_span_is_word(key, "crawl-delay")) {
        set_delay(&self->own, value);
        set_delay(&self->anyone, value);
    } else if (ld_span_is_word(key, "sitemap") && value.size) {
        ld_buf_put_span(&self->sitemaps, value);
        ld_buf_put_byte(&self->sitemaps, '\n');
    }
}

robots_file robots_parse(ld_span text, const char *product) {
    parser self = {.product = product};
    if (ld_span_starts(text, LD_SPAN("\xef\xbb\xbf")))
        text = ld_span_from(text, 3);
    for (size_t start = 0, end = 0; end <= text.size; end++) {
        if (end == text.size || text.data[end] == '\n' || text.data[end] == '\r') {
            read_line(&self, (ld_span){text.data + start, end - start});
            start = end + 1;
        }
    }
    robots_free(self.own.found ? &self.anyone.file : &self.own.file);
    robots_file file = self.own.found ? self.own.file : self.anyone.file;
    file.sitemaps = self.sitemaps;
    return file;
}

void robots_free(robots_file *file) {
    ld_buf_free(&file->rules);
    ld_buf_free(&file->sitemaps);
}

/* Taking each piece between stars at its first place never loses a match, so nothing is retried. */
static bool matches(ld_span pattern, ld_span path) {
    bool anchored = ld_span_ends(pattern, LD_SPAN("$"));
    pattern.size -= anchored;
    for (bool first = true;; first = false) {
        const char *star = memchr(pattern.data, '*', pattern.size);
        ld_span piece = {pattern.data, star ? (size_t)(star - pattern.data) : pattern.size};
        if (!star && anchored)
            return first ? ld_span_equal(path, piece) : ld_span_ends(path, piece);
        const char *found = first ? (ld_span_starts(path, piece) ? path.data : NULL)
                                  : memmem(path.data, path.size, piece.data, piece.size);
        if (!found || !star)
            return found != NULL;
        path = ld_span_from(path, (size_t)(found - path.data) + piece.size);
        pattern = ld_span_from(pattern, piece.size + 1);
    }
}

bool robots_allow(const robots_file *file, ld_span path) {
    if (!file->rules.size || ld_span_equal(path, LD_SPAN("/robots.txt")))
        return true;
    g_auto(ld_buf) plain = {0};
    put_plain(&plain, path, false);
    bool allowed = true;
    size_t longest = 0;
    for (ld_reader rules = ld_reader_of(ld_buf_span(&file->rules)); ld_reader_more(&rules);) {
        bool allow = ld_read_byte(&rules);
        ld_span pattern = ld_read_sized(&rules);
        if (pattern.size + allow > longest && matches(pattern, ld_buf_span(&plain))) {
            allowed = allow;
            longest = pattern.size;
        }
    }
    return allowed;
}
