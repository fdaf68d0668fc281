#include "searchd/mcp/wording.h"

void word_lines(digest *out, ld_span text) {
    ld_span shown = {text.data, MIN(text.size, DIGEST_BYTES)};
    bool is_cut = shown.size < text.size;
    const char *last_line_end = memrchr(shown.data, '\n', shown.size);
    bool is_table = ld_span_starts(text, LD_SPAN("?"));
    bool has_rows = last_line_end != memchr(shown.data, '\n', shown.size);
    if (is_cut && has_rows)
        shown.size = (size_t)(last_line_end + 1 - shown.data);
    while (is_cut && (text.data[shown.size] & 0xC0) == 0x80)
        shown.size--;
    ld_buf_put_span(out->out, shown);
    if (is_cut)
        digest_say(out, "\nThe results are cut off here. Use LIMIT and OFFSET with ORDER BY, fewer "
                        "variables, or COUNT.\n");
    else if (!text.size || (is_table && !has_rows))
        digest_say(out, "There are no results. IRIs and literals must match exactly, language "
                        "included; describe an example to see how the data says it.\n");
}
