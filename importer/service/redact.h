/* What readers without the token may see. Private to the reports. */
#pragma once

/* A message about a source, without the queries of its URLs or the folders of its paths. NULL for
 * no message, and for a file, whose messages name folders. Freed with g_free. */
char *redact_message(const char *message, const char *source);
