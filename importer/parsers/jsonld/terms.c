/* The standard's "create term definition". */
#include "importer/parsers/jsonld/context.h"

enum {
    MAX_DEFINITION_DEPTH = 256,
    BEING_DEFINED = 1,
    DEFINED = 2
};

typedef struct {
    context_builder *builder;
    const char *name;
    json_t *definition; /* an object, or NULL if the term is given as a bare IRI */
    jsonld_term term;
} term_draft;

static void require(const term_draft *draft, bool holds, const char *fault) {
    if (!holds)
        jsonld_fail(draft->builder->processor, fault, draft->name);
}

static json_t *entry_of(const term_draft *draft, const char *key) {
    return json_object_get(draft->definition, key);
}

static bool is_node(const char *iri) {
    return iri && (is_absolute(iri) || is_blank_label(iri));
}

static void define_if_local(context_builder *builder, const char *name) {
    if (json_object_get(builder->local, name))
        context_define_term(builder, name);
}

/* NULL unless the value has the form of a compact IRI. */
static const char *prefix_of(jsonld *self, const char *value) {
    const char *colon = *value ? strchr(value + 1, ':') : NULL;
    if (!colon || is_blank_label(value) || g_str_has_prefix(colon, "://"))
        return NULL;
    return ld_arena_copy(&self->arena, (ld_span){value, (size_t)(colon - value)}).data;
}

/* The terms that the value uses may come later in the same context. */
static const char *expand(const term_draft *draft, const char *value) {
    context_builder *builder = draft->builder;
    if (!looks_like_keyword(value))
        define_if_local(builder, value);
    const char *prefix =
        context_term(builder->result, value) ? NULL : prefix_of(builder->processor, value);
    if (prefix)
        define_if_local(builder, prefix);
    return context_expand(builder->processor, builder->result, value, IRI_BY_VOCAB);
}

static void read_type(term_draft *draft) {
    json_t *entry = entry_of(draft, "@type");
    if (!entry)
        return;
    require(draft, json_is_string(entry), "invalid type mapping");
    const char *type = draft->term.type = expand(draft, json_string_value(entry));
    require(draft,
            type &&
                (is_absolute(type) || (keyword_of(type) & (AT_ID | AT_JSON | AT_NONE | AT_VOCAB))),
            "invalid type mapping");
}

/* For a term with no @id of its own. */
static const char *implied_iri(const term_draft *draft) {
    context_builder *builder = draft->builder;
    jsonld *self = builder->processor;
    const char *name = draft->name;
    if (strchr(name + 1, ':')) {
        const char *prefix = prefix_of(self, name);
        if (prefix)
            define_if_local(builder, prefix);
        const jsonld_term *term = context_term(builder->result, prefix);
        return prefix && term && term->iri ? jsonld_join(self, term->iri, name + strlen(prefix) + 1)
                                           : name;
    }
    if (keyword_of(name))
        return name;
    require(draft, builder->result->vocab, "invalid IRI mapping");
    return jsonld_join(self, builder->result->vocab, name);
}

static void read_id(term_draft *draft, const char *id) {
    const char *name = draft->name;
    const char *iri = draft->term.iri = expand(draft, id);
    require(draft, is_node(iri) || keyword_of(iri), "invalid IRI mapping");
    require(draft, keyword_of(iri) != AT_CONTEXT, "invalid keyword alias");
    const char *colon = strchr(name + 1, ':');
    if ((colon && colon[1]) || strchr(name, '/')) {
        g_hash_table_insert(draft->builder->defined, (char *)name, GINT_TO_POINTER(DEFINED));
        require(draft, g_strcmp0(expand(draft, name), iri) == 0, "invalid IRI mapping");
    } else if (!draft->definition && !strchr(name, ':')) {
        draft->term.is_prefix = is_blank_label(iri) || strchr(":/?#[]@", iri[strlen(iri) - 1]);
    }
}

/* False if the term is to be ignored. */
static bool read_iri(term_draft *draft, json_t *id) {
    json_t *reverse = entry_of(draft, "@reverse");
    const char *text = json_string_value(reverse ? reverse : id);
    require(draft, !reverse || (!id && !entry_of(draft, "@nest")), "invalid reverse property");
    require(draft, text || (!reverse && (!id || json_is_null(id))), "invalid IRI mapping");
    if (text && looks_like_keyword(text) && (reverse || !keyword_of(text)))
        return false;
    if (reverse) {
        draft->term.is_reverse = true;
        draft->term.iri = expand(draft, text);
        require(draft, is_node(draft->term.iri), "invalid IRI mapping");
    } else if (text && strcmp(text, draft->name) != 0) {
        read_id(draft, text);
    } else if (!json_is_null(id)) {
        draft->term.iri = implied_iri(draft);
    }
    return true;
}

static void read_container(term_draft *draft) {
    jsonld_term *term = &draft->term;
    json_t *entry = entry_of(draft, "@container");
    if (!entry || json_is_null(entry))
        return;
    json_t *container;
    for (size_t i = 0; (container = value_at(entry, i)); i++) {
        require(draft, keyword_of(json_string_value(container)), "invalid container mapping");
        term->containers |= keyword_of(json_string_value(container));
    }
    unsigned kind = term->containers & ~(unsigned)AT_SET;
    require(draft, !term->is_reverse || !kind || kind == AT_INDEX, "invalid reverse property");
    require(draft,
            term->containers == AT_LIST || !kind || kind == AT_INDEX || kind == AT_ID ||
                kind == AT_TYPE || kind == AT_LANGUAGE || kind == AT_GRAPH ||
                kind == (AT_GRAPH | AT_ID) || kind == (AT_GRAPH | AT_INDEX),
            "invalid container mapping");
    if (kind == AT_TYPE) {
        term->type = term->type ? term->type : "@id";
        require(draft, keyword_of(term->type) & (AT_ID | AT_VOCAB), "invalid type mapping");
    }
}

