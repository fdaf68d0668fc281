/* A list of URLs, one on a line, as in text/uri-list. */
#pragma once

#include "base/error.h"
#include "base/span.h"

/* The lines, less blank ones and comments, then NULL; freed with g_strfreev. LD_USAGE names a line
 * that holds more than a URL. */
char **ld_url_list_read(ld_span text, ld_error *error);
