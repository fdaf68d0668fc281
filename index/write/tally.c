#include "index/write/tally.h"

typedef struct {
    uint64_t gained, lost;
} difference_record;

/* It is followed by the term's text, unless `atom` says which it is. */
typedef struct {
    uint32_t slot;
    uint32_t fact;
    uint32_t atom; /* its id + 1, or 0 */
} key_head;

/* A property mostly comes from the source that it last came from, which spares a look-up. */
typedef struct {
    uint32_t property; /* its atom's id */
    uint32_t slot;
    difference_record counts;
} property_run;

enum {
    MOST_RUNS = 1 << 16
};

struct tally {
    const job *work;
    unsigned lane;
    ld_table counts;
    ld_buf key;
    ld_buf runs; /* property_run, by atom id modulo MOST_RUNS */
};

tally *tally_new(const job *work, unsigned lane) {
    tally *self = g_new(tally, 1);
    *self = (tally){.work = work, .lane = lane, .counts = LD_TABLE_OF(difference_record)};
    return self;
}

static void flush(tally *self) {
    g_auto(ld_buf) body = {0};
    ld_table_sort(&self->counts);
    size_t count = ld_table_count(&self->counts);
    for (size_t i = 0; i < count; i++) {
        const difference_record *record = ld_table_record_at(&self->counts, i);
        ld_span key = ld_table_text(&self->counts, record);
        key_head head;
        memcpy(&head, key.data, sizeof head);
        ld_buf_put_byte(&body, (uint8_t)head.fact);
        ld_buf_put_varint(
            &body, head.atom ? head.atom - 1
                             : atom_of(self->work->atoms, ld_span_from(key, sizeof head))->id);
        ld_buf_put_varint(&body, record->gained);
        ld_buf_put_varint(&body, record->lost);
        const void *next = i + 1 < count ? ld_table_record_at(&self->counts, i + 1) : NULL;
        if (!next || ld_load_u32(ld_table_text(&self->counts, next).data) != head.slot) {
            sorter_add(self->work->tallies, self->lane, (ld_span){key.data, sizeof head.slot},
                       ld_buf_span(&body));
            body.size = 0;
        }
    }
    ld_table_free(&self->counts);
}

static difference_record *record_of(tally *self, key_head head, ld_span term) {
    if (ld_table_memory(&self->counts) > MAX(self->work->options.memory / 64, 64 << 10))
        flush(self);
    self->key.size = 0;
    ld_buf_put(&self->key, &head, sizeof head);
    ld_buf_put_span(&self->key, term);
    return ld_table_add(&self->counts, ld_buf_span(&self->key));
}

static void count(difference_record *record, int difference) {
    (*(difference > 0 ? &record->gained : &record->lost))++;
}

static void end_run(tally *self, property_run *last) {
    if (!last->counts.gained && !last->counts.lost)
        return;
    difference_record *record =
        record_of(self, (key_head){last->slot, DOCUMENT_PROPERTY, last->property + 1}, LD_SPAN(""));
    record->gained += last->counts.gained;
    record->lost += last->counts.lost;
    last->counts = (difference_record){0};
}

void tally_free(tally *self) {
    for (uint32_t id = 0; id < LD_BUF_COUNT(&self->runs, property_run); id++)
        end_run(self, &LD_BUF_ITEMS(&self->runs, property_run)[id]);
    flush(self);
    ld_buf_free(&self->runs);
    ld_buf_free(&self->key);
    g_free(self);
}

void tally_add(tally *self, ld_span subject, const statement *fact, int difference) {
    uint32_t slot = fact->origin->source->slot;
    property_run *last = LD_BUF_AT(&self->runs, property_run, fact->property->id % MOST_RUNS);
    if (last->slot != slot || last->property != fact->property->id)
        end_run(self, last);
    last->property = fact->property->id;
    last->slot = slot;
    count(&last->counts, difference);

    ld_role role = fact->property->role;
    if ((role != LD_ROLE_TYPE && role != LD_ROLE_SUBCLASS) || fact->is_literal)
        return;
    ld_span object = statement_text(fact);
    if (role == LD_ROLE_TYPE && !ld_node_is_blank(object) && !ld_node_is_triple(object))
        count(record_of(self, (key_head){slot, DOCUMENT_CLASS, 0}, object), difference);
    if (ld_node_is_blank(subject))
        return;
    count(record_of(self, (key_head){slot, DOCUMENT_TYPED, 0}, LD_SPAN("")), difference);
    if (role == LD_ROLE_SUBCLASS || statement_declares(fact))
        count(record_of(self, (key_head){slot, DOCUMENT_DEFINES, 0}, subject), difference);
}

tally_entry tally_read(ld_reader *body, const atom_table *atoms) {
    tally_entry entry;
    entry.fact = (document_fact)ld_read_byte(body);
    entry.term = atom_at(atoms, (uint32_t)ld_read_varint(body));
    entry.gained = ld_read_varint(body);
    entry.lost = ld_read_varint(body);
    return entry;
}
