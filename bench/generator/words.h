/* An endless vocabulary: common English words, then made-up ones that grow longer with rank. */
#pragma once

#include "base/buf.h"
#include "bench/generator/random.h"

/* From this rank on, words are made up, and no two are alike. */
enum {
    WORDS_FIRST_MADE_UP = 160
};

void words_prepare(void);
void words_put(ld_buf *out, uint64_t rank);
void words_put_capital(ld_buf *out, uint64_t rank);
/* Sentences whose words have the frequencies of English prose. */
void words_put_prose(ld_buf *out, dice *random, uint64_t count);
/* A few words without the commonest ones, as in a table cell. */
void words_put_phrase(ld_buf *out, dice *random, uint64_t count);
void words_put_number(ld_buf *out, uint64_t value, unsigned least_digits);
