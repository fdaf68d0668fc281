/* Data spells one address in many ways: Köln, K%C3%B6ln and K%c3%b6ln all arrive as the second, and
 * some proxies decode commas or brackets. Trying every mixture would never end, so the sorted
 * subjects are walked like a trie, and a spelling is dropped once no subject starts with it. */
#include "searchd/publish/locate.h"

#include "base/text.h"
#include "base/url.h"

typedef struct {
    ld_span prefix;
    backend_row_visitor *visit;
    void *context;
} range;

static bool visit_in_range(void *context, ld_span subject, backend_ref row) {
    const range *self = context;
    return ld_span_starts(subject, self->prefix) && self->visit(self->context, subject, row);
}

void locate_each(session *access, ld_span prefix, ld_span from, backend_row_visitor *visit,
                 void *context) {
    /* No UTF-8 has the byte FF, so no subject lies between this text and `from`. */
    g_auto(ld_buf) before = {0};
    ld_buf_put_span(&before, ld_span_compare(from, prefix) > 0 ? from : prefix);
    before.data[before.size - 1]--;
    ld_buf_put_byte(&before, 0xFF);
    session_each_after(access, (backend_match){&(tree_node){.kind = TREE_ALL}, ROW_IS_PLACEHOLDER},
                       ld_buf_span(&before), visit_in_range, &(range){prefix, visit, context});
}

static bool note_found(void *found, G_GNUC_UNUSED ld_span subject, G_GNUC_UNUSED backend_ref row) {
    *(bool *)found = true;
    return false;
}

static void keep_if_used(session *access, span_list *spellings, ld_span start, ld_span more) {
    ld_span longer = session_printf(access, "%.*s%.*s", LD_SPAN_ARGS(start), LD_SPAN_ARGS(more));
    bool found = false;
    locate_each(access, longer, longer, note_found, &found);
    if (found)
        span_list_add(spellings, access->arena, longer);
}

/* Takes a run of letters and digits, or else one byte, and lists the ways to write it. */
static size_t take_piece(session *access, ld_span *rest, ld_span ways[static 3]) {
    size_t size = 0;
    while (size < rest->size && g_ascii_isalnum(rest->data[size]))
        size++;
    ways[0] = (ld_span){rest->data, MAX(size, 1)};
    uint8_t byte = (uint8_t)rest->data[0];
    bool is_escape = byte == '%' && rest->size > 2 && g_ascii_isxdigit(rest->data[1]) &&
                     g_ascii_isxdigit(rest->data[2]);
    if (is_escape) {
        byte = g_ascii_xdigit_value(rest->data[1]) * 16 + g_ascii_xdigit_value(rest->data[2]);
        ways[0] = session_printf(access, "%c", byte);
    }
    *rest = ld_span_from(*rest, is_escape ? 3 : ways[0].size);
    if (size)
        return 1;
    /* In an IRI, a bare # would start the fragment. */
    size_t count = byte && byte != '#';
    ways[count++] = session_printf(access, "%%%02X", byte);
    ways[count] = session_printf(access, "%%%02x", byte);
    return count + !ld_span_equal(ways[count], ways[count - 1]);
}

static span_list spellings_of(session *access, ld_span origin, ld_span target) {
    span_list spellings = {0};
    span_list_add(&spellings, access->arena, origin);
    while (target.size && spellings.count) {
        ld_span ways[3];
        size_t way_count = take_piece(access, &target, ways);
        span_list longer = {0};
        for (size_t i = 0; i < spellings.count; i++)
            for (size_t way = 0; way < way_count; way++)
                keep_if_used(access, &longer, spellings.items[i], ways[way]);
        spellings = longer;
    }
    return spellings;
}

typedef struct {
    session *access;
    const publication *owner;
    ld_span spelling;
    span_list *subjects;
} collector;

static bool add_subject(void *context, ld_span subject, G_GNUC_UNUSED backend_ref row) {
    const collector *self = context;
    if (publication_holds(self->owner, subject))
        span_list_add(self->subjects, self->access->arena,
                      ld_arena_copy(self->access->arena, subject));
    return true;
}

static bool add_if_whole(void *context, ld_span subject, backend_ref row) {
    if (ld_span_equal(subject, ((const collector *)context)->spelling))
        add_subject(context, subject, row);
    return false;
}

tree_set locate_document(session *access, const publication *owner, ld_span target) {
    span_list spellings = spellings_of(access, owner->origin, target);
    if (ld_span_equal(target, LD_SPAN("/")))
        span_list_add(&spellings, access->arena, owner->origin);
    g_auto(ld_buf) wanted = {0};
    g_auto(ld_buf) own = {0};
    ld_url_put_escaped(&wanted, target);
    /* a,b and a%2Cb are two addresses, so one stands in for the other only if that has nothing. */
    span_list exact = {0}, alike = {0};
    for (size_t i = 0; i < spellings.count; i++, own.size = 0) {
        ld_span spelling = spellings.items[i];
        ld_span fragments = session_printf(access, "%.*s#", LD_SPAN_ARGS(spelling));
        publication_put_target(owner, spelling, &own);
        bool is_exact = ld_span_equal(ld_buf_span(&own), ld_buf_span(&wanted));
        collector found = {access, owner, spelling, is_exact ? &exact : &alike};
        if (!is_exact && alike.count)
            continue;
        locate_each(access, spelling, spelling, add_if_whole, &found);
        locate_each(access, fragments, fragments, add_subject, &found);
    }
    return span_list_sorted(exact.count ? &exact : &alike);
}
