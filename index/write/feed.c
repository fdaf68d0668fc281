#include "index/write/feed.h"

#include "index/write/parts.h"

enum {
    BIT_LITERAL = 1,
    BIT_CLAIMED = 2
};
enum {
    GROUP_BYTES = 8 << 10,
    KNOWN_TERMS_BYTES = 16 << 20
};

typedef struct {
    const atom *atom;   /* NULL until it is needed */
    uint8_t flags;      /* those already asked for its row */
    bool is_structural; /* as a class */
} known_term;

struct index_feed {
    atom_table *atoms;
    sorter *groups;
    unsigned lane;
    uint8_t property_flags;
    ld_table known; /* spares the lock of the atoms, and repeated groups of flags */
    const atom *last_property, *last_tag;

    uint32_t slot; /* of the open group */
    bool removes;  /* likewise */
    bool has_removals;
    ld_buf subject, graph, body;
    ld_buf claim;
};

index_feed *feed_new(atom_table *atoms, sorter *groups, unsigned lane, uint8_t property_flags) {
    /* Aligned, so that the feeds of two threads share no cache line. */
    index_feed *feed = g_aligned_alloc0(1, sizeof *feed, 64);
    *feed = (index_feed){.atoms = atoms,
                         .groups = groups,
                         .lane = lane,
                         .property_flags = property_flags,
                         .known = LD_TABLE_OF(known_term)};
    return feed;
}

void feed_free(index_feed *feed) {
    ld_table_free(&feed->known);
    ld_buf_free(&feed->subject);
    ld_buf_free(&feed->graph);
    ld_buf_free(&feed->body);
    ld_buf_free(&feed->claim);
    g_aligned_free(feed);
}

void feed_flush(index_feed *feed) {
    if (feed->body.size)
        sorter_add(feed->groups, feed->lane, ld_buf_span(&feed->subject), ld_buf_span(&feed->body));
    feed->body.size = 0;
}

static known_term *know(index_feed *feed, ld_span term, uint8_t flags) {
    known_term *known = ld_table_add(&feed->known, term);
    if (G_UNLIKELY(flags & ~known->flags)) {
        known->flags |= flags;
        known->is_structural |=
            flags & ROW_USED_AS_CLASS && ld_models_keys_of(term) & STRUCTURAL_KEYS;
        feed_ask_flags(feed->groups, feed->lane, term, flags);
    }
    return known;
}

static inline const atom *intern(index_feed *feed, const atom **last, ld_span text, uint8_t flags) {
    if (!*last || !ld_span_equal((*last)->text, text)) {
        known_term *known = know(feed, text, flags);
        *last = known->atom = known->atom ? known->atom : atom_of(feed->atoms, text);
    }
    return *last;
}

static void start_body(const index_feed *feed, ld_buf *body, ld_span graph) {
    body->size = 0;
    ld_buf_put_varint(body, ((uint64_t)feed->slot + 1) << 1 | feed->removes);
    ld_buf_put_sized(body, graph);
}

/* Tells the link's object of it. */
static void add_claim(index_feed *feed, const ld_quad *quad, const atom *property) {
    start_body(feed, &feed->claim, LD_SPAN(""));
    ld_buf_put_varint(&feed->claim, (uint64_t)property->id << 2 | BIT_CLAIMED);
    ld_buf_put_varint(&feed->claim, 0);
    ld_buf_put_sized(&feed->claim, quad->subject);
    sorter_add(feed->groups, feed->lane, quad->object.text, ld_buf_span(&feed->claim));
}

static void suspect(index_feed *feed, ld_span subject) {
    if (!ld_node_is_blank(subject))
        atoms_add_suspect(feed->atoms, subject);
}

/* What a link means for rows other than its subject's. */
static void note_link(index_feed *feed, const ld_quad *quad, const atom *property) {
    ld_span object = quad->object.text;
    if (role_is_claim(property->role)) {
        if (!ld_span_equal(object, quad->subject))
            add_claim(feed, quad, property);
        return;
    }
    if (feed->removes)
        return;
    if (property->role == LD_ROLE_SUBCLASS && !ld_node_is_blank(quad->subject))
        know(feed, quad->subject, ROW_USED_AS_CLASS);
    if (!ld_node_is_blank(object) && know(feed, object, ROW_USED_AS_CLASS)->is_structural)
        suspect(feed, quad->subject);
}

/* For a property that the table of models lists for parts. */
static void note_part(index_feed *feed, const ld_quad *quad, const atom *property) {
    attachment attaches = quad->object.is_literal
                              ? ATTACHES_NOTHING
                              : link_attaches(quad->subject, property, quad->object.text);
    if (attaches != ATTACHES_NOTHING)
        add_claim(feed, quad, property);
    if (attaches == ATTACHES_SUBJECT || property->keys & STRUCTURAL_KEYS)
        suspect(feed, quad->subject);
}

