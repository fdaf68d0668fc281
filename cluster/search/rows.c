/* Readers of rows. A round trip costs more than many rows do, so a row that is missing is fetched
 * along with those that are likely to be wanted next. */
#include "base/budget.h"
#include "cluster/row.h"
#include "cluster/search/dsl.h"
#include "cluster/search/remote.h"

enum {
    FOLLOWING_ROWS = 100,
    LINKED_ROWS = 32,
    LOOKED_AT_STATEMENTS = 512,
    MOST_HELD_BYTES = 64 << 20,
};

/* A backend_ref is a place in `known_rows`, which lists these as they became known. */
typedef struct {
    uint64_t place; /* plus one */
    GBytes *bytes;  /* or NULL */
    bool is_absent;
    bool is_wanted; /* it is in the fetch that is being planned */
} known_row;

struct remote_rows {
    backend_rows base;
    remote *owner;
    GBytes *bytes;
    whole_row row;
    backend_row shown;
    uint32_t next_statement;
    remote_rows *next;
};

static size_t known_count(const remote *self) {
    return LD_BUF_COUNT(&self->known_rows, known_row *);
}

static known_row *known_at(const remote *self, size_t place) {
    return LD_BUF_ITEMS(&self->known_rows, known_row *)[place];
}

static known_row *know(remote *self, ld_span subject) {
    g_auto(ld_buf) id = {0};
    key_put_clipped(&id, subject);
    known_row *known = ld_table_add(&self->known, ld_buf_span(&id));
    if (!known->place) {
        *LD_BUF_PUSH(&self->known_rows, known_row *) = known;
        known->place = known_count(self);
    }
    return known;
}

static void keep_row(remote *self, known_row *known, const json_t *document) {
    ld_span text = reply_text(reply_at(document, "_source.row"));
    if (!text.size || known->bytes)
        return;
    g_auto(ld_buf) bytes = {0};
    whole_row_unspell(text, &bytes);
    known->bytes = g_bytes_new(bytes.data, bytes.size);
    self->held_bytes += bytes.size;
    ld_budget_charge(bytes.size);
}

static void forget_rows(remote *self) {
    for (size_t i = 0; i < known_count(self); i++)
        g_clear_pointer(&known_at(self, i)->bytes, g_bytes_unref);
    ld_budget_refund(self->held_bytes);
    self->held_bytes = 0;
}

backend_ref remote_ref_of_hit(remote *self, const json_t *hit) {
    const json_t *values = reply_at(hit, "sort");
    known_row *known = know(self, reply_text(json_array_get(values, json_array_size(values) - 1)));
    known->is_absent = false;
    keep_row(self, known, hit);
    return (backend_ref){known->place - 1};
}

static void want(GPtrArray *wanted, known_row *known) {
    if (!known->bytes && !known->is_absent && !known->is_wanted) {
        known->is_wanted = true;
        g_ptr_array_add(wanted, known);
    }
}

/* A search, unlike a multi-get, moves on to another copy of a shard, and says if all fail. */
static void fetch(remote *self, const GPtrArray *wanted) {
    json_t *ids = json_array();
    for (guint i = 0; i < wanted->len; i++) {
        known_row *known = wanted->pdata[i];
        ld_span id = ld_table_text(&self->known, known);
        json_array_append_new(ids, json_stringn_nocheck(id.data, id.size));
        known->is_wanted = false;
        known->is_absent = true;
    }
    if (self->held_bytes > MIN(MOST_HELD_BYTES, ld_budget_cache_bytes() / 4))
        forget_rows(self);
    json_t *body = json_pack("{sosis[s]}", "query", dsl_leaf("terms", "subject", ids), "size",
                             (int)wanted->len, "sort", "subject");
    g_autoptr(json_t) reply =
        remote_look_up(self, body, "hits.hits.sort,hits.hits._source", &self->failure);
    const json_t *hits = reply_at(reply, "hits.hits");
    for (size_t i = 0; i < json_array_size(hits); i++)
        remote_ref_of_hit(self, json_array_get(hits, i));
}

/* Labels are looked up for the properties and links of a row that is open, in the row's order. */
static void want_linked(remote *self, const remote_rows *reader, GPtrArray *wanted) {
    uint32_t first = reader->next_statement ? reader->next_statement - 1 : 0;
    uint32_t end = MIN(reader->row.header.stated_count, first + LOOKED_AT_STATEMENTS);
    for (uint32_t i = first; i < end && wanted->len < LINKED_ROWS; i++) {
        const row_statement *statement = &reader->row.statements[i];
        want(wanted, know(self, statement->property.text));
        if (statement->node != ROW_NO_NODE)
            want(wanted, know(self, reader->row.texts[statement->node]));
    }
}

