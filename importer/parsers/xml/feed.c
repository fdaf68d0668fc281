/* RSS and Atom, in the RSS 1.0 vocabulary. Each item is gathered as a small tree, since the link
 * that names it may come last, and is emitted and forgotten at its end. No element is unknown: one
 * that RSS 1.0 has no term for keeps its own name. */
#include "base/arena.h"
#include "base/rdf/iri.h"
#include "base/table.h"
#include "base/text.h"
#include "base/times.h"
#include "base/vocabulary.h"
#include "importer/parsers/xml/html_in_text.h"
#include "importer/parsers/xml/rdf_names.h"

#include <curl/curl.h>

#define RSS1 "http://purl.org/rss/1.0/"
#define RSS091 RSS1 "modules/rss091#"
#define RSS2 "http://backend.userland.com/rss2#"
#define CONTENT RSS1 "modules/content/"
#define ENCLOSURE "http://purl.oclc.org/net/rss_2.0/enc#"
#define ATOM "http://www.w3.org/2005/Atom#"
#define DC "http://purl.org/dc/elements/1.1/"

typedef struct {
    const char *name;     /* an element's namespace and local name */
    const char *property; /* that stands for it */
    bool is_prose;        /* any elements in it are HTML */
} known_element;

static const known_element known_elements[] = {
    {RSS2 "title", RSS1 "title", true},
    {RSS2 "link", RSS1 "link", false},
    {RSS2 "description", RSS1 "description", true},
    {RSS2 "image", RSS1 "image", false},
    {RSS2 "url", RSS1 "url", false},
    {RSS2 "name", RSS1 "name", false},
    {RSS2 "textInput", RSS1 "textinput", false},
    {RSS2 "textinput", RSS1 "textinput", false},
    {RSS2 "language", RSS091 "language", false},
    {RSS2 "rating", RSS091 "rating", false},
    {RSS2 "copyright", RSS091 "copyright", true},
    {RSS2 "pubDate", RSS091 "pubDate", false},
    {RSS2 "lastBuildDate", RSS091 "lastBuildDate", false},
    {RSS2 "docs", RSS091 "docs", false},
    {RSS2 "managingEditor", RSS091 "managingEditor", false},
    {RSS2 "webMaster", RSS091 "webMaster", false},
    {RSS2 "width", RSS091 "width", false},
    {RSS2 "height", RSS091 "height", false},
    {RSS2 "author", DC "creator", false},
    {RSS2 "category", DC "subject", false},
    {RSS2 "guid", DC "identifier", false},
    {RSS2 "enclosure", ENCLOSURE "enclosure", false},
    {CONTENT "encoded", CONTENT "encoded", true},
    {ATOM "title", RSS1 "title", true},
    {ATOM "subtitle", RSS1 "description", true},
    {ATOM "tagline", RSS1 "description", true},
    {ATOM "summary", RSS1 "description", true},
    {ATOM "content", CONTENT "encoded", true},
    {ATOM "rights", DC "rights", true},
    {ATOM "updated", DC "date", false},
    {ATOM "modified", DC "date", false},
    {ATOM "id", DC "identifier", false},
};

typedef struct element {
    const char *name; /* NULL if its prefix is not declared */
    const char *namespace;
    ld_span base;
    xml_attribute *attributes;
    size_t attribute_count;
    size_t text_start, text_end; /* in the reader's text, with that of the elements inside */
    bool has_own_text;
    struct element *parent, *first, *last, *next;
} element;

typedef struct {
    const parse_job *job;
    xml_listener listener;
    const char *own_namespace; /* the root's, which may be NULL */
    const char *dialect;       /* RSS2 or ATOM, which that stands for */
    ld_arena channel_arena, item_arena;
    element *root, *open, *item;
    ld_buf text, scratch;
    ld_table taken; /* the IRIs that name a channel or an item */
    uint64_t blanks, items;
} feed_reader;

#define ITEM_LIST "_:items"

static ld_arena *arena_of(feed_reader *self) {
    return self->item ? &self->item_arena : &self->channel_arena;
}

