/* From a name to its path. A slash divides steps, but it also occurs in names such as `km/h` and
 * `dbo:Person/height`, so each step is the longest run of pieces that names something. */
#include "base/text.h"
#include "query/names/labels.h"
#include "query/paths/path.h"

enum {
    NEAREST_NAMES = 3,
    MOST_LOOK_UPS = 1000, /* since fields may name fields */
};

/* The fields whose paths are being read, the innermost first. */
typedef struct open_field {
    const query_field *field;
    const struct open_field *outer;
} open_field;

typedef struct {
    session *access;
    const open_field *open;
    size_t look_ups;
    syntax_name unknown;
} name_reader;

static const property_path *read_path(name_reader *self, ld_span text);

/* Splits at a byte that is outside any IRI's brackets, and keeps empty pieces. */
static span_list pieces_of(session *access, ld_span text, char separator) {
    span_list pieces = {0};
    for (size_t at = 0, start = 0; at <= text.size; at++) {
        const char *closing = at < text.size && text.data[at] == '<'
                                  ? memchr(text.data + at, '>', text.size - at)
                                  : NULL;
        at = closing ? (size_t)(closing - text.data) : at;
        if (at < text.size && text.data[at] != separator)
            continue;
        span_list_add(&pieces, access->arena, (ld_span){text.data + start, at - start});
        start = at + 1;
    }
    return pieces;
}

span_list split_names(session *access, const char *list) {
    span_list pieces = pieces_of(access, ld_span_of(list ? list : ""), ',');
    span_list names = {0};
    for (size_t i = 0; i < pieces.count; i++)
        if (ld_span_trim(pieces.items[i]).size)
            span_list_add(&names, access->arena,
                          ld_arena_copy(access->arena, ld_span_trim(pieces.items[i])));
    return names;
}

static bool is_called_with_slash(session *access, ld_span property) {
    if (memmem(property.data, property.size, "%2F", strlen("%2F")))
        return true;
    backend_rows *rows = session_name_rows(access);
    if (!rows->find(rows, property))
        return false;
    for (row_statement name; rows->next(rows, &name) && name.property.role <= LD_ROLE_TITLE;)
        if (name.object.is_literal && memchr(name.object.text.data, '/', name.object.text.size))
            return true;
    return false;
}

/* `author/name` has the words of `authorName`, and is a path all the same. */
static bool is_one_name(session *access, ld_span text) {
    syntax_name name = name_from_text(access, text);
    if (query_field_named(access->context, name.text))
        return true;
    if (!name.iri.size && strcspn(name.text.data, "^:") < name.text.size)
        return false;
    tree_set properties = properties_meant(access, name);
    for (size_t i = 0; i < properties.count; i++)
        if (name.iri.size || is_called_with_slash(access, properties.items[i]))
            return true;
    return false;
}

/* Inside its own path, a field's name means what it would without the field. */
static const query_field *field_named(const name_reader *self, ld_span name) {
    const query_field *field = query_field_named(self->access->context, name);
    for (const open_field *open = self->open; open; open = open->outer)
        if (open->field == field)
            return NULL;
    return field;
}

static const property_path *read_field(name_reader *self, const query_field *field) {
    open_field opened = {field, self->open};
    self->open = &opened;
    const property_path *any = NULL;
    span_list paths = pieces_of(self->access, field->path, '|');
    for (size_t i = 0; i < paths.count; i++)
        any = path_either(self->access, any, read_path(self, paths.items[i]));
    self->open = opened.outer;
    return any;
}

static const property_path *read_name(name_reader *self, ld_span text) {
    session *access = self->access;
    if (++self->look_ups > MOST_LOOK_UPS)
        session_fail(access, LD_USAGE, "the fields stand for more than the limit of %d steps",
                     MOST_LOOK_UPS);
    syntax_name name = name_from_text(access, text);
    const query_field *field = access->failed ? NULL : field_named(self, name.text);
    if (field)
        return read_field(self, field);
    const property_path *path =
        path_either(access, path_step(access, properties_meant(access, name), false),
                    path_of_role(access, name.text));
    if (!path)
        self->unknown = name;
    return path;
}

typedef struct {
    ld_span name;
    bool is_inverse, repeats;
} written_step;

static written_step step_of(ld_span first, ld_span last) {
    ld_span text = {first.data, (size_t)(last.data + last.size - first.data)};
    written_step step = {.name = ld_span_trim(text)};
    step.is_inverse = ld_span_take(&step.name, LD_SPAN("^"));
    step.repeats = ld_span_ends(step.name, LD_SPAN("+"));
    step.name.size -= step.repeats;
    return step;
}

static const property_path *read_step(name_reader *self, written_step step) {
    const property_path *path = read_name(self, step.name);
    path = step.is_inverse ? path_inverse(self->access, path) : path;
    return step.repeats ? path_repeat(self->access, path) : path;
}

