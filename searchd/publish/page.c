#include "searchd/publish/page.h"

#include "base/url.h"
#include "query/entity/view.h"
#include "query/names/labels.h"
#include "searchd/publish/graph.h"
#include "searchd/publish/html.h"
#include "searchd/reading.h"

enum {
    MAX_SECTIONS = 1000, /* subjects that share a page, as the terms of a vocabulary do */
    MAX_PAGE_BYTES = 2 << 20,
    MAX_JSONLD_BYTES = 1 << 20,
    SUMMARY_BYTES = 300,
    LINKS = 50,
};

/* Starts a new heading, unless it is the one before. */
static void put_heading(html *self, const char *markup, ld_span *current, ld_span heading) {
    if (!ld_span_equal(*current, heading))
        html_put(self, markup, heading);
    *current = heading;
}

static void put_literal(html *self, ld_span text, ld_span tag) {
    ld_span language = ld_tag_language(tag), direction = ld_tag_direction(tag);
    if (language.size)
        html_put(self, "<span lang=\"$\" dir=\"$\">$</span> <small>$</small>", language,
                 direction.size ? direction : LD_SPAN("auto"), text, language);
    else
        html_put(self, "$", text);
}

static void put_facts(html *self, const entity_view *view) {
    ld_span heading = LD_SPAN("");
    html_put_markup(self, "<dl>");
    for (const search_fact *fact = view->facts; fact < view->facts + view->fact_count; fact++) {
        put_heading(self, "<dt>$</dt>", &heading, fact->property.label);
        html_put_markup(self, "<dd>");
        if (fact->label.size)
            html_put_link(self, fact->value, fact->label);
        else
            put_literal(self, fact->value, fact->tag);
        html_put_markup(self, "</dd>");
    }
    html_put_markup(self, "</dl>\n");
}

static void put_statements(html *self, const entity_statement *first) {
    ld_span heading = LD_SPAN("");
    html_put_markup(self, "<dl>");
    for (const entity_statement *each = first; each; each = each->next) {
        put_heading(self, "<dt>$</dt>", &heading, each->property.label);
        html_put_markup(self, "<dd>");
        if (each->object.is_literal)
            put_literal(self, each->object.text, each->object.tag);
        else if (!each->part || !ld_node_is_blank(each->object.text))
            html_put_link(self, each->object.text, each->label);
        if (each->part)
            put_statements(self, each->part);
        html_put_markup(self, "</dd>");
    }
    html_put_markup(self, "</dl>");
}

/* A link from a part is shown as one from its record. */
static void put_links(html *self, const entity_view *view) {
    g_auto(ld_table) shown = LD_TABLE_OF(uint64_t);
    ld_span heading = LD_SPAN("");
    for (guint i = 0; i < view->links->len; i++) {
        const entity_link *link = &g_array_index(view->links, entity_link, i);
        const entity_named *other = link->owner.node.size ? &link->owner : &link->other;
        if (ld_span_equal(other->node, view->self.node) || ld_table_find(&shown, other->node))
            continue;
        if (!ld_table_count(&shown))
            html_put_markup(self, "<h2>Linked from</h2>\n<dl>");
        ld_table_add(&shown, other->node);
        put_heading(self, "<dt>as “$”</dt>", &heading, link->property.label);
        html_put_markup(self, "<dd>");
        html_put_link(self, other->node, other->label);
        html_put_markup(self, "</dd>");
    }
    if (ld_table_count(&shown))
        html_put_markup(self, "</dl>\n");
}

static void put_kinds(html *self, const entity_view *view) {
    html_put_markup(self, "<p class=\"kinds\">");
    for (guint i = 0; i < view->types->len; i++)
        html_put(self, i ? ", $" : "$", g_array_index(view->types, entity_named, i).label);
    if (view->owner.node.size) {
        html_put_markup(self, view->types->len ? ", part of " : "Part of ");
        html_put_link(self, view->owner.node, view->owner.label);
    }
    html_put_markup(self, "</p>\n");
}

