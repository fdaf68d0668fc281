/* Literals that hold markup, as the text that a reader would see. Many publishers put HTML in plain
 * literals, where only HTML's own tags count, so that List<String> and a<b stay as they are. */
#include "query/record/record.h"

#include "base/text.h"

#include <libxml/HTMLparser.h>

enum {
    LONGEST_NAME_BYTES = 12 /* of an element or a character */
};

typedef struct {
    const htmlElemDesc *element; /* NULL if HTML has none of that name */
    bool closes;
    size_t size; /* 0 if there is no tag */
} tag;

static bool is_named(tag found, const char *name) {
    return found.element && g_str_equal(found.element->name, name);
}

/* It looks no further than the next <, which keeps the work linear. */
static tag tag_at(ld_span text) {
    ld_span rest = text;
    if (!ld_span_take(&rest, LD_SPAN("<")))
        return (tag){0};
    tag found = {.closes = ld_span_take(&rest, LD_SPAN("/"))};
    if (!rest.size || !(g_ascii_isalpha(*rest.data) || *rest.data == '!' || *rest.data == '?'))
        return found;
    char name[LONGEST_NAME_BYTES + 1] = {0};
    size_t at = 0;
    for (size_t size = 0; at < rest.size && !strchr(" \t\r\n/<>", rest.data[at]); at++) {
        if (size < LONGEST_NAME_BYTES)
            name[size++] = rest.data[at];
        /* The prefix of html:p is left off. */
        if (rest.data[at] == ':' && g_str_has_suffix(name, "html:")) {
            memset(name, 0, size);
            size = 0;
        }
    }
    while (at < rest.size && rest.data[at] != '<' && rest.data[at] != '>')
        at++;
    if (at < rest.size && rest.data[at] == '>') {
        found.element = htmlTagLookup((const xmlChar *)name);
        found.size = (size_t)(rest.data + at + 1 - text.data);
    }
    return found;
}

/* A sentence may mention a tag, as in "the <title> element", but it seldom closes one. */
static bool looks_like_html(ld_span text) {
    for (const char *at = text.data, *end = at + text.size;
         at < end && (at = memchr(at, '<', (size_t)(end - at))); at++) {
        tag found = tag_at((ld_span){at, (size_t)(end - at)});
        if ((found.element && found.closes) || is_named(found, "br") ||
            (at == text.data && is_named(found, "p")))
            return true;
    }
    return false;
}

/* Takes a reference such as &amp; or &#233;. It gives 0, and takes nothing, if there is none. */
static gunichar take_reference(ld_span *rest) {
    const char *end = memchr(rest->data, ';', MIN(rest->size, (size_t)LONGEST_NAME_BYTES));
    if (!end)
        return 0;
    char name[LONGEST_NAME_BYTES] = {0};
    memcpy(name, rest->data + 1, (size_t)(end - rest->data) - 1);
    guint64 character = 0;
    if (name[0] == '#') {
        bool is_hex = g_ascii_tolower(name[1]) == 'x';
        g_ascii_string_to_unsigned(name + 1 + is_hex, is_hex ? 16 : 10, 1, G_MAXINT, &character,
                                   NULL);
    } else {
        const htmlEntityDesc *entity = htmlEntityLookup((const xmlChar *)name);
        character = entity ? entity->value : 0;
    }
    if (!character || !g_unichar_validate((gunichar)character))
        return 0;
    *rest = ld_span_from(*rest, (size_t)(end + 1 - rest->data));
    return (gunichar)character;
}

/* Text that was escaped for a page has references, and no < of its own. */
static bool looks_escaped(ld_span text) {
    for (const char *at = text.data, *end = at + text.size;
         at < end && (at = memchr(at, '&', (size_t)(end - at))); at++)
        if (take_reference(&(ld_span){at, (size_t)(end - at)}))
            return !memchr(text.data, '<', text.size);
    return false;
}

/* What a script or a style sheet holds is not read either. */
static void skip_element(ld_span *rest, tag opening) {
    *rest = ld_span_from(*rest, opening.size);
    if (opening.closes || rest->data[-2] == '/' ||
        !(is_named(opening, "script") || is_named(opening, "style")))
        return;
    while (rest->size && tag_at(*rest).element != opening.element)
        *rest = ld_span_from(*rest, 1);
}

ld_span record_prose(ld_arena *arena, const ld_term *literal) {
    bool is_declared = ld_span_equal(literal->tag, LD_SPAN(LD_RDF "XMLLiteral")) ||
                       ld_span_equal(literal->tag, LD_SPAN(LD_RDF "HTML"));
    if (!is_declared && !looks_like_html(literal->text) && !looks_escaped(literal->text))
        return literal->text;
    /* No character is longer than its reference. */
    char *text = ld_arena_alloc(arena, literal->text.size);
    size_t size = 0;
    for (ld_span rest = literal->text; rest.size;) {
        tag found = tag_at(rest);
        gunichar meant = *rest.data == '&' ? take_reference(&rest) : 0;
        bool is_space = g_unichar_isspace(meant);
        if (found.element || (found.size && is_declared)) {
            skip_element(&rest, found);
            is_space = !found.element || !found.element->isinline || is_named(found, "br");
        } else if (!meant) {
            is_space = g_ascii_isspace(*rest.data);
            if (!is_space)
                text[size++] = *rest.data;
            rest = ld_span_from(rest, 1);
        } else if (!is_space) {
            size += (size_t)g_unichar_to_utf8(meant, text + size);
        }
        if (is_space && size && text[size - 1] != ' ')
            text[size++] = ' ';
    }
    return ld_span_trim((ld_span){text, size});
}
