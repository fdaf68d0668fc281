#include "searchd/mcp/digest.h"

#include "searchd/reading.h"

enum {
    LABEL_BYTES = 200,
    LITERAL_BYTES = 1000,
    IRI_BYTES = 2048,
    MARKS = 3, /* for one fact */
    TYPES = 3,
};

digest digest_begin(http_request *request, const json_t *asked, ld_buf *out) {
    return (digest){request, asked, out, json_object(), 0};
}

void digest_clear(digest *self) {
    json_decref(self->sources);
}

static ld_span span_of(const json_t *text) {
    return json_is_string(text) ? (ld_span){json_string_value(text), json_string_length(text)}
                                : LD_SPAN("");
}

static void put_on_line(digest *self, ld_span text, size_t most_bytes, bool is_quoted) {
    size_t end = MIN(text.size, most_bytes);
    while (end < text.size && (text.data[end] & 0xC0) == 0x80)
        end--;
    for (size_t i = 0; i < end; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (is_quoted && (byte == '"' || byte == '\\'))
            ld_buf_put_byte(self->out, '\\');
        ld_buf_put_byte(self->out, MAX(byte, ' '));
    }
    if (end < text.size)
        digest_say(self, "…");
}

void digest_end(digest *self) {
    const char *source = NULL;
    json_t *number = NULL;
    if (json_object_size(self->sources))
        digest_say(self, "\nSources:\n");
    json_object_foreach(self->sources, source, number) {
        digest_say(self, "[%lld] ", json_integer_value(number));
        put_on_line(self, ld_span_of(source), IRI_BYTES, false);
        digest_say(self, "\n");
    }
}

json_t *digest_ask(digest *self, const char *path, const json_t *parameters, ld_error *error) {
    g_auto(ld_buf) text = {0};
    if (!http_call(self->request, http_reading_route(path), parameters, SIZE_MAX, &text, error))
        return NULL;
    json_error_t failure;
    json_t *answer = ld_json_read(ld_buf_span(&text), 0, &failure);
    if (!answer)
        ld_fail(error, LD_LIMIT, "the answer cannot be read: %s", failure.text);
    return answer;
}

json_t *digest_ask_more(digest *self, const char *path, json_t *parameters) {
    json_auto_t *asked = parameters;
    json_object_update_new(asked, json_pack("{sO* sO*}", "store", member(self->asked, "store"),
                                            "lang", member(self->asked, "lang")));
    ld_error ignored;
    return digest_ask(self, path, asked, &ignored);
}

size_t digest_asked_count(const digest *self, const char *name) {
    const json_t *value = member(self->asked, name);
    return (size_t)(json_is_string(value) ? g_ascii_strtod(json_string_value(value), NULL)
                                          : json_number_value(value));
}

bool digest_is_full(const digest *self) {
    return self->out->size + self->source_bytes >= DIGEST_BYTES;
}

void digest_text(digest *self, const json_t *text, size_t most_bytes) {
    put_on_line(self, span_of(text), most_bytes, false);
}

void digest_line(digest *self, const char *heading, const json_t *text) {
    if (!json_string_length(text) || digest_is_full(self))
        return;
    digest_say(self, "%s", heading);
    digest_text(self, text, LITERAL_BYTES);
    digest_say(self, "\n");
}

void digest_iri(digest *self, const json_t *iri) {
    g_auto(ld_buf) name = {0};
    ld_prefixes_shorten(query_prefixes(http_query_context(self->request)), span_of(iri), &name);
    put_on_line(self, ld_buf_span(&name), IRI_BYTES, false);
}

/* In lower case, and without the spaces and marks between words. */
static char *letters_of(const json_t *text) {
    char *letters = g_ascii_strdown(span_of(text).data, -1), *end = letters;
    for (const char *at = letters; *at; at++)
        if (g_ascii_isalnum(*at) || *at & 0x80)
            *end++ = *at;
    *end = '\0';
    return letters;
}

void digest_term(digest *self, const json_t *iri, const json_t *label) {
    g_autofree char *spelt = letters_of(iri);
    g_autofree char *named = letters_of(label);
    digest_iri(self, iri);
    if (g_str_has_suffix(spelt, named))
        return;
    digest_say(self, " (");
    digest_text(self, label, LABEL_BYTES);
    digest_say(self, ")");
}

static void put_node(digest *self, const json_t *iri, const json_t *label) {
    g_autofree char *spelt = letters_of(iri);
    g_autofree char *named = letters_of(label);
    /* A short name such as foaf:Person is its own label. */
    bool has_prefix = ld_prefix_of(query_prefixes(http_query_context(self->request)), span_of(iri));
    if (*named && !(has_prefix ? g_str_has_suffix(spelt, named) : g_str_equal(spelt, named))) {
        digest_text(self, label, LABEL_BYTES);
        digest_say(self, " ");
    }
    digest_iri(self, iri);
}

void digest_named(digest *self, const json_t *named) {
    put_node(self, member(named, "iri"), member(named, "label"));
}

void digest_types(digest *self, const json_t *types) {
    for (size_t i = 0; i < MIN(json_array_size(types), TYPES); i++) {
        digest_say(self, i ? ", " : " (");
        digest_text(self, member(json_array_get(types, i), "label"), LABEL_BYTES);
    }
    digest_say(self, "%s", json_array_size(types) ? ")" : "");
}

void digest_value(digest *self, const json_t *holder) {
    if (member(holder, "triple")) {
        digest_text(self, member(holder, "value"), LITERAL_BYTES);
        return;
    }
    if (member(holder, "label")) {
        put_node(self, member(holder, "value"), member(holder, "label"));
        return;
    }
    digest_say(self, "\"");
    put_on_line(self, span_of(member(holder, "value")), LITERAL_BYTES, true);
    digest_say(self, member(holder, "language")   ? "\"@"
                     : member(holder, "datatype") ? "\"^^"
                                                  : "\"");
    digest_text(self, member(holder, "language"), LABEL_BYTES);
    if (member(holder, "datatype"))
        digest_iri(self, member(holder, "datatype"));
}

void digest_cite(digest *self, const json_t *sources) {
    for (size_t i = 0; i < MIN(json_array_size(sources), MARKS); i++) {
        ld_span source = span_of(json_array_get(sources, i));
        if (!member(self->sources, source.data)) {
            json_object_set_new(self->sources, source.data,
                                json_integer((json_int_t)json_object_size(self->sources) + 1));
            self->source_bytes += MIN(source.size, IRI_BYTES);
        }
        digest_say(self, "%s[%lld]", i ? "" : " ", number_at(self->sources, source.data));
    }
    if (json_array_size(sources) > MARKS)
        digest_say(self, " and more");
}
