/* Each reader works as those of base/rdf/terminals.h do. */
#include "importer/syntax/scanner.h"

#include "base/rdf/iri.h"
#include "base/rdf/triple_term.h"
#include "base/url.h"
#include "base/vocabulary.h"

enum {
    SUBJECT,
    PREDICATE,
    OBJECT,
    TAG,
    GRAPH
};

static const char relative_iri[] = "an IRI is not absolute";

static void make_prefix(const char *start, ld_span owner, const char *member, char *prefix) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)owner.data, (gssize)owner.size);
    g_checksum_update(sum, (const guchar *)"", 1);
    g_checksum_update(sum, (const guchar *)member, -1);
    size_t size = strlen(start);
    memcpy(mempcpy(prefix, start, size), g_checksum_get_string(sum), SCANNER_SCOPE_BYTES - size);
}

blank_scope blank_scope_of(const char *source, const char *member) {
    blank_scope scope;
    make_prefix("_:", ld_span_of(source), member, scope.prefix);
    if (g_str_has_prefix(source, "http://") || g_str_has_prefix(source, "https://"))
        make_prefix(LD_SITE_BLANK, ld_url_origin(ld_span_of(source)), "", scope.site);
    else
        memcpy(scope.site, scope.prefix, sizeof scope.site);
    return scope;
}

void blank_scope_put(const blank_scope *scope, ld_span label, ld_buf *out) {
    ld_buf_put(out, ld_span_starts(label, LD_SPAN(LD_SITE_LABEL)) ? scope->site : scope->prefix,
               SCANNER_SCOPE_BYTES);
    ld_buf_put_span(out, label);
}

void scanner_free(scanner *self) {
    for (size_t i = 0; i < G_N_ELEMENTS(self->terms); i++)
        ld_buf_free(&self->terms[i]);
}

void scanner_prepare(ld_buf *text) {
    if (!text->size || !is_line_break(text->data[text->size - 1]))
        ld_buf_put_byte(text, '\n');
    memset(ld_buf_reserve(text, LD_SCAN_PADDING), 0, LD_SCAN_PADDING);
}

void scanner_start(scanner *self, ld_span text) {
    self->at = text.data;
    self->end = text.data + text.size;
}

static const char *fail(scanner *self, const char *at, const char *fault) {
    return ld_scan_fail(&self->rules, at, fault);
}

static inline const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static inline const char *read_iri(scanner *self, const char *open, ld_buf *scratch, ld_span *iri,
                                   const char *expected) {
    const char *at = ld_scan_iri(&self->rules, open, scratch, iri);
    if (G_UNLIKELY(!at))
        return open[1] == '<' ? fail(self, open, expected) : NULL;
    bool usual = memcmp(open + 1, "http:", 5) == 0 || memcmp(open + 1, "https:", 6) == 0;
    return G_LIKELY(usual) || ld_iri_is_absolute(*iri) ? at : fail(self, open, relative_iri);
}

static const char *read_blank(scanner *self, const char *open, ld_buf *out, ld_span *node) {
    ld_span label;
    const char *at = ld_scan_label(&self->rules, open, &label);
    if (!at)
        return NULL;
    out->size = 0;
    blank_scope_put(&self->scope, label, out);
    *node = ld_buf_span(out);
    return at;
}

/* `terms` is the scratch space of the triple that is being read. */
static inline const char *read_node(scanner *self, const char *at, ld_buf *terms, int term,
                                    ld_span *node, const char *expected) {
    if (G_LIKELY(*at == '<'))
        return read_iri(self, at, &terms[term], node, expected);
    if (at[0] == '_' && at[1] == ':' && term != PREDICATE && term != TAG)
        return read_blank(self, at, &terms[term], node);
    return fail(self, at, expected);
}

static inline const char *read_literal(scanner *self, const char *open, ld_buf *terms,
                                       ld_term *literal) {
    const char *at = ld_scan_string(&self->rules, open, &terms[OBJECT], &literal->text);
    if (!at)
        return NULL;
    at = skip_blanks(at);
    if (*at == '@')
        return ld_scan_language(&self->rules, at, &terms[TAG], &literal->tag);
    if (at[0] != '^' || at[1] != '^')
        return at;
    const char *end =
        read_node(self, skip_blanks(at + 2), terms, TAG, &literal->tag, "expected a datatype IRI");
    return end && ld_accept_datatype(&self->rules, at, &literal->tag) ? end : NULL;
}

static const char *read_triple_term(scanner *self, const char *open, unsigned depth, ld_buf *out,
                                    ld_span *node);

