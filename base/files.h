/* File operations that report through ld_error. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* Makes the folder and its parents. */
bool ld_make_folder(const char *path, ld_error *error);
/* Whether it exists, and its mode or its mount forbids writing to it. */
bool ld_is_read_only(const char *path);
/* Syncs a file, or the entries of a folder. */
bool ld_sync_path(const char *path, ld_error *error);
/* Removes a file or a whole folder, following no link. A missing path is not an error. */
bool ld_remove_tree(const char *path, ld_error *error);
/* A text file that a person may have saved, without any byte order mark. Freed with g_free.
 * LD_USAGE if it cannot be read, or is neither UTF-8 nor UTF-16 with such a mark. */
char *ld_read_text(const char *path, ld_error *error);
/* The same as lines, however they end, with no-break spaces made plain. Freed with g_strfreev. */
char **ld_read_lines(const char *path, ld_error *error);
/* Writes all the bytes; `name` is for the message. */
bool ld_write_all(int fd, ld_span bytes, const char *name, ld_error *error);
/* Takes the exclusive lock of a file, made if missing, and returns the descriptor that holds it
 * until closed. -1 on failure, with LD_UNAVAILABLE if it is held and `wait` is false. */
int ld_lock_file(const char *path, bool wait, ld_error *error);
