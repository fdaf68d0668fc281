/* Sources under the names that one reader may see. */
#pragma once

#include "query/request.h"
#include "query/session.h"

/* In the session's arena. */
ld_span source_as_shown(session *self, const search_request *request, ld_span source);
/* The last part of a source as it is shown: a file name, or else a host. */
ld_span source_label(session *self, ld_span shown);
/* The stored sources that this reader knows by this URL. Guessing a hidden part finds none. */
tree_set sources_shown_as(session *self, const search_request *request, ld_span url);
