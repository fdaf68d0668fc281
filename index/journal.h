/* The journal: which entities each recent commit added, changed or removed, and the statements that
 * came and went. It serves the list of changes, and reverting a source.
 *
 * It lies in the catalog, so it commits with the rows and shares their checksums and backups. What
 * a new source brings is not copied there, since the rows already say it. The price is a ceiling:
 * a commit too large to fit leaves a gap, and the list then starts after it. */
#pragma once

#include "base/reader.h"
#include "base/term.h"
#include "store/catalog.h"

typedef enum {
    JOURNAL_ADDED,
    JOURNAL_CHANGED,
    JOURNAL_REMOVED,
    JOURNAL_UNLISTED, /* a part, or an entity whose blank nodes only have new labels */
} journal_change;

typedef enum {
    JOURNAL_CAME = 1,       /* otherwise it went */
    JOURNAL_NEW_SOURCE = 2, /* it has only a source, and stands for all that this states */
    JOURNAL_OF_PART = 4,    /* a copy; the part has an entry of its own */
    JOURNAL_IN_EDIT = 8,    /* the same commit may undo it */
    JOURNAL_IS_NAME = 16,
} journal_flag;

typedef struct {
    ld_quad quad;
    ld_span source;
    uint8_t flags; /* journal_flag */
} journal_statement;

typedef struct {
    int64_t keep_ms; /* 0 keeps nothing */
    size_t max_bytes;
} journal_limits;

/* ---- Writing ---- */

/* The entries of one commit. Any thread may add pieces. */
typedef struct journal_draft journal_draft;
journal_draft *journal_draft_new(size_t max_bytes);
void journal_draft_free(journal_draft *self);
/* True once it has been given too much, after which it takes nothing. */
bool journal_draft_is_full(const journal_draft *self);

/* Entries of rising subjects, from one thread. Start it as {.draft = …}. */
typedef struct {
    journal_draft *draft;
    ld_buf entries, statements;
    ld_buf first, last; /* subjects */
    ld_span source;     /* of the statement before */
} journal_piece;

/* It belongs to the next entry, and its source must last until then. */
void journal_put_statement(journal_piece *piece, const journal_statement *statement);
/* Forgets the statements that were put for the next entry. */
void journal_drop_statements(journal_piece *piece);
void journal_put_entry(journal_piece *piece, ld_span subject, journal_change change,
                       ld_span source);
/* Hands the rest to the draft, and frees the piece. */
void journal_piece_finish(journal_piece *piece);

/* Stores the draft, and forgets what is past the limits. A draft that is NULL or full leaves a gap.
 * Returns the commit's time, which is later than any before it. */
int64_t journal_commit(catalog_txn *txn, const journal_draft *draft, journal_limits limits);
/* For changes that were made some other way. */
void journal_leave_gap(catalog_txn *txn);
/* Notes which commit last changed a source; 0 if it has no earlier version. */
void journal_note_source(catalog_txn *txn, ld_span source, int64_t time_us);

/* For a source whose statements were purged: its earlier version is then no longer kept. */
void journal_forget_source(catalog_txn *txn, ld_span source);

/* ---- Reading ---- */

typedef struct {
    int64_t starts_us; /* every later commit is listed */
    int64_t newest_us;
    uint64_t bytes;
} journal_state;

journal_state journal_get(catalog_txn *txn);
/* As journal_note_source left it, or 0. That commit may have been forgotten. */
int64_t journal_last_change(catalog_txn *txn, ld_span source);
bool journal_has_commit(catalog_txn *txn, int64_t time_us);

typedef struct {
    int64_t time_us;
    uint32_t piece, entry;
} journal_place;

static inline journal_place journal_end_of(int64_t time_us) {
    return (journal_place){time_us + 1, 0, 0};
}

/* It lasts for one visit. */
typedef struct {
    journal_place place;
    journal_change change;
    ld_span subject;
    ld_span source; /* one of those that changed it */
    ld_reader statements;
} journal_entry;

/* Returns false to stop. */
typedef bool journal_visitor(void *context, journal_entry *entry);

/* Visits the entries from this place on, in order. Damage is reported as base/damage.h says. */
void journal_scan(catalog_txn *txn, journal_place from, journal_visitor *visit, void *context);
/* Visits the rest of this place's commit, and then each earlier commit, the newest first. */
void journal_scan_back(catalog_txn *txn, journal_place from, journal_visitor *visit, void *context);
/* Visits the subject's entries in the last commit that lists it. */
void journal_find(catalog_txn *txn, ld_span subject, journal_visitor *visit, void *context);
/* Give it the same statement each time, since that holds the source of the one before. */
bool journal_next_statement(journal_entry *entry, journal_statement *statement);

/* ---- Purging ---- */

typedef struct {
    bool (*keeps_entry)(void *context, const journal_entry *entry);
    bool (*keeps_statement)(void *context, const journal_statement *statement);
    void *context;
} journal_filter;

/* Rewrites the commits without what the filter refuses. An empty, unlisted entry takes the place of
 * each that goes, so cursors stay valid. */
void journal_purge(catalog_txn *txn, const journal_filter *filter);
