/* Microdata, RDFa and script blocks. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/parser_host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ld_span page = {(const char *)data, size};
    host_parse(parse_page, ld_span_starts(page, LD_SPAN("<?xml")) ? FORMAT_XHTML : FORMAT_HTML,
               page);
    return 0;
}
