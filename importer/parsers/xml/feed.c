/* RSS and Atom, by raptor2. Its return values say little, so its messages decide. */
#include "importer/parsers/xml/rdf_names.h"

#include <libxml/parser.h>
#include <raptor2.h>

/* No XML name starts with it, so generated labels differ from a document's own. */
#define GENERATED "!"

typedef struct {
    const parse_job *job;
    raptor_parser *parser;
    ld_buf terms[4];
    ld_error *error;
} feed_reader;

static xmlParserInputPtr load_no_entity(const char *url, const char *id, xmlParserCtxtPtr context) {
    (void)url, (void)id, (void)context;
    return NULL;
}

/* Opening a world takes longer than parsing a small document, so there is only one. */
static raptor_world *the_world(void) {
    static raptor_world *world;
    if (!world) {
        world = raptor_new_world();
        raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_URI_INTERNING, 0);
        raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH, 1);
        raptor_world_open(world);
        xmlSetExternalEntityLoader(load_no_entity);
    }
    return world;
}

static ld_span text_of_uri(raptor_uri *uri) {
    ld_span text;
    text.data = (const char *)raptor_uri_as_counted_string(uri, &text.size);
    return text;
}

static ld_span node_of(const raptor_term *term, ld_buf *out) {
    if (term->type == RAPTOR_TERM_TYPE_URI)
        return text_of_uri(term->value.uri);
    rdf_named_blank(ld_span_of((const char *)term->value.blank.string), out);
    return ld_buf_span(out);
}

static void on_statement(void *context, raptor_statement *statement) {
    feed_reader *self = context;
    const raptor_term *object = statement->object;
    if (!statement->subject || !statement->predicate || !object ||
        statement->subject->type == RAPTOR_TERM_TYPE_LITERAL ||
        statement->predicate->type != RAPTOR_TERM_TYPE_URI)
        return;
    ld_quad quad = {.subject = node_of(statement->subject, &self->terms[0]),
                    .predicate = text_of_uri(statement->predicate->value.uri),
                    .object.is_literal = object->type == RAPTOR_TERM_TYPE_LITERAL};
    if (quad.object.is_literal) {
        const raptor_term_literal_value *literal = &object->value.literal;
        quad.object.text = (ld_span){(const char *)literal->string, literal->string_len};
        quad.object.tag =
            literal->datatype
                ? text_of_uri(literal->datatype)
                : parse_language_tag(ld_span_of((const char *)literal->language), &self->terms[3]);
    } else {
        quad.object.text = node_of(object, &self->terms[2]);
    }
    parse_emit(&quad);
}

static void on_message(void *context, raptor_log_message *message) {
    feed_reader *self = context;
    if (message->level < RAPTOR_LOG_LEVEL_ERROR || self->error->status != LD_OK)
        return;
    const raptor_locator *place =
        message->locator ? message->locator : raptor_parser_get_locator(self->parser);
    int line = place ? MAX(place->line, 0) : 0;
    /* Broken XML hides everything after it, while a fault in the RDF costs one statement. */
    if (message->level == RAPTOR_LOG_LEVEL_FATAL || g_str_has_prefix(message->text, "XML "))
        ld_fail(self->error, LD_BAD_INPUT, "it is broken or cut off after line %d: %s", line,
                message->text);
    else
        parse_skip((uint64_t)line, "%s", message->text);
}

static void read_chunks(feed_reader *self) {
    ld_span bytes = xml_skip_false_declaration(parse_read(), self->job->marked_utf8);
    for (; self->error->status == LD_OK; bytes = parse_read()) {
        if (raptor_parser_parse_chunk(self->parser, (const unsigned char *)bytes.data, bytes.size,
                                      !bytes.size) &&
            self->error->status == LD_OK)
            ld_fail(self->error, LD_BAD_INPUT, "it is broken or cut off");
        if (!bytes.size)
            break;
    }
}

bool parse_feed(const parse_job *job, ld_error *error) {
    raptor_world *world = the_world();
    feed_reader self = {.job = job, .error = error};
    error->status = LD_OK;
    raptor_world_set_log_handler(world, &self, on_message);
    raptor_world_set_generate_bnodeid_parameters(world, GENERATED, 1);
    self.parser = raptor_new_parser(world, "rss-tag-soup");
    raptor_parser_set_option(self.parser, RAPTOR_OPTION_NO_NET, NULL, 1);
    raptor_parser_set_option(self.parser, RAPTOR_OPTION_NO_FILE, NULL, 1);
    raptor_parser_set_option(self.parser, RAPTOR_OPTION_LOAD_EXTERNAL_ENTITIES, NULL, 0);
    raptor_parser_set_option(self.parser, RAPTOR_OPTION_STRICT, NULL, job->strict);
    raptor_parser_set_statement_handler(self.parser, &self, on_statement);
    raptor_uri *base = raptor_new_uri(world, (const unsigned char *)job->base);
    if (base && raptor_parser_parse_start(self.parser, base) == 0)
        read_chunks(&self);
    else
        ld_fail(error, LD_BAD_INPUT, "it has no base IRI");
    raptor_free_parser(self.parser);
    raptor_free_uri(base);
    raptor_world_set_log_handler(world, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(self.terms); i++)
        ld_buf_free(&self.terms[i]);
    return error->status == LD_OK;
}
