/* The table "journal" holds pieces, under the big-endian time of their commit and their big-endian
 * u32 number. A piece is its first and last subjects, sized, and a zstd frame of entries:
 *   entry      a byte for the change; then sized: the subject, the source, the statements
 *   statement  a byte of flags; the sized source if HAS_SOURCE; then, unless JOURNAL_NEW_SOURCE,
 *              sized: the property, the object, its tag, the graph
 * The table "journal-state" has journal_state, as it is, under an empty key, and the u64 time of
 * each source's last change under its name. */
#include "index/journal.h"

#include "base/budget.h"
#include "base/damage.h"

#include <zstd.h>

#define TABLE "journal"
#define STATE_TABLE "journal-state"

enum {
    KEY_BYTES = 12,
    PIECE_BYTES = 128 << 10,
    MOST_ENTRY_BYTES = 64 << 20,
    /* Beside the flags of the header. */
    IS_LITERAL = 64,
    HAS_SOURCE = 128,
};

struct journal_draft {
    size_t max_bytes;
    atomic_bool is_full;
    GMutex lock;
    ld_buf pieces; /* each sized */
};

journal_draft *journal_draft_new(size_t max_bytes) {
    journal_draft *self = g_new0(journal_draft, 1);
    self->max_bytes = max_bytes;
    g_mutex_init(&self->lock);
    return self;
}

void journal_draft_free(journal_draft *self) {
    ld_buf_free(&self->pieces);
    g_mutex_clear(&self->lock);
    g_free(self);
}

bool journal_draft_is_full(const journal_draft *self) {
    return self->is_full;
}

void journal_put_statement(journal_piece *piece, const journal_statement *statement) {
    ld_buf *out = &piece->statements;
    if (out->size > MOST_ENTRY_BYTES) {
        piece->draft->is_full = true;
        return;
    }
    const ld_quad *quad = &statement->quad;
    bool has_source = !out->size || !ld_span_equal(statement->source, piece->source);
    ld_buf_put_byte(out, statement->flags | (quad->object.is_literal ? IS_LITERAL : 0) |
                             (has_source ? HAS_SOURCE : 0));
    piece->source = statement->source;
    if (has_source)
        ld_buf_put_sized(out, statement->source);
    if (statement->flags & JOURNAL_NEW_SOURCE)
        return;
    ld_buf_put_sized(out, quad->predicate);
    ld_buf_put_sized(out, quad->object.text);
    ld_buf_put_sized(out, quad->object.tag);
    ld_buf_put_sized(out, quad->graph);
}

void journal_drop_statements(journal_piece *piece) {
    piece->statements.size = 0;
}

/* Appends the piece as it is stored, and empties it. */
static bool pack(journal_piece *piece, ld_buf *out) {
    ld_buf_put_sized(out, ld_buf_span(&piece->first));
    ld_buf_put_sized(out, ld_buf_span(&piece->last));
    size_t room = ZSTD_compressBound(piece->entries.size);
    size_t size =
        ZSTD_compress(ld_buf_reserve(out, room), room, piece->entries.data, piece->entries.size, 1);
    piece->entries.size = piece->first.size = piece->last.size = 0;
    out->size += ZSTD_isError(size) ? 0 : size;
    return !ZSTD_isError(size);
}

static void hand_over(journal_piece *piece) {
    g_auto(ld_buf) packed = {0};
    bool is_packed = pack(piece, &packed);
    journal_draft *draft = piece->draft;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&draft->lock);
    if (!is_packed || draft->pieces.size + packed.size > draft->max_bytes)
        draft->is_full = true;
    if (draft->is_full)
        ld_buf_free(&draft->pieces);
    else
        ld_buf_put_sized(&draft->pieces, ld_buf_span(&packed));
}

static void append_entry(journal_piece *piece, ld_span subject, journal_change change,
                         ld_span source) {
    if (!piece->first.size)
        ld_buf_put_span(&piece->first, subject);
    if (subject.size)
        piece->last.size = 0;
    ld_buf_put_span(&piece->last, subject);
    ld_buf_put_byte(&piece->entries, (uint8_t)change);
    ld_buf_put_sized(&piece->entries, subject);
    ld_buf_put_sized(&piece->entries, source);
    ld_buf_put_sized(&piece->entries, ld_buf_span(&piece->statements));
    journal_drop_statements(piece);
}

