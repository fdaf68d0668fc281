/* The process's table: the entries of the settings and the built-in ones, parsed and indexed. */
#include "base/budget.h"
#include "base/models/table.h"
#include "base/prefixes.h"
#include "base/table.h"
#include "base/text.h"

#include <xxhash.h>

G_STATIC_ASSERT(LD_MODEL_KEY_COUNT <= 64);

typedef struct {
    const ld_model_term *term;
    ld_span start, end; /* before its first wildcard, and after its last */
    ld_model_key key;
} first_pattern;

static struct {
    ld_arena memory;
    ld_buf paths[LD_MODEL_KEY_COUNT]; /* ld_model_path */
    ld_table firsts;                  /* a first step's IRI, to its ld_model_keys */
    ld_buf patterns;                  /* first_pattern */
    uint64_t fingerprint;
} models;

static const char *const key_names[] = {
#define FIXED_KEY(id) NULL,
#define MODEL_KEY(id, name, help) name,
#include "base/models/keys.def"
#undef FIXED_KEY
#undef MODEL_KEY
};

static bool respell_term(ld_model_term *term, const ld_model_path *spelling) {
    g_auto(ld_buf) other = {0};
    if (!ld_model_rewrite(spelling, spelling->partner, term->text, &other))
        return false;
    term->text = ld_arena_copy(&models.memory, ld_buf_span(&other));
    return true;
}

/* Points the path at new steps. False if the spelling changes none of them. */
static bool respell(ld_model_path *path, const ld_model_path *spelling) {
    bool applies = false;
    for (size_t i = 0; i < path->step_count; i++)
        applies |= ld_model_term_matches(&spelling->steps->term, path->steps[i].term.text);
    if (!applies)
        return false;
    ld_model_step *steps = LD_ARENA_NEW(&models.memory, ld_model_step, path->step_count);
    for (size_t i = 0; i < path->step_count; i++) {
        steps[i] = path->steps[i];
        respell_term(&steps[i].term, spelling);
        ld_model_filter *filters =
            LD_ARENA_NEW(&models.memory, ld_model_filter, steps[i].filter_count);
        for (size_t at = 0; at < steps[i].filter_count; at++) {
            filters[at] = steps[i].filters[at];
            respell_term(&filters[at].term, spelling);
        }
        steps[i].filters = filters;
    }
    path->steps = steps;
    if (path->partner) {
        ld_model_path *partner = LD_ARENA_NEW(&models.memory, ld_model_path, 1);
        *partner = *path->partner;
        respell(partner, spelling);
        path->partner = partner;
    }
    return true;
}

static void index_first(ld_model_key key, const ld_model_term *first) {
    size_t end = first->text.size;
    while (end && !strchr("*?", first->text.data[end - 1]))
        end--;
    if (first->is_pattern)
        *LD_BUF_PUSH(&models.patterns, first_pattern) =
            (first_pattern){first,
                            {first->text.data, strcspn(first->text.data, "*?")},
                            ld_span_from(first->text, end),
                            key};
    else if (!first->is_word)
        *(ld_model_keys *)ld_table_add(&models.firsts, first->text) |= (ld_model_keys)1 << key;
}

/* `place` counts the paths that stay ahead of it, and moves past it. */
static void insert(ld_model_key key, ld_model_path path, size_t *place) {
    ld_buf *paths = &models.paths[key];
    size_t after = LD_BUF_COUNT(paths, ld_model_path) - *place;
    LD_BUF_PUSH(paths, ld_model_path);
    ld_model_path *at = LD_BUF_ITEMS(paths, ld_model_path) + (*place)++;
    memmove(at + 1, at, after * sizeof *at);
    *at = path;
    index_first(key, &path.steps->term);
    if (path.partner && key == LD_MODEL_NAME_HALVES)
        index_first(key, &path.partner->steps->term);
}

static void insert_spellings(ld_model_key key, ld_model_path path, size_t *place) {
    const ld_buf *spellings = &models.paths[LD_MODEL_SPELLING];
    insert(key, path, place);
    for (size_t i = 0; key != LD_MODEL_SPELLING && i < LD_BUF_COUNT(spellings, ld_model_path);
         i++) {
        ld_model_path other = path;
        if (respell(&other, LD_BUF_ITEMS(spellings, ld_model_path) + i))
            insert(key, other, place);
    }
}

static void read_line(const model_line *line) {
    size_t place = LD_BUF_COUNT(&models.paths[line->key], ld_model_path);
    for (const char *at = line->entries; *at; at += strspn(at, " ")) {
        ld_span entry = {at, strcspn(at, " ")};
        ld_model_path path;
        ld_error error;
        if (!ld_model_path_parse(entry, NULL, &models.memory, &path, &error))
            g_error("the table of models: %s", error.message);
        insert_spellings(line->key, path, &place);
        at += entry.size;
    }
}

static void load(void) {
    static gsize loaded;
    if (!g_once_init_enter(&loaded))
        return;
    /* It outlives the request that needs it first, which must not pay for it. */
    ld_budget *request = ld_budget_enter(NULL);
    models.firsts = LD_TABLE_OF(ld_model_keys);
    for (const model_line *line = model_table; line->entries; line++)
        if (line->key == LD_MODEL_SPELLING)
            read_line(line);
    for (const model_line *line = model_table; line->entries; line++)
        if (line->key != LD_MODEL_SPELLING)
            read_line(line);
    ld_budget_enter(request);
    g_once_init_leave(&loaded, 1);
}

