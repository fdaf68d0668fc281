#include "cli/search/views.h"

#include "base/log.h"

#include <inttypes.h>

static void put_data(ld_buf *out, const char *before, ld_span text, const char *after) {
    g_autofree char *safe = ld_printable(text);
    if (text.size)
        ld_buf_printf(out, "%s%s%s", before, safe, after);
}

static void put_list(const view_list *list, ld_buf *out) {
    ld_buf_printf(out, "\n%s", list->title);
    if (list->count < list->total)
        ld_buf_printf(out, " (%zu of %" PRIu64 ")", list->count, list->total);
    ld_buf_put_byte(out, '\n');
    const search_count *columns = list->items[0].counts;
    size_t column_count = 0;
    for (; column_count < G_N_ELEMENTS(list->items->counts) && columns[column_count].name;
         column_count++)
        ld_buf_printf(out, "%12s", columns[column_count].name);
    ld_buf_put_byte(out, '\n');
    for (const view_item *item = list->items; item < list->items + list->count; item++) {
        for (size_t i = 0; i < column_count; i++)
            ld_buf_printf(out, "%12" PRIu64, item->counts[i].value);
        put_data(out, "  ", item->label, "");
        if (!ld_span_equal(item->iri, item->label))
            put_data(out, "  <", item->iri, ">");
        ld_buf_put_byte(out, '\n');
    }
}

static void put_view(const vocabulary_view *view, ld_buf *out) {
    put_data(out, "", view->label, "  ");
    put_data(out, "[", ld_span_of(view->kind), "]\n");
    put_data(out, "", view->iri, "\n\n");
    put_data(out, "", view->description, "\n\n");
    put_data(out, "namespace: ", view->name_space, "\n");
    for (size_t i = 0; i < view->count_count; i++)
        ld_buf_printf(out, "%s: %" PRIu64 "\n", view->counts[i].name, view->counts[i].value);
    for (size_t i = 0; i < view->list_count; i++)
        if (view->lists[i].count)
            put_list(&view->lists[i], out);
}

bool cli_show_view(const cli_context *context, vocabulary_view *view, ld_buf *out) {
    if (!view)
        return false;
    if (context->json) {
        g_autoptr(ld_json) json = ld_json_new(out);
        ld_json_object(json, NULL);
        view_json(view, json);
        ld_json_end_object(json);
    } else {
        put_view(view, out);
    }
    view_free(view);
    return true;
}
