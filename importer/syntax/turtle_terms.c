#include "importer/syntax/turtle_terms.h"

#include "base/rdf/iri.h"
#include "base/rdf/triple_term.h"
#include "base/vocabulary.h"

#include <inttypes.h>

enum {
    READ_BYTES = 128 << 10,
    EXCERPT_BYTES = 40,
    PREFIX_OVERHEAD_BYTES = 128,
};

static bool check_size(turtle_reader *self, size_t size, const char *what) {
    uint64_t max_line = self->document->limits->max_line;
    if (G_UNLIKELY(size > max_line) && !turtle_failed(self))
        ld_fail(self->error, LD_LIMIT,
                "line %" PRIu64 ": %s over %" PRIu64 " bytes, the limit that max_line sets",
                self->lexer.line, what, max_line);
    return !turtle_failed(self);
}

/* A short name can stand for a long IRI, so what the text is made into is limited too. */
static inline bool spend(turtle_reader *self, size_t bytes) {
    const import_limits *limits = self->document->limits;
    self->bytes_made += bytes;
    if (G_UNLIKELY(import_expands_too_far(limits, self->bytes_read, self->bytes_made)) &&
        !turtle_failed(self))
        ld_fail(self->error, LD_LIMIT,
                "its statements are over %" PRIu64
                " times its size, the limit that max_expansion sets",
                limits->max_expansion);
    return check_size(self, self->stack.size, "a statement is");
}

static bool read_more(void *context, ld_buf *window, size_t wanted) {
    turtle_reader *self = context;
    size_t before = window->size;
    wanted = MAX(wanted, READ_BYTES);
    if (!check_size(self, before, "a statement is") ||
        !self->document->read(self->document->context, window, wanted, self->error)) {
        window->size = 0;
        return false;
    }
    self->bytes_read += window->size - before;
    return window->size - before == wanted;
}

void turtle_open(turtle_reader *self, turtle_document *document, ld_error *error) {
    *self = (turtle_reader){.document = document,
                            .error = error,
                            .lexer = {.rules.strict = document->strict,
                                      .source = document->read ? read_more : NULL,
                                      .context = self},
                            .prefixes = LD_TABLE_OF(ld_buf),
                            .bytes_read = document->head.size};
    error->status = LD_OK;
    ld_buf_reserve(&self->stack, 1024);
    ld_buf_put_text(&self->base, document->base);
    /* N3 declares the empty prefix in advance. */
    if (document->format == FORMAT_N3 && ld_iri_is_absolute(ld_buf_span(&self->base)))
        ld_iri_resolve(ld_buf_span(&self->base), LD_SPAN("#"),
                       ld_table_add(&self->prefixes, LD_SPAN("")));
    ld_lexer_start(&self->lexer, document->head, document->first_line);
    turtle_advance(self);
}

void turtle_close(turtle_reader *self) {
    for (size_t i = 0; i < ld_table_count(&self->prefixes); i++)
        ld_buf_free(ld_table_record_at(&self->prefixes, i));
    ld_table_free(&self->prefixes);
    ld_lexer_free(&self->lexer);
    ld_buf_free(&self->stack);
    ld_buf_free(&self->scratch);
    ld_buf_free(&self->base);
}

static bool forgives(const turtle_reader *self) {
    return !self->document->strict && self->document->format != FORMAT_N3;
}

void turtle_report(turtle_reader *self, uint64_t line, ld_span reason) {
    const turtle_document *document = self->document;
    if (turtle_failed(self))
        return;
    /* Skipping part of an N3 formula would turn what it merely quotes into facts. */
    if (forgives(self))
        document->problem(document->context, line, reason);
    else
        ld_fail(self->error, LD_BAD_INPUT, "line %" PRIu64 ": %.*s%s", line, LD_SPAN_ARGS(reason),
                document->format == FORMAT_N3 ? "; N3 is read only if it is a plain graph" : "");
}

static char *excerpt_of(ld_span text) {
    return g_utf8_make_valid(text.data, (gssize)MIN(text.size, EXCERPT_BYTES));
}

bool turtle_expected(turtle_reader *self, const char *wanted) {
    const ld_token *token = &self->lexer.token;
    bool ended = token->kind == LD_TOKEN_END;
    uint64_t line = ended ? self->previous_line : token->line;
    if (line == self->faulty_line)
        return false;
    self->faulty_line = line;
    g_autofree char *found = excerpt_of(token->spelling);
    g_autofree char *reason = ended ? g_strdup("it ends in the middle of a statement")
                              : token->fault
                                  ? g_strdup_printf("%s, at column %" PRIu64 ": %s", token->fault,
                                                    ld_lexer_column(&self->lexer), found)
                                  : g_strdup_printf("expected %s, but column %" PRIu64 " has %s",
                                                    wanted, ld_lexer_column(&self->lexer), found);
    turtle_report(self, line, ld_span_of(reason));
    return false;
}

