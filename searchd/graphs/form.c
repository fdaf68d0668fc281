/* Files sent as multipart/form-data, as by `curl -F`. They are read in place. */
#include "base/text.h"
#include "searchd/graphs/graphs.h"

enum {
    MAX_FILES = 1000,
    MAX_HEADER_BYTES = 8192,
};

/* The first group of the pattern's first match, or NULL. */
static const char *capture(const char *pattern, const char *text, ld_arena *arena) {
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *group = g_match_info_fetch(match, 1);
    return ld_arena_copy(arena, ld_span_of(group)).data;
}

/* Moves past the next mark, and gives what came before it. */
static bool take_until(ld_span *text, ld_span mark, ld_span *before) {
    const char *found = text->size ? memmem(text->data, text->size, mark.data, mark.size) : NULL;
    if (!found)
        return false;
    *before = (ld_span){text->data, (size_t)(found - text->data)};
    *text = ld_span_from(*text, before->size + mark.size);
    return true;
}

static ingest_body *read_part(ld_span part, int number, ld_arena *arena) {
    ld_span head;
    if (!take_until(&part, LD_SPAN("\r\n\r\n"), &head) || head.size > MAX_HEADER_BYTES)
        return NULL;
    const char *headers = ld_arena_copy(arena, head).data;
    ingest_body *body = LD_ARENA_NEW(arena, ingest_body, 1);
    body->bytes = part;
    body->media_type = capture("^content-type: *([^\r\n]+)", headers, arena);
    /* Files of one name would share their blank nodes. */
    const char *file = capture("filename=\"([^\"]+)", headers, arena);
    g_autofree char *name = g_strdup_printf("part %d %s", number, file ? file : "");
    body->name = ld_arena_copy(arena, ld_span_trim(ld_span_of(name))).data;
    return body;
}

const ingest_body *graphs_split_form(const char *content_type, ld_span bytes, ld_arena *arena,
                                     ld_error *error) {
    const char *boundary = capture("boundary=\"?([^\";]+)", content_type, arena);
    g_autofree char *mark = g_strconcat("\r\n--", boundary, NULL);
    const ingest_body *first = NULL;
    const ingest_body **end = &first;
    ld_span part;
    bool ok = boundary && take_until(&bytes, ld_span_of(mark + 2), &part);
    for (int count = 0; ok && !ld_span_starts(bytes, LD_SPAN("--")); count++) {
        ingest_body *body = count < MAX_FILES && take_until(&bytes, ld_span_of(mark), &part)
                                ? read_part(part, count + 1, arena)
                                : NULL;
        ok = body != NULL;
        *end = body;
        end = ok ? &body->next : end;
    }
    if (ok && first)
        return first;
    ld_fail(error, LD_BAD_INPUT, "expected a whole multipart form of 1 to %d files", MAX_FILES);
    return NULL;
}