void journal_put_entry(journal_piece *piece, ld_span subject, journal_change change,
                       ld_span source) {
    append_entry(piece, subject, change, source);
    if (piece->entries.size >= PIECE_BYTES)
        hand_over(piece);
}

void journal_piece_finish(journal_piece *piece) {
    if (piece->entries.size)
        hand_over(piece);
    ld_buf_free(&piece->entries);
    ld_buf_free(&piece->statements);
    ld_buf_free(&piece->first);
    ld_buf_free(&piece->last);
}

journal_state journal_get(catalog_txn *txn) {
    journal_state state = {0};
    ld_span value = {0};
    if (catalog_get(txn, STATE_TABLE, LD_SPAN(""), &value) && value.size == sizeof state)
        memcpy(&state, value.data, sizeof state);
    return state;
}

static void put_state(catalog_txn *txn, const journal_state *state) {
    catalog_put(txn, STATE_TABLE, LD_SPAN(""), (ld_span){(const char *)state, sizeof *state});
}

typedef struct {
    char bytes[KEY_BYTES];
} piece_key;

static piece_key key_of(int64_t time_us, uint32_t piece) {
    piece_key key;
    memcpy(key.bytes, &(uint64_t){GUINT64_TO_BE((uint64_t)time_us)}, sizeof time_us);
    memcpy(key.bytes + sizeof time_us, &(uint32_t){GUINT32_TO_BE(piece)}, sizeof piece);
    return key;
}

static journal_place place_of(ld_span key) {
    return (journal_place){(int64_t)GUINT64_FROM_BE(ld_load_u64(key.data)),
                           GUINT32_FROM_BE(ld_load_u32(key.data + sizeof(int64_t))), 0};
}

typedef struct {
    journal_state *state;
    int64_t before_us;
    size_t max_bytes;
    int64_t last_us;
    ld_buf keys;
} forgetting;

/* A commit goes whole. */
static bool choose_to_forget(void *context, ld_span key, ld_span value) {
    forgetting *self = context;
    int64_t time_us = place_of(key).time_us;
    if (time_us != self->last_us && time_us >= self->before_us &&
        self->state->bytes <= self->max_bytes)
        return false;
    ld_buf_put_span(&self->keys, key);
    self->last_us = time_us;
    self->state->bytes -= MIN(value.size, self->state->bytes);
    self->state->starts_us = MAX(self->state->starts_us, time_us);
    return true;
}

static void forget_oldest(catalog_txn *txn, journal_state *state, int64_t before_us,
                          size_t max_bytes) {
    forgetting self = {state, before_us, max_bytes, 0, {0}};
    catalog_scan(txn, TABLE, LD_SPAN(""), LD_SPAN(""), choose_to_forget, &self);
    for (size_t at = 0; at < self.keys.size; at += KEY_BYTES)
        catalog_delete(txn, TABLE, (ld_span){self.keys.data + at, KEY_BYTES});
    ld_buf_free(&self.keys);
}

int64_t journal_commit(catalog_txn *txn, const journal_draft *draft, journal_limits limits) {
    journal_state state = journal_get(txn);
    int64_t time_us = MAX(g_get_real_time(), state.newest_us + 1);
    if (!draft || draft->is_full) {
        state.starts_us = state.newest_us = time_us;
    } else {
        ld_reader pieces = ld_reader_of(ld_buf_span(&draft->pieces));
        for (uint32_t number = 0; ld_reader_more(&pieces); number++) {
            ld_span piece = ld_read_sized(&pieces);
            piece_key key = key_of(time_us, number);
            catalog_put(txn, TABLE, (ld_span){key.bytes, KEY_BYTES}, piece);
            state.bytes += piece.size;
            state.newest_us = time_us;
        }
    }
    forget_oldest(txn, &state, time_us - MIN(limits.keep_ms, time_us / 1000) * 1000,
                  limits.max_bytes);
    put_state(txn, &state);
    return time_us;
}

void journal_leave_gap(catalog_txn *txn) {
    journal_commit(txn, NULL, (journal_limits){0});
}

void journal_note_source(catalog_txn *txn, ld_span source, int64_t time_us) {
    if (time_us)
        catalog_put(txn, STATE_TABLE, source, (ld_span){(const char *)&time_us, sizeof time_us});
    else
        catalog_delete(txn, STATE_TABLE, source);
}