static inline ld_span text_of(const turtle_reader *self, const turtle_term *term) {
    return (ld_span){self->stack.data + term->start, term->size};
}

/* Of all that has been pushed since `start`. */
static inline turtle_term term_from(const turtle_reader *self, size_t start,
                                    turtle_term_kind kind) {
    return (turtle_term){.start = start, .size = self->stack.size - start, .kind = kind};
}

turtle_term turtle_push(turtle_reader *self, turtle_term_kind kind, ld_span text) {
    size_t start = self->stack.size;
    ld_buf_put_span(&self->stack, text);
    return term_from(self, start, kind);
}

void turtle_keep_only(turtle_reader *self, size_t start, turtle_term *node) {
    memmove(self->stack.data + start, self->stack.data + node->start, node->size);
    node->start = start;
    self->stack.size = start + node->size;
}

static turtle_term push_bad(turtle_reader *self, const char *reason) {
    if (!forgives(self))
        turtle_report(self, self->lexer.token.line, ld_span_of(reason));
    return turtle_push(self, TERM_BAD, ld_span_of(reason));
}

static inline turtle_term push_iri(turtle_reader *self) {
    const ld_token *token = &self->lexer.token;
    if (G_UNLIKELY(token->fault))
        return push_bad(self, token->fault);
    if (ld_iri_is_absolute(token->text))
        return turtle_push(self, TERM_NODE, token->text);
    if (!ld_iri_is_absolute(ld_buf_span(&self->base)))
        return push_bad(self, "an IRI is not absolute");
    size_t start = self->stack.size;
    self->bytes_made += self->base.size;
    ld_iri_resolve(ld_buf_span(&self->base), token->text, &self->stack);
    return term_from(self, start, TERM_NODE);
}

static inline turtle_term push_name(turtle_reader *self) {
    const ld_token *token = &self->lexer.token;
    const ld_buf *namespace = ld_table_find(&self->prefixes, token->prefix);
    if (G_UNLIKELY(!namespace || !namespace->size)) {
        g_autofree char *prefix = excerpt_of(token->prefix);
        g_autofree char *reason = g_strdup_printf("the prefix %s: is not declared", prefix);
        return push_bad(self, reason);
    }
    size_t start = self->stack.size;
    ld_buf_put_span(&self->stack, ld_buf_span(namespace));
    ld_buf_put_span(&self->stack, token->text);
    return term_from(self, start, TERM_NODE);
}

bool turtle_read_iri(turtle_reader *self, turtle_term *term, const char *wanted) {
    if (turtle_peek(self) == LD_TOKEN_NAME)
        *term = push_name(self);
    else if (turtle_peek(self) == LD_TOKEN_IRI)
        *term = push_iri(self);
    else
        return turtle_expected(self, wanted);
    turtle_advance(self);
    return spend(self, term->size);
}

/* A bad IRI leaves `out` empty, so that nothing is read by the value that it had before. */
static bool read_declared_iri(turtle_reader *self, ld_buf *out) {
    turtle_term iri = {.kind = TERM_BAD};
    if (turtle_peek(self) == LD_TOKEN_IRI && !self->lexer.token.fault)
        iri = push_iri(self);
    ld_buf_free(out);
    if (iri.kind == TERM_BAD)
        return turtle_expected(self, "an IRI in angle brackets");
    ld_buf_put_span(out, text_of(self, &iri));
    turtle_advance(self);
    return spend(self, iri.size);
}

bool turtle_read_base(turtle_reader *self) {
    return read_declared_iri(self, &self->base);
}

bool turtle_read_prefix(turtle_reader *self) {
    const ld_token *token = &self->lexer.token;
    if (token->kind != LD_TOKEN_NAME || token->text.size)
        return turtle_expected(self, "a prefix and its colon");
    if (!ld_table_find(&self->prefixes, token->prefix))
        self->prefix_bytes += PREFIX_OVERHEAD_BYTES + token->prefix.size;
    ld_buf *namespace = ld_table_add(&self->prefixes, token->prefix);
    turtle_advance(self);
    self->prefix_bytes -= namespace->size;
    bool read = read_declared_iri(self, namespace);
    self->prefix_bytes += namespace->size;
    return check_size(self, self->prefix_bytes, "its prefixes are") && read;
}

/* A scope ends with a hexadecimal digit. With another letter there, no label can name this node. */
turtle_term turtle_new_blank(turtle_reader *self) {
    const blank_scope *scope = &self->document->scope;
    size_t start = self->stack.size;
    char digits[20];
    char *first = digits + sizeof digits;
    for (uint64_t left = ++self->blank_count; left; left /= 10)
        *--first = (char)('0' + left % 10);
    ld_buf_put(&self->stack, scope->prefix, sizeof scope->prefix - 1);
    ld_buf_put_byte(&self->stack, 'n');
    ld_buf_put(&self->stack, first, (size_t)(digits + sizeof digits - first));
    return term_from(self, start, TERM_NODE);
}

