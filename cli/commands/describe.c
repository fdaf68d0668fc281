#include "base/log.h"
#include "cli/command.h"
#include "cli/search/data.h"
#include "query/entity/view.h"

#include <stdio.h>

enum {
    NAME_COLUMNS = 24,
    VALUES_SHOWN = 300, /* characters of a literal */
};

static GOptionEntry options[16];
static char *values[G_N_ELEMENTS(options)]; /* by the index of the parameter */
static char option_names[G_N_ELEMENTS(options)][32];

/* The first parameter is the IRI, which is the command's argument. */
__attribute__((constructor)) static void declare_options(void) {
    for (size_t i = 1; entity_parameters[i].name; i++) {
        const entity_parameter *known = &entity_parameters[i];
        g_strlcpy(option_names[i], known->name, sizeof option_names[i]);
        options[i - 1] = (GOptionEntry){.long_name = g_strdelimit(option_names[i], "_", '-'),
                                        .arg = G_OPTION_ARG_FILENAME,
                                        .arg_data = &values[i],
                                        .description = known->help,
                                        .arg_description = known->value_name};
    }
}

/* Returns the characters printed. */
static int print_text(ld_span text) {
    g_autofree char *safe = ld_printable(text);
    glong length = g_utf8_strlen(safe, -1);
    if (length > VALUES_SHOWN)
        *g_utf8_offset_to_pointer(safe, VALUES_SHOWN) = '\0';
    printf("%s%s", safe, length > VALUES_SHOWN ? "…" : "");
    return (int)length;
}

static void print_node(ld_span label, ld_span node) {
    g_auto(ld_buf) scratch = {0};
    g_autofree char *iri = ld_printable(ld_node_to_iri(node, &scratch));
    if (ld_node_is_triple(node)) {
        printf("<<( ");
        print_text(label);
        printf(" )>>");
        return;
    }
    if (!ld_node_is_blank(node) && print_text(label))
        printf("  ");
    printf("<%s>", iri);
}

static void print_name(ld_span name, int depth) {
    int used = printf("%*s", 2 * depth, "");
    used += print_text(name);
    printf("%*s  ", MAX(NAME_COLUMNS - used, 0), "");
}

/* Sources are numbered as they first appear, and listed at the end. */
static void print_origins(const entity_origin *origin, GHashTable *numbers, GPtrArray *sources) {
    for (const char *opening = "  ["; origin; origin = origin->next, opening = ",") {
        void *source = (void *)origin->source.data;
        if (!g_hash_table_contains(numbers, source)) {
            g_ptr_array_add(sources, source);
            g_hash_table_insert(numbers, source, GUINT_TO_POINTER(sources->len));
        }
        printf("%s%u", opening, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, source)));
    }
    printf("]\n");
}

static void print_statements(const entity_statement *statement, int depth, GHashTable *numbers,
                             GPtrArray *sources) {
    for (ld_span before = LD_SPAN(""); statement; statement = statement->next) {
        bool repeats = ld_span_equal(before, statement->property.node);
        before = statement->property.node;
        print_name(repeats ? LD_SPAN("") : statement->property.label, depth);
        if (statement->object.is_literal)
            print_text(statement->object.text);
        else
            print_node(statement->label, statement->object.text);
        if (ld_tag_language(statement->object.tag).size)
            printf(" %s", statement->object.tag.data);
        print_origins(statement->origins, numbers, sources);
        print_statements(statement->part, depth + 1, numbers, sources);
        for (const entity_statement *note = statement->annotations; note; note = note->next) {
            print_name(LD_SPAN("annotated by"), depth + 1);
            print_node(note->label, note->object.text);
            printf("\n");
            print_statements(note->part, depth + 2, numbers, sources);
        }
    }
}

static void print_links(const entity_view *view) {
    if (!view->link_count)
        return;
    printf("\nLinks to it: %" G_GUINT64_FORMAT "\n", view->link_count);
    for (guint i = 0; i < view->links->len; i++) {
        const entity_link *link = &g_array_index(view->links, entity_link, i);
        const entity_named *shown = link->owner.node.size ? &link->owner : &link->other;
        print_name(link->property.label, 1);
        print_node(shown->label, shown->node);
        printf("\n");
    }
    if (view->links_next.size) {
        g_autofree char *cursor = ld_printable(view->links_next);
        g_autofree char *quoted = g_shell_quote(cursor);
        printf("  more with --links-after %s\n", quoted);
    }
}