static ld_span keep_scratch(feed_reader *self) {
    ld_span kept = ld_arena_copy(arena_of(self), ld_buf_span(&self->scratch));
    self->scratch.size = 0;
    return kept;
}

static ld_span joined(feed_reader *self, const char *first, const char *second) {
    ld_buf_put_text(&self->scratch, first);
    ld_buf_put_text(&self->scratch, second);
    return keep_scratch(self);
}

/* Feeds' namespaces were not made for RDF, so many lack a mark to put a name after. */
static const char *namespace_of(feed_reader *self, const xml_name *name) {
    const char *given = name->namespace;
    if (!given || !*given)
        return name->prefix ? NULL : self->dialect;
    if (!g_strcmp0(given, self->own_namespace))
        return self->dialect;
    if (strcmp(given, RSS1) == 0)
        return RSS2;
    return strchr("/#:", given[strlen(given) - 1]) ? given : joined(self, given, "#").data;
}

static bool is(const element *at, const char *name) {
    return at && g_strcmp0(at->name, name) == 0;
}

static const element *child_named(const element *parent, const char *name) {
    const element *child = parent->first;
    while (child && !is(child, name))
        child = child->next;
    return child;
}

/* Both are empty if there is none. */
static ld_span text_of(const feed_reader *self, const element *at) {
    return at ? ld_span_trim((ld_span){ld_buf_span(&self->text).data + at->text_start,
                                       at->text_end - at->text_start})
              : LD_SPAN("");
}

static ld_span attribute_of(const element *at, const char *local) {
    for (size_t i = 0; i < at->attribute_count; i++)
        if (strcmp(at->attributes[i].name.local, local) == 0)
            return at->attributes[i].value;
    return LD_SPAN("");
}

/* Links are typed by hand, so what an IRI cannot hold is escaped, as a browser would. */
static ld_span resolved(feed_reader *self, const element *at, ld_span reference) {
    if (!reference.size)
        return reference;
    for (size_t i = 0; i < reference.size; i++) {
        char byte = reference.data[i];
        if (strchr(" <>\"\\", byte))
            ld_buf_printf(&self->scratch, "%%%02X", byte);
        else if (!g_ascii_isspace(byte))
            ld_buf_put_byte(&self->scratch, byte);
    }
    ld_iri_resolve(at->base, keep_scratch(self), &self->scratch);
    return keep_scratch(self);
}

static ld_span new_blank(feed_reader *self) {
    rdf_numbered_blank(++self->blanks, &self->scratch);
    return keep_scratch(self);
}

static void emit(ld_span subject, const char *property, ld_span value, bool is_literal) {
    if (value.size)
        parse_emit(&(ld_quad){.subject = subject,
                              .predicate = ld_span_of(property),
                              .object = {.text = value, .is_literal = is_literal}});
}

static bool holds_address(const xml_attribute *attribute) {
    return g_strv_contains((const char *[]){"href", "url", "src", "resource", NULL},
                           attribute->name.local);
}

static bool has_address(const element *at) {
    for (size_t i = 0; i < at->attribute_count; i++)
        if (holds_address(&at->attributes[i]))
            return true;
    return false;
}

/* Atom's link to the page itself. */
static bool is_main_link(const element *at) {
    ld_span relation = attribute_of(at, "rel");
    return is(at, ATOM "link") && (!relation.size || ld_span_is_word(relation, "alternate"));
}

static ld_span link_of(feed_reader *self, const element *owner) {
    const element *link = child_named(owner, RSS2 "link");
    if (link)
        return resolved(self, link, text_of(self, link));
    for (link = owner->first; link; link = link->next)
        if (is_main_link(link))
            return resolved(self, link, attribute_of(link, "href"));
    return LD_SPAN("");
}

/* Empty unless it is an IRI. */
static ld_span id_of(feed_reader *self, const element *owner) {
    const element *id = child_named(owner, RSS2 "guid");
    ld_span text = text_of(self, id ? id : child_named(owner, ATOM "id"));
    return ld_iri_is_absolute(text) ? resolved(self, owner, text) : LD_SPAN("");
}

static void emit_children(feed_reader *self, ld_span subject, const element *parent);

