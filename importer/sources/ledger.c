/* The table "ledger" has two kinds of key, each starting with 8 bytes of a digest of the source.
 *
 *   'r', id                     a record: a varint version, the hash of its lines, and for each of
 *                               its subjects that subject, sized, and the hash of its description
 *   'd', subject, description   both as hashes: a varint count of the records that describe the
 *                               subject so, and the hash of each statement
 *
 * A blank node belongs to one record, so it needs no description. */
#include "importer/sources/ledger.h"

#include "base/rdf/triple_term.h"
#include "base/reader.h"
#include "base/table.h"
#include "base/text.h"
#include "base/url_keys.h"
#include "importer/syntax/scanner.h"
#include "store/rows.h"

#include <inttypes.h>
#include <xxhash.h>

#define TABLE "ledger"
#define HEADING "#record "

enum {
    SOURCE_BYTES = 8,
    KEYS_AT_ONCE = 10000
};

typedef struct {
    catalog_txn *txn;
    ld_buf key; /* starts with the source's hash */
    ld_buf value;
} ledger;

static uint64_t hash_of(ld_span text) {
    return XXH3_64bits(text.data, text.size);
}

/* From a digest, so that no source can be named to share another's ledger. */
static ledger ledger_of(catalog_txn *txn, const char *source) {
    ledger self = {.txn = txn};
    g_auto(ld_buf) digits = {0};
    ld_put_digest(&digits, ld_span_of(source));
    ld_buf_put_u64(&self.key, g_ascii_strtoull(ld_buf_text(&digits), NULL, 16));
    return self;
}

