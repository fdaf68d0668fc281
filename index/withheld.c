/* The table "withheld" has these keys, where a rule is a byte for its kind and then its IRI:
 *   'v'                            the u64 version
 *   'r', rule                      the u64 time at which it was added
 *   a note's kind, rule, NUL, IRI  the note's byte */
#include "index/withheld.h"

#include "base/buf.h"
#include "base/reader.h"

#define TABLE "withheld"
#define VERSION_KEY LD_SPAN("v")

enum {
    RULE_KEY = 'r'
};

/* For a note it is the start of the key. */
static ld_span put_key(ld_buf *out, char kind, withheld_rule rule) {
    out->size = 0;
    ld_buf_put_byte(out, (uint8_t)kind);
    ld_buf_put_byte(out, (uint8_t)rule.kind);
    ld_buf_put_span(out, rule.iri);
    if (kind != RULE_KEY)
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

static bool list_key(void *keys, ld_span key, G_GNUC_UNUSED ld_span value) {
    ld_buf_put_sized(keys, key);
    return true;
}

void withheld_remove(catalog_txn *txn, withheld_rule rule) {
    g_auto(ld_buf) key = {0};
    g_auto(ld_buf) keys = {0};
    ld_buf_put_sized(&keys, put_key(&key, RULE_KEY, rule));
    catalog_scan(txn, TABLE, put_key(&key, WITHHELD_SOURCE, rule), LD_SPAN(""), list_key, &keys);
    catalog_scan(txn, TABLE, put_key(&key, WITHHELD_PART, rule), LD_SPAN(""), list_key, &keys);
    for (ld_reader each = ld_reader_of(ld_buf_span(&keys)); ld_reader_more(&each);)
        catalog_delete(txn, TABLE, ld_read_sized(&each));
    put_number(txn, VERSION_KEY, withheld_version(txn) + 1);
}

typedef struct {
    withheld_visitor *visit;
    void *context;
} rule_scan;

static bool visit_rule(void *context, ld_span key, ld_span value) {
    const rule_scan *scan = context;
    withheld_rule rule = {key.data[1] ? WITHHELD_PROPERTY : WITHHELD_RECORD, ld_span_from(key, 2)};
    return scan->visit(scan->context, rule, (int64_t)number_in(value));
}

void withheld_scan(catalog_txn *txn, withheld_visitor *visit, void *context) {
    catalog_scan(txn, TABLE, (ld_span){&(char){RULE_KEY}, 1}, LD_SPAN(""), visit_rule,
                 &(rule_scan){visit, context});
}

void withheld_note(catalog_txn *txn, withheld_rule rule, withheld_note_kind kind, ld_span iri,
                   uint8_t value) {
    g_auto(ld_buf) key = {0};
    put_key(&key, (char)kind, rule);
    ld_buf_put_span(&key, iri);
    catalog_put(txn, TABLE, ld_buf_span(&key), (ld_span){(const char *)&value, 1});
}

typedef struct {
    size_t iri_at;
    withheld_note_visitor *visit;
    void *context;
} note_scan;

static bool visit_note(void *context, ld_span key, ld_span value) {
    const note_scan *scan = context;
    scan->visit(scan->context, ld_span_from(key, scan->iri_at),
                value.size ? (uint8_t)value.data[0] : 0);
    return true;
}

void withheld_scan_notes(catalog_txn *txn, withheld_rule rule, withheld_note_kind kind,
                         withheld_note_visitor *visit, void *context) {
    g_auto(ld_buf) key = {0};
    ld_span start = put_key(&key, (char)kind, rule);
    catalog_scan(txn, TABLE, start, LD_SPAN(""), visit_note,
                 &(note_scan){start.size, visit, context});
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
