/* What the files of this folder share. */
#pragma once

#include "index/analysis.h"
#include "query/pattern/pattern.h"
#include "query/pattern/walk.h"

struct pattern_scanner {
    backend *data;
    backend_rows *rows;
    pattern_work work;
    ld_arena arena; /* for one call */
    analysis_words words;
    ld_buf subject, object, source;
};

/* Rows that may hold a match of a pattern with no subject. It lasts until the next such call. */
backend_match pattern_candidates(pattern_scanner *self, const triple_pattern *pattern);
/* Opens a subject's row, unless it has none or that is a source's summary. */
const backend_row *pattern_find_row(pattern_scanner *self, ld_span subject);