static void ledger_clear(ledger *self) {
    ld_buf_free(&self->key);
    ld_buf_free(&self->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ledger, ledger_clear)

/* Each key lasts until the next. */
static ld_span key_of(ledger *self, char kind, uint64_t hash) {
    self->key.size = SOURCE_BYTES;
    ld_buf_put_byte(&self->key, (uint8_t)kind);
    ld_buf_put_u64(&self->key, hash);
    return ld_buf_span(&self->key);
}

static ld_span description_key(ledger *self, ld_span subject, uint64_t description) {
    key_of(self, 'd', hash_of(subject));
    ld_buf_put_u64(&self->key, description);
    return ld_buf_span(&self->key);
}

static ld_span take_line(ld_span *text) {
    const char *end = memchr(text->data, '\n', text->size);
    ld_span line = {text->data, end ? (size_t)(end + 1 - text->data) : text->size};
    *text = ld_span_from(*text, line.size);
    return line;
}

void ledger_put_record(ld_buf *body, const ledger_record *record) {
    ld_buf_printf(body, HEADING "%" PRIx64 " %" PRId64 "\n", record->id, record->version);
    ld_buf_put_span(body, record->lines);
}

bool ledger_next_record(ld_span *body, ledger_record *record) {
    while (body->size) {
        ld_span heading = take_line(body);
        if (!ld_span_take(&heading, LD_SPAN(HEADING)) || !ld_span_ends(heading, LD_SPAN("\n")))
            continue;
        char *version;
        record->id = g_ascii_strtoull(heading.data, &version, 16);
        record->version = g_ascii_strtoll(version, NULL, 10);
        record->lines = (ld_span){body->data, 0};
        while (body->size && *body->data != '#')
            record->lines.size += take_line(body).size;
        return true;
    }
    return false;
}

typedef struct {
    int64_t version;
    uint64_t hash;
    ld_reader subjects;
} stored_record;

static bool find_record(ledger *self, uint64_t id, stored_record *found) {
    ld_span value = LD_SPAN("");
    bool exists = catalog_get(self->txn, TABLE, key_of(self, 'r', id), &value);
    found->subjects = ld_reader_of(value);
    found->version = (int64_t)ld_read_varint(&found->subjects);
    found->hash = ld_read_u64(&found->subjects);
    return exists;
}

bool ledger_covers(catalog_txn *txn, const char *source, const ledger_record *record) {
    g_auto(ledger) self = ledger_of(txn, source);
    stored_record stored;
    return find_record(&self, record->id, &stored) &&
           (stored.version > record->version ||
            (stored.version == record->version && stored.hash == hash_of(record->lines)));
}

/* What one subject will still have, from the records that stay. */
typedef struct {
    const ld_table *released; /* a description's key to how many records give it up */
    ld_table statements;      /* their hashes */
} remainder_of_subject;

static bool keep_description(void *context, ld_span key, ld_span value) {
    remainder_of_subject *kept = context;
    const uint64_t *released = ld_table_find(kept->released, key);
    ld_reader reader = ld_reader_of(value);
    if (ld_read_varint(&reader) > (released ? *released : 0))
        while (ld_reader_more(&reader))
            ld_table_add(&kept->statements, ld_read_bytes(&reader, sizeof(uint64_t)));
    return true;
}

static void unscope_node(ld_span *node, ld_arena *arena) {
    if (!ld_node_is_blank(*node) || node->size < SCANNER_SCOPE_BYTES)
        return;
    *node = ld_arena_copy(arena, ld_span_from(*node, SCANNER_SCOPE_BYTES - 2));
    memcpy((char *)node->data, "_:", 2);
}

static void unscope(G_GNUC_UNUSED void *context, ld_quad *quad, ld_arena *arena) {
    unscope_node(&quad->subject, arena);
    unscope_node(&quad->graph, arena);
    if (!quad->object.is_literal)
        unscope_node(&quad->object.text, arena);
}

/* Of the line that a stored statement had in its body. */
static uint64_t hash_of_stored(ld_quad quad, ld_arena *arena, ld_buf *line) {
    if (ld_term_is_triple(&quad.object))
        quad.object.text = ld_triple_edited(quad.object.text, unscope, NULL, arena);
    unscope(NULL, &quad, arena);
    line->size = 0;
    ld_put_quad(line, &quad);
    return hash_of(ld_buf_span(line));
}

static ld_quad copy_quad(const ld_quad *quad, ld_arena *arena) {
    return (ld_quad){ld_arena_copy(arena, quad->subject),
                     ld_arena_copy(arena, quad->predicate),
                     {ld_arena_copy(arena, quad->object.text),
                      ld_arena_copy(arena, quad->object.tag), quad->object.is_literal},
                     ld_arena_copy(arena, quad->graph)};
}

/* A subject as a body spells it becomes the one that its row has. */
static ld_span stored_subject(ld_span spelt, const blank_scope *scope, ld_buf *out) {
    out->size = 0;
    if (ld_node_is_blank(spelt)) {
        blank_scope_put(scope, ld_span_from(spelt, 2), out);
    } else if (spelt.size > 2) {
        ld_buf_put(out, spelt.data + 1, spelt.size - 2);
    }
    return ld_buf_span(out);
}

static void release_records(ledger *self, ld_span body, ld_table *released, ld_table *subjects) {
    stored_record old;
    for (ledger_record record; ledger_next_record(&body, &record);)
        for (find_record(self, record.id, &old); ld_reader_more(&old.subjects);) {
            ld_span subject = ld_read_sized(&old.subjects);
            ld_table_add(subjects, subject);
            ld_span key = description_key(self, subject, ld_read_u64(&old.subjects));
            ++*(uint64_t *)ld_table_add(released, key);
        }
}

void ledger_list_removals(catalog_txn *txn, const store_snapshot *snapshot, const char *source,
                          ld_span body, ld_arena *arena, ld_buf *quads) {
    g_auto(ledger) self = ledger_of(txn, source);
    g_auto(ld_table) released = LD_TABLE_OF(uint64_t);
    g_auto(ld_table) subjects = LD_TABLE_OF(uint64_t);
    release_records(&self, body, &released, &subjects);
    blank_scope scope = blank_scope_of_file(source, 0, NULL);
    g_autoptr(row_reader) rows = row_reader_new();
    for (size_t i = 0; i < ld_table_count(&subjects); i++) {
        ld_span subject = ld_table_text(&subjects, ld_table_record_at(&subjects, i));
        const store_view *view;
        uint32_t doc;
        if (!store_find_row(snapshot, stored_subject(subject, &scope, &self.value), &view, &doc))
            continue;
        remainder_of_subject kept = {&released, LD_TABLE_OF(uint64_t)};
        catalog_scan(txn, TABLE, key_of(&self, 'd', hash_of(subject)), LD_SPAN(""),
                     keep_description, &kept);
        row_open(rows, view->segment, doc);
        for (row_statement fact; row_next(rows, &fact) && fact.property.flavour == ROW_STATED;) {
            ld_quad quad;
            ld_span its_source;
            row_resolve(rows, &fact, &quad, &its_source);
            if (!ld_span_equal(its_source, ld_span_of(source)))
                continue;
            uint64_t hash = hash_of_stored(quad, arena, &self.value);
            if (!ld_table_find(&kept.statements, (ld_span){(char *)&hash, sizeof hash}))
                *LD_BUF_PUSH(quads, ld_quad) = copy_quad(&quad, arena);
        }
        ld_table_free(&kept.statements);
    }
}

/* `lines` is needed only if the description may be new. */
static void count_description(ledger *self, ld_span subject, uint64_t description, int change,
                              ld_span lines) {
    if (ld_node_is_blank(subject))
        return;
    ld_span key = description_key(self, subject, description), old = LD_SPAN("");
    bool exists = catalog_get(self->txn, TABLE, key, &old);
    ld_reader reader = ld_reader_of(old);
    int64_t count = (int64_t)ld_read_varint(&reader) + change;
    self->value.size = 0;
    ld_buf_put_varint(&self->value, (uint64_t)count);
    ld_buf_put_span(&self->value, ld_read_rest(&reader));
    while (!exists && lines.size)
        ld_buf_put_u64(&self->value, hash_of(take_line(&lines)));
    if (count > 0)
        catalog_put(self->txn, TABLE, key, ld_buf_span(&self->value));
    else
        catalog_delete(self->txn, TABLE, key);
}

static void drop_descriptions(ledger *self, uint64_t id) {
    stored_record old;
    find_record(self, id, &old);
    ld_span rest = ld_read_rest(&old.subjects);
    g_autofree char *copy = ld_span_dup(rest);
    for (ld_reader reader = ld_reader_of((ld_span){copy, rest.size}); ld_reader_more(&reader);) {
        ld_span subject = ld_read_sized(&reader);
        count_description(self, subject, ld_read_u64(&reader), -1, LD_SPAN(""));
    }
}

static void add_descriptions(ledger *self, ld_span lines, ld_buf *entry) {
    for (const char *space; lines.size && (space = memchr(lines.data, ' ', lines.size));) {
        ld_span start = {lines.data, (size_t)(space + 1 - lines.data)};
        ld_span subject = {start.data, start.size - 1}, described = {lines.data, 0};
        while (ld_span_starts(lines, start))
            described.size += take_line(&lines).size;
        count_description(self, subject, hash_of(described), 1, described);
        ld_buf_put_sized(entry, subject);
        ld_buf_put_u64(entry, hash_of(described));
    }
}

void ledger_apply(catalog_txn *txn, const char *source, ld_span body) {
    g_auto(ledger) self = ledger_of(txn, source);
    g_auto(ld_buf) entry = {0};
    for (ledger_record record; ledger_next_record(&body, &record); entry.size = 0) {
        drop_descriptions(&self, record.id);
        ld_buf_put_varint(&entry, (uint64_t)record.version);
        ld_buf_put_u64(&entry, hash_of(record.lines));
        add_descriptions(&self, record.lines, &entry);
        /* A deletion's version must keep an older one from coming back. */
        if (record.lines.size || record.version)
            catalog_put(txn, TABLE, key_of(&self, 'r', record.id), ld_buf_span(&entry));
        else
            catalog_delete(txn, TABLE, key_of(&self, 'r', record.id));
    }
}

static bool list_key(void *context, ld_span key, G_GNUC_UNUSED ld_span value) {
    ld_buf *keys = context;
    ld_buf_put_sized(keys, key);
    return keys->size < KEYS_AT_ONCE * key.size;
}

void ledger_forget(catalog_txn *txn, const char *source) {
    g_auto(ledger) self = ledger_of(txn, source);
    do {
        self.value.size = 0;
        catalog_scan(txn, TABLE, ld_buf_span(&self.key), LD_SPAN(""), list_key, &self.value);
        for (ld_reader keys = ld_reader_of(ld_buf_span(&self.value)); ld_reader_more(&keys);)
            catalog_delete(txn, TABLE, ld_read_sized(&keys));
    } while (self.value.size && catalog_check(txn, NULL));
}
