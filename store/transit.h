/* Whole stores that enter or leave a data folder. Each does so by one rename, so no reader or crash
 * ever finds a part of one. */
#pragma once

#include "store/store.h"

/* Makes `data` a data folder that holds the store as it is now, synced. Commits wait only while the
 * catalog is copied. Segments are verified, and become hard links where the file system allows. It
 * never replaces a store. The copy gets `marks` (store/marks.h), up to NULL. */
bool store_backup(store *source, const char *data, const char *const *marks,
                  const atomic_bool *stop, ld_error *error);

/* Makes an empty store. LD_USAGE if the name is taken. */
bool store_make(const char *data, const char *name, bool is_private, ld_error *error);

/* Removes a store, even a damaged one, once its running jobs end. LD_NOT_FOUND if there is none. */
bool store_drop(const char *data, const char *name, ld_error *error);
