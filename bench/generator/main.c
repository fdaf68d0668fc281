/* Writes a synthetic corpus as N-Triples. The same options always give the same bytes. */
#include "base/log.h"
#include "bench/generator/corpus.h"

#include <unistd.h>

static const struct {
    const char *name;
    void (*write)(corpus *self);
    const char *size;
} shapes[] = {
    {"dbpedia", write_dbpedia, "about SIZE triples, in seven files split by property"},
    {"shuffled", write_shuffled, "the same triples in one file, in no order"},
    {"wide-subject", write_wide_subject, "one subject with SIZE statements"},
    {"popular-object", write_popular_object, "one object with SIZE links to it"},
    {"shared-subject", write_shared_subject, "SIZE files about one subject"},
    {"many-sources", write_many_sources, "SIZE files, each about its own subject"},
    {"many-properties", write_many_properties, "SIZE properties, each used ten times"},
    {"blank-nodes", write_blank_nodes, "SIZE triples, nearly all about blank nodes"},
    {"long-literals", write_long_literals, "SIZE literals of 1 MB"},
};

static char *shape;
static char *folder;
static gint64 size = 1000000;
static gint64 seed = 1;
static gint64 edition;
static double changed_percent = 1;

static const GOptionEntry options[] = {
    {"shape", 0, 0, G_OPTION_ARG_STRING, &shape, "One of those below; dbpedia by default", "NAME"},
    {"size", 0, 0, G_OPTION_ARG_INT64, &size, "A million by default", "SIZE"},
    {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write files, not standard output", "DIR"},
    {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "1 by default", "N"},
    {"edition", 0, 0, G_OPTION_ARG_INT64, &edition,
     "Above 0, some subjects of dbpedia differ from the original", "N"},
    {"changed", 0, 0, G_OPTION_ARG_DOUBLE, &changed_percent, "How many do; 1 by default",
     "PERCENT"},
    G_OPTION_ENTRY_NULL,
};

static bool parse_options(int argc, char **argv) {
    g_auto(ld_buf) list = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        ld_buf_printf(&list, "  %-16s %s\n", shapes[i].name, shapes[i].size);
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_add_main_entries(parser, options, NULL);
    g_option_context_set_description(parser, ld_buf_text(&list));
    return g_option_context_parse(parser, &argc, &argv, NULL) && argc == 1 && size > 0;
}

int main(int argc, char **argv) {
    ld_log_set_name("generate");
    bool understood = parse_options(argc, argv);
    for (size_t i = 0; understood && i < G_N_ELEMENTS(shapes); i++) {
        if (strcmp(shapes[i].name, shape ? shape : "dbpedia") != 0)
            continue;
        corpus asked = {.size = (uint64_t)size,
                        .seed = (uint64_t)seed,
                        .edition = (uint64_t)edition,
                        .changed_share = changed_percent / 100,
                        .folder = folder,
                        .fd = STDOUT_FILENO};
        words_prepare();
        shapes[i].write(&asked);
        corpus_finish(&asked);
        ld_buf_free(&asked.out);
        return 0;
    }
    ld_log("wrong options; see --help");
    return 2;
}