void journal_forget_source(catalog_txn *txn, ld_span source) {
    /* No commit has so early a time. */
    if (journal_last_change(txn, source))
        journal_note_source(txn, source, 1);
}

int64_t journal_last_change(catalog_txn *txn, ld_span source) {
    ld_span value = {0};
    catalog_get(txn, STATE_TABLE, source, &value);
    return value.size == sizeof(int64_t) ? (int64_t)ld_load_u64(value.data) : 0;
}

bool journal_has_commit(catalog_txn *txn, int64_t time_us) {
    piece_key key = key_of(time_us, 0);
    return catalog_get(txn, TABLE, (ld_span){key.bytes, KEY_BYTES}, &(ld_span){0});
}

typedef struct {
    journal_place from;
    ld_span subject; /* empty for all */
    journal_visitor *visit;
    void *context;
    ld_buf entries;
} scan;

static bool unpack(ld_span frame, ld_buf *out) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    out->size = 0;
    if (size <= UINT32_MAX &&
        ZSTD_decompress(ld_buf_extend(out, size), size, frame.data, frame.size) == size)
        return true;
    ld_error cause;
    ld_fail(&cause, LD_DAMAGED, "the list of changes is damaged");
    ld_damage_mark(&cause);
    return false;
}

static bool may_hold(ld_reader *piece, ld_span subject) {
    ld_span first = ld_read_sized(piece);
    ld_span last = ld_read_sized(piece);
    return !subject.size ||
           (ld_span_compare(first, subject) <= 0 && ld_span_compare(subject, last) <= 0);
}

static bool visit_piece(void *context, ld_span key, ld_span value) {
    scan *self = context;
    ld_reader piece = ld_reader_of(value);
    if (!may_hold(&piece, self->subject))
        return true;
    if (!unpack(ld_read_rest(&piece), &self->entries) || !ld_budget_spend(self->entries.size))
        return false;
    journal_place place = place_of(key);
    bool is_first = place.time_us == self->from.time_us && place.piece == self->from.piece;
    for (ld_reader in = ld_reader_of(ld_buf_span(&self->entries)); ld_reader_more(&in);
         place.entry++) {
        journal_entry entry = {.place = place, .change = (journal_change)ld_read_byte(&in)};
        entry.subject = ld_read_sized(&in);
        entry.source = ld_read_sized(&in);
        entry.statements = ld_reader_of(ld_read_sized(&in));
        bool wanted = !(is_first && place.entry < self->from.entry) &&
                      (!self->subject.size || ld_span_equal(entry.subject, self->subject));
        if (wanted && !self->visit(self->context, &entry))
            return false;
    }
    return true;
}

static void run_scan(catalog_txn *txn, scan self) {
    journal_place from = self.from;
    piece_key before =
        from.piece ? key_of(from.time_us, from.piece - 1) : key_of(from.time_us - 1, UINT32_MAX);
    catalog_scan(txn, TABLE, LD_SPAN(""), (ld_span){before.bytes, from.time_us > 0 ? KEY_BYTES : 0},
                 visit_piece, &self);
    ld_buf_free(&self.entries);
}

void journal_scan(catalog_txn *txn, journal_place from, journal_visitor *visit, void *context) {
    run_scan(txn, (scan){.from = from, .visit = visit, .context = context});
}

static bool note_listing(void *time_us, journal_entry *entry) {
    if (entry->change != JOURNAL_UNLISTED)
        *(int64_t *)time_us = entry->place.time_us;
    return true;
}

typedef struct {
    int64_t time_us;
    journal_visitor *visit;
    void *context;
    bool is_stopped;
} one_commit;

static bool visit_in_commit(void *context, journal_entry *entry) {
    one_commit *self = context;
    if (entry->place.time_us != self->time_us)
        return false;
    self->is_stopped = !self->visit(self->context, entry);
    return !self->is_stopped;
}

static bool list_commit(void *times, ld_span key, G_GNUC_UNUSED ld_span value) {
    if (!place_of(key).piece)
        *LD_BUF_PUSH((ld_buf *)times, int64_t) = place_of(key).time_us;
    return ld_budget_spend(KEY_BYTES);
}

