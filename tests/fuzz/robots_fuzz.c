/* The input's last line is also a path to ask about. */
#include "crawler/sites/robots.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ld_span text = {(const char *)data, size};
    const char *last = memrchr(text.data, '\n', text.size);
    robots_file file = robots_parse(text, "lodeseek");
    robots_allow(&file, last ? ld_span_from(text, (size_t)(last + 1 - text.data)) : text);
    g_assert_true(robots_allow(&file, LD_SPAN("/robots.txt")) && file.delay_ms >= 0);
    robots_free(&file);
    return 0;
}
