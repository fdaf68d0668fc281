#include "importer/parsers/xml/canonical.h"

#include <stdlib.h>

typedef struct {
    const char *prefix; /* NULL for the default namespace */
    const char *namespace;
    size_t depth;
} declaration;

static void put_escaped(ld_span text, const char *special, ld_buf *out) {
    static const char *const escapes[] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",  ['"'] = "&quot;",
        ['\t'] = "&#x9;", ['\n'] = "&#xA;", ['\r'] = "&#xD;"};
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte && strchr(special, byte))
            ld_buf_put_text(out, escapes[byte]);
        else
            ld_buf_put_byte(out, byte);
    }
}

void canonical_xml_text(ld_span text, ld_buf *out) {
    put_escaped(text, "&<>\r", out);
}

static void put_name(const char *prefix, const char *local, ld_buf *out) {
    if (prefix) {
        ld_buf_put_text(out, prefix);
        ld_buf_put_byte(out, ':');
    }
    ld_buf_put_text(out, local);
}

static void put_attribute(const char *prefix, const char *local, ld_span value, ld_buf *out) {
    ld_buf_put_byte(out, ' ');
    put_name(prefix, local, out);
    ld_buf_put_text(out, "=\"");
    put_escaped(value, "&<\"\t\n\r", out);
    ld_buf_put_byte(out, '"');
}

/* A namespace is declared where it is first used. */
static void declare(canonical_xml *self, const xml_name *name) {
    const declaration *declared = LD_BUF_ITEMS(&self->declared, declaration);
    size_t after = LD_BUF_COUNT(&self->declared, declaration);
    while (after && g_strcmp0(declared[after - 1].prefix, name->prefix) != 0)
        after--;
    const char *namespace = name->namespace ? name->namespace : "";
    if (strcmp(after ? declared[after - 1].namespace : "", namespace) != 0 &&
        g_strcmp0(name->prefix, "xml") != 0)
        *LD_BUF_PUSH(&self->declared, declaration) =
            (declaration){name->prefix, namespace, self->depth};
}

static int compare_declarations(const void *one, const void *other) {
    return g_strcmp0(((const declaration *)one)->prefix, ((const declaration *)other)->prefix);
}

static int compare_attributes(const void *one, const void *other) {
    const xml_name *name = &((const xml_attribute *)one)->name;
    const xml_name *other_name = &((const xml_attribute *)other)->name;
    int order = g_strcmp0(name->namespace, other_name->namespace);
    return order ? order : strcmp(name->local, other_name->local);
}

static void put_declarations(canonical_xml *self, const xml_tag *tag, ld_buf *out) {
    size_t first = LD_BUF_COUNT(&self->declared, declaration);
    declare(self, &tag->name);
    for (size_t i = 0; i < tag->attribute_count; i++)
        if (tag->attributes[i].name.prefix)
            declare(self, &tag->attributes[i].name);
    size_t count = LD_BUF_COUNT(&self->declared, declaration) - first;
    if (!count)
        return;
    declaration *added = LD_BUF_ITEMS(&self->declared, declaration) + first;
    qsort(added, count, sizeof *added, compare_declarations);
    for (size_t i = 0; i < count; i++)
        put_attribute(added[i].prefix ? "xmlns" : NULL, added[i].prefix ? added[i].prefix : "xmlns",
                      ld_span_of(added[i].namespace), out);
}

void canonical_xml_start(canonical_xml *self, xml_tag *tag, ld_buf *out) {
    self->depth++;
    ld_buf_put_byte(out, '<');
    put_name(tag->name.prefix, tag->name.local, out);
    put_declarations(self, tag, out);
    qsort(tag->attributes, tag->attribute_count, sizeof *tag->attributes, compare_attributes);
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const xml_attribute *attribute = &tag->attributes[i];
        put_attribute(attribute->name.prefix, attribute->name.local, attribute->value, out);
    }
    ld_buf_put_byte(out, '>');
}

void canonical_xml_end(canonical_xml *self, const char *prefix, const char *local, ld_buf *out) {
    const declaration *declared = LD_BUF_ITEMS(&self->declared, declaration);
    for (size_t count = LD_BUF_COUNT(&self->declared, declaration);
         count && declared[count - 1].depth == self->depth; count--)
        self->declared.size -= sizeof *declared;
    self->depth--;
    ld_buf_put_text(out, "</");
    put_name(prefix, local, out);
    ld_buf_put_byte(out, '>');
}

void canonical_xml_free(canonical_xml *self) {
    ld_buf_free(&self->declared);
}
