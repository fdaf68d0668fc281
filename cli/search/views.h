/* The views of terms, documents and stores, for a person or as JSON. */
#pragma once

#include "cli/command.h"
#include "query/vocabulary/view.h"

/* Appends the view and frees it. False if it is NULL. */
bool cli_show_view(const cli_context *context, vocabulary_view *view, ld_buf *out);
