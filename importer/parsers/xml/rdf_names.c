#include "importer/parsers/xml/rdf_names.h"

#include "base/vocabulary.h"

#include <xxhash.h>

enum {
    SHORT_NAME_BYTES = 3,
    LONG_NAME_BYTES = 16,
    LONGEST_KEPT_BYTES = 256,
    MOST_SHORT_NAMES = 4096
};

typedef struct {
    char text[SHORT_NAME_BYTES];
} short_name;

static name_kind kind_in_rdf(const char *local, name_kind otherwise) {
    static const struct {
        const char *local;
        name_kind kind;
    } names[] = {
        {"about", NAME_ABOUT},
        {"Description", NAME_DESCRIPTION},
        {"resource", NAME_RESOURCE},
        {"datatype", NAME_DATATYPE},
        {"type", NAME_TYPE},
        {"nodeID", NAME_NODE_ID},
        {"ID", NAME_ID},
        {"parseType", NAME_PARSE_TYPE},
        {"li", NAME_LI},
        {"RDF", NAME_RDF},
        {"aboutEach", NAME_ABOUT_EACH},
        {"aboutEachPrefix", NAME_ABOUT_EACH},
        {"bagID", NAME_BAG_ID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (*local == *names[i].local && strcmp(local, names[i].local) == 0)
            return names[i].kind;
    return otherwise;
}

name_kind rdf_element_kind(const xml_name *name) {
    if (!name->namespace)
        return NAME_UNBOUND;
    return strcmp(name->namespace, LD_RDF) == 0 ? kind_in_rdf(name->local, NAME_PLAIN) : NAME_PLAIN;
}

name_kind rdf_attribute_kind(const xml_name *name) {
    const char *start = name->prefix ? name->prefix : name->local;
    if (g_ascii_tolower(*start) != 'x' || g_ascii_strncasecmp(start, "xml", 3) != 0)
        return name->prefix ? rdf_element_kind(name) : kind_in_rdf(name->local, NAME_UNBOUND);
    if (g_strcmp0(name->prefix, "xml") != 0)
        return NAME_RESERVED;
    return strcmp(name->local, "lang") == 0   ? NAME_LANGUAGE
           : strcmp(name->local, "base") == 0 ? NAME_BASE
                                              : NAME_RESERVED;
}

void rdf_named_blank(ld_span name, ld_buf *out) {
    out->size = 0;
    ld_buf_put_text(out, "_:n");
    /* What N-Quads does not allow in a label is escaped. */
    for (size_t i = 0; i < name.size; i++) {
        if (g_ascii_isalnum(name.data[i]) || name.data[i] == '-')
            ld_buf_put_byte(out, name.data[i]);
        else
            ld_buf_printf(out, "_%02x", (uint8_t)name.data[i]);
    }
}

void rdf_short_names_free(rdf_short_names *self) {
    ld_table_free(&self->given);
    ld_table_free(&self->taken);
}

static const short_name *give_short_name(rdf_short_names *self, ld_span name) {
    static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    self->given.record_size = sizeof(short_name);
    short_name *chosen = ld_table_add(&self->given, name);
    for (uint64_t seed = 0; ld_table_count(&self->taken) < ld_table_count(&self->given); seed++) {
        uint64_t hash = XXH3_64bits_withSeed(name.data, name.size, seed);
        for (size_t i = 0; i < SHORT_NAME_BYTES; i++, hash /= sizeof letters - 1)
            chosen->text[i] = letters[hash % (sizeof letters - 1)];
        ld_table_add(&self->taken, (ld_span){chosen->text, SHORT_NAME_BYTES});
    }
    return chosen;
}

void rdf_shortened_blank(rdf_short_names *self, ld_span name, ld_buf *out) {
    const short_name *chosen = NULL;
    if (name.size >= LONG_NAME_BYTES && name.size <= LONGEST_KEPT_BYTES)
        chosen = ld_table_count(&self->given) < MOST_SHORT_NAMES
                     ? give_short_name(self, name)
                     : ld_table_find(&self->given, name);
    if (!chosen) {
        rdf_named_blank(name, out);
        return;
    }
    out->size = 0;
    ld_buf_put_text(out, "_:s");
    ld_buf_put(out, chosen->text, SHORT_NAME_BYTES);
}

void rdf_numbered_blank(uint64_t number, ld_buf *out) {
    out->size = 0;
    ld_buf_printf(out, "_:g%" G_GUINT64_FORMAT, number);
}
