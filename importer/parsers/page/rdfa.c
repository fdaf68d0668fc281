/* RDFa 1.1 in HTML: the processing sequence of https://www.w3.org/TR/rdfa-core/, section 7.5, with
 * the rules that https://www.w3.org/TR/html-rdfa/ adds. */
#include "base/vocabulary.h"
#include "importer/parsers/page/rdfa_graph.h"
#include "importer/parsers/page/rdfa_names.h"

/* A list is emitted as it grows. */
typedef struct rdfa_list {
    const char *predicate;
    const char *last_cell; /* NULL while it is empty */
    struct rdfa_list *next;
} rdfa_list;

/* The open lists of one subject. */
typedef struct {
    const char *subject;
    rdfa_list *lists;
} list_mapping;

/* A rel or rev, which may have to wait for a descendant to be its other end. */
typedef struct rdfa_link {
    const char *predicate;
    bool is_reverse;
    list_mapping *lists; /* if it is inlist */
    const struct rdfa_link *next;
} rdfa_link;

typedef struct {
    web_page *page;
    GArray *statements;
    unsigned blank_count;
} rdfa_reader;

/* The standard's evaluation context. */
typedef struct {
    rdfa_names names;
    const char *language;
    const char *subject, *object;
    const rdfa_link *incomplete;
    list_mapping *lists;
} rdfa_scope;

typedef struct {
    rdfa_reader *reader;
    xmlNode *element;
    const rdfa_scope *outer;
    rdfa_scope inner;

    const char *property, *rel, *rev, *types, *content, *datatype;
    const char *about;  /* resolved */
    const char *target; /* of resource, href or src */
    bool has_about, is_inlist;

    const char *subject, *object, *typed;
    bool is_skipped;
} rdfa_step;

static const char *new_blank(rdfa_reader *self) {
    return page_format(self->page, "_:r%u", ++self->blank_count);
}

static void state(rdfa_reader *self, const char *subject, const char *predicate, ld_term object) {
    ld_quad quad = {
        .subject = ld_span_of(subject), .predicate = ld_span_of(predicate), .object = object};
    g_array_append_val(self->statements, quad);
}

static rdfa_list *list_for(rdfa_reader *self, list_mapping *mapping, const char *predicate) {
    for (rdfa_list *list = mapping->lists; list; list = list->next)
        if (strcmp(list->predicate, predicate) == 0)
            return list;
    rdfa_list *list = LD_ARENA_NEW(&self->page->arena, rdfa_list, 1);
    *list = (rdfa_list){predicate, NULL, mapping->lists};
    return mapping->lists = list;
}

static void continue_list(rdfa_reader *self, const list_mapping *mapping, rdfa_list *list,
                          const char *cell) {
    if (list->last_cell)
        state(self, list->last_cell, LD_RDF "rest", page_node(cell));
    else
        state(self, mapping->subject, list->predicate, page_node(cell));
    list->last_cell = cell;
}

static void complete(rdfa_reader *self, const rdfa_link *link, const char *subject,
                     ld_term object) {
    if (link->lists) {
        const char *cell = new_blank(self);
        continue_list(self, link->lists, list_for(self, link->lists, link->predicate), cell);
        state(self, cell, LD_RDF "first", object);
    } else if (link->is_reverse) {
        state(self, object.text.data, link->predicate, page_node(subject));
    } else {
        state(self, subject, link->predicate, object);
    }
}

/* Beside property, rel and rev keep only their CURIEs and IRIs, and are absent without any. */
static const char *without_terms(web_page *page, const char *words) {
    const char *kept = NULL;
    for (const char *word; (word = page_next_word(page, &words));)
        if (strchr(word, ':'))
            kept = page_format(page, "%s %s", kept ? kept : "", word);
    return kept;
}

static void read_declarations(rdfa_step *step) {
    web_page *page = step->reader->page;
    rdfa_scope *inner = &step->inner;
    const char *vocabulary = page_attribute(page, step->element, "vocab");
    if (vocabulary)
        inner->names.vocabulary = *vocabulary ? page_resolve(page, vocabulary) : NULL;
    if (vocabulary && *vocabulary)
        state(step->reader, page_resolve(page, ""), LD_RDFA "usesVocabulary",
              page_node(inner->names.vocabulary));
    rdfa_declare_prefixes(&inner->names, step->element);
    const char *language = page_language(page, step->element);
    inner->language = language ? language : inner->language;
}

static void read_attributes(rdfa_step *step) {
    web_page *page = step->reader->page;
    const xmlNode *element = step->element;
    const rdfa_names *names = &step->inner.names;
    step->property = page_attribute(page, element, "property");
    step->rel = page_attribute(page, element, "rel");
    step->rev = page_attribute(page, element, "rev");
    step->types = page_attribute(page, element, "typeof");
    step->content = page_attribute(page, element, "content");
    step->datatype = page_attribute(page, element, "datatype");
    step->is_inlist = page_attribute(page, element, "inlist") != NULL;
    if (step->property) {
        step->rel = without_terms(page, step->rel);
        step->rev = without_terms(page, step->rev);
    }
    const char *about = page_attribute(page, element, "about");
    step->has_about = about != NULL;
    step->about = rdfa_resource(names, about);
    step->target = rdfa_resource(names, page_attribute(page, element, "resource"));
    const char *link = page_attribute(page, element, "href");
    link = link ? link : page_attribute(page, element, "src");
    if (!step->target && link)
        step->target = page_resolve(page, link);
}

