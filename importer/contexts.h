/* The remote JSON-LD contexts that are at hand: those that the settings supply, and those cached in
 * the data folder. Safe from any thread. */
#pragma once

#include "base/settings.h"

typedef struct context_shelf context_shelf;

/* LD_USAGE if a supplied context cannot be read. */
context_shelf *context_shelf_new(const char *data, const ld_settings *settings, ld_error *error);
void context_shelf_free(context_shelf *shelf);

/* NULL if it is not at hand. */
GBytes *context_shelf_find(const context_shelf *shelf, const char *url);
bool context_shelf_keep(const context_shelf *shelf, const char *url, ld_span body, ld_error *error);
