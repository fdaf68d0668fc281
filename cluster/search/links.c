/* The links to one node: its properties from the terms, then each property's rows. */
#include "cluster/search/remote.h"

typedef struct {
    size_t object_size;
    backend_count_visitor *visit;
    void *context;
} counting;

static bool visit_property(void *context, ld_span text, uint64_t count,
                           G_GNUC_UNUSED ld_buf *skip_to) {
    const counting *self = context;
    return self->visit(self->context, ld_span_from(text, self->object_size), count);
}

bool remote_link_counts(backend *base, ld_span object, backend_count_visitor *visit, void *context,
                        ld_error *error) {
    g_auto(ld_buf) prefix = {0};
    key_put_inbound(&prefix, object);
    return remote_list((remote *)base, DICTIONARY_INBOUND, ld_buf_span(&prefix), visit_property,
                       &(counting){prefix.size, visit, context}, error);
}

typedef struct {
    backend *data;
    const backend_links *wanted;
    backend_link_visitor *visit;
    void *context;
    ld_span property;
    bool goes_on, failed;
    ld_error *error;
} link_listing;

static bool visit_row(void *context, ld_span subject, backend_ref row) {
    link_listing *self = context;
    return self->goes_on = self->visit(self->context, self->property, subject, row);
}

static bool list_property(void *context, ld_span property, G_GNUC_UNUSED uint64_t count) {
    link_listing *self = context;
    const backend_links *wanted = self->wanted;
    int order = ld_span_compare(property, wanted->after_property);
    tree_node link = {.kind = TREE_LINK,
                      .properties = {&property, 1},
                      .stated_only = true,
                      .link.objects = {&wanted->object, 1}};
    self->property = property;
    self->failed = order >= 0 && !remote_each(self->data, (backend_match){&link, 0},
                                              order ? LD_SPAN("") : wanted->after_subject,
                                              visit_row, self, self->error);
    return self->goes_on && !self->failed;
}

bool remote_links(backend *base, const backend_links *links, backend_link_visitor *visit,
                  void *context, ld_error *error) {
    link_listing self = {base, links, visit, context, .goes_on = true, .error = error};
    if (links->property.size)
        list_property(&self, links->property, 0);
    else if (!remote_link_counts(base, links->object, list_property, &self, error))
        return false;
    return !self.failed;
}
