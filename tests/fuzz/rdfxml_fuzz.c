/* RDF/XML, with its entities and XML literals. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/parser_host.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    host_parse(parse_rdfxml, FORMAT_RDFXML, (ld_span){(const char *)data, size});
    return 0;
}
