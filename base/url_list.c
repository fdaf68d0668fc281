#include "base/url_list.h"

#include "base/text.h"

/* Moves past the next line, and returns it without its comment. A # inside a URL is a fragment. */
static ld_span take_line(ld_span *text) {
    size_t size = 0, kept = SIZE_MAX;
    for (; size < text->size && text->data[size] != '\n' && text->data[size] != '\r'; size++)
        if (text->data[size] == '#' && (!size || g_ascii_isspace(text->data[size - 1])))
            kept = MIN(kept, size);
    ld_span line = {text->data, MIN(kept, size)};
    *text = ld_span_from(*text, size);
    ld_span_take(text, LD_SPAN("\r"));
    ld_span_take(text, LD_SPAN("\n"));
    return ld_span_trim(line);
}

char **ld_url_list_read(ld_span text, ld_error *error) {
    g_autoptr(GStrvBuilder) urls = g_strv_builder_new();
    for (size_t number = 1; text.size; number++) {
        g_autofree char *url = ld_span_dup(take_line(&text));
        /* Escaped as part of the URL, a second column would only give a puzzling 404. */
        if (strpbrk(url, " \t") || strstr(url, "\u00A0")) {
            ld_fail(error, LD_USAGE, "line %zu: expected one URL, with any space in it as %%20",
                    number);
            return NULL;
        }
        if (*url)
            g_strv_builder_add(urls, url);
    }
    return g_strv_builder_end(urls);
}