static bool start_group(index_feed *feed, uint32_t slot, const ld_quad *quad, ld_error *error) {
    feed_flush(feed);
    if (ld_table_memory(&feed->known) > KNOWN_TERMS_BYTES)
        ld_table_free(&feed->known);
    feed->slot = slot;
    feed->subject.size = feed->graph.size = 0;
    ld_buf_put_span(&feed->subject, quad->subject);
    ld_buf_put_span(&feed->graph, quad->graph);
    start_body(feed, &feed->body, quad->graph);
    return sorter_check(feed->groups, feed->lane, error);
}

bool feed_has_removals(const index_feed *feed) {
    return feed->has_removals;
}

static bool put_quad(index_feed *feed, uint32_t slot, const ld_quad *quad, bool removes,
                     ld_error *error) {
    if (G_UNLIKELY(removes != feed->removes)) {
        feed_flush(feed);
        feed->removes = removes;
        feed->has_removals = true;
        feed->last_property = NULL; /* its flags may not have been asked for */
    }
    bool continues = feed->body.size && feed->body.size < GROUP_BYTES && slot == feed->slot &&
                     ld_span_equal(quad->subject, ld_buf_span(&feed->subject)) &&
                     ld_span_equal(quad->graph, ld_buf_span(&feed->graph));
    if (!continues && !start_group(feed, slot, quad, error))
        return false;
    const ld_term *object = &quad->object;
    const atom *property =
        intern(feed, &feed->last_property, quad->predicate, removes ? 0 : feed->property_flags);
    if (G_UNLIKELY(property->keys & (STRUCTURAL_KEYS | LD_MODEL_BIT(ATTACHED))))
        note_part(feed, quad, property);
    char *start = ld_buf_reserve(&feed->body, 3 * LD_VARINT_MAX_BYTES + object->text.size);
    char *at = ld_write_varint(start, (uint64_t)property->id << 2 | object->is_literal);
    ld_span rest = object->text;
    if (object->is_literal) {
        at = ld_write_varint(
            at, object->tag.size ? intern(feed, &feed->last_tag, object->tag, 0)->id + 1 : 0);
    } else {
        size_t shared = ld_span_shared(rest, quad->subject);
        at = ld_write_varint(at, shared);
        rest = ld_span_from(rest, shared);
        if (property->role >= LD_ROLE_TYPE && property->role <= LD_ROLE_SAME_AS &&
            !ld_node_is_triple(object->text))
            note_link(feed, quad, property);
    }
    at = ld_write_varint(at, rest.size);
    if (rest.size)
        at = mempcpy(at, rest.data, rest.size);
    feed->body.size += (size_t)(at - start);
    return true;
}

bool index_feed_add(index_feed *feed, uint32_t slot, const ld_quad *quad, ld_error *error) {
    return put_quad(feed, slot, quad, false, error);
}

bool index_feed_remove(index_feed *feed, uint32_t slot, const ld_quad *quad, ld_error *error) {
    return put_quad(feed, slot, quad, true, error);
}

bool feed_group_removes(const char *group) {
    ld_span body = group_body(group);
    return body.size && body.data[0] & 1;
}

bool feed_group_applies(const char *group, const change_slot *slots) {
    ld_reader reader = ld_reader_of(group_body(group));
    uint64_t number = ld_read_varint(&reader) >> 1;
    return number && slots[number - 1].outcome.applied && slots[number - 1].action != INDEX_REMOVE;
}

uint8_t feed_unpack(const char *group, const atom_table *atoms, const change_slot *slots,
                    ld_arena *arena, ld_buf *list) {
    ld_reader reader = ld_reader_of(group_body(group));
    uint64_t number = ld_read_varint(&reader) >> 1;
    if (number == 0)
        return ld_read_byte(&reader);
    const change_slot *slot = &slots[number - 1];
    if (!feed_group_applies(group, slots))
        return 0;

    origin *from = ld_arena_alloc(arena, sizeof *from);
    *from = (origin){slot->source, ld_read_sized(&reader)};
    bool is_named = from->graph.size && !ld_span_equal(from->graph, from->source->text);
    from->graph = is_named ? ld_arena_copy(arena, from->graph) : LD_SPAN("");
    while (ld_reader_more(&reader)) {
        uint64_t first = ld_read_varint(&reader);
        uint32_t second = (uint32_t)ld_read_varint(&reader);
        uint32_t tag = first & BIT_LITERAL ? second : 0;
        size_t shared = first & BIT_LITERAL ? 0 : second;
        ld_span rest = ld_read_sized(&reader);
        char *text = ld_arena_alloc(arena, shared + rest.size);
        memcpy(mempcpy(text, group_subject(group).data, shared), rest.data, rest.size);
        const atom *property = atom_at(atoms, (uint32_t)(first >> 2));
        __builtin_prefetch(&property->order);
        *LD_BUF_PUSH(list, statement) = (statement){
            .property = property,
            .tag = tag ? atom_at(atoms, tag - 1) : NULL,
            .origin = from,
            .text = text,
            .size = (uint32_t)(shared + rest.size),
            .flavour = first & BIT_CLAIMED ? ROW_CLAIMED : ROW_STATED,
            .is_literal = first & BIT_LITERAL,
        };
    }
    return 0;
}
