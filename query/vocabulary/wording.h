/* Any source may label or describe a term, and real ontologies do so for each other's: one calls
 * rdfs:seeAlso "geographic identifier". A term's own vocabulary has the better claim. */
#pragma once

#include "query/label.h"
#include "query/session.h"

typedef struct {
    ld_span label, description;
} term_wording;

/* What is said by the sources that mainly define the term's namespace, in the session's arena. Each
 * is empty if the usual choice should stand: they say nothing, or another source has it in the
 * reader's own language. */
term_wording term_own_wording(session *self, const label_languages *languages, ld_span iri);