/* Loading a picture tells its host who is reading. */
static void put_picture(html *self, const entity_view *view) {
    ld_span address = html_address(self, view->image);
    if (!address.size)
        return;
    if (ld_settings_number(http_settings(self->request), "server", "images") ||
        ld_url_is_under(address, ld_span_of(self->origin)))
        html_put(self, "<img src=\"$\" alt=\"Picture of $\">\n", address, view->self.label);
    else
        html_put(self, "<p><a href=\"$\">See the picture</a></p>\n", address);
}

static void put_section(html *self, const entity_view *view, bool is_main) {
    ld_span node = view->self.node;
    const char *hash = memchr(node.data, '#', node.size);
    ld_span fragment = hash ? ld_span_from(node, (size_t)(hash + 1 - node.data)) : LD_SPAN("");
    html_put(self, fragment.size ? "<section id=\"$\">\n" : "<section>\n", fragment);
    html_put(self, is_main ? "<h1 dir=\"auto\">$</h1>\n" : "<h2 dir=\"auto\">$</h2>\n",
             view->self.label);
    put_kinds(self, view);
    put_picture(self, view);
    if (view->description.size)
        html_put(self, "<p dir=\"auto\">$</p>\n", view->description);
    if (view->fact_count) {
        put_facts(self, view);
        html_put_markup(self, "<details><summary>Statements</summary>");
    }
    put_statements(self, view->statements);
    html_put_markup(self, view->fact_count ? "</details>\n" : "\n");
    if (is_main)
        put_links(self, view);
    if (view->next_offset || (is_main && view->links_next.size))
        html_put(self, "<p><a href=\"$\">See all its statements and links</a></p>\n",
                 html_site_address(self, "entity", node));
    html_put_markup(self, "</section>\n");
}

/* What a search engine or a link's preview shows: the description, or else the first facts. */
static ld_span summary_of(session *access, const entity_view *view) {
    g_auto(ld_buf) text = {0};
    ld_buf_put_span(&text, view->description);
    for (size_t i = 0; !view->description.size && i < view->fact_count; i++) {
        const search_fact *fact = &view->facts[i];
        ld_buf_printf(&text, "%s%.*s: %.*s", i ? "; " : "", LD_SPAN_ARGS(fact->property.label),
                      LD_SPAN_ARGS(fact->label.size ? fact->label : fact->value));
    }
    if (!text.size)
        ld_buf_put_span(&text, view->self.label);
    return text_within(access->arena, ld_arena_copy(access->arena, ld_buf_span(&text)),
                       SUMMARY_BYTES);
}

/* JSON has a < only inside a string, where an escape means the same and cannot end the script. */
static void put_jsonld(html *self, session *access, tree_set subjects) {
    g_auto(ld_buf) json = {0};
    g_autoptr(ld_rdf_writer) writer = ld_rdf_writer_new(LD_JSONLD, NULL, &json);
    g_auto(graph_writer) graph;
    graph_writer_open(&graph, access, writer);
    graph.skips_triple_terms = true;
    graph_write_document(&graph, subjects);
    if (!ld_rdf_finish(writer, NULL) || json.size > MAX_JSONLD_BYTES)
        return;
    html_put_markup(self, "<script type=\"application/ld+json\">");
    for (size_t i = 0; i < json.size; i++) {
        if (json.data[i] == '<')
            html_put_markup(self, "\\u003c");
        else
            ld_buf_put_byte(self->out, json.data[i]);
    }
    html_put_markup(self, "</script>\n");
}

/* `markup` takes the document's address, a joint, a syntax's name and its media type. */
static void put_formats(html *self, ld_span address, const char *markup) {
    static const char *const names[] = {[LD_TURTLE] = "Turtle",
                                        [LD_NTRIPLES] = "N-Triples",
                                        [LD_JSONLD] = "JSON-LD",
                                        [LD_RDFXML] = "RDF-XML"};
    ld_span joint = memchr(address.data, '?', address.size) ? LD_SPAN("&") : LD_SPAN("?");
    for (ld_rdf_syntax syntax = 0; syntax < G_N_ELEMENTS(names); syntax++) {
        ld_span name = ld_span_of(names[syntax]);
        if (name.size)
            html_put(self, markup, address, joint, name, ld_span_of(ld_rdf_media_type(syntax)),
                     name);
    }
}

