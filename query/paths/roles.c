/* The roles, and the headings of cards, from their paths in the table of models. */
#include "base/models.h"
#include "base/text.h"
#include "query/paths/path.h"

static const struct {
    const char *name, *plural;
    ld_model_key key;
} roles[] = {
    {"creator", "creators", LD_MODEL_CREATOR},
    {"date", "dates", LD_MODEL_DATE},
    {"place", "places", LD_MODEL_PLACE},
    {"subject", "subjects", LD_MODEL_SUBJECT},
    {"identifier", "identifiers", LD_MODEL_IDENTIFIER},
};

/* The properties in use of the role's paths. */
static tree_set used_in(session *access, ld_model_key key) {
    ld_span text = {(const char *)&key, sizeof key};
    cache_value known = {0};
    if (session_recall(access, CACHED_ROLE_PROPERTIES, text, &known))
        return known.items;
    span_list all = {0};
    LD_MODELS_EACH (path, key)
        for (size_t i = 0; i < path->step_count; i++)
            span_list_add(&all, access->arena, path->steps[i].term.text);
    known.items = session_properties_in_use(access, span_list_sorted(&all));
    return session_remember(access, CACHED_ROLE_PROPERTIES, text, known).items;
}

static bool is_in_use(const ld_model_path *path, tree_set used) {
    for (size_t i = 0; i < path->step_count; i++)
        if (!sorted_set_has(used, path->steps[i].term.text))
            return false;
    return true;
}

/* Whether `wide` is the same path but for some of its filters. */
static bool includes(const ld_model_path *wide, const ld_model_path *narrow) {
    if (wide->step_count != narrow->step_count)
        return false;
    for (size_t i = 0; i < wide->step_count; i++)
        if (wide->steps[i].filter_count ||
            wide->steps[i].is_inverse != narrow->steps[i].is_inverse ||
            !ld_span_equal(wide->steps[i].term.text, narrow->steps[i].term.text))
            return false;
    return true;
}

/* Cards give a narrower path a heading of its own, which a query has no use for. */
static bool is_needless(const ld_model_path *path, ld_model_key key) {
    LD_MODELS_EACH (other, key)
        if (includes(other, path) && (other < path || !includes(path, other)))
            return true;
    return false;
}

static const property_path *stated_step(session *access, tree_set properties, bool is_inverse) {
    property_path step = {
        .kind = PATH_STEP, .properties = properties, .is_inverse = is_inverse, .stated_only = true};
    return properties.count ? path_copy(access, step) : NULL;
}

static const property_path *filtered(session *access, const property_path *path,
                                     const ld_model_step *step) {
    for (size_t i = 0; i < step->filter_count; i++) {
        property_path filter = {.kind = PATH_FILTER,
                                .node = step->filters[i].term.text,
                                .is_negated = step->filters[i].is_negated};
        path = path_sequence(access, path, path_copy(access, filter));
    }
    return path;
}

/* What a part stands for. Its owner has a copy of that, but no filter can tell it from the rest. */
static const property_path *value_of_part(session *access) {
    return path_either(access,
                       stated_step(access, properties_listed(access, LD_MODEL_VALUE), false),
                       stated_step(access, properties_listed(access, LD_MODEL_LABEL), false));
}

static bool is_own_time_span(const ld_model_path *path) {
    return path->step_count == 1 &&
           ld_models_keys_of(path->steps->term.text) & LD_MODEL_BIT(TIME_SPAN);
}

/* Only a last step takes copies: those of a list's members, and of what a part stands for. Before
 * that they would lead into the descriptions of other things, which a record may enclose. Nor
 * is a copied time-span the record's own: it dates a part, such as an acquisition. */
static const property_path *path_of(session *access, const ld_model_path *written,
                                    const property_path *beyond) {
    const property_path *path = NULL;
    for (size_t i = 0; i < written->step_count; i++) {
        const ld_model_step *step = &written->steps[i];
        tree_set property = tree_set_of(access->arena, step->term.text);
        bool is_last = i + 1 == written->step_count && !beyond && !step->filter_count;
        const property_path *next = is_last && !step->is_inverse && !is_own_time_span(written)
                                        ? path_step(access, property, false)
                                        : stated_step(access, property, step->is_inverse);
        path = filtered(access, path ? path_sequence(access, path, next) : next, step);
    }
    return beyond ? path_sequence(access, path, beyond) : path;
}

/* A path that ends at a part also leads on to what the part stands for. */
static const property_path *with_values(session *access, const ld_model_path *path) {
    const ld_model_step *last = &path->steps[path->step_count - 1];
    bool is_time_span = ld_models_keys_of(last->term.text) & LD_MODEL_BIT(TIME_SPAN);
    const property_path *beyond = last->filter_count || is_time_span ? value_of_part(access) : NULL;
    if (is_time_span)
        beyond =
            path_either(access, beyond,
                        stated_step(access, properties_listed(access, LD_MODEL_TIME_BOUND), false));
    if (!beyond)
        return path_of(access, path, NULL);
    property_path further = *path_of(access, path, beyond);
    further.only_reads_parts = true;
    return path_either(access, path_of(access, path, NULL), path_copy(access, further));
}

static const property_path *in_models(session *access, ld_model_key key) {
    tree_set used = used_in(access, key);
    const property_path *any = NULL;
    LD_MODELS_EACH (path, key)
        if (is_in_use(path, used) && !is_needless(path, key))
            any = path_either(access, any, with_values(access, path));
    return any;
}

static const property_path *under_heading(session *access, ld_span name) {
    const property_path *any = NULL;
    for (ld_model_key key = LD_MODEL_CREATOR; key <= LD_MODEL_IDENTIFIER; key++)
        LD_MODELS_EACH (path, key)
            if (name.size && path->label.size == name.size &&
                !g_ascii_strncasecmp(path->label.data, name.data, name.size) &&
                is_in_use(path, used_in(access, key)))
                any = path_either(access, any, with_values(access, path));
    return any;
}

/* NULL if the name is no role's. */
static const ld_model_key *key_of_role(ld_span name) {
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (ld_span_is_word(name, roles[i].name) || ld_span_is_word(name, roles[i].plural))
            return &roles[i].key;
    return NULL;
}

bool names_a_role(ld_span name) {
    return key_of_role(name);
}

const property_path *path_of_role(session *access, ld_span name) {
    const ld_model_key *key = key_of_role(name);
    return key ? in_models(access, *key) : under_heading(access, name);
}
