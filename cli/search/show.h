/* A search's answer for a person at a terminal. */
#pragma once

#include "query/search.h"

typedef struct {
    const ld_prefixes *prefixes;
    size_t offset; /* of the page */
    bool is_styled;
    const char *empty_folder; /* the data folder if the store is empty, or NULL */
} cli_answer_style;

void cli_show_answer(const search_answer *answer, const cli_answer_style *style, ld_buf *out);
