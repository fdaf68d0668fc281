/* The table "withheld" has these keys, where a rule is a byte for its kind and then its IRI:
 *   'v'                     the u64 version
 *   'r', rule               the u64 time at which it was added
 *   's', rule, NUL, source  nothing
 *   'p', node, NUL, rule    the writer's byte about that part */
#include "index/withheld.h"

#include "base/buf.h"
#include "base/reader.h"
#include "base/table.h"
#include "index/analysis.h"
#include "index/reader.h"

#define TABLE "withheld"
#define SEPARATORS "#/-.:;_"
#define VERSION_KEY LD_SPAN("v")

enum {
    RULE_KEY = 'r',
    SOURCE_KEY = 's',
    PART_KEY = 'p',
};

static ld_span put_rule(ld_buf *out, withheld_rule rule) {
    ld_buf_put_byte(out, (uint8_t)rule.kind);
    ld_buf_put_span(out, rule.iri);
    return ld_buf_span(out);
}

static withheld_rule rule_in(ld_span text) {
    return (withheld_rule){text.data[0] ? WITHHELD_PROPERTY : WITHHELD_RECORD,
                           ld_span_from(text, 1)};
}

/* For a source it is the start of the key. */
static ld_span put_key(ld_buf *out, char kind, withheld_rule rule) {
    out->size = 0;
    ld_buf_put_byte(out, (uint8_t)kind);
    put_rule(out, rule);
    if (kind == SOURCE_KEY)
        ld_buf_put_byte(out, 0);
    return ld_buf_span(out);
}

/* The start of the keys of one part, or of all if `node` is empty. */
static ld_span put_part_key(ld_buf *out, ld_span node) {
    ld_buf_put_byte(out, PART_KEY);
    ld_buf_put_span(out, node);
    if (node.size)
        ld_buf_put_byte(out, 0);
    return ld_buf_span(out);
}

static uint64_t number_in(ld_span value) {
    return value.size == sizeof(uint64_t) ? ld_load_u64(value.data) : 0;
}

static uint64_t get_number(catalog_txn *txn, ld_span key) {
    ld_span value = {0};
    catalog_get(txn, TABLE, key, &value);
    return number_in(value);
}

static void put_number(catalog_txn *txn, ld_span key, uint64_t number) {
    catalog_put(txn, TABLE, key, (ld_span){(const char *)&number, sizeof number});
}

uint64_t withheld_version(catalog_txn *txn) {
    return get_number(txn, VERSION_KEY);
}

int64_t withheld_since(catalog_txn *txn, withheld_rule rule) {
    g_auto(ld_buf) key = {0};
    return (int64_t)get_number(txn, put_key(&key, RULE_KEY, rule));
}

void withheld_add(catalog_txn *txn, withheld_rule rule) {
    if (withheld_since(txn, rule))
        return;
    g_auto(ld_buf) key = {0};
    put_number(txn, put_key(&key, RULE_KEY, rule), (uint64_t)g_get_real_time());
    put_number(txn, VERSION_KEY, withheld_version(txn) + 1);
}

static bool count_down(void *left, G_GNUC_UNUSED ld_span key, G_GNUC_UNUSED ld_span value) {
    return --*(size_t *)left;
}

bool withheld_is_shorter_than(catalog_txn *txn, size_t entries) {
    catalog_scan(txn, TABLE, LD_SPAN(""), LD_SPAN(""), count_down, &entries);
    return entries;
}

typedef struct {
    withheld_visitor *visit;
    void *context;
} rule_scan;

static bool visit_rule(void *context, ld_span key, ld_span value) {
    const rule_scan *scan = context;
    return scan->visit(scan->context, rule_in(ld_span_from(key, 1)), (int64_t)number_in(value));
}

void withheld_scan(catalog_txn *txn, withheld_kind kind, withheld_visitor *visit, void *context) {
    catalog_scan(txn, TABLE, (ld_span){(char[]){RULE_KEY, (char)kind}, 2}, LD_SPAN(""), visit_rule,
                 &(rule_scan){visit, context});
}

void withheld_note_source(catalog_txn *txn, withheld_rule rule, ld_span source) {
    g_auto(ld_buf) key = {0};
    put_key(&key, SOURCE_KEY, rule);
    ld_buf_put_span(&key, source);
    catalog_put(txn, TABLE, ld_buf_span(&key), LD_SPAN(""));
}

typedef struct {
    size_t source_at;
    withheld_source_visitor *visit;
    void *context;
} source_scan;

static bool visit_source(void *context, ld_span key, G_GNUC_UNUSED ld_span value) {
    const source_scan *scan = context;
    scan->visit(scan->context, ld_span_from(key, scan->source_at));
    return true;
}

void withheld_scan_sources(catalog_txn *txn, withheld_rule rule, withheld_source_visitor *visit,
                           void *context) {
    g_auto(ld_buf) key = {0};
    ld_span start = put_key(&key, SOURCE_KEY, rule);
    catalog_scan(txn, TABLE, start, LD_SPAN(""), visit_source,
                 &(source_scan){start.size, visit, context});
}

