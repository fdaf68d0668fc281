#include "bench/generator/corpus.h"

#include "base/files.h"
#include "base/log.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 256 << 10,
    NAMESAKES = 8, /* entities that share a last name */
    FIRST_LAST_NAME = 2000,
};

static void give_up(const ld_error *error) {
    ld_log("%s", error->message);
    exit(EXIT_FAILURE);
}

static void flush(corpus *self) {
    ld_error error;
    if (!ld_write_all(self->fd, ld_buf_span(&self->out), "the corpus", &error))
        give_up(&error);
    self->out.size = 0;
}

void corpus_finish(corpus *self) {
    flush(self);
    if (self->fd != STDOUT_FILENO)
        close(self->fd);
}

void corpus_start_file(corpus *self, const char *name) {
    if (!self->folder)
        return;
    corpus_finish(self);
    g_autofree char *path = g_strdup_printf("%s/%s.nt", self->folder, name);
    g_autofree char *parent = g_path_get_dirname(path);
    ld_error error;
    if (!ld_make_folder(parent, &error))
        give_up(&error);
    self->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (self->fd < 0) {
        ld_fail_errno(&error, "cannot create %s", path);
        give_up(&error);
    }
}

void corpus_end_statement(corpus *self) {
    ld_buf_put_text(&self->out, " .\n");
    if (self->out.size >= FLUSH_BYTES)
        flush(self);
}

void corpus_put_name(corpus *self, uint64_t entity, char space) {
    dice random = dice_for(self->seed, 0, entity);
    /* Namesakes differ in the low bits of their first name. */
    uint64_t first = dice_below(&random, (uint64_t)4 << dice_below(&random, 10));
    words_put_capital(&self->out, WORDS_FIRST_MADE_UP + first * NAMESAKES + entity % NAMESAKES);
    ld_buf_put_byte(&self->out, space);
    if (dice_below(&random, 4) == 0) {
        words_put_capital(&self->out, 40 + dice_below(&random, 4000));
        ld_buf_put_byte(&self->out, space);
    }
    words_put_capital(&self->out, FIRST_LAST_NAME + entity / NAMESAKES);
}

void corpus_put_entity(corpus *self, uint64_t entity) {
    ld_buf_put_text(&self->out, "<" DBR);
    corpus_put_name(self, entity, '_');
    ld_buf_put_byte(&self->out, '>');
}

void corpus_start_statement(corpus *self, uint64_t entity, const char *property) {
    corpus_put_entity(self, entity);
    ld_buf_put_text(&self->out, " <");
    ld_buf_put_text(&self->out, property);
    ld_buf_put_text(&self->out, "> ");
}

void corpus_put_label(corpus *self, uint64_t entity) {
    ld_buf_put_byte(&self->out, '"');
    corpus_put_name(self, entity, ' ');
    ld_buf_put_text(&self->out, "\"@en");
}

void corpus_put_property(corpus *self, uint64_t number) {
    ld_buf_put_text(&self->out, "<" DBP);
    words_put(&self->out, WORDS_FIRST_MADE_UP + number / 4);
    if (number % 4)
        words_put_capital(&self->out, 40 + (number * 7) % 120);
    ld_buf_put_byte(&self->out, '>');
}
