/* Prefixes that the data declares for itself. */
#pragma once

#include "query/session.h"

/* Those of the settings, the built-in ones, and then any other that a subject gives as its
 * vann:preferredNamespacePrefix. They last until the session is closed. */
const ld_prefixes *session_prefixes(session *self);
