/* A crawl's report while it is being counted. A name is a total ("documents"), or a group and one
 * of its members ("failed:no answer"). */
#pragma once

#include "queue/redis.h"

#define TALLY_FORMAT "format:"
#define TALLY_SITE "site:"
#define TALLY_SKIPPED "skipped:"
#define TALLY_FAILED "failed:"

#define SKIPPED_SCOPE "out of scope"
#define SKIPPED_REDIRECT_SCOPE "redirected out of scope"
#define SKIPPED_ROBOTS "disallowed by robots.txt"
#define SKIPPED_NOT_RDF "not RDF"
#define SKIPPED_DEPTH "over --depth"
#define SKIPPED_PAGE_DEPTH "over --page-depth"

typedef struct crawl_tally crawl_tally;

crawl_tally *crawl_tally_new(void);
void crawl_tally_free(crawl_tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crawl_tally, crawl_tally_free)

/* `group` is "" for a total. The first example of a name is kept. */
void crawl_tally_add(crawl_tally *tally, const char *group, ld_span member, int64_t count,
                     ld_span example);
/* Adds each name, count and example as arguments. */
void crawl_tally_send(const crawl_tally *tally, queue_call *call);