static size_t read_steps(session *access, ld_span text, written_step steps[PATH_MAX_STEPS]) {
    span_list pieces = pieces_of(access, text, '/');
    /* Only an IRI has two slashes together. Without its brackets, it runs to the end. */
    for (size_t i = 1; i + 1 < pieces.count; i++)
        if (!pieces.items[i].size) {
            ld_span *rest = &pieces.items[i - 1];
            *rest = ld_span_from(text, (size_t)(rest->data - text.data));
            pieces.count = i;
        }
    if (pieces.count > PATH_MAX_STEPS) {
        session_fail(access, LD_USAGE, "a path has more than the limit of %d steps",
                     PATH_MAX_STEPS);
        return 0;
    }
    size_t count = 0;
    for (size_t first = 0, last = 0; first < pieces.count; first = last + 1) {
        for (last = pieces.count - 1; last > first; last--)
            if (is_one_name(access, step_of(pieces.items[first], pieces.items[last]).name))
                break;
        steps[count++] = step_of(pieces.items[first], pieces.items[last]);
    }
    return count;
}

static const property_path *read_path(name_reader *self, ld_span text) {
    written_step steps[PATH_MAX_STEPS];
    size_t count = read_steps(self->access, text, steps);
    const property_path *path = count ? read_step(self, steps[0]) : NULL;
    for (size_t i = 1; path && i < count; i++)
        path = path_sequence(self->access, path, read_step(self, steps[i]));
    /* As between any two words, `birth/place` may mean `birthPlace`. */
    if (!path && count > 1 && strcspn(text.data, "^+:") >= text.size)
        return path_step(self->access, properties_named(self->access, text), false);
    return path;
}

const property_path *path_named(session *access, ld_span name, syntax_name *unknown) {
    name_reader self = {.access = access, .unknown.text = name};
    const property_path *path = read_path(&self, name);
    if (unknown)
        *unknown = self.unknown;
    return path;
}

const property_path *path_for(session *access, const char *parameter, ld_span name) {
    syntax_name unknown;
    const property_path *path = path_named(access, name, &unknown);
    if (path || name_is(unknown, "type") || !access->data->row_count)
        return path;
    if (names_a_role(unknown.text)) {
        session_note(access, session_printf(access, "%s: no record in this store has \"%.*s\".",
                                            parameter, LD_SPAN_ARGS(unknown.text)));
        return NULL;
    }
    ld_span words = unknown.iri.size ? label_from_iri(access, unknown.iri) : unknown.text;
    tree_set nearest = terms_nearest(access, TERMS_PROPERTIES, words, NEAREST_NAMES);
    g_auto(ld_buf) hint = {0};
    for (size_t i = 0; i < nearest.count; i++) {
        ld_buf_put_text(&hint, i ? ", " : "; nearest: ");
        ld_prefixes_shorten(query_prefixes(access->context), nearest.items[i], &hint);
    }
    session_fail(access, LD_USAGE, "%s: no property in this store is called \"%.*s\"%s", parameter,
                 LD_SPAN_ARGS(unknown.text), ld_buf_text(&hint));
    return NULL;
}

static void put_words(ld_span words, ld_buf *out) {
    static const char *const signs[] = {"(", ")",  "<",      ">",      "=",
                                        ":", "\"", "\u2264", "\u2265", " -"};
    g_autoptr(GString) text = g_string_new_len(words.data, (gssize)words.size);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        g_string_replace(text, signs[i], " ", 0);
    g_string_replace(text, " OR ", " or ", 0);
    g_string_replace(text, " AND ", " and ", 0);
    const char *plain = g_strstrip(text->str);
    ld_buf_put_text(out, plain + strspn(plain, "- "));
}

ld_span path_name_in_clause(session *access, ld_span name) {
    written_step steps[PATH_MAX_STEPS];
    g_auto(ld_buf) text = {0};
    for (size_t i = 0, count = read_steps(access, name, steps); i < count; i++) {
        syntax_name step = name_from_text(access, steps[i].name);
        ld_buf_printf(&text, "%s%s", i ? "/" : "", steps[i].is_inverse ? "^" : "");
        if (step.iri.size)
            ld_buf_printf(&text, ld_span_equal(step.iri, step.text) ? "<%.*s>" : "%.*s",
                          LD_SPAN_ARGS(step.text));
        else
            put_words(step.text, &text);
        ld_buf_put_text(&text, steps[i].repeats ? "+" : "");
    }
    return ld_arena_copy(access->arena, ld_buf_span(&text));
}

bool path_name_split(session *access, ld_span name, ld_span *leading, ld_span *last) {
    written_step steps[PATH_MAX_STEPS];
    size_t count = memchr(name.data, '/', name.size) ? read_steps(access, name, steps) : 0;
    if (count < 2)
        return false;
    const char *slash = memrchr(name.data, '/', (size_t)(steps[count - 1].name.data - name.data));
    *leading = (ld_span){name.data, (size_t)(slash - name.data)};
    *last = ld_span_trim(ld_span_from(name, leading->size + 1));
    return true;
}

bool names_a_clause(session *access, ld_span words) {
    static const char *const keywords[] = {"type", "age", "links", "near"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (ld_span_is_word(words, keywords[i]))
            return true;
    /* This only asks, so text with many slashes is no failure. */
    return pieces_of(access, words, '/').count <= PATH_MAX_STEPS && path_named(access, words, NULL);
}