/* An element with attributes or elements of its own. */
static ld_span emit_node(feed_reader *self, const element *at) {
    const element *url = is(at, RSS2 "image") ? child_named(at, RSS2 "url") : NULL;
    ld_span node =
        text_of(self, url).size ? resolved(self, at, text_of(self, url)) : new_blank(self);
    bool is_enclosure = is(at, RSS2 "enclosure");
    if (url || is_enclosure)
        emit(node, LD_RDF "type", ld_span_of(url ? RSS1 "image" : ENCLOSURE "Enclosure"), false);
    for (size_t i = 0; i < at->attribute_count; i++) {
        const xml_attribute *attribute = &at->attributes[i];
        const char *namespace = attribute->name.namespace ? namespace_of(self, &attribute->name)
                                : is_enclosure            ? ENCLOSURE
                                                          : at->namespace;
        bool is_address = holds_address(attribute);
        if (g_strcmp0(attribute->name.prefix, "xml") != 0)
            emit(node, joined(self, namespace, attribute->name.local).data,
                 is_address ? resolved(self, at, attribute->value) : attribute->value, !is_address);
    }
    if (at->has_own_text)
        emit(node, LD_RDF "value", text_of(self, at), true);
    else
        emit_children(self, node, at);
    return node;
}

static void emit_category(const feed_reader *self, ld_span subject, const element *at) {
    emit(subject, DC "subject", attribute_of(at, "term"), true);
    emit(subject, DC "subject", attribute_of(at, "label"), true);
    emit(subject, DC "subject", text_of(self, at), true);
}

static void emit_element(feed_reader *self, ld_span subject, const element *at) {
    known_element known = {at->name, at->name, false};
    for (size_t i = 0; i < G_N_ELEMENTS(known_elements); i++)
        if (is(at, known_elements[i].name))
            known = known_elements[i];
    if (is(at, RSS2 "link"))
        emit(subject, known.property, resolved(self, at, text_of(self, at)), true);
    else if (is_main_link(at))
        emit(subject, RSS1 "link", resolved(self, at, attribute_of(at, "href")), true);
    else if (is(at, ATOM "category"))
        emit_category(self, subject, at);
    else if ((known.is_prose || at->has_own_text) && !has_address(at))
        emit(subject, known.property, text_of(self, at), true);
    else if (!at->first && !at->has_own_text && at->attribute_count == 1 && has_address(at))
        emit(subject, known.property, resolved(self, at, at->attributes[0].value), false);
    else if (at->first || at->attribute_count)
        emit(subject, known.property, emit_node(self, at), false);
}

static void emit_children(feed_reader *self, ld_span subject, const element *parent) {
    for (const element *child = parent->first; child; child = child->next)
        if (child->name)
            emit_element(self, subject, child);
}

static void emit_record(feed_reader *self, ld_span subject, const element *at, ld_span type) {
    emit(subject, LD_RDF "type", type, false);
    emit_children(self, subject, at);
    g_autofree char *published = ld_span_dup(text_of(self, child_named(at, RSS2 "pubDate")));
    time_t seconds = curl_getdate(published, NULL);
    if (seconds != -1 && !child_named(at, DC "date"))
        emit(subject, DC "date", ld_span_of(ld_format_time((int64_t)seconds * 1000).text), true);
}

static bool take(feed_reader *self, ld_span iri) {
    return iri.size && !(*(uint64_t *)ld_table_add(&self->taken, iri))++;
}

/* Many podcasts give every item the same link, and the items must still be told apart. */
static void emit_item(feed_reader *self, const element *item) {
    if (!self->items)
        take(self, link_of(self, item->parent));
    ld_span node = link_of(self, item);
    if (!take(self, node) && !take(self, node = id_of(self, item)))
        node = new_blank(self);
    emit_record(self, node, item, LD_SPAN(RSS1 "item"));
    ld_buf_printf(&self->scratch, LD_RDF "_%" G_GUINT64_FORMAT, ++self->items);
    emit(LD_SPAN(ITEM_LIST), keep_scratch(self).data, node, false);
}

