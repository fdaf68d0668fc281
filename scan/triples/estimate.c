/* How many triples match, from the counts that segments keep, and samples of their lists. */
#include "scan/triples/stored.h"

enum {
    USUAL_PROPERTIES = 100
};

static double count_with_object(scan_source *source, const property_info *property,
                                term_id object) {
    const relation *triples = property ? property_relation(property, WITH_OBJECTS) : NULL;
    if (triples) {
        triple_range range = relation_of_object(triples, object);
        return range.end - range.first;
    }
    const store_snapshot *snapshot = source->ids->snapshot;
    g_auto(ld_arena) scratch = {0};
    ld_term term = id_term(source->ids, object, OBJECT, &scratch);
    g_auto(candidates) rows = {0};
    double count = 0;
    for (size_t i = 0; i < snapshot->view_count; i++) {
        const store_view *view = &snapshot->views[i];
        const index_property *here = property ? &property->in_view[i] : NULL;
        if (here && !here->statements)
            continue;
        g_auto(object_reader) objects;
        objects_open(&objects, view->segment);
        segment_terms terms;
        if (segment_terms_find(&terms, view->segment, here, &term, &objects))
            count += (double)candidates_estimate(&rows, view, &terms);
    }
    return count;
}

scan_estimate scan_estimate_of(scan_source *source, const term_id terms[PLACE_COUNT]) {
    const store_snapshot *snapshot = source->ids->snapshot;
    const property_info *property =
        terms[PREDICATE] ? source_property(source, terms[PREDICATE]) : NULL;
    const relation *triples = property ? property_relation(property, WITH_OBJECTS) : NULL;
    scan_estimate guess = {0, {(double)snapshot->row_count, USUAL_PROPERTIES}};
    if (triples) {
        guess = (scan_estimate){triples->count, {triples->subject_count, 1, triples->values.count}};
    } else if (property) {
        guess = (scan_estimate){(double)property->statements,
                                {(double)property->subjects, 1, (double)property->objects}};
    } else {
        for (size_t i = 0; i < snapshot->view_count; i++)
            guess.count += (double)segment_summarise(snapshot->views[i].segment).statements;
        guess.distinct[OBJECT] = guess.count / 4;
    }
    if (terms[SUBJECT] && !id_is_row(terms[SUBJECT]))
        guess.count = 0;
    else if (terms[SUBJECT])
        guess.count =
            MIN(guess.count / MAX(guess.distinct[SUBJECT], 1), terms[OBJECT] ? 1 : guess.count);
    else if (terms[OBJECT])
        guess.count = guess.distinct[SUBJECT] = count_with_object(source, property, terms[OBJECT]);
    for (unsigned place = SUBJECT; place <= OBJECT; place++)
        guess.distinct[place] = MAX(MIN(guess.distinct[place], guess.count), 1);
    return guess;
}
