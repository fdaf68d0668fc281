/* RDF/XML's grammar, over a stack of the open elements. A fault costs only the element, attribute
 * or text that has it. */
#include "importer/parsers/xml/rdfxml.h"

#include "base/rdf/iri.h"
#include "base/reader.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vocabulary.h"
#include "importer/parsers/xml/canonical.h"
#include "importer/parsers/xml/html_in_text.h"
#include "importer/parsers/xml/rdf_names.h"

#include <inttypes.h>
#include <libxml/tree.h>

#define RDF(local) LD_SPAN(LD_RDF local)
#define XHTML "http://www.w3.org/1999/xhtml"

typedef enum {
    HOLDS_ROOT,
    HOLDS_NODES,      /* rdf:RDF */
    HOLDS_PROPERTIES, /* a node, or a property with rdf:parseType="Resource" */
    HOLDS_VALUE,      /* a property, until a node or its end shows what its value is */
    HOLDS_NO_MORE,    /* a property that has its value */
    HOLDS_MEMBERS,    /* rdf:parseType="Collection" */
    HOLDS_XML,
    HOLDS_PROSE, /* a property whose text has HTML in it */
} content;

/* Its buffers serve the next element at the same depth. */
typedef struct {
    content holds;
    ld_span base, language; /* in its own buffers, or those of an element around it */
    ld_buf own_base, own_language;
    ld_buf node;    /* what it describes or refers to; of a collection, the last cell */
    uint64_t items; /* rdf:li so far */
    ld_span subject;
    ld_buf predicate, datatype;
    ld_buf statement; /* the IRI that rdf:ID gives to a property's statement */
} element;

/* Without the spaces that hands and templates leave around them. One that is absent has no data. */
typedef struct {
    ld_span of[NAME_ATTRIBUTE_COUNT];
} syntax_attributes;

typedef struct {
    const parse_job *job;
    xml_listener listener;
    ld_buf elements;
    size_t depth;
    size_t skipped_depth; /* inside an element that is left out */
    size_t prose_depth;   /* inside the HTML of a property that holds prose */
    bool has_reported_prose;
    ld_buf text;       /* since the last tag */
    ld_buf properties; /* the last tag's property attributes: sized predicate, sized value */
    canonical_xml xml;
    uint64_t blanks;
    rdf_short_names short_names;
    ld_table ids;
    ld_buf scratch;
} rdfxml_reader;

static element *innermost(const rdfxml_reader *self) {
    return LD_BUF_ITEMS(&self->elements, element) + self->depth;
}

static bool report(const rdfxml_reader *self, const char *reason) {
    parse_skip(xml_line(self->listener.document), "%s", reason);
    return false;
}

static bool report_name(const rdfxml_reader *self, const xml_name *name, const char *reason) {
    parse_skip(xml_line(self->listener.document), "%s%s%s %s", name->prefix ? name->prefix : "",
               name->prefix ? ":" : "", name->local,
               name->namespace ? reason : "has no declared namespace");
    return false;
}

static ld_span resolve(const element *at, ld_span reference, ld_buf *out) {
    out->size = 0;
    ld_iri_resolve(at->base, reference, out);
    return ld_buf_span(out);
}

static ld_span expand(const element *at, const xml_name *name, ld_buf *out) {
    resolve(at, ld_span_of(name->namespace), out);
    ld_buf_put_text(out, name->local);
    return ld_buf_span(out);
}

static ld_term node_term(ld_span node) {
    return (ld_term){.text = node};
}

static void emit(ld_span subject, ld_span predicate, ld_term object) {
    parse_emit(&(ld_quad){.subject = subject, .predicate = predicate, .object = object});
}

static void emit_value(const element *property, ld_term value) {
    ld_span predicate = ld_buf_span(&property->predicate);
    ld_span statement = ld_buf_span(&property->statement);
    emit(property->subject, predicate, value);
    if (!statement.size)
        return;
    emit(statement, RDF("type"), node_term(RDF("Statement")));
    emit(statement, RDF("subject"), node_term(property->subject));
    emit(statement, RDF("predicate"), node_term(predicate));
    emit(statement, RDF("object"), value);
}

static void emit_property_attributes(rdfxml_reader *self, const element *at) {
    for (ld_reader reader = ld_reader_of(ld_buf_span(&self->properties));
         ld_reader_more(&reader);) {
        ld_span predicate = ld_read_sized(&reader);
        ld_span value = ld_read_sized(&reader);
        emit(ld_buf_span(&at->node), predicate,
             ld_span_equal(predicate, RDF("type"))
                 ? node_term(resolve(at, ld_span_trim(value), &self->scratch))
                 : (ld_term){value, at->language, true});
    }
    self->properties.size = 0;
}

