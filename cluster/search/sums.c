/* Totals of properties' numbers: the properties from the terms, then a search for each. */
#include "cluster/search/remote.h"
#include "cluster/search/translate.h"

typedef struct {
    remote *from;
    backend_sum_visitor *visit;
    void *context;
    ld_error *error;
    bool failed;
} summing;

static bool sum_property(void *context, ld_span property, G_GNUC_UNUSED uint64_t count,
                         G_GNUC_UNUSED ld_buf *skip_to) {
    summing *self = context;
    tree_node has = {.kind = TREE_HAS, .properties = {&property, 1}, .stated_only = true};
    g_autoptr(json_t) marks = translate_marks(has.properties, true);
    json_t *body = json_pack("{sisos{so}}", "size", 0, "query",
                             translate_match((backend_match){&has, 0}, NULL), "aggs", "all",
                             translate_statistics(marks, VALUE_NUMBER, false));
    g_autoptr(json_t) reply = remote_look_up(self->from, body, "aggregations", self->error);
    backend_sum total = {reply_count(reply, "aggregations.all.count"),
                         json_number_value(reply_at(reply, "aggregations.all.sum"))};
    self->failed = !reply;
    return reply && (!total.values || self->visit(self->context, property, total));
}

bool remote_sums(backend *base, ld_span prefix, backend_sum_visitor *visit, void *context,
                 ld_error *error) {
    summing self = {(remote *)base, visit, context, error, false};
    return remote_terms(base, BACKEND_PROPERTIES, prefix, sum_property, &self, error) &&
           !self.failed;
}
