/* Whatever the scanner accepts must be written as a line that it reads back the same. */
#include "base/rdf/triple_term.h"
#include "importer/syntax/format.h"
#include "importer/syntax/scanner.h"
#include "tests/fuzz/fuzz.h"

static void assert_same_quad(const ld_quad *quad, const ld_quad *again);

/* Labels gain a second scope, at any depth. */
static void assert_same_node(ld_span node, ld_span again) {
    g_auto(ld_arena) arena = {0};
    ld_quad parts, parts_again;
    if (!ld_node_is_triple(node)) {
        g_assert_true(ld_node_is_blank(node) ? ld_node_is_blank(again)
                                             : ld_span_equal(node, again));
        return;
    }
    g_assert_true(ld_triple_parts(node, &arena, &parts));
    g_assert_true(ld_triple_parts(again, &arena, &parts_again));
    assert_same_quad(&parts, &parts_again);
}

static void assert_same_quad(const ld_quad *quad, const ld_quad *again) {
    assert_same_node(quad->subject, again->subject);
    assert_same_node(quad->predicate, again->predicate);
    assert_same_node(quad->graph, again->graph);
    if (quad->object.is_literal)
        g_assert_true(ld_span_equal(quad->object.text, again->object.text));
    else
        assert_same_node(quad->object.text, again->object.text);
    g_assert_true(ld_span_equal(quad->object.tag, again->object.tag));
}

static void assert_round_trip(const ld_quad *quad) {
    g_auto(ld_buf) line = {0};
    ld_put_quad(&line, quad);
    scanner_prepare(&line);
    g_auto(scanner) scan = {.scope.prefix = "_:00000000000000000000000000000000"};
    scanner_start(&scan, ld_buf_span(&line));
    ld_quad again;
    g_assert_true(scanner_next(&scan, &again) == SCAN_QUAD);
    assert_same_quad(quad, &again);
    g_assert_true(scanner_next(&scan, &again) == SCAN_END);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ld_span input = {(const char *)data, size};
    const char *instead;
    format_sniff(&(format_clues){.head = input, .whole = size % 2, .hint = size % FORMAT_COUNT},
                 &instead);

    g_auto(ld_buf) text = {0};
    ld_buf_put_span(&text, input);
    scanner_prepare(&text);
    /* With no spare capacity, the sanitizer sees any read past the padding. */
    g_autofree char *exact = g_memdup2(text.data, text.size + LD_SCAN_PADDING);
    g_auto(scanner) scan = {.scope.prefix = "_:00000000000000000000000000000000",
                            .rules.strict = size % 3 == 0};
    scanner_start(&scan, (ld_span){exact, text.size});
    ld_quad quad;
    for (scan_result found; (found = scanner_next(&scan, &quad)) != SCAN_END;) {
        if (found == SCAN_QUAD)
            assert_round_trip(&quad);
        else
            scanner_fault_suggests_turtle(&scan);
    }
    return 0;
}