static void drop_property_attributes(rdfxml_reader *self) {
    if (self->properties.size)
        report(self, "a property that has content cannot have properties as attributes");
    self->properties.size = 0;
}

static void drop_text(rdfxml_reader *self) {
    if (self->text.size && ld_span_trim(ld_buf_span(&self->text)).size)
        report(self, "there is text where RDF/XML allows none");
    self->text.size = 0;
}

/* False if the element must be left out. */
static bool read_attributes(rdfxml_reader *self, const xml_tag *tag, element *at,
                            syntax_attributes *syntax) {
    for (size_t i = 0; i < tag->attribute_count; i++) {
        const xml_attribute *attribute = &tag->attributes[i];
        name_kind kind = rdf_attribute_kind(&attribute->name);
        if (kind < NAME_ATTRIBUTE_COUNT) {
            syntax->of[kind] = ld_span_trim(attribute->value);
        } else if (kind == NAME_PLAIN || kind == NAME_TYPE) {
            ld_buf_put_sized(&self->properties, kind == NAME_TYPE
                                                    ? RDF("type")
                                                    : expand(at, &attribute->name, &self->scratch));
            ld_buf_put_sized(&self->properties, attribute->value);
        } else if (kind == NAME_ABOUT_EACH) {
            return report(self, "rdf:aboutEach is no longer part of RDF");
        } else if (kind != NAME_RESERVED && at->holds != HOLDS_NODES) {
            report_name(self, &attribute->name, "cannot be an attribute");
        }
    }
    if (syntax->of[NAME_BASE].data)
        at->base = resolve(at, syntax->of[NAME_BASE], &at->own_base);
    if (syntax->of[NAME_LANGUAGE].data)
        at->language = parse_language_tag(syntax->of[NAME_LANGUAGE], &at->own_language);
    return true;
}

/* An odd or repeated name still has one plain meaning, so only strict reading minds it. */
static void check_name(const rdfxml_reader *self, ld_span name) {
    g_autofree char *text = self->job->strict ? ld_span_dup(name) : NULL;
    if (text && xmlValidateNCName((const xmlChar *)text, 0) != 0)
        report(self, "an rdf:ID or rdf:nodeID is not an XML name");
}

static void resolve_id(rdfxml_reader *self, const element *at, ld_span id, ld_buf *out) {
    check_name(self, id);
    resolve(at, LD_SPAN("#"), out);
    ld_buf_put_span(out, id);
    if (self->job->strict && (*(uint64_t *)ld_table_add(&self->ids, ld_buf_span(out)))++)
        report(self, "an rdf:ID is used twice");
}

static ld_span node_of(rdfxml_reader *self, element *at) {
    if (!at->node.size)
        rdf_numbered_blank(++self->blanks, &at->node);
    return ld_buf_span(&at->node);
}

/* Leaves the element's node empty if it has neither. */
static void name_node(rdfxml_reader *self, element *at, ld_span reference, ld_span label) {
    if (reference.data) {
        resolve(at, reference, &at->node);
    } else if (label.data) {
        check_name(self, label);
        if (label.size)
            rdf_shortened_blank(&self->short_names, label, &at->node);
        else
            node_of(self, at);
    }
}

static void extend_list(const element *list, ld_span rest) {
    if (list->node.size)
        emit(ld_buf_span(&list->node), RDF("rest"), node_term(rest));
    else
        emit_value(list, node_term(rest));
}

static void add_member(rdfxml_reader *self, element *list, ld_span member) {
    rdf_numbered_blank(++self->blanks, &self->scratch);
    ld_span cell = ld_buf_span(&self->scratch);
    extend_list(list, cell);
    emit(cell, RDF("first"), node_term(member));
    list->node.size = 0;
    ld_buf_put_span(&list->node, cell);
}

static bool start_node(rdfxml_reader *self, const xml_name *name, name_kind kind,
                       const ld_span *given, element *at) {
    if (kind != NAME_PLAIN && kind != NAME_TYPE && kind != NAME_DESCRIPTION)
        return report_name(self, name, "cannot be a node");
    if (!!given[NAME_ABOUT].data + !!given[NAME_ID].data + !!given[NAME_NODE_ID].data > 1)
        return report(self, "a node may have only one of rdf:about, rdf:ID and rdf:nodeID");
    if (given[NAME_RESOURCE].data || given[NAME_DATATYPE].data || given[NAME_PARSE_TYPE].data)
        report(self, "a node cannot have rdf:resource, rdf:datatype or rdf:parseType");
    if (given[NAME_ID].data)
        resolve_id(self, at, given[NAME_ID], &at->node);
    name_node(self, at, given[NAME_ABOUT], given[NAME_NODE_ID]);
    ld_span node = node_of(self, at);
    element *outer = at - 1;
    if (outer->holds == HOLDS_VALUE)
        emit_value(outer, node_term(node));
    else if (outer->holds == HOLDS_MEMBERS)
        add_member(self, outer, node);
    if (kind != NAME_DESCRIPTION)
        emit(node, RDF("type"), node_term(expand(at, name, &self->scratch)));
    emit_property_attributes(self, at);
    return true;
}

