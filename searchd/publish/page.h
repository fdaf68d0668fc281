/* The pages of published IRIs. They need no scripts, and load nothing but, if the operator allows
 * it, a picture. */
#pragma once

#include "query/session.h"
#include "searchd/route.h"

/* Replies with the page of a document, which has at least one subject. */
bool page_send(http_request *request, session *access, tree_set subjects, ld_error *error);
/* Replies with 404. */
void page_send_absence(http_request *request);
