/* Turns XPath's regular expressions into PCRE2's. Most of the two are alike, and PCRE2's additions
 * pass through, since queries that were written for other stores use them. */
#pragma once

#include "base/buf.h"

/* The caller frees the result. A pattern that is not valid stays so. `drops_spaces` is XPath's flag
 * x, which unlike Perl's knows no comments. */
GString *regex_translate(ld_span pattern, bool drops_spaces);