static void start_parse_type(rdfxml_reader *self, ld_span type, element *at) {
    drop_property_attributes(self);
    if (ld_span_equal(type, LD_SPAN("Resource"))) {
        emit_value(at, node_term(node_of(self, at)));
        at->holds = HOLDS_PROPERTIES;
    } else {
        bool is_list = ld_span_equal(type, LD_SPAN("Collection")) ||
                       ld_span_equal(type, LD_SPAN("daml:collection"));
        at->holds = is_list ? HOLDS_MEMBERS : HOLDS_XML;
    }
}

static bool start_property(rdfxml_reader *self, const xml_name *name, name_kind kind,
                           const ld_span *given, element *at) {
    if (kind != NAME_PLAIN && kind != NAME_TYPE && kind != NAME_LI)
        return report_name(self, name, "cannot be a property");
    element *outer = at - 1;
    if (kind == NAME_LI)
        ld_buf_printf(&at->predicate, LD_RDF "_%" PRIu64, ++outer->items);
    else
        expand(at, name, &at->predicate);
    if (!!given[NAME_RESOURCE].data + !!given[NAME_NODE_ID].data + !!given[NAME_PARSE_TYPE].data >
        1)
        return report(self,
                      "a property may have only one of rdf:resource, rdf:nodeID and rdf:parseType");
    if (given[NAME_ABOUT].data)
        return report(self, "a property cannot have rdf:about");
    at->subject = ld_buf_span(&outer->node);
    at->holds = HOLDS_VALUE;
    if (given[NAME_ID].data)
        resolve_id(self, at, given[NAME_ID], &at->statement);
    if (given[NAME_DATATYPE].data)
        resolve(at, given[NAME_DATATYPE], &at->datatype);
    if (given[NAME_PARSE_TYPE].data)
        start_parse_type(self, given[NAME_PARSE_TYPE], at);
    else
        name_node(self, at, given[NAME_RESOURCE], given[NAME_NODE_ID]);
    return true;
}

/* Of a property whose attributes name or describe its value. */
static void settle_on_node(rdfxml_reader *self, element *property) {
    emit_value(property, node_term(node_of(self, property)));
    emit_property_attributes(self, property);
    property->holds = HOLDS_NO_MORE;
}

static element *prepare_element(rdfxml_reader *self) {
    element *at = LD_BUF_AT(&self->elements, element, self->depth + 1);
    at->base = at[-1].base;
    at->language = at[-1].language;
    at->node.size = at->predicate.size = at->datatype.size = at->statement.size = at->items = 0;
    return at;
}

/* False if the element must be left out. */
static bool start_element(rdfxml_reader *self, const xml_tag *tag) {
    element *at = prepare_element(self);
    element *outer = at - 1;
    if (outer->holds == HOLDS_VALUE && outer->node.size)
        settle_on_node(self, outer);
    drop_property_attributes(self);
    drop_text(self);
    if (outer->holds == HOLDS_NO_MORE)
        return report(self, "a property can have only one value");
    name_kind kind = rdf_element_kind(&tag->name);
    syntax_attributes syntax = {0};
    bool is_wrapper = outer->holds == HOLDS_ROOT && kind == NAME_RDF;
    at->holds = is_wrapper ? HOLDS_NODES : HOLDS_PROPERTIES;
    bool started = read_attributes(self, tag, at, &syntax);
    if (started && outer->holds == HOLDS_PROPERTIES)
        started = start_property(self, &tag->name, kind, syntax.of, at);
    else if (started && !is_wrapper)
        started = start_node(self, &tag->name, kind, syntax.of, at);
    if (!started || is_wrapper)
        self->properties.size = 0;
    if (outer->holds == HOLDS_VALUE)
        outer->holds = HOLDS_NO_MORE;
    return started;
}

/* Whether a tag inside a property marks up its text, and is not a node that is its value. */
static bool starts_prose(const rdfxml_reader *self, const xml_tag *tag) {
    const element *property = innermost(self);
    const xml_name *name = &tag->name;
    if (property->holds != HOLDS_VALUE || property->node.size ||
        !g_strcmp0(name->namespace, LD_RDF))
        return false;
    for (size_t i = 0; i < tag->attribute_count; i++)
        if (!g_strcmp0(tag->attributes[i].name.namespace, LD_RDF))
            return false;
    if (!name->namespace && !name->prefix)
        return true;
    if (ld_span_trim(ld_buf_span(&self->text)).size)
        return !name->prefix || !g_ascii_isupper(*name->local);
    /* By the grammar alone, this is a node of a class named "p" or the like. */
    return !self->job->strict && (!g_strcmp0(name->namespace, XHTML) ||
                                  (!name->prefix && html_is_prose_tag(name->local)));
}

