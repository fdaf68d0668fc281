/* The clauses `near` and `box`. */
#include "base/text.h"
#include "query/names/labels.h"
#include "query/places.h"
#include "query/resolve/resolve.h"
#include "query/vocabulary/prefixes.h"

#define USUAL_KM 100.0

static bool read_distance(ld_span text, double *km) {
    static const struct {
        const char *name;
        double km;
    } units[] = {
        {"km", 1}, {"m", 0.001}, {"mi", 1.609344}, {"mile", 1.609344}, {"miles", 1.609344}};
    size_t end = text.size;
    while (end && g_ascii_isalpha(text.data[end - 1]))
        end--;
    ld_span number = ld_span_trim((ld_span){text.data, end});
    if (!(value_parse_number(number, km) || value_parse_comma_number(number, km)) || *km < 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (ld_span_is_word(ld_span_from(text, end), units[i].name)) {
            *km *= units[i].km;
            return true;
        }
    return false;
}

/* Takes "within 50km" off the end. */
static double take_radius(session *access, ld_span *text) {
    const size_t size = strlen(" within ");
    double km = USUAL_KM;
    for (size_t at = text->size; at-- > size;) {
        if (!ld_span_is_word((ld_span){text->data + at - size, size}, " within ") ||
            g_ascii_isalpha(text->data[at]))
            continue;
        if (!read_distance(ld_span_from(*text, at), &km))
            session_fail(access, LD_USAGE, "near: expected a distance in km, m or mi, not \"%.*s\"",
                         LD_SPAN_ARGS(ld_span_from(*text, at)));
        *text = ld_span_trim((ld_span){text->data, at - size});
        break;
    }
    return km;
}

/* The best hit with that name or IRI, among the entities that have a place. */
static bool find_named(resolution *self, ld_span name, backend_ref *row) {
    session *access = self->access;
    ld_span iri = syntax_iri(name, session_prefixes(access), access->arena);
    backend_request request = {.limit = 1};
    const tree_node *named = NULL;
    if (iri.size) {
        named = session_these(access, spellings_of(access, iri));
    } else {
        typed_words typed = resolve_words(self, name, false);
        tree_node *words = words_in_scope(access, typed.words, typed.count, TREE_IN_NAME);
        words->kind = typed.count ? TREE_TEXT : TREE_NONE;
        words->weight = 1;
        named = words;
        request.name_key = name_key(access, name);
        request.match.hidden = ROW_NEVER_A_HIT;
    }
    request.match.tree = SESSION_COMBINE(access, TREE_AND, named, places_anywhere(access));
    backend_result found = session_search(access, &request);
    if (found.hit_count)
        *row = found.hits[0].row;
    return found.hit_count > 0;
}

static bool is_only_numbers(ld_span text) {
    for (size_t i = 0; i < text.size; i++)
        if (!g_ascii_isdigit(text.data[i]) && !strchr("+-., ", text.data[i]))
            return false;
    return true;
}

const tree_node *resolve_near(resolution *self, const syntax_node *clause,
                              search_reading *reading) {
    session *access = self->access;
    ld_span text = clause->text, label = LD_SPAN("");
    double km = take_radius(access, &text);
    if (text.size > 2 && text.data[0] == '"' && text.data[text.size - 1] == '"')
        text = (ld_span){text.data + 1, text.size - 2};
    place_box box;
    backend_ref row;
    if (!place_parse_points(text, &box) || !place_is_point(box)) {
        if (is_only_numbers(text))
            session_fail(access, LD_USAGE,
                         "near: expected a latitude from -90 to 90 and a longitude, not \"%.*s\"",
                         LD_SPAN_ARGS(text));
        if (!find_named(self, text, &row)) {
            reading->note = session_printf(access, "Nothing with coordinates is called \"%.*s\".",
                                           LD_SPAN_ARGS(text));
            self->place.is_unknown = true;
            return tree_new(access->arena, TREE_NONE);
        }
        box = place_of_row(access, row, NULL).box;
        label = label_of_row(access, &self->request->languages, row);
    }
    place_point centre = place_middle(box);
    reading->note = session_printf(access, "Within %g km of %.*s%s%g, %g.", km, LD_SPAN_ARGS(label),
                                   label.size ? ", at " : "", centre.latitude, centre.longitude);
    if (!self->is_hidden && !self->place.has_centre)
        self->place =
            (asked_place){.is_asked = true, .has_centre = true, .centre = centre, .km = km};
    return places_near(access, centre, km);
}

const tree_node *resolve_box(resolution *self, const syntax_node *clause, search_reading *reading) {
    session *access = self->access;
    place_box box = {0};
    if (!place_parse_corners(clause->text, &box))
        session_fail(access, LD_USAGE,
                     "box: expected SOUTH,WEST,NORTH,EAST in degrees, not \"%.*s\"",
                     LD_SPAN_ARGS(clause->text));
    reading->note = box.east > 180 ? LD_SPAN("Has a place in this box, across the date line.")
                                   : LD_SPAN("Has a place in this box.");
    self->place.is_asked |= !self->is_hidden;
    return places_in_box(access, box);
}

/* A store with no places keeps its own `near`, and an archive its boxes. */
bool suits_near(resolution *self, const syntax_node *clause) {
    session *access = self->access;
    return (clause->test == TEST_WORDS || clause->test == TEST_PHRASE ||
            clause->test == TEST_IRI) &&
           !clause->is_whole &&
           (!properties_named(access, clause->property.text).count ||
            session_any(access, (backend_match){places_anywhere(access), 0}));
}

bool suits_box(resolution *self, const syntax_node *clause) {
    ld_span text = clause->text;
    const char *comma = memchr(text.data, ',', text.size);
    bool is_list = comma && comma != memrchr(text.data, ',', text.size) && is_only_numbers(text);
    return clause->test == TEST_WORDS &&
           (is_list || place_parse_corners(text, &(place_box){0}) ||
            !properties_named(self->access, clause->property.text).count);
}