void journal_scan_back(catalog_txn *txn, journal_place from, journal_visitor *visit,
                       void *context) {
    g_auto(ld_buf) times = {0};
    catalog_scan(txn, TABLE, LD_SPAN(""), LD_SPAN(""), list_commit, &times);
    one_commit commit = {0, visit, context, false};
    for (size_t left = LD_BUF_COUNT(&times, int64_t); left && !commit.is_stopped; left--) {
        commit.time_us = LD_BUF_ITEMS(&times, int64_t)[left - 1];
        journal_place start = {.time_us = commit.time_us};
        if (commit.time_us <= from.time_us)
            journal_scan(txn, commit.time_us == from.time_us ? from : start, visit_in_commit,
                         &commit);
    }
}

void journal_find(catalog_txn *txn, ld_span subject, journal_visitor *visit, void *context) {
    one_commit last = {0, visit, context, false};
    run_scan(txn, (scan){.subject = subject, .visit = note_listing, .context = &last.time_us});
    if (last.time_us)
        run_scan(txn, (scan){{.time_us = last.time_us}, subject, visit_in_commit, &last, {0}});
}

bool journal_next_statement(journal_entry *entry, journal_statement *statement) {
    ld_reader *in = &entry->statements;
    if (!ld_reader_more(in))
        return false;
    uint8_t flags = ld_read_byte(in);
    statement->flags = flags & ~(IS_LITERAL | HAS_SOURCE);
    if (flags & HAS_SOURCE)
        statement->source = ld_read_sized(in);
    ld_quad *quad = &statement->quad;
    *quad = (ld_quad){.subject = entry->subject, .object.is_literal = flags & IS_LITERAL};
    if (!(flags & JOURNAL_NEW_SOURCE)) {
        quad->predicate = ld_read_sized(in);
        quad->object.text = ld_read_sized(in);
        quad->object.tag = ld_read_sized(in);
        quad->graph = ld_read_sized(in);
    }
    return !in->failed;
}

typedef struct {
    const journal_filter *filter;
    scan reading;
    journal_piece piece;
    bool has_lost;    /* of the piece at hand */
    ld_buf rewritten; /* for each piece, its key and then itself, sized */
    int64_t gained_bytes;
} purge;

static bool filter_entry(void *context, journal_entry *entry) {
    purge *self = context;
    const journal_filter *filter = self->filter;
    if (entry->subject.size && !filter->keeps_entry(filter->context, entry)) {
        self->has_lost = true;
        append_entry(&self->piece, LD_SPAN(""), JOURNAL_UNLISTED, LD_SPAN(""));
        return true;
    }
    for (journal_statement step = {0}; journal_next_statement(entry, &step);) {
        if (filter->keeps_statement(filter->context, &step))
            journal_put_statement(&self->piece, &step);
        else
            self->has_lost = true;
    }
    append_entry(&self->piece, entry->subject, entry->change, entry->source);
    return true;
}

static bool filter_piece(void *context, ld_span key, ld_span value) {
    purge *self = context;
    self->has_lost = false;
    bool is_read = visit_piece(&self->reading, key, value);
    if (is_read && self->has_lost) {
        g_auto(ld_buf) packed = {0};
        if (!pack(&self->piece, &packed))
            g_error("out of memory");
        ld_buf_put_span(&self->rewritten, key);
        ld_buf_put_sized(&self->rewritten, ld_buf_span(&packed));
        self->gained_bytes += (int64_t)packed.size - (int64_t)value.size;
    }
    self->piece.entries.size = self->piece.first.size = self->piece.last.size = 0;
    return is_read;
}

void journal_purge(catalog_txn *txn, const journal_filter *filter) {
    journal_draft unused = {0};
    purge self = {.filter = filter, .piece.draft = &unused};
    self.reading = (scan){.visit = filter_entry, .context = &self};
    catalog_scan(txn, TABLE, LD_SPAN(""), LD_SPAN(""), filter_piece, &self);
    for (ld_reader in = ld_reader_of(ld_buf_span(&self.rewritten)); ld_reader_more(&in);) {
        ld_span key = ld_read_bytes(&in, KEY_BYTES);
        catalog_put(txn, TABLE, key, ld_read_sized(&in));
    }
    journal_state state = journal_get(txn);
    state.bytes += (uint64_t)self.gained_bytes;
    put_state(txn, &state);
    journal_piece_finish(&self.piece);
    ld_buf_free(&self.reading.entries);
    ld_buf_free(&self.rewritten);
}