static void emit_channel(feed_reader *self, const element *channel) {
    ld_span node = id_of(self, channel);
    node = node.size ? node : link_of(self, channel);
    node = node.size ? node : new_blank(self);
    emit_record(self, node, channel, LD_SPAN(RSS1 "channel"));
    if (self->items) {
        emit(node, RSS1 "items", LD_SPAN(ITEM_LIST), false);
        emit(LD_SPAN(ITEM_LIST), LD_RDF "type", LD_SPAN(LD_RDF "Seq"), false);
    }
}

static bool starts_item(const feed_reader *self, const xml_name *name) {
    return !self->item && self->open &&
           (self->open == self->root || is(self->open, RSS2 "channel")) &&
           (strcmp(name->local, "item") == 0 || strcmp(name->local, "entry") == 0);
}

static void read_tag(feed_reader *self, const xml_tag *tag, element *at) {
    at->namespace = namespace_of(self, &tag->name);
    at->name = at->namespace ? joined(self, at->namespace, tag->name.local).data : NULL;
    if (!at->name)
        parse_skip(xml_line(self->listener.document), "%s:%s has no declared namespace",
                   tag->name.prefix, tag->name.local);
    at->attributes = LD_ARENA_NEW(arena_of(self), xml_attribute, tag->attribute_count);
    at->attribute_count = tag->attribute_count;
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const xml_attribute *given = &tag->attributes[i];
        at->attributes[i] =
            (xml_attribute){given->name, ld_arena_copy(arena_of(self), ld_span_trim(given->value))};
        if (rdf_attribute_kind(&given->name) == NAME_BASE && at->attributes[i].value.size)
            at->base = resolved(self, at, at->attributes[i].value);
    }
}

static void on_start(void *context, xml_tag *tag) {
    feed_reader *self = context;
    element *parent = self->open;
    bool is_item = starts_item(self, &tag->name);
    element *at = LD_ARENA_NEW(is_item ? &self->item_arena : arena_of(self), element, 1);
    html_separate_words(tag->name.local, &self->text);
    *at = (element){.base = parent ? parent->base : ld_span_of(self->job->base),
                    .text_start = self->text.size,
                    .parent = parent};
    if (is_item) {
        self->item = at;
    } else if (parent) {
        *(parent->last ? &parent->last->next : &parent->first) = at;
        parent->last = at;
    } else {
        self->root = at;
        self->own_namespace = tag->name.namespace;
        self->dialect = g_ascii_strcasecmp(tag->name.local, "feed") == 0 ? ATOM : RSS2;
    }
    read_tag(self, tag, at);
    self->open = at;
}

static void on_end(void *context, G_GNUC_UNUSED const char *prefix, const char *local) {
    feed_reader *self = context;
    element *at = self->open;
    self->open = at->parent;
    at->text_end = self->text.size;
    html_separate_words(local, &self->text);
    if (at == self->item) {
        emit_item(self, at);
        self->text.size = at->text_start;
        self->item = NULL;
        ld_arena_reset(&self->item_arena);
    } else if (at == self->root && strcmp(self->dialect, ATOM) == 0) {
        emit_channel(self, at);
    } else if (at == self->root) {
        for (const element *child = at->first; child; child = child->next)
            if (is(child, RSS2 "channel"))
                emit_channel(self, child);
    }
}

static void on_text(void *context, ld_span text) {
    feed_reader *self = context;
    ld_buf_put_span(&self->text, text);
    if (self->open)
        self->open->has_own_text |= ld_span_trim(text).size > 0;
}

static void on_aside(G_GNUC_UNUSED void *context, G_GNUC_UNUSED ld_span markup) {
}

bool parse_feed(const parse_job *job, ld_error *error) {
    feed_reader self = {.job = job,
                        .listener = {&self, on_start, on_end, on_text, .aside = on_aside},
                        .taken = LD_TABLE_OF(uint64_t)};
    bool parsed = xml_read(job, &self.listener, error);
    ld_arena_free(&self.channel_arena);
    ld_arena_free(&self.item_arena);
    ld_buf_free(&self.text);
    ld_buf_free(&self.scratch);
    ld_table_free(&self.taken);
    return parsed;
}