void withheld_note_part(catalog_txn *txn, const withheld_part *part) {
    g_auto(ld_buf) key = {0};
    put_part_key(&key, part->node);
    catalog_put(txn, TABLE, put_rule(&key, part->rule), (ld_span){(const char *)&part->lead, 1});
}

typedef struct {
    withheld_part_visitor *visit;
    void *context;
} part_scan;

static bool visit_part(void *context, ld_span key, ld_span value) {
    const part_scan *scan = context;
    ld_span node = {key.data + 1, strnlen(key.data + 1, key.size - 1)};
    if (node.size + 2 < key.size && value.size)
        scan->visit(scan->context, &(withheld_part){node, rule_in(ld_span_from(key, node.size + 2)),
                                                    (uint8_t)value.data[0]});
    return true;
}

void withheld_scan_parts(catalog_txn *txn, ld_span node, withheld_part_visitor *visit,
                         void *context) {
    g_auto(ld_buf) key = {0};
    catalog_scan(txn, TABLE, put_part_key(&key, node), LD_SPAN(""), visit_part,
                 &(part_scan){visit, context});
}

typedef struct {
    ld_table rules; /* by their keys */
    ld_buf keys, scratch;
} removal;

static bool list_key(void *keys, ld_span key, G_GNUC_UNUSED ld_span value) {
    ld_buf_put_sized(keys, key);
    return true;
}

static void list_if_removed(void *context, const withheld_part *part) {
    removal *self = context;
    if (!ld_table_find(&self->rules, put_key(&self->scratch, RULE_KEY, part->rule)))
        return;
    self->scratch.size = 0;
    put_part_key(&self->scratch, part->node);
    ld_buf_put_sized(&self->keys, put_rule(&self->scratch, part->rule));
}

void withheld_remove(catalog_txn *txn, const withheld_rule *rules, size_t count) {
    removal self = {0};
    for (size_t i = 0; i < count; i++) {
        ld_span key = put_key(&self.scratch, RULE_KEY, rules[i]);
        ld_table_add(&self.rules, key);
        ld_buf_put_sized(&self.keys, key);
        catalog_scan(txn, TABLE, put_key(&self.scratch, SOURCE_KEY, rules[i]), LD_SPAN(""),
                     list_key, &self.keys);
    }
    withheld_scan_parts(txn, LD_SPAN(""), list_if_removed, &self);
    for (ld_reader each = ld_reader_of(ld_buf_span(&self.keys)); ld_reader_more(&each);)
        catalog_delete(txn, TABLE, ld_read_sized(&each));
    put_number(txn, VERSION_KEY, withheld_version(txn) + 1);
    ld_table_free(&self.rules);
    ld_buf_free(&self.keys);
    ld_buf_free(&self.scratch);
}

/* A name may go on into another name, as Paris does into Paris_Hilton, so only a slash or a hash
 * counts unless the record goes by a number or a code. */
bool withheld_goes_on_from(ld_span node, ld_span record) {
    if (node.size <= record.size + 1 || !ld_span_starts(node, record))
        return false;
    char next = node.data[record.size];
    return next == '/' || next == '#' ||
           (strchr(SEPARATORS, next) &&
            (g_ascii_isdigit(record.data[record.size - 1]) || analysis_iri_is_code(record)));
}

void withheld_list_remains(const store_snapshot *rows, ld_span record, size_t most,
                           GPtrArray *out) {
    g_auto(ld_buf) start = {0};
    for (const store_view *view = rows->views; view < rows->views + rows->view_count; view++) {
        g_auto(dictionary_cursor) subjects;
        dictionary_open(&subjects, view->segment, SECTION_SUBJECTS);
        for (const char *separator = SEPARATORS; *separator; separator++) {
            start.size = 0;
            ld_buf_printf(&start, "%.*s%c", LD_SPAN_ARGS(record), *separator);
            for (bool more = dictionary_seek(&subjects, ld_buf_span(&start));
                 more && out->len < most && ld_span_starts(subjects.key, ld_buf_span(&start));
                 more = dictionary_next(&subjects))
                if (!store_is_deleted(view, subjects.ordinal) &&
                    !(row_flags(view->segment, subjects.ordinal) & ROW_IS_PLACEHOLDER) &&
                    withheld_goes_on_from(subjects.key, record))
                    g_ptr_array_add(out, ld_span_dup(subjects.key));
        }
    }
}

static bool copy_entry(void *into, ld_span key, ld_span value) {
    catalog_put(into, TABLE, key, value);
    return true;
}

bool withheld_copy(store *from, store *into, ld_error *error) {
    g_autoptr(catalog_txn) reading = catalog_read(from, error);
    if (!reading || !withheld_version(reading))
        return reading && catalog_check(reading, error);
    g_autoptr(catalog_txn) writing = catalog_write(into, error);
    if (!writing)
        return false;
    catalog_scan(reading, TABLE, LD_SPAN(""), LD_SPAN(""), copy_entry, writing);
    return catalog_check(reading, error) && catalog_commit(g_steal_pointer(&writing), error);
}
