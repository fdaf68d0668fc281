/* From a page's bytes to its tree: by gumbo, as a browser reads HTML, or by libxml2 for XHTML. */
#include "base/text.h"
#include "importer/parsers/page/page.h"

#include <gumbo.h>
#include <libxml/parser.h>

enum {
    MAX_DEPTH = 2000,
    MAX_UNCLOSED_TAGS = 20000, /* gumbo's time grows with the square of the depth */
    CHARSET_SEARCH_BYTES = 4096,
};

/* What follows "charset=", or NULL. */
static char *charset_in(ld_span text) {
    g_autofree char *lower = g_ascii_strdown(text.data, (gssize)text.size);
    const char *at = strstr(lower, "charset=");
    if (!at)
        return NULL;
    at += strlen("charset=");
    at += strspn(at, "\"' ");
    size_t size = strspn(at, G_CSET_a_2_z G_CSET_DIGITS "-_");
    return size ? g_strndup(at, size) : NULL;
}

/* The character set that the server or the page declares, else HTML's default; NULL for UTF-8. */
static char *charset_of(const parse_job *job, ld_span bytes) {
    g_autofree char *name = charset_in(ld_span_of(job->media_type));
    ld_span head = {bytes.data, MIN(bytes.size, CHARSET_SEARCH_BYTES)};
    for (const char *tag; !name && (tag = memchr(head.data, '<', head.size));) {
        head = ld_span_from(head, (size_t)(tag + 1 - head.data));
        const char *end = memchr(head.data, '>', head.size);
        if (end && g_ascii_strncasecmp(head.data, "meta", 4) == 0)
            name = charset_in((ld_span){head.data, (size_t)(end - head.data)});
    }
    const char *fault;
    if (!name)
        return g_utf8_validate_len(bytes.data, bytes.size, &fault) || !*fault
                   ? NULL
                   : g_strdup("windows-1252");
    if (g_str_has_prefix(name, "utf"))
        return NULL;
    /* On the web these names mean larger sets. */
    static const char *const meanings[][2] = {
        {"iso-8859-1", "windows-1252"}, {"latin1", "windows-1252"}, {"us-ascii", "windows-1252"},
        {"shift_jis", "CP932"},         {"gb2312", "GB18030"},      {"euc-kr", "CP949"}};
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (strcmp(name, meanings[i][0]) == 0)
            return g_strdup(meanings[i][1]);
    return g_steal_pointer(&name);
}

static bool is_too_deep(ld_span html) {
    static const char *const self_closing[] = {"p",    "li",   "td",    "tr",    "th",
                                               "dd",   "dt",   "br",    "hr",    "img",
                                               "meta", "link", "input", "option"};
    size_t open = 0;
    const char *end = html.data + html.size;
    for (const char *at = html.data; (at = memchr(at, '<', (size_t)(end - at))) && ++at < end;) {
        bool closes = *at == '/';
        ld_span name = {at + closes, 0};
        while (name.data + name.size < end && g_ascii_isalnum(name.data[name.size]))
            name.size++;
        bool nests = gumbo_tagn_enum(name.data, (unsigned)name.size) != GUMBO_TAG_UNKNOWN;
        for (size_t i = 0; nests && i < G_N_ELEMENTS(self_closing); i++)
            nests = !ld_span_is_word(name, self_closing[i]);
        open = !nests ? open : closes ? open - (open > 0) : open + 1;
        if (open > MAX_UNCLOSED_TAGS)
            return true;
    }
    return false;
}

static xmlNode *new_element(const GumboElement *from) {
    GumboStringPiece tag = from->original_tag;
    if (from->tag == GUMBO_TAG_UNKNOWN && tag.length)
        gumbo_tag_from_original_text(&tag);
    g_autofree char *name =
        from->tag == GUMBO_TAG_UNKNOWN
            ? g_ascii_strdown(tag.length ? tag.data : "x", (gssize)MAX(tag.length, 1))
            : g_strdup(gumbo_normalized_tagname(from->tag));
    xmlNode *element = xmlNewNode(NULL, BAD_CAST name);
    element->line = (unsigned short)(from->start_pos.line <= USHRT_MAX ? from->start_pos.line : 0);
    for (unsigned i = 0; i < from->attributes.length; i++) {
        const GumboAttribute *attribute = from->attributes.data[i];
        xmlNewProp(element, BAD_CAST attribute->name, BAD_CAST attribute->value);
    }
    return element;
}

static bool copy_node(const GumboNode *from, xmlNode *parent, unsigned depth) {
    if (from->type == GUMBO_NODE_COMMENT || from->type == GUMBO_NODE_TEMPLATE)
        return true;
    if (from->type != GUMBO_NODE_ELEMENT) {
        xmlAddChild(parent, xmlNewText(BAD_CAST from->v.text.text));
        return true;
    }
    xmlNode *element = xmlAddChild(parent, new_element(&from->v.element));
    const GumboVector *children = &from->v.element.children;
    for (unsigned i = 0; i < children->length; i++)
        if (depth == MAX_DEPTH || !copy_node(children->data[i], element, depth + 1))
            return false;
    return true;
}

static void *allocate(void *arena, size_t size) {
    return ld_arena_alloc(arena, size);
}

static void keep_until_the_end(void *arena, void *memory) {
    (void)arena, (void)memory;
}

static xmlDoc *read_html(ld_span html, ld_error *error) {
    g_auto(ld_arena) arena = {0};
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = allocate;
    options.deallocator = keep_until_the_end;
    options.userdata = &arena;
    options.max_errors = 0;
    xmlDoc *tree = xmlNewDoc(NULL);
    if (!is_too_deep(html) &&
        copy_node(gumbo_parse_with_options(&options, html.data, html.size)->root, (xmlNode *)tree,
                  0))
        return tree;
    xmlFreeDoc(tree);
    ld_fail(error, LD_LIMIT, "its elements are nested over %d deep, which is the limit", MAX_DEPTH);
    return NULL;
}

/* Without a handler of its own, libxml2 would call the one that raptor2 has left. */
static void ignore_error(void *context, const xmlError *failure) {
    (void)context, (void)failure;
}

/* NULL unless it is sound XML by itself; much XHTML is not, or needs its DTD's entities. */
static xmlDoc *read_xhtml(ld_span bytes, const char *charset) {
    xmlParserCtxt *reader = xmlNewParserCtxt();
    reader->sax->serror = (xmlStructuredErrorFunc)ignore_error;
    xmlDoc *tree =
        xmlCtxtReadMemory(reader, bytes.data, (int)MIN(bytes.size, INT_MAX), NULL, charset,
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (reader->errNo != XML_ERR_OK)
        g_clear_pointer(&tree, xmlFreeDoc);
    xmlFreeParserCtxt(reader);
    return tree;
}

xmlDoc *page_build_tree(const parse_job *job, ld_span bytes, ld_error *error) {
    xmlDoc *tree =
        job->format == FORMAT_XHTML ? read_xhtml(bytes, job->marked_utf8 ? "UTF-8" : NULL) : NULL;
    if (tree)
        return tree;
    g_autofree char *charset = job->marked_utf8 ? NULL : charset_of(job, bytes);
    if (!charset)
        return read_html(bytes, error);
    size_t size = 0;
    g_autofree char *text =
        g_convert(bytes.data, (gssize)bytes.size, "UTF-8", charset, NULL, &size, NULL);
    if (text)
        return read_html((ld_span){text, size}, error);
    ld_fail(error, LD_BAD_INPUT, "it cannot be read as %s; declare the character set that it has",
            charset);
    return NULL;
}