/* Steps 5 and 6. */
static void choose_resources(rdfa_step *step) {
    const xmlNode *element = step->element;
    const char *inherited = step->outer->object;
    bool is_root = element == step->reader->page->root;
    bool has_links = step->rel || step->rev;
    if (has_links || (step->property && !step->content && !step->datatype)) {
        step->subject = step->about ? step->about : inherited;
        if (step->types && (step->about || (is_root && !has_links)))
            step->typed = step->subject;
        else if (step->types && !(has_links && step->has_about))
            step->typed = step->target ? step->target : new_blank(step->reader);
        step->object = has_links && (step->target || step->has_about) ? step->target : step->typed;
        return;
    }
    step->subject = step->about ? step->about : step->target;
    if (!step->subject && (is_root || page_is(element, "head") || page_is(element, "body")))
        step->subject = inherited;
    else if (!step->subject && step->types)
        step->subject = new_blank(step->reader);
    step->is_skipped = !step->subject && !step->property;
    step->subject = step->subject ? step->subject : inherited;
    step->typed = step->types ? step->subject : NULL;
}

/* Adds a link for each word. */
static const rdfa_link *links_of(rdfa_step *step, const char *words, bool is_reverse,
                                 const rdfa_link *links) {
    web_page *page = step->reader->page;
    for (const char *word; (word = page_next_word(page, &words));) {
        const char *predicate = rdfa_term(&step->inner.names, word);
        if (!predicate || ld_node_is_blank(ld_span_of(predicate)))
            continue;
        rdfa_link *link = LD_ARENA_NEW(&page->arena, rdfa_link, 1);
        *link = (rdfa_link){predicate, is_reverse,
                            step->is_inlist && !is_reverse ? step->inner.lists : NULL, links};
        if (link->lists)
            list_for(step->reader, link->lists, predicate);
        links = link;
    }
    return links;
}

static const char *inner_markup(web_page *page, const xmlNode *element) {
    xmlBuffer *out = xmlBufferCreate();
    for (xmlNode *child = element->children; child; child = child->next)
        xmlNodeDump(out, element->doc, child, 0, 0);
    const char *markup = page_format(page, "%s", xmlBufferContent(out));
    xmlBufferFree(out);
    return markup;
}

/* Step 11. */
static ld_term property_value(rdfa_step *step) {
    web_page *page = step->reader->page;
    const char *words = step->datatype;
    const char *datatype = rdfa_term(&step->inner.names, page_next_word(page, &words));
    if (!g_strcmp0(datatype, LD_RDF "XMLLiteral") || !g_strcmp0(datatype, LD_RDF "HTML"))
        return page_literal(page, inner_markup(page, step->element), datatype, NULL);
    const char *time = page_attribute(page, step->element, "datetime");
    const char *text = step->content ? step->content : time;
    if (!text && !step->datatype && !step->rel && !step->rev && step->target)
        return page_node(step->target);
    if (!text && !step->datatype && step->typed && !step->has_about)
        return page_node(step->typed);
    text = text ? text : page_text(page, step->element);
    if (!step->datatype && !step->content && (time || page_is(step->element, "time")))
        datatype = page_time_datatype(text);
    return page_literal(page, text, datatype, step->inner.language);
}

/* Steps 7 to 12. */
static void make_statements(rdfa_step *step) {
    rdfa_reader *self = step->reader;
    for (const char *word; step->typed && (word = page_next_word(self->page, &step->types));) {
        const char *type = rdfa_term(&step->inner.names, word);
        if (type)
            state(self, step->typed, LD_RDF "type", page_node(type));
    }
    const rdfa_link *links =
        links_of(step, step->rev, true, links_of(step, step->rel, false, NULL));
    step->inner.incomplete = step->object ? NULL : links;
    for (const rdfa_link *link = links; link && step->object; link = link->next)
        complete(self, link, step->subject, page_node(step->object));
    if (!step->object && (step->rel || step->rev))
        step->object = new_blank(self);
    links = links_of(step, step->property, false, NULL);
    ld_term value = links ? property_value(step) : (ld_term){0};
    for (const rdfa_link *link = links; link; link = link->next)
        complete(self, link, step->subject, value);
    for (const rdfa_link *link = step->outer->incomplete; link; link = link->next)
        complete(self, link, step->outer->subject, page_node(step->subject));
}

static void read_element(rdfa_reader *self, xmlNode *element, const rdfa_scope *outer) {
    rdfa_step step = {.reader = self, .element = element, .outer = outer, .inner = *outer};
    read_declarations(&step);
    read_attributes(&step);
    choose_resources(&step);
    list_mapping own_lists = {step.subject, NULL};
    if (!step.is_skipped) {
        if (!outer->lists || strcmp(step.subject, outer->lists->subject) != 0)
            step.inner.lists = &own_lists;
        make_statements(&step);
        step.inner.subject = step.subject;
        step.inner.object = step.object ? step.object : step.subject;
    }
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child))
        read_element(self, child, &step.inner);
    for (rdfa_list *list = own_lists.lists; list; list = list->next)
        continue_list(self, &own_lists, list, LD_RDF "nil");
}

void page_read_rdfa(web_page *page) {
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(ld_quad));
    rdfa_reader self = {page, statements, 0};
    const char *document = page_resolve(page, "");
    read_element(&self, page->root,
                 &(rdfa_scope){.names.page = page, .subject = document, .object = document});
    rdfa_graph_emit(statements);
}
