#include "base/files.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

bool ld_make_folder(const char *path, ld_error *error) {
    return g_mkdir_with_parents(path, 0777) == 0 || ld_fail_errno(error, "cannot make %s", path);
}

bool ld_is_read_only(const char *path) {
    return access(path, F_OK) == 0 && access(path, W_OK) != 0;
}

bool ld_sync_path(const char *path, ld_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = (fd >= 0 && fsync(fd) == 0) || ld_fail_errno(error, "cannot sync %s", path);
    if (fd >= 0)
        close(fd);
    return synced;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place) {
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool ld_remove_tree(const char *path, ld_error *error) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           ld_fail_errno(error, "cannot remove %s", path);
}

static size_t line_at(const char *text, const char *place) {
    size_t line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* Windows saves "Unicode" text so. If it cannot be converted, it is left to be refused. */
static void decode_utf16(char **text, gsize *size) {
    if (!g_str_has_prefix(*text, "\xFF\xFE") && !g_str_has_prefix(*text, "\xFE\xFF"))
        return;
    gsize written = 0;
    char *decoded = g_convert(*text, (gssize)*size, "UTF-8", "UTF-16", NULL, &written, NULL);
    if (!decoded)
        return;
    g_free(*text);
    *text = decoded;
    *size = written;
}

char *ld_read_text(const char *path, ld_error *error) {
    g_autofree char *text = NULL;
    gsize size = 0;
    const char *invalid = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, &size, &failure)) {
        ld_fail(error, LD_USAGE, "%s", failure->message);
        return NULL;
    }
    decode_utf16(&text, &size);
    if (g_utf8_validate_len(text, size, &invalid))
        return ld_span_dup(ld_span_unmarked((ld_span){text, size}));
    ld_fail(error, LD_USAGE, "%s, line %zu: the file is not UTF-8 text; save it as UTF-8", path,
            line_at(text, invalid));
    return NULL;
}

char **ld_read_lines(const char *path, ld_error *error) {
    g_autofree char *saved = ld_read_text(path, error);
    if (!saved)
        return NULL;
    /* Lines that are pasted from a web page bring no-break spaces, which nobody can see. */
    g_auto(GStrv) pieces = g_strsplit(saved, "\u00A0", -1);
    g_autofree char *text = g_strjoinv(" ", pieces);
    return g_strsplit_set(text, strchr(text, '\n') ? "\n" : "\r", -1);
}

bool ld_write_all(int fd, ld_span bytes, const char *name, ld_error *error) {
    while (bytes.size) {
        ssize_t written = write(fd, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return ld_fail_errno(error, "cannot write %s", name);
        bytes = ld_span_from(bytes, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

int ld_lock_file(const char *path, bool wait, ld_error *error) {
    int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, wait ? LOCK_EX : LOCK_EX | LOCK_NB)) == 0)
        return fd;
    if (errno == EWOULDBLOCK)
        ld_fail(error, LD_UNAVAILABLE, "another process holds %s", path);
    else
        ld_fail_errno(error, "cannot lock %s", path);
    if (fd >= 0)
        close(fd);
    return -1;
}