/* Each starts a line, and leaves it open. */
static void print_facts(const entity_view *view) {
    if (view->owner.node.size) {
        printf("\n  Part of: ");
        print_node(view->owner.label, view->owner.node);
    }
    for (size_t i = 0; i < view->fact_count; i++) {
        const search_fact *fact = &view->facts[i];
        if (i && ld_span_equal(fact->property.label, fact[-1].property.label)) {
            printf("; ");
        } else {
            printf("\n  ");
            print_text(fact->property.label);
            printf(": ");
        }
        print_text(fact->label.size ? fact->label : fact->value);
    }
}

static void print_hierarchy(const entity_view *view) {
    for (size_t chain = 0; chain < view->chain_count; chain++) {
        printf("%s  ", chain ? "" : "\nBroader\n");
        for (size_t i = view->broader[chain].count; i-- > 0;) {
            print_text(view->broader[chain].items[i].label);
            printf(i ? " > " : "\n");
        }
    }
    if (view->narrower_count)
        printf("\nNarrower: %zu\n", view->narrower_count);
    for (size_t i = 0; i < view->narrower_shown; i++) {
        const entity_narrower *next = &view->narrower[i];
        printf("  ");
        print_node(next->term.label, next->term.node);
        if (next->narrower_count)
            printf("  (%" G_GUINT64_FORMAT " narrower)", next->narrower_count);
        printf("\n");
    }
    if (view->narrower_next)
        printf("  more with --narrower-offset %zu\n", view->narrower_next);
    if (view->hierarchy_is_cut)
        printf("  The hierarchy is too large to show whole.\n");
}

static void print_view(const entity_view *view) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    print_node(view->self.label, view->self.node);
    print_facts(view);
    printf(view->statements ? "\n\n" : "\n");
    print_statements(view->statements, 1, numbers, sources);
    if (view->next_offset)
        printf("  more with --offset %zu, of %zu\n", view->next_offset, view->statement_count);
    if (view->uses)
        printf("\nSubjects that have it: %" G_GUINT64_FORMAT "\n", view->uses);
    print_hierarchy(view);
    print_links(view);
    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *source = ld_printable(ld_span_of(sources->pdata[i]));
        printf("%s  [%u] %s\n", i ? "" : "\nSources\n", i + 1, source);
    }
}

static bool read_request(const cli_context *context, entity_request *request, ld_error *error) {
    *request = (entity_request){.iri = context->arguments[0]};
    for (size_t i = 1; entity_parameters[i].name; i++)
        if (values[i] && !entity_request_set(request, entity_parameters[i].name, values[i], error))
            return false;
    return true;
}

static bool describe(const cli_context *context, ld_error *error) {
    entity_request request;
    g_autoptr(query_context) queries =
        read_request(context, &request, error) ? query_context_new(context->settings, error) : NULL;
    g_auto(cli_data) held = {0};
    backend *data = queries ? cli_data_open(&held, context, error) : NULL;
    g_autoptr(entity_view) view = data ? entity_describe(queries, data, &request, error) : NULL;
    g_auto(ld_buf) out = {0};
    if (!view)
        return false;
    if (request.as_rdf) {
        if (!entity_view_rdf(view, request.syntax, query_prefixes(queries), &out, error))
            return false;
        fwrite(ld_buf_text(&out), 1, out.size, stdout);
        if (view->next_offset)
            ld_warn("more statements follow with --offset %zu", view->next_offset);
        if (view->links_next.size)
            ld_warn("more links follow with --links-after '%s'", view->links_next.data);
    } else if (context->json || request.has_format) {
        entity_view_json(view, &out);
        cli_print(ld_buf_span(&out));
    } else {
        print_view(view);
    }
    return true;
}

static int run(const cli_context *context) {
    ld_error error;
    return describe(context, &error) ? CLI_DONE : cli_report(&error);
}

const cli_command cli_describe = {
    .name = "describe",
    .arguments = "IRI",
    .summary = "Show an entity's statements, their sources, and the links to it",
    .least_arguments = 1,
    .most_arguments = 1,
    .reports = true,
    .options = options,
    .run = run,
};
