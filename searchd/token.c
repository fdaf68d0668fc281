#include "base/files.h"
#include "searchd/service.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    TOKEN_BYTES = 24
};

/* Linking a finished file makes the first of several starting processes win. */
static bool create(const char *data, const char *path, ld_error *error) {
    uint8_t random[TOKEN_BYTES];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return ld_fail_errno(error, "cannot make a token");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < sizeof random; i++)
        g_string_append_printf(text, "%02x", random[i]);
    g_string_append_c(text, '\n');
    g_autofree char *draft = g_strconcat(path, "-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return ld_fail_errno(error, "cannot create %s", path);
    bool ok = ld_write_all(fd, ld_span_of(text->str), path, error) &&
              ((fsync(fd) == 0 && (link(draft, path) == 0 || errno == EEXIST)) ||
               ld_fail_errno(error, "cannot create %s", path));
    close(fd);
    unlink(draft);
    return ok && ld_sync_path(data, error);
}

char *searchd_token(const char *data, ld_error *error) {
    g_autofree char *path = g_build_filename(data, "token", NULL);
    if (access(path, F_OK) != 0 && !(store_prepare_data(data, error) && create(data, path, error)))
        return NULL;
    g_autofree char *token = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &token, NULL, &failure))
        ld_fail(error, LD_IO, "%s", failure->message);
    else if (!*g_strstrip(token))
        ld_fail(error, LD_USAGE, "%s is empty; remove it, and a new token is made", path);
    else
        return g_steal_pointer(&token);
    return NULL;
}