static void put_head(html *self, session *access, const entity_view *view, ld_span address) {
    ld_span summary = summary_of(access, view), image = html_address(self, view->image);
    html_put(self,
             "<meta name=\"description\" content=\"$\">\n<link rel=\"canonical\" href=\"$\">\n"
             "<meta property=\"og:title\" content=\"$\">\n"
             "<meta property=\"og:description\" content=\"$\">\n",
             summary, address, view->self.label, summary);
    if (image.size)
        html_put(self, "<meta property=\"og:image\" content=\"$\">\n", image);
    if (publication_holds(self->owner, view->owner.node))
        html_put_markup(self, "<meta name=\"robots\" content=\"noindex\">\n");
    put_formats(self, address, "<link rel=\"alternate\" href=\"$$format=$\" type=\"$\">\n");
}

static void put_foot(html *self, const entity_view *view, ld_span address) {
    html_put(self, "</main>\n<footer><p>$</p>\n<p><a href=\"$\">Explore it, with its sources</a>",
             view->self.node, html_site_address(self, "entity", view->self.node));
    put_formats(self, address, " · <a href=\"$$format=$\" type=\"$\">$</a>");
    if (self->owner->license)
        html_put(self, " · <a href=\"$\" rel=\"license\">Licence</a>",
                 ld_span_of(self->owner->license));
    html_put_markup(self, "</p></footer>\n");
}

static entity_view *describe(http_request *request, session *access, ld_span subject, size_t links,
                             ld_error *error) {
    entity_request asked = {.iri = subject.data,
                            .languages = http_languages(request),
                            .links = links,
                            .has_links = true};
    return entity_describe(access->context, access->data, &asked, error);
}

/* The subjects that get a section: those that are not parts, or else the first. */
static span_list records_among(session *access, tree_set subjects) {
    span_list records = {0};
    backend_rows *rows = session_name_rows(access);
    for (size_t i = 0; i < subjects.count; i++) {
        const backend_row *row = rows->find(rows, subjects.items[i]);
        if (row && !(row->flags & ROW_IS_PART))
            span_list_add(&records, access->arena, subjects.items[i]);
    }
    if (!records.count)
        span_list_add(&records, access->arena, subjects.items[0]);
    return records;
}

bool page_send(http_request *request, session *access, tree_set subjects, ld_error *error) {
    span_list records = records_among(access, subjects);
    g_autoptr(entity_view) first = describe(request, access, records.items[0], LINKS, error);
    if (!first)
        return false;
    html page = html_begin(request, first->self.label);
    ld_span address = html_address(&page, first->self.node);
    address.size = strcspn(address.data, "#");
    put_head(&page, access, first, address);
    put_jsonld(&page, access, subjects);
    html_begin_body(&page);
    put_section(&page, first, true);
    size_t shown = 1;
    for (; shown < MIN(records.count, MAX_SECTIONS) && page.out->size < MAX_PAGE_BYTES; shown++) {
        g_autoptr(entity_view) view = describe(request, access, records.items[shown], 0, error);
        if (!view)
            return false;
        put_section(&page, view, false);
    }
    if (shown < records.count)
        ld_buf_printf(page.out, "<p>The RDF has %zu more.</p>\n", records.count - shown);
    put_foot(&page, first, address);
    html_end(&page);
    return true;
}

void page_send_absence(http_request *request) {
    html page = html_begin(request, LD_SPAN("Not found"));
    html_begin_body(&page);
    html_put_markup(&page, "<h1>Not found</h1>\n<p>There is no record at this address. A search "
                           "may find what you want.</p>\n</main>\n");
    html_end(&page);
    http_set_status(request, 404);
}
