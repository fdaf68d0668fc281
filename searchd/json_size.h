/* Parsed JSON can take eighty times the memory of its text, so a request's is counted first. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum {
    HTTP_MAX_VALUES = 100000
};

/* LD_LIMIT if the text has more values, or more lists and objects, than HTTP_MAX_VALUES. */
bool http_check_json_size(ld_span text, ld_error *error);
