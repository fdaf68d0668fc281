/* The last good body of each refreshed source, and beside it one that is held for a person to
 * accept. They are compressed and checksummed, in the store's folder "bodies". */
#pragma once

#include "importer/sources/record.h"
#include "queue/spool.h"

/* Whether a spooled body starts as a compressed file or a zip archive does. */
bool body_is_compressed(const char *data, const spool_place *place);

/* Replaces bodies, with one wait for the disk. */
typedef struct body_keeper body_keeper;
body_keeper *body_keeper_new(const char *data, const ld_settings *settings, const store *target);
/* Replaces the last good body, unless a sound one with this hash is kept already. A body that
 * cannot be kept gives a warning, since its import has succeeded. */
void body_keeper_add(body_keeper *keeper, const char *source, const spool_place *place,
                     const uint8_t hash[INGEST_HASH_BYTES]);
/* Replaces the held body, whatever the settings say of keeping bodies. It may be empty. */
bool body_keeper_hold(body_keeper *keeper, const char *source, const spool_place *place,
                      const uint8_t hash[INGEST_HASH_BYTES], ld_error *error);
/* Syncs, and frees the keeper. */
void body_keeper_finish(body_keeper *keeper);

/* Removes both of a source's bodies. A deletion that no job would repeat after a crash calls it
 * before its commit, or the bodies of a deleted source could stay for good. */
void body_forget(const store *target, const char *source);
void body_forget_held(const store *target, const char *source);

/* Each appends the body, as it was fetched, to a pack. LD_NOT_FOUND unless one with this hash is
 * kept, and LD_DAMAGED if the file fails its checksum. */
bool body_restore(const store *target, const char *source, const uint8_t hash[INGEST_HASH_BYTES],
                  spool_file *pack, spool_place *place, ld_error *error);
bool body_restore_held(const store *target, const char *source,
                       const uint8_t hash[INGEST_HASH_BYTES], spool_file *pack, spool_place *place,
                       ld_error *error);

/* Whether the last good body, or the held one, is there and fails its checksum. */
bool body_is_damaged(const store *target, const char *source, bool held);
/* Verifies every file, and adds a sentence, freed with g_free, for each that fails. */
void bodies_check(const store *target, bool removes_damaged, GPtrArray *faults);
