/* Whether a literal is spelt as its XML Schema datatype allows. */
#pragma once

#include "base/term.h"

/* A datatype of another namespace allows anything, and a name that XML Schema lacks nothing. */
bool literal_fits_datatype(const ld_term *literal);