static void load(remote *self, known_row *known, bool is_listed) {
    if (known->bytes || known->is_absent || self->failure.status)
        return;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    want(wanted, known);
    size_t end = MIN(known->place + FOLLOWING_ROWS, known_count(self));
    for (size_t place = known->place; is_listed && place < end; place++)
        want(wanted, known_at(self, place));
    for (const remote_rows *reader = self->readers; !is_listed && reader; reader = reader->next)
        want_linked(self, reader, wanted);
    fetch(self, wanted);
}

static bool decode(remote *self, const known_row *known, whole_row *row) {
    gsize size = 0;
    const char *bytes = known->bytes ? g_bytes_get_data(known->bytes, &size) : NULL;
    *row = (whole_row){0};
    if (!known->bytes || whole_row_decode((ld_span){bytes, size}, row))
        return known->bytes != NULL;
    whole_row_clear(row);
    return ld_fail(&self->failure, LD_DAMAGED,
                   "a row in the cluster is damaged; run lodeseek cluster build");
}

ld_span remote_subject(remote *self, backend_ref row) {
    known_row *known = known_at(self, row.place);
    ld_span id = ld_table_text(&self->known, known);
    if (key_unclipped(id).size == id.size)
        return id;
    load(self, known, true);
    g_auto(whole_row) whole;
    return decode(self, known, &whole) ? ld_arena_copy(&self->results, whole.texts[0]) : id;
}

/* A row that was deleted since it was listed reads as one with no statements. */
static const backend_row *show(remote_rows *self, known_row *known) {
    whole_row_clear(&self->row);
    g_clear_pointer(&self->bytes, g_bytes_unref);
    if (decode(self->owner, known, &self->row)) {
        self->bytes = g_bytes_ref(known->bytes);
    } else {
        ld_span id = ld_table_text(&self->owner->known, known);
        self->row = (whole_row){
            .flags = ROW_IS_PLACEHOLDER, .text_count = 1, .texts = g_memdup2(&id, sizeof id)};
    }
    self->next_statement = 0;
    self->shown =
        (backend_row){&self->row.header, {known->place - 1}, self->row.flags, self->row.rank};
    return &self->shown;
}

static const backend_row *rows_open(backend_rows *base, backend_ref row) {
    remote_rows *self = (remote_rows *)base;
    known_row *known = known_at(self->owner, row.place);
    load(self->owner, known, true);
    return show(self, known);
}

static const backend_row *rows_find(backend_rows *base, ld_span subject) {
    remote_rows *self = (remote_rows *)base;
    known_row *known = know(self->owner, subject);
    load(self->owner, known, false);
    return known->bytes ? show(self, known) : NULL;
}

static bool rows_next(backend_rows *base, row_statement *statement) {
    remote_rows *self = (remote_rows *)base;
    if (self->next_statement >= self->row.header.statement_count ||
        !ld_budget_spend(REMOTE_WORK_ITEM))
        return false;
    *statement = self->row.statements[self->next_statement++];
    return true;
}

static void rows_seek(backend_rows *base, uint32_t index) {
    ((remote_rows *)base)->next_statement = index;
}

static ld_span rows_node(backend_rows *base, uint32_t node) {
    const whole_row *row = &((remote_rows *)base)->row;
    return node < row->text_count ? row->texts[node] : LD_SPAN("");
}

static ld_span rows_subject(backend_rows *base) {
    return rows_node(base, 0);
}

static void rows_resolve(backend_rows *base, const row_statement *statement, ld_quad *quad,
                         ld_span *source) {
    whole_row_resolve(&((remote_rows *)base)->row, statement, quad, source);
}

backend_rows *remote_new_rows(backend *base) {
    remote *self = (remote *)base;
    remote_rows *rows = LD_ARENA_NEW(&self->results, remote_rows, 1);
    rows->base = (backend_rows){rows_open,    rows_find, rows_next,   rows_seek,
                                rows_subject, rows_node, rows_resolve};
    rows->owner = self;
    rows->next = self->readers;
    self->readers = rows;
    return &rows->base;
}

void remote_rows_init(remote *self) {
    self->known = LD_TABLE_OF(known_row);
}

void remote_rows_free(remote *self) {
    for (remote_rows *rows = self->readers; rows; rows = rows->next) {
        whole_row_clear(&rows->row);
        g_clear_pointer(&rows->bytes, g_bytes_unref);
    }
    forget_rows(self);
    ld_buf_free(&self->known_rows);
    ld_table_free(&self->known);
}