G_ALWAYS_INLINE static inline const char *read_triple(scanner *self, const char *at, unsigned depth,
                                                      ld_buf *terms, ld_quad *quad) {
    if (!(at = read_node(self, at, terms, SUBJECT, &quad->subject, "expected a subject")) ||
        !(at = read_node(self, skip_blanks(at), terms, PREDICATE, &quad->predicate,
                         "expected a predicate IRI")))
        return NULL;
    at = skip_blanks(at);
    ld_term *object = &quad->object;
    quad->graph = object->tag = LD_SPAN("");
    object->is_literal = *at == '"';
    if (object->is_literal)
        return read_literal(self, at, terms, object);
    if (G_UNLIKELY(memcmp(at, "<<(", 3) == 0))
        return read_triple_term(self, at, depth + 1, &terms[OBJECT], &object->text);
    return read_node(self, at, terms, OBJECT, &object->text, "expected an object");
}

static const char *read_triple_term(scanner *self, const char *open, unsigned depth, ld_buf *out,
                                    ld_span *node) {
    if (depth > LD_MAX_TRIPLE_DEPTH)
        return fail(self, open, LD_TRIPLE_TOO_DEEP);
    ld_buf terms[GRAPH] = {0};
    ld_quad inner;
    const char *at = read_triple(self, skip_blanks(open + 3), depth, terms, &inner);
    if (at) {
        out->size = 0;
        ld_put_triple_term(out, &inner);
        *node = ld_buf_span(out);
        at = skip_blanks(at);
        at = memcmp(at, ")>>", 3) == 0 ? at + 3 : fail(self, at, "expected )>>");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        ld_buf_free(&terms[i]);
    return at;
}

static inline const char *skip_line(const char *at) {
    while (!is_line_break(*at))
        at++;
    return at;
}

static inline const char *read_statement(scanner *self, const char *at, ld_quad *quad) {
    if (!(at = read_triple(self, at, 0, self->terms, quad)))
        return NULL;
    at = skip_blanks(at);
    if (*at != '.' && !self->triples_only) {
        if (!(at = read_node(self, at, self->terms, GRAPH, &quad->graph,
                             "expected a final full stop")))
            return NULL;
        at = skip_blanks(at);
    }
    if (*at != '.')
        return fail(self, at, "expected a final full stop");
    at = skip_blanks(at + 1);
    if (G_LIKELY(is_line_break(*at)))
        return at;
    return *at == '#' ? skip_line(at) : fail(self, at, "text follows the final full stop");
}

/* VERSION "1.2" only announces what follows. */
static bool is_version_line(scanner *self, const char *at) {
    if (memcmp(at, "VERSION", strlen("VERSION")) != 0)
        return false;
    at = skip_blanks(at + strlen("VERSION"));
    ld_span version;
    at = *at == '"' ? ld_scan_string(&self->rules, at, &self->terms[OBJECT], &version) : NULL;
    return at && (*skip_blanks(at) == '#' || is_line_break(*skip_blanks(at)));
}

scan_result scanner_next(scanner *self, ld_quad *quad) {
    while (self->at < self->end) {
        const char *line = self->at;
        const char *at = line;
        if (G_UNLIKELY(*at != '<')) {
            /* Joined files keep their byte order marks. */
            at = skip_blanks(memcmp(at, LD_UTF8_MARK, 3) == 0 ? at + 3 : at);
            if (*at == '#' || is_line_break(*at) || is_version_line(self, at)) {
                self->at = skip_line(at) + 1;
                continue;
            }
        }
        const char *end = read_statement(self, at, quad);
        if (G_LIKELY(end)) {
            self->at = end + 1;
            return SCAN_QUAD;
        }
        end = skip_line(self->rules.fault_at);
        self->line = (ld_span){line, (size_t)(end - line)};
        self->at = end + 1;
        return SCAN_BAD;
    }
    return SCAN_END;
}

bool scanner_fault_suggests_turtle(const scanner *self) {
    const char *at = self->rules.fault_at;
    if (self->rules.fault == relative_iri || g_str_has_prefix(self->rules.fault, "text follows"))
        return *at == '<' || *at == '_';
    if (!g_str_has_prefix(self->rules.fault, "expected") || !*at)
        return false;
    if (at[0] == '<' && at[1] == '<')
        return true;
    if (strchr(";,[({~'\"@+-", *at) || g_ascii_isdigit(*at))
        return at > self->line.data || strchr("[({@", *at);
    const char *end = at;
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '-')
        end++;
    static const char *const keywords[] = {"a", "true", "false", "prefix", "base", "graph"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (strlen(keywords[i]) == (size_t)(end - at) &&
            g_ascii_strncasecmp(at, keywords[i], (size_t)(end - at)) == 0)
            return at > self->line.data || strchr("pPbBgG", *at);
    return end[0] == ':' && end[1] != '/' && end[1] != ' ';
}

blank_scope blank_scope_of_file(const char *source, int64_t appended_us, const char *name) {
    g_autofree char *member =
        g_strdup_printf("%" G_GINT64_FORMAT " %s", appended_us, name ? name : "");
    return blank_scope_of(source, member);
}
