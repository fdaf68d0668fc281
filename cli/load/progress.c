#include "cli/load/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    REDRAW_US = 200 * 1000,
    BAR_WIDTH = 20
};

struct load_progress {
    const ingest_progress *progress;
    uint64_t bytes;
    GAsyncQueue *stop;
    GThread *thread;
};

static void put_bar(GString *line, double share, double seconds) {
    g_string_append(line, " [");
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i < share * BAR_WIDTH ? '=' : ' ');
    g_string_append_printf(line, "] %3.0f%%", share * 100);
    if (share > 0.01 && seconds > 1) {
        long left = (long)(seconds * (1 - share) / share) + 1;
        g_string_append_printf(line, "  %ld:%02ld left", left / 60, left % 60);
    }
}

static void put_amount(GString *line, double amount, const char *unit) {
    g_string_append_printf(line, "  %.1f%s%s", amount / (amount < 1e6 ? 1e3 : 1e6),
                           amount < 1e6 ? "k" : "M", unit);
}

static void draw(const load_progress *bar, bool writing, double seconds) {
    const ingest_progress *progress = bar->progress;
    g_autoptr(GString) line = g_string_new(writing ? "indexing" : "reading ");
    if (writing)
        put_bar(line, progress->permille / 1000.0, seconds);
    else if (bar->bytes)
        put_bar(line, MIN(1, (double)progress->bytes / (double)bar->bytes), seconds);
    put_amount(line, (double)progress->quads, " triples");
    if (!writing)
        put_amount(line, (double)progress->quads / seconds, "/s");
    /* A line that wraps cannot be drawn over. */
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        g_string_truncate(line, window.ws_col - 1U);
    fprintf(stderr, "\r%s\033[K", line->str);
}

static void *keep_drawing(void *context) {
    const load_progress *bar = context;
    g_autoptr(GTimer) phase = g_timer_new();
    bool writing = false;
    while (!g_async_queue_timeout_pop(bar->stop, REDRAW_US)) {
        if (!writing && (writing = bar->progress->writing))
            g_timer_start(phase);
        draw(bar, writing, g_timer_elapsed(phase, NULL));
    }
    fputs("\r\033[K", stderr);
    return NULL;
}

load_progress *load_progress_start(const ingest_progress *progress, uint64_t bytes) {
    if (!isatty(STDERR_FILENO))
        return NULL;
    load_progress *bar = g_new(load_progress, 1);
    *bar = (load_progress){progress, bytes, g_async_queue_new(), NULL};
    bar->thread = g_thread_new("progress", keep_drawing, bar);
    return bar;
}

void load_progress_stop(load_progress *bar) {
    if (!bar)
        return;
    g_async_queue_push(bar->stop, bar);
    g_thread_join(bar->thread);
    g_async_queue_unref(bar->stop);
    g_free(bar);
}