bool turtle_read_node(turtle_reader *self, turtle_term *term, const char *wanted) {
    if (turtle_peek(self) != LD_TOKEN_LABEL)
        return turtle_read_iri(self, term, wanted);
    size_t start = self->stack.size;
    blank_scope_put(&self->document->scope, self->lexer.token.text, &self->stack);
    *term = term_from(self, start, TERM_NODE);
    turtle_advance(self);
    return spend(self, term->size);
}

static bool read_datatype(turtle_reader *self, turtle_term *literal) {
    turtle_term datatype;
    if (!turtle_read_iri(self, &datatype, "a datatype"))
        return false;
    ld_span tag = text_of(self, &datatype);
    if (datatype.kind == TERM_BAD)
        *literal = datatype;
    else if (ld_accept_datatype(&self->lexer.rules, NULL, &tag))
        literal->tag_size = tag.size;
    else
        *literal = push_bad(self, self->lexer.rules.fault);
    return true;
}

static bool read_string(turtle_reader *self, turtle_term *term) {
    const ld_token *token = &self->lexer.token;
    *term =
        token->fault ? push_bad(self, token->fault) : turtle_push(self, TERM_LITERAL, token->text);
    turtle_advance(self);
    if (token->kind == LD_TOKEN_TAG) {
        if (token->fault)
            *term = push_bad(self, token->fault);
        else
            term->tag_size = turtle_push(self, TERM_NODE, token->text).size;
        turtle_advance(self);
    } else if (turtle_take(self, LD_TOKEN_DATATYPE) && !read_datatype(self, term)) {
        return false;
    }
    return spend(self, term->size);
}

static bool read_bare_literal(turtle_reader *self, turtle_term *term, ld_span datatype) {
    *term = turtle_push(self, TERM_LITERAL, self->lexer.token.text);
    term->tag_size = turtle_push(self, TERM_NODE, datatype).size;
    turtle_advance(self);
    return spend(self, term->size);
}

bool turtle_read_node_or_literal(turtle_reader *self, turtle_term *term, const char *wanted) {
    ld_span text = self->lexer.token.text;
    switch (turtle_peek(self)) {
    case LD_TOKEN_STRING:
    case LD_TOKEN_LONG_STRING:
        return read_string(self, term);
    case LD_TOKEN_INTEGER:
        return read_bare_literal(self, term, LD_SPAN(LD_XSD "integer"));
    case LD_TOKEN_DECIMAL:
        return read_bare_literal(self, term, LD_SPAN(LD_XSD "decimal"));
    case LD_TOKEN_DOUBLE:
        return read_bare_literal(self, term, LD_SPAN(LD_XSD "double"));
    case LD_TOKEN_WORD:
        if (ld_span_equal(text, LD_SPAN("true")) || ld_span_equal(text, LD_SPAN("false")))
            return read_bare_literal(self, term, LD_SPAN(LD_XSD "boolean"));
        return turtle_expected(self, wanted);
    default:
        return turtle_read_node(self, term, wanted);
    }
}

/* Returns the first of the terms that is bad, or NULL. */
static inline const turtle_term *make_quad(const turtle_reader *self, const turtle_term *subject,
                                           const turtle_term *predicate, const turtle_term *object,
                                           ld_quad *quad) {
    ld_span text = text_of(self, object);
    *quad =
        (ld_quad){text_of(self, subject),
                  text_of(self, predicate),
                  {text, {text.data + text.size, object->tag_size}, object->kind == TERM_LITERAL},
                  text_of(self, &self->graph)};
    return subject->kind == TERM_BAD     ? subject
           : predicate->kind == TERM_BAD ? predicate
           : object->kind == TERM_BAD    ? object
                                         : NULL;
}

turtle_term turtle_triple_term(turtle_reader *self, const turtle_term *subject,
                               const turtle_term *predicate, const turtle_term *object) {
    ld_quad quad;
    const turtle_term *bad = make_quad(self, subject, predicate, object, &quad);
    if (bad)
        return *bad;
    if (ld_term_is_triple(&quad.object) && ld_triple_depth(quad.object.text) >= LD_MAX_TRIPLE_DEPTH)
        return push_bad(self, LD_TRIPLE_TOO_DEEP);
    self->scratch.size = 0;
    ld_put_triple_term(&self->scratch, &quad);
    self->bytes_made += self->scratch.size;
    return turtle_push(self, TERM_NODE, ld_buf_span(&self->scratch));
}

bool turtle_emit(turtle_reader *self, const turtle_term *subject, const turtle_term *predicate,
                 const turtle_term *object) {
    ld_quad quad;
    const turtle_term *bad = make_quad(self, subject, predicate, object, &quad);
    bad = self->graph.kind == TERM_BAD ? &self->graph : bad;
    if (!spend(self, subject->size + predicate->size + self->graph.size))
        return false;
    if (G_LIKELY(!bad))
        return self->document->quad(self->document->context, &quad, self->error);
    turtle_report(self, self->previous_line, text_of(self, bad));
    return !turtle_failed(self);
}
