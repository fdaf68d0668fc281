/* Shared by the files of store/ alone. */
#pragma once

#include "store/catalog.h"
#include "store/environment.h"
#include "store/segment.h"

#include <lmdb.h>
#include <zstd.h>

#define CATALOG_FILE "catalog.mdb"
#define SEGMENTS_FOLDER "segments"
#define NOTES_FOLDER "damaged"

struct store {
    char *name;
    char *folder;
    char *catalog_path;
    unsigned opens;    /* guarded by the list of open stores, as is the next */
    int64_t used_us;   /* when it was last closed */
    environment *env;  /* NULL for a missing "default" */
    atomic_int damage; /* LMDB's code, once any transaction has met some */

    GMutex snapshot_lock; /* guards the rest */
    const store_snapshot *snapshot;
    size_t snapshot_txn;
    int64_t rechecked_us;
};

/* Whether the folder holds a store, even a damaged one. */
bool store_folder_is_used(const char *folder);

/* Refuses a newer format. If the folder names none, `create` gives it the current one. */
bool store_check_format(const char *data, bool create, ld_error *error);
/* Before anything of the current format enters a data folder, so that older programs refuse it. */
bool store_raise_format(const char *data, ld_error *error);

bool catalog_open(store *self, ld_error *error);
/* For a record that cannot be right. */
void catalog_mark_damaged(catalog_txn *txn);
size_t catalog_txn_id(catalog_txn *txn);
bool catalog_fail(ld_error *error, int code, const char *doing, const char *path);

/* With the key and value as LMDB has them, less link and checksum. Neither borrows from `txn`. */
void catalog_put_stored(catalog_txn *txn, ld_span key, ld_span value);
/* Copies the records that `into` lacks, but for the tables in `except`, which ends with NULL. */
void catalog_add_missing(catalog_txn *from, catalog_txn *into, const char *const *except);

typedef struct {
    bool newest; /* nothing shows that they are those of an earlier commit */
    bool whole;  /* no record was lost */
} catalog_remains;
/* Puts the sound records of a damaged or missing catalog into an empty store. */
bool catalog_salvage(const char *path, store *into, catalog_remains *remains, ld_error *error);

/* Gives the sources of `into`, which `built` also sees, the times of those of `from`. Returns how
 * many it had to mark as incomplete. */
size_t store_sources_carry(catalog_txn *from, catalog_txn *built, catalog_txn *into);

/* A value of the catalog's table "segment". `ranks` borrows from it. */
typedef struct {
    segment_seal seal;
    uint32_t deleted_count;
    uint64_t deleted_checksum;
    segment_seal ranks_seal;
    ld_span ranks; /* the name of the file that holds them */
} segment_record;

segment_record segment_record_read(ld_span value);
/* Of a file in the store's SEGMENTS_FOLDER; freed with g_free. */
char *segment_file_path(const store *owner, ld_span name);

/* Whether `txn` sees the commit that the snapshot was made from, and this thread met no damage. */
bool snapshot_is_newest(catalog_txn *txn, const store_snapshot *snapshot, ld_error *error);
uint64_t snapshot_commit(catalog_txn *txn);
/* Whether the table "segment" fits the checksum that the last commit gave it. */
bool snapshot_list_is_whole(catalog_txn *txn);
/* Gives the view its bitmap, and tells whether that fits the record. */
bool snapshot_read_deleted(catalog_txn *txn, store_view *view, const segment_record *record);
void snapshot_record_commit(catalog_txn *txn, uint64_t commit);
/* Records the views of `next` in place of those of `base`. */
void snapshot_record(catalog_txn *txn, const store_snapshot *base, const store_snapshot *next);

/* As segment_open, for a file that may be damaged and whose seal may be lost. Reads are still
 * verified. */
segment *segment_open_remains(const char *path, ld_error *error);
bool segment_is_of_format_1(const segment *self);
/* Whether its index was derived in another way than this program's. */
bool segment_is_outdated(const segment *self);
/* Makes later reads verify again, if the file was touched or was last verified long ago. */
void segment_recheck(segment *self);
/* SECTION_ROW_DICTIONARY, made ready on first use; NULL if there is none. */
const ZSTD_DDict *segment_row_dictionary(segment *self);