static void read_options(term_draft *draft) {
    jsonld_term *term = &draft->term;
    json_t *entry;
    if ((entry = entry_of(draft, "@index"))) {
        term->index = json_string_value(entry);
        require(draft,
                term->index && (term->containers & AT_INDEX) && is_node(expand(draft, term->index)),
                "invalid term definition");
    }
    if ((term->context = entry_of(draft, "@context"))) {
        context_check_scoped(draft->builder, term->context);
        term->context_base = draft->builder->base_url;
    }
    if ((entry = entry_of(draft, "@language")) && !entry_of(draft, "@type")) {
        require(draft, json_is_string(entry) || json_is_null(entry), "invalid language mapping");
        term->has_language = true;
        term->language = json_string_value(entry);
    }
    if ((entry = entry_of(draft, "@direction")))
        require(draft, json_is_null(entry) || is_direction(entry), "invalid base direction");
    if ((entry = entry_of(draft, "@nest"))) {
        const char *nest = json_string_value(entry);
        require(draft, nest && !(keyword_of(nest) & ~(unsigned)AT_NEST), "invalid @nest value");
    }
    if ((entry = entry_of(draft, "@prefix"))) {
        require(draft, json_is_boolean(entry), "invalid @prefix value");
        term->is_prefix = json_is_true(entry);
        require(draft, !strpbrk(draft->name, ":/") && !(term->is_prefix && keyword_of(term->iri)),
                "invalid term definition");
    }
}

static void check_keys(term_draft *draft) {
    unsigned allowed = AT_ID | AT_REVERSE | AT_CONTAINER | AT_CONTEXT | AT_DIRECTION | AT_INDEX |
                       AT_LANGUAGE | AT_NEST | AT_PREFIX | AT_PROTECTED | AT_TYPE;
    if (keyword_of(draft->name)) {
        json_t *container = entry_of(draft, "@container");
        require(draft,
                keyword_of(draft->name) == AT_TYPE && json_object_size(draft->definition) &&
                    (!container || keyword_of(json_string_value(container)) == AT_SET),
                "keyword redefinition");
        allowed = AT_CONTAINER | AT_PROTECTED;
    }
    const char *key;
    json_t *entry;
    json_object_foreach(draft->definition, key, entry) {
        require(draft, keyword_of(key) & allowed, "invalid term definition");
    }
    entry = entry_of(draft, "@protected");
    require(draft, !entry || json_is_boolean(entry), "invalid @protected value");
    draft->term.is_protected = entry ? json_is_true(entry) : draft->builder->protects;
}

static bool same_term(const jsonld_term *a, const jsonld_term *b) {
    return !g_strcmp0(a->iri, b->iri) && !g_strcmp0(a->type, b->type) &&
           !g_strcmp0(a->language, b->language) && !g_strcmp0(a->index, b->index) &&
           a->containers == b->containers && a->has_language == b->has_language &&
           a->is_reverse == b->is_reverse && a->is_prefix == b->is_prefix &&
           (a->context == b->context || json_equal(a->context, b->context));
}

static void define(term_draft *draft, json_t *value) {
    context_builder *builder = draft->builder;
    jsonld_context *result = builder->result;
    require(draft,
            *draft->name && (draft->definition || json_is_string(value) || json_is_null(value)),
            "invalid term definition");
    check_keys(draft);
    const jsonld_term *earlier = context_term(result, draft->name);
    result->terms = result->terms ? result->terms : jsonld_table(builder->processor);
    g_hash_table_insert(result->terms, (char *)draft->name, NULL);
    read_type(draft);
    bool kept = read_iri(draft, draft->definition ? entry_of(draft, "@id") : value);
    if (kept) {
        read_container(draft);
        read_options(draft);
    }
    if (earlier && earlier->is_protected && !builder->overrides_protected) {
        require(draft, kept && same_term(earlier, &draft->term), "protected term redefinition");
        draft->term = *earlier;
    }
    if (!kept)
        return;
    jsonld_term *term = LD_ARENA_NEW(&builder->processor->arena, jsonld_term, 1);
    *term = draft->term;
    result->may_have_protected |= term->is_protected;
    g_hash_table_insert(result->terms, (char *)draft->name, term);
}

void context_define_term(context_builder *builder, const char *name) {
    jsonld *self = builder->processor;
    int state = GPOINTER_TO_INT(g_hash_table_lookup(builder->defined, name));
    if (state == DEFINED || (looks_like_keyword(name) && !keyword_of(name)))
        return;
    if (state == BEING_DEFINED)
        jsonld_fail(self, "cyclic IRI mapping", name);
    if (++self->definition_depth > MAX_DEFINITION_DEPTH)
        jsonld_fail(self, "terms depend on each other over 256 deep, which is the limit", name);
    g_hash_table_insert(builder->defined, (char *)name, GINT_TO_POINTER(BEING_DEFINED));
    json_t *value = json_object_get(builder->local, name);
    term_draft draft = {
        .builder = builder, .name = name, .definition = json_is_object(value) ? value : NULL};
    define(&draft, value);
    g_hash_table_insert(builder->defined, (char *)name, GINT_TO_POINTER(DEFINED));
    self->definition_depth--;
}
