/* A search's answer for a person at a terminal. */
#pragma once

#include "query/search.h"

typedef struct {
    const ld_prefixes *prefixes;
    size_t offset; /* of the page */
    bool is_styled;
    bool store_is_empty;
} cli_answer_style;

void cli_show_answer(const search_answer *answer, const cli_answer_style *style, ld_buf *out);
