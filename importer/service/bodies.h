/* The last good body of each refreshed source, compressed, in the store's folder "bodies". */
#pragma once

#include "importer/service/record.h"
#include "queue/spool.h"

/* Whether a spooled body starts as a compressed file or a zip archive does. */
bool body_is_compressed(const char *data, const spool_place *place);

/* Replaces bodies, with one wait for the disk. */
typedef struct body_keeper body_keeper;
body_keeper *body_keeper_new(const char *data, const ld_settings *settings, const store *target);
/* Does nothing if the body with this hash is kept already. A body that cannot be kept gives a
 * warning, since its import has succeeded. */
void body_keeper_add(body_keeper *keeper, const char *source, const spool_place *place,
                     const uint8_t hash[INGEST_HASH_BYTES]);
/* Syncs, and frees the keeper. */
void body_keeper_finish(body_keeper *keeper);

void body_forget(const store *target, const char *source);

/* Appends the body, as it was fetched, to a pack. LD_NOT_FOUND unless one with this hash is kept.
 */
bool body_restore(const store *target, const char *source, const uint8_t hash[INGEST_HASH_BYTES],
                  spool_file *pack, spool_place *place, ld_error *error);