static void start_prose_tag(rdfxml_reader *self, const xml_tag *tag) {
    if (!self->has_reported_prose)
        report(self,
               "HTML tags are out of place in a property (their text is kept, here and below)");
    self->has_reported_prose = true;
    innermost(self)->holds = HOLDS_PROSE;
    self->prose_depth++;
    html_separate_words(tag->name.local, &self->text);
}

static void on_start(void *context, xml_tag *tag) {
    rdfxml_reader *self = context;
    if (innermost(self)->holds == HOLDS_XML)
        canonical_xml_start(&self->xml, tag, &self->text);
    else if (innermost(self)->holds == HOLDS_PROSE || starts_prose(self, tag))
        start_prose_tag(self, tag);
    else if (self->skipped_depth || !start_element(self, tag))
        self->skipped_depth++;
    else
        self->depth++;
}

static void end_value(rdfxml_reader *self, element *property) {
    ld_span text = ld_buf_span(&self->text);
    if (property->holds == HOLDS_PROSE)
        text = ld_span_trim(text);
    if (property->node.size || (self->properties.size && !ld_span_trim(text).size)) {
        settle_on_node(self, property);
        return;
    }
    drop_property_attributes(self);
    ld_span tag = property->datatype.size ? ld_buf_span(&property->datatype) : property->language;
    emit_value(property, (ld_term){text, tag, true});
    self->text.size = 0;
}

static void end_element(rdfxml_reader *self) {
    element *at = innermost(self);
    if (at->holds == HOLDS_VALUE || at->holds == HOLDS_PROSE) {
        end_value(self, at);
    } else if (at->holds == HOLDS_MEMBERS) {
        extend_list(at, RDF("nil"));
    } else if (at->holds == HOLDS_XML) {
        emit_value(at, (ld_term){ld_buf_span(&self->text), RDF("XMLLiteral"), true});
        self->text.size = 0;
    }
    drop_text(self);
    self->depth--;
}

static void on_end(void *context, const char *prefix, const char *local) {
    rdfxml_reader *self = context;
    if (self->xml.depth) {
        canonical_xml_end(&self->xml, prefix, local, &self->text);
    } else if (self->prose_depth) {
        self->prose_depth--;
        html_separate_words(local, &self->text);
    } else if (self->skipped_depth) {
        self->skipped_depth--;
    } else {
        end_element(self);
    }
}

static void on_text(void *context, ld_span text) {
    rdfxml_reader *self = context;
    if (innermost(self)->holds == HOLDS_XML)
        canonical_xml_text(text, &self->text);
    else if (!self->skipped_depth)
        ld_buf_put_span(&self->text, text);
}

static void on_aside(void *context, ld_span markup) {
    rdfxml_reader *self = context;
    if (innermost(self)->holds == HOLDS_XML)
        ld_buf_put_span(&self->text, markup);
}

void rdfxml_listener_free(xml_listener *listener) {
    rdfxml_reader *self = listener->context;
    for (size_t i = 0; i < LD_BUF_COUNT(&self->elements, element); i++) {
        element *at = LD_BUF_ITEMS(&self->elements, element) + i;
        ld_buf_free(&at->own_base);
        ld_buf_free(&at->own_language);
        ld_buf_free(&at->node);
        ld_buf_free(&at->predicate);
        ld_buf_free(&at->datatype);
        ld_buf_free(&at->statement);
    }
    ld_buf_free(&self->elements);
    ld_buf_free(&self->text);
    ld_buf_free(&self->properties);
    ld_buf_free(&self->scratch);
    ld_table_free(&self->ids);
    rdf_short_names_free(&self->short_names);
    canonical_xml_free(&self->xml);
    g_free(self);
}

xml_listener *rdfxml_listener_new(const parse_job *job) {
    rdfxml_reader *self = g_new(rdfxml_reader, 1);
    *self = (rdfxml_reader){.job = job,
                            .listener = {self, on_start, on_end, on_text, .aside = on_aside},
                            .ids = LD_TABLE_OF(uint64_t)};
    *LD_BUF_PUSH(&self->elements, element) =
        (element){.holds = HOLDS_ROOT, .base = ld_span_of(job->base)};
    return &self->listener;
}

void rdfxml_listener_set_base(xml_listener *listener, ld_span base) {
    const rdfxml_reader *self = listener->context;
    LD_BUF_ITEMS(&self->elements, element)->base = base;
}

bool parse_rdfxml(const parse_job *job, ld_error *error) {
    xml_listener *listener = rdfxml_listener_new(job);
    bool parsed = xml_read(job, listener, error);
    rdfxml_listener_free(listener);
    return parsed;
}
