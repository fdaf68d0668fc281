/* A query parses, or is refused as wrong usage in words that can be shown. */
#include "query/syntax/syntax.h"
#include "tests/fuzz/fuzz.h"

static bool names_property(G_GNUC_UNUSED void *context, ld_span words) {
    return words.size % 2;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *query = ld_span_dup((ld_span){(const char *)data, size});
    g_auto(ld_arena) arena = {0};
    ld_error error = {0};
    ld_span clean;
    if (syntax_clean(query, &arena, &clean, &error) &&
        syntax_parse(clean, &(syntax_options){.names_property = names_property}, &arena, &error))
        return 0;
    g_assert_true(error.status == LD_USAGE && g_utf8_validate(error.message, -1, NULL));
    return 0;
}
