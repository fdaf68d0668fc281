#include "query/fragments/parts.h"

/* A page of long literals ends early. */
enum {
    PAGE_BYTES = 1 << 20
};

typedef struct {
    ld_arena arena;
    ld_buf triples; /* of pattern_place */
    size_t bytes;
    ld_buf next;
} page;

static size_t page_size(const page *self) {
    return LD_BUF_COUNT(&self->triples, pattern_place);
}

static ld_span keep(page *self, ld_span text) {
    self->bytes += text.size;
    return ld_arena_copy(&self->arena, text);
}

/* A full page runs on until it reaches a place with a short cursor. */
static bool add_triple(void *context, const ld_quad *quad, G_GNUC_UNUSED ld_span source) {
    page *self = context;
    size_t count = page_size(self);
    if ((count >= FRAGMENT_PAGE_TRIPLES || self->bytes >= PAGE_BYTES) &&
        fragment_put_cursor(LD_BUF_ITEMS(&self->triples, pattern_place) + count - 1, quad,
                            &self->next))
        return false;
    const ld_term *object = &quad->object;
    *LD_BUF_PUSH(&self->triples, pattern_place) =
        (pattern_place){keep(self, quad->subject),
                        keep(self, quad->predicate),
                        {keep(self, object->text), keep(self, object->tag), object->is_literal}};
    return true;
}

static ld_span shown_node(page *self, ld_span node) {
    return fragment_shown_term((ld_term){.text = node}, &self->arena).text;
}

static void write_triples(page *self, ld_rdf_writer *writer) {
    for (size_t i = 0; i < page_size(self); i++) {
        const pattern_place *triple = LD_BUF_ITEMS(&self->triples, pattern_place) + i;
        ld_quad quad = {.subject = shown_node(self, triple->subject),
                        .predicate = shown_node(self, triple->property),
                        .object = fragment_shown_term(triple->object, &self->arena)};
        ld_rdf_write(writer, &quad);
    }
}

/* Exact for a fragment of one page. */
static bool count_triples(const page *self, const fragment_request *request,
                          pattern_scanner *scanner, const triple_pattern *pattern, uint64_t *count,
                          ld_error *error) {
    *count = 0;
    if (request->page || self->next.size) {
        if (!pattern->subject.size && !pattern->property.size && !pattern->object)
            *count = request->statements;
        else if (!pattern_estimate(scanner, pattern, count, error))
            return false;
    }
    *count = MAX(*count, page_size(self) + (self->next.size > 0));
    return true;
}

static bool fill(page *self, const store_snapshot *snapshot, const fragment_request *request,
                 uint64_t *count, ld_error *error) {
    const ld_term *subject = NULL;
    const ld_term *property = NULL;
    triple_pattern pattern = {0};
    pattern_place from;
    if (!fragment_parse_term("subject", request->subject, &self->arena, &subject, error) ||
        !fragment_parse_term("predicate", request->predicate, &self->arena, &property, error) ||
        !fragment_parse_term("object", request->object, &self->arena, &pattern.object, error) ||
        !fragment_parse_cursor(request->page, &self->arena, &from, error))
        return false;
    /* Clients ask for these when a join binds a variable to a literal. */
    if ((subject && subject->is_literal) || (property && property->is_literal))
        return true;
    pattern.subject = subject ? subject->text : LD_SPAN("");
    pattern.property = property ? property->text : LD_SPAN("");
    g_autoptr(pattern_scanner) scanner = pattern_scanner_new(snapshot);
    return pattern_scan(scanner, &pattern, &from, add_triple, self, error) &&
           count_triples(self, request, scanner, &pattern, count, error);
}

bool fragment_write(const store_snapshot *snapshot, const fragment_request *request,
                    ld_rdf_writer *writer, ld_error *error) {
    page self = {0};
    uint64_t count = 0;
    bool ok = fill(&self, snapshot, request, &count, error);
    if (ok) {
        fragment_write_controls(request, count, ld_buf_span(&self.next), writer);
        write_triples(&self, writer);
    }
    ld_arena_free(&self.arena);
    ld_buf_free(&self.triples);
    ld_buf_free(&self.next);
    return ok && ld_rdf_finish(writer, error);
}
