#include "importer/links/finding/choice.h"

#include "base/text.h"
#include "base/url.h"

#include <xxhash.h>

typedef struct {
    char *url;
    link_kind kind;
    uint64_t file; /* a hash of its owner and stem */
    unsigned rank; /* lower is better */
} offer;

struct link_choice {
    GArray *offers;
};

static bool is_among(ld_span word, const char *const *words) {
    for (; *words; words++)
        if (ld_span_is_word(word, *words))
            return true;
    return false;
}

static bool is_data(rdf_format format) {
    return format && !format_is_page(format);
}

file_name file_name_of(ld_span url) {
    static const char *const packings[] = {"gz", "bz2", "xz", "zst", "zip", "tar", "tgz", NULL};
    static const char *const foreign[] = {
        "jpg",  "jpeg", "png",  "gif", "svg", "webp", "ico", "tif", "tiff", "mp3",  "mp4",
        "ogg",  "wav",  "webm", "pdf", "css", "js",   "csv", "tsv", "xls",  "xlsx", "doc",
        "docx", "ppt",  "pptx", "exe", "iso", "woff", "md5", "sig", NULL};
    ld_span path = ld_url_path(url);
    const char *query = memchr(path.data, '?', path.size);
    file_name name = {.stem = {url.data, query ? (size_t)(query - url.data) : url.size}};
    for (const char *dot;
         !name.format && (dot = memrchr(name.stem.data, '.', name.stem.size)) && dot > path.data;) {
        ld_span extension = ld_span_from(name.stem, (size_t)(dot + 1 - url.data));
        g_autofree char *text = ld_span_dup(extension);
        rdf_format format = strchr(text, '/') ? FORMAT_NONE : format_named(text);
        name.foreign = is_among(extension, foreign);
        if (is_among(extension, packings))
            name.packed = true;
        else if (is_data(format))
            name.format = format;
        else
            break;
        name.stem.size = (size_t)(dot - url.data);
    }
    return name;
}

rdf_format format_described(ld_span description) {
    g_autofree char *text = g_ascii_strdown(description.data, (gssize)MIN(description.size, 200));
    text[strcspn(text, ";")] = '\0';
    char *name = g_strstrip(text);
    char *registered = strstr(name, "/media-types/");
    if (registered)
        name = registered + strlen("/media-types/");
    else if (strstr(name, "://"))
        name = strrchr(name, '/') + 1;
    rdf_format format = format_named(name);
    /* As in RDF/XML, RDF_TURTLE and RDF_N_TRIPLES. */
    if (!format)
        format = format_named(g_strdelimit(name, "_/+ ", '-'));
    if (!format && g_str_has_prefix(name, "rdf-"))
        format = format_named(name + strlen("rdf-"));
    return is_data(format) ? format : FORMAT_NONE;
}

link_choice *link_choice_new(void) {
    link_choice *choice = g_new(link_choice, 1);
    choice->offers = g_array_new(false, false, sizeof(offer));
    return choice;
}

void link_choice_free(link_choice *choice) {
    for (guint i = 0; i < choice->offers->len; i++)
        g_free(g_array_index(choice->offers, offer, i).url);
    g_array_unref(choice->offers);
    g_free(choice);
}

void link_choice_offer(link_choice *choice, link_kind kind, ld_span url, ld_span owner,
                       rdf_format format) {
    file_name name = file_name_of(url);
    ld_span stem = name.stem;
    if (owner.size)
        stem = ld_span_from(stem, (size_t)((char *)memrchr(stem.data, '/', stem.size) - stem.data));
    format = format ? format : name.format;
    offer added = {
        .url = ld_span_dup(url),
        .kind = kind,
        .file = XXH3_64bits_withSeed(stem.data, stem.size, XXH3_64bits(owner.data, owner.size)),
        /* The formats are declared quickest first. */
        .rank = 2 * (format ? format : FORMAT_COUNT) + !name.packed,
    };
    g_array_append_val(choice->offers, added);
}

void link_choice_decide(const link_choice *choice, link_choice_visitor *visit, void *context) {
    g_autoptr(GHashTable) best = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < choice->offers->len; i++) {
        offer *each = &g_array_index(choice->offers, offer, i);
        const offer *rival = g_hash_table_lookup(best, &each->file);
        if (!rival || each->rank < rival->rank)
            g_hash_table_insert(best, &each->file, each);
    }
    for (guint i = 0; i < choice->offers->len; i++) {
        const offer *each = &g_array_index(choice->offers, offer, i);
        const offer *winner = g_hash_table_lookup(best, &each->file);
        visit(context, each->kind, ld_span_of(each->url), each->rank == winner->rank);
    }
}
