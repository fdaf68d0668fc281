/* The table "fingerprint" maps a source to five u64 (the hash's low and high halves, bytes, recipe,
 * accepted time), a byte for the format and, since format 2, varints of the statements and bad
 * lines that were read. The table "twin" has the hash and the source as key. */
#include "importer/batch/fingerprint.h"

#include "base/reader.h"
#include "base/version.h"
#include "importer/batch/mask.h"
#include "store/sources.h"

void fingerprint_add_hash(XXH128_hash_t *sum, XXH128_hash_t hash) {
    sum->low64 += hash.low64;
    sum->high64 += hash.high64;
}

static uint64_t mix(uint64_t seed, const char *text) {
    return XXH3_64bits_withSeed(text, ld_span_of(text).size, seed + 1);
}

uint64_t fingerprint_recipe(const ingest_document *document) {
    uint64_t recipe = mix(0, LODESEEK_VERSION);
    for (const ingest_body *body = &document->body; body; body = body->next) {
        g_autoptr(address_mask) mask = mask_new(document, body, NULL);
        recipe = mix(recipe, mask ? mask_base(mask) : body->base ? body->base : document->source);
        recipe = mix(mix(recipe, body->format), body->media_type);
        recipe += format_hinted(body->name, NULL);
    }
    return recipe;
}

static bool read_record(catalog_txn *txn, const char *source, fingerprint *print) {
    ld_span value;
    if (!catalog_get(txn, "fingerprint", ld_span_of(source), &value))
        return false;
    ld_reader reader = ld_reader_of(value);
    print->hash.low64 = ld_read_u64(&reader);
    print->hash.high64 = ld_read_u64(&reader);
    print->bytes = ld_read_u64(&reader);
    print->recipe = ld_read_u64(&reader);
    print->accepted_us = (int64_t)ld_read_u64(&reader);
    print->format = ld_read_byte(&reader);
    bool counted = ld_reader_more(&reader);
    print->read = counted ? ld_read_varint(&reader) : 0;
    print->skipped = counted ? ld_read_varint(&reader) : 0;
    return !reader.failed && print->format < FORMAT_COUNT;
}

bool fingerprint_get(catalog_txn *txn, const char *source, fingerprint *print) {
    store_source held;
    if (read_record(txn, source, print) && store_source_get(txn, ld_span_of(source), &held) &&
        !held.removed && !store_source_needs_reading(&held) &&
        held.accepted_us == print->accepted_us)
        return true;
    *print = (fingerprint){0};
    return false;
}

/* Writes over `out`. */
static ld_span twin_key(ld_buf *out, XXH128_hash_t hash, const char *source) {
    out->size = 0;
    ld_buf_put_u64(out, hash.low64);
    ld_buf_put_u64(out, hash.high64);
    ld_buf_put_text(out, source);
    return ld_buf_span(out);
}

void fingerprint_put(catalog_txn *txn, const char *source, const fingerprint *print) {
    g_auto(ld_buf) bytes = {0};
    fingerprint old;
    if (read_record(txn, source, &old) && !(print && XXH128_isEqual(print->hash, old.hash)))
        catalog_delete(txn, "twin", twin_key(&bytes, old.hash, source));
    if (!print) {
        catalog_delete(txn, "fingerprint", ld_span_of(source));
        return;
    }
    twin_key(&bytes, print->hash, "");
    ld_buf_put_u64(&bytes, print->bytes);
    ld_buf_put_u64(&bytes, print->recipe);
    ld_buf_put_u64(&bytes, (uint64_t)print->accepted_us);
    ld_buf_put_byte(&bytes, print->format);
    ld_buf_put_varint(&bytes, print->read);
    ld_buf_put_varint(&bytes, print->skipped);
    catalog_put(txn, "fingerprint", ld_span_of(source), ld_buf_span(&bytes));
}

typedef struct {
    const char *source;
    char *twin;
} twin_search;

static bool visit_twin(void *context, ld_span key, ld_span value) {
    (void)value;
    twin_search *search = context;
    ld_span other = ld_span_from(key, sizeof(XXH128_hash_t));
    if (!ld_span_equal(other, ld_span_of(search->source)))
        search->twin = ld_span_dup(other);
    return !search->twin;
}

char *fingerprint_add_twin(catalog_txn *txn, const char *source, XXH128_hash_t hash) {
    g_auto(ld_buf) key = {0};
    twin_search search = {source, NULL};
    catalog_scan(txn, "twin", twin_key(&key, hash, ""), LD_SPAN(""), visit_twin, &search);
    catalog_put(txn, "twin", twin_key(&key, hash, source), LD_SPAN(""));
    fingerprint print;
    if (search.twin &&
        !(fingerprint_get(txn, search.twin, &print) && XXH128_isEqual(print.hash, hash)))
        g_clear_pointer(&search.twin, g_free);
    return search.twin;
}
