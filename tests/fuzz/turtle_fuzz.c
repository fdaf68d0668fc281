/* The Turtle reader must give the same however its input is cut into parts, and only quads that the
 * scanner accepts. The same bytes are also cut into SPARQL's tokens. */
#include "base/rdf/lexer.h"
#include "base/rdf/triple_term.h"
#include "importer/syntax/turtle.h"
#include "tests/fuzz/fuzz.h"

#include <inttypes.h>

static const blank_scope scope = {"_:00000000000000000000000000000000",
                                  "_:00000000000000000000000000000000"};

typedef struct {
    ld_span unread;
    ld_buf account; /* of all that the reader reported */
} reading;

static void assert_scans(const ld_quad *quad) {
    g_auto(ld_buf) line = {0};
    ld_put_quad(&line, quad);
    scanner_prepare(&line);
    g_auto(scanner) scan = {.scope = scope};
    scanner_start(&scan, ld_buf_span(&line));
    ld_quad again;
    g_assert_true(scanner_next(&scan, &again) == SCAN_QUAD);
    g_assert_true(ld_span_equal(quad->predicate, again.predicate));
    g_assert_true(ld_span_equal(quad->object.tag, again.object.tag));
    g_assert_true(!quad->object.is_literal || ld_span_equal(quad->object.text, again.object.text));
    g_assert_true(scanner_next(&scan, &again) == SCAN_END);
}

static bool take_quad(void *context, ld_quad *quad, G_GNUC_UNUSED ld_error *error) {
    ld_put_quad(&((reading *)context)->account, quad);
    assert_scans(quad);
    g_auto(ld_arena) arena = {0};
    ld_span object = quad->object.text;
    g_assert_true(!ld_term_is_triple(&quad->object) ||
                  ld_span_equal(ld_triple_edited(object, NULL, NULL, &arena), object));
    return true;
}

static void take_problem(void *context, uint64_t line, ld_span reason) {
    ld_buf_printf(&((reading *)context)->account, "%" PRIu64 " %.*s\n", line, LD_SPAN_ARGS(reason));
}

static bool read_part(void *context, ld_buf *out, size_t size, G_GNUC_UNUSED ld_error *error) {
    reading *self = context;
    size = MIN(size, self->unread.size);
    ld_buf_put(out, self->unread.data, size);
    self->unread = ld_span_from(self->unread, size);
    return true;
}

/* The window's edge falls after `head_size` bytes. */
static void read_document(ld_span text, size_t head_size, reading *self) {
    static const import_limits limits = {.max_line = 1 << 20, .max_expansion = 1};
    self->unread = ld_span_from(text, head_size);
    turtle_document document = {.format = FORMAT_TURTLE + text.size % 3,
                                .strict = text.size % 4 == 0,
                                .base = "http://example.org/dir/doc",
                                .scope = scope,
                                .limits = &limits,
                                .head = {text.data, head_size},
                                .first_line = 1,
                                .context = self,
                                .read = self->unread.size ? read_part : NULL,
                                .quad = take_quad,
                                .problem = take_problem};
    ld_error error;
    bool read = turtle_read(&document, &error);
    ld_buf_printf(&self->account, "%d %s", document.cut_off, read ? "" : error.message);
}

static void cut_as_sparql(ld_span text) {
    g_auto(ld_lexer) lexer = {.sparql = true, .rules.strict = true};
    ld_lexer_start(&lexer, text, 1);
    while (ld_lexer_next(&lexer) != LD_TOKEN_END)
        g_assert_true(lexer.token.spelling.size && ld_lexer_column(&lexer) <= text.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ld_span text = {(const char *)data, size};
    reading whole = {0};
    read_document(text, size, &whole);
    for (size_t fifths = 1; fifths < 5; fifths++) {
        reading parts = {0};
        read_document(text, size * fifths / 5, &parts);
        g_assert_true(ld_span_equal(ld_buf_span(&whole.account), ld_buf_span(&parts.account)));
        ld_buf_free(&parts.account);
    }
    ld_buf_free(&whole.account);
    cut_as_sparql(text);
    return 0;
}
