/* The small pieces of query text: spaces, quotes, IRIs and keywords. */
#include "base/text.h"
#include "query/syntax/parser.h"

bool syntax_clean(const char *query, ld_arena *arena, ld_span *clean, ld_error *error) {
    ld_span text = ld_span_of(query);
    if (text.size > QUERY_MAX_BYTES)
        return ld_fail(error, LD_USAGE, "the query is longer than the limit of %d bytes",
                       QUERY_MAX_BYTES);
    if (!g_utf8_validate_len(text.data, text.size, NULL))
        return ld_fail(error, LD_USAGE, "the query is not UTF-8 text");
    char *copy = ld_arena_alloc(arena, text.size + 1);
    size_t size = 0;
    for (const char *at = text.data, *next = NULL; *at; at = next) {
        next = g_utf8_next_char(at);
        gunichar character = (uint8_t)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (character < ' ' ||
            (character >= 0x80 && (character == 0xFEFF || g_unichar_isspace(character))))
            copy[size++] = ' ';
        else
            while (at < next)
                copy[size++] = *at++;
    }
    copy[size] = '\0';
    *clean = (ld_span){copy, size};
    return true;
}

/* The size of a leading "scheme:", or 0. */
static size_t scheme_size(ld_span text) {
    size_t size = 0;
    while (size < text.size && (g_ascii_isalpha(text.data[size]) ||
                                (size && (g_ascii_isdigit(text.data[size]) ||
                                          (text.data[size] && strchr("+-.", text.data[size]))))))
        size++;
    return size && size < text.size && text.data[size] == ':' ? size + 1 : 0;
}

static bool is_bare_iri(ld_span text, size_t scheme) {
    return ld_span_starts(ld_span_from(text, scheme), LD_SPAN("//")) ||
           ld_span_starts(text, LD_SPAN("urn:")) || ld_span_starts(text, LD_SPAN("mailto:")) ||
           ld_span_starts(text, LD_SPAN("file:/"));
}

ld_span syntax_iri(ld_span text, const ld_prefixes *prefixes, ld_arena *arena) {
    if (ld_span_ends(text, LD_SPAN(">")) && ld_span_take(&text, LD_SPAN("<")))
        return (ld_span){text.data, scheme_size(text) ? text.size - 1 : 0};
    if (!text.size || !memchr(text.data, ':', text.size) || memchr(text.data, ' ', text.size) ||
        ld_span_ends(text, LD_SPAN(":")))
        return LD_SPAN("");
    size_t scheme = scheme_size(text);
    if (scheme && is_bare_iri(text, scheme))
        return text;
    g_auto(ld_buf) iri = {0};
    ld_prefixes_expand(prefixes, text, &iri);
    return ld_arena_copy(arena, ld_buf_span(&iri));
}

syntax_node *parser_expected(parser *self, size_t at, const char *what) {
    if (!self->failed)
        ld_fail(self->error, LD_USAGE, "bad query at character %ld%s: expected %s",
                g_utf8_strlen(self->query.data, (gssize)at) + 1,
                at >= self->query.size ? " (the end)" : "", what);
    self->failed = true;
    return NULL;
}

syntax_node *parser_node(parser *self, syntax_kind kind, size_t start) {
    syntax_node *node = LD_ARENA_NEW(self->arena, syntax_node, 1);
    node->kind = kind;
    node->written = parser_text(self, start, self->at);
    return node;
}

bool parser_at_keyword(const parser *self, size_t at, const char *keyword) {
    ld_span rest = ld_span_from(self->query, at);
    if (!ld_span_take(&rest, ld_span_of(keyword)) || !rest.size || !strchr(" (", rest.data[0]))
        return false;
    char next = parser_byte(self, parser_skip_spaces(self, at + strlen(keyword)));
    return next && next != ')';
}

static size_t end_of_next(const parser *self, size_t at, char closing) {
    const char *found = memchr(self->query.data + at, closing, self->query.size - at);
    return found ? (size_t)(found - self->query.data) + 1 : 0;
}

size_t parser_bracketed_iri_end(const parser *self, size_t at) {
    if (parser_byte(self, at) != '<' || !scheme_size(ld_span_from(self->query, at + 1)))
        return 0;
    return end_of_next(self, at, '>');
}

size_t parser_quote_end(const parser *self, size_t at) {
    return parser_byte(self, at) == '"' ? end_of_next(self, at + 1, '"') : 0;
}

size_t parser_balanced_end(const parser *self, size_t at) {
    for (unsigned open = 0; at < self->query.size && self->query.data[at] != ' '; at++) {
        if (self->query.data[at] == ')' && !open)
            break;
        open += (self->query.data[at] == '(') - (self->query.data[at] == ')');
    }
    return at;
}
