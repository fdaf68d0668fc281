#include "searchd/mcp/wording.h"

static void word_list(digest *out, const json_t *list, const char *title, const char *count) {
    const json_t *items = member(list, "items");
    size_t end = out->out->size + DIGEST_BYTES / 4;
    if (json_array_size(items))
        digest_say(out, "\n%s, the commonest of %lld, with their %s:\n", title,
                   number_at(list, "total"), count);
    for (size_t i = 0; i < json_array_size(items) && out->out->size < end; i++) {
        const json_t *item = json_array_get(items, i);
        digest_say(out, "- ");
        if (strchr(json_string_value(member(item, "value")), ':'))
            digest_term(out, member(item, "value"), member(item, "label"));
        else
            digest_text(out, member(item, "label"), 200);
        digest_say(out, " %lld\n", number_at(item, count));
    }
}

/* The commonest classes are often those of parts, such as titles, which a search never finds. */
static void word_records(digest *out) {
    json_auto_t *answer =
        digest_ask_more(out, "/search",
                        json_pack("{ss ss si ss sO*}", "q", "*", "facets", "type", "limit", 0,
                                  "count", "exact", "facet_limit", member(out->asked, "limit")));
    const json_t *types = member(member(answer, "facets"), "type");
    if (json_array_size(types))
        digest_say(out, "\nSearch finds %lld records. The commonest kinds are:\n",
                   number_at(answer, "total"));
    for (size_t i = 0; i < json_array_size(types) && out->out->size < DIGEST_BYTES / 4; i++) {
        const json_t *type = json_array_get(types, i);
        digest_say(out, "- ");
        digest_term(out, member(type, "value"), member(type, "label"));
        digest_say(out, " %lld\n", number_at(type, "count"));
    }
}

void word_overview(digest *out, const json_t *stats) {
    digest_say(out, "%s: the store \"%s\" has %lld statements from %lld source%s.\n",
               http_site_title(out->request), json_string_value(member(stats, "store")),
               number_at(stats, "quads"), number_at(stats, "sources"),
               number_at(stats, "sources") == 1 ? "" : "s");
    if (member(stats, "classes"))
        word_records(out);
    word_list(out, member(stats, "classes"), "Classes", "subjects");
    word_list(out, member(stats, "properties"), "Properties", "statements");
    word_list(out, member(stats, "sites"), "Sites of the sources", "statements");
}
