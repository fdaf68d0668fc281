/* Plain JSON becomes JSON-LD when its server names a context in a Link header. The URL then travels
 * as a parameter of the media type, so that whatever keeps or compares one covers both. */
#pragma once

#include "base/span.h"

/* The media type to import an answer with, freed with g_free; NULL if it has none. */
char *linked_context_attach(const char *content_type, ld_span link_header);

/* The reference that was attached, freed with g_free, or NULL. */
char *linked_context_of(const char *media_type);