/* NULL if the path suits the key. */
static const char *expected_of(ld_model_key key, const ld_model_path *path) {
    bool is_name = key == LD_MODEL_NAME || key == LD_MODEL_OTHER_NAME;
    bool is_term = (key >= LD_MODEL_PART && key <= LD_MODEL_BOOKKEEPING && !is_name) ||
                   (key >= LD_MODEL_VERSION_OF && key <= LD_MODEL_DEPRECATED);
    if (is_term && path->step_count > 1)
        return "one step; write a whole IRI in angle brackets";
    if (is_name && path->step_count > 2)
        return "one or two steps";
    if ((key == LD_MODEL_NAME_HALVES || key == LD_MODEL_PERIOD) && !path->partner)
        return "two properties with + between them";
    for (size_t i = 0; i < path->step_count; i++)
        if (path->steps[i].term.is_word && key != LD_MODEL_BOOKKEEPING)
            return "a prefixed name, or an IRI in angle brackets";
    return NULL;
}

static bool read_entry(ld_model_key key, const char *entry, const ld_prefixes *prefixes,
                       size_t *place, ld_error *error) {
    /* Elsewhere in the settings a whole IRI needs no brackets. */
    bool is_bare = g_str_has_prefix(entry, "http://") || g_str_has_prefix(entry, "https://");
    g_autofree char *text = is_bare ? g_strdup_printf("<%s>", entry) : g_strdup(entry);
    ld_model_path path;
    if (!ld_model_path_parse(ld_span_of(text), prefixes, &models.memory, &path, error))
        return false;
    const char *expected = expected_of(key, &path);
    if (expected)
        return ld_fail(error, LD_USAGE, "in \"%s\", expected %s", entry, expected);
    path.is_from_settings = true;
    insert_spellings(key, path, place);
    /* A prefix may come to mean something else, so the terms count as well as the text. */
    if (key >= LD_MODEL_PART && key <= LD_MODEL_BOOKKEEPING) {
        models.fingerprint = XXH3_64bits_withSeed(entry, strlen(entry), models.fingerprint + key);
        for (const ld_model_step *step = path.steps; step < path.steps + path.step_count; step++)
            models.fingerprint = XXH3_64bits_withSeed(step->term.text.data, step->term.text.size,
                                                      models.fingerprint);
    }
    return true;
}

bool ld_models_configure(const ld_settings *settings, ld_error *error) {
    g_auto(GStrv) sections = ld_settings_sections(settings, "model");
    if (!*sections)
        return true;
    g_autoptr(ld_prefixes) prefixes = ld_prefixes_new(settings, error);
    if (!prefixes)
        return false;
    load();
    for (ld_model_key key = 0; key < LD_MODEL_KEY_COUNT; key++) {
        size_t place = 0;
        for (char **section = sections; key_names[key] && *section; section++) {
            g_auto(GStrv) entries = ld_settings_list(settings, *section, key_names[key]);
            ld_error cause;
            for (char **entry = entries; *entry; entry++)
                if (!read_entry(key, *entry, prefixes, &place, &cause))
                    return ld_fail(error, LD_USAGE, "[%s] %s: %s", *section, key_names[key],
                                   cause.message);
        }
    }
    return true;
}

uint64_t ld_models_fingerprint(void) {
    return models.fingerprint;
}

ld_model_paths ld_models_get(ld_model_key key) {
    load();
    return (ld_model_paths){LD_BUF_ITEMS(&models.paths[key], ld_model_path),
                            LD_BUF_COUNT(&models.paths[key], ld_model_path)};
}

/* Nearly all IRIs start alike, so the end of a fixed part tells them apart sooner. */
static bool may_match(const first_pattern *pattern, ld_span iri) {
    ld_span start = pattern->start;
    if (!start.size)
        return ld_span_ends(iri, pattern->end);
    return iri.size >= start.size && iri.data[start.size - 1] == start.data[start.size - 1] &&
           iri.data[start.size / 2] == start.data[start.size / 2];
}

ld_model_keys ld_models_keys_of(ld_span iri) {
    load();
    const ld_model_keys *listed = ld_table_find(&models.firsts, iri);
    ld_model_keys keys = listed ? *listed : 0;
    const first_pattern *patterns = LD_BUF_ITEMS(&models.patterns, first_pattern);
    for (size_t i = 0; i < LD_BUF_COUNT(&models.patterns, first_pattern); i++)
        if (may_match(&patterns[i], iri) && ld_model_term_matches(patterns[i].term, iri))
            keys |= (ld_model_keys)1 << patterns[i].key;
    return keys;
}

bool ld_models_has_word(ld_model_key key, ld_span word) {
    LD_MODELS_EACH (path, key) {
        const ld_model_term *term = &path->steps->term;
        if (term->is_word && (term->is_pattern ? ld_model_term_matches(term, word)
                                               : ld_span_is_word(word, term->text.data)))
            return true;
    }
    return false;
}
