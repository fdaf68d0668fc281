/* DATA/format holds the number of the newest format that anything in the folder may have. It rises
 * when older programs could misread what is stored. Each store tells its own format by its bytes.
 * The number is written twice, so that damage shows. Format 1 wrote it once. */
#include "store/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FORMAT_VERSION = 2
};

static char *text_of(long version) {
    return g_strdup_printf("%ld %ld\n", version, version);
}

/* `*version` is 0 if there is no file. */
static bool read_format(const char *data, long *version, ld_error *error) {
    g_autofree char *path = g_build_filename(data, "format", NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    *version = 0;
    if (!g_file_get_contents(path, &text, NULL, &failure))
        return g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
               ld_fail(error, LD_IO, "%s", failure->message);
    *version = strtol(text, NULL, 10);
    g_autofree char *once = g_strdup_printf("%ld\n", *version);
    g_autofree char *twice = text_of(*version);
    if (*version <= 0 || (strcmp(text, once) != 0 && strcmp(text, twice) != 0))
        return ld_fail(error, LD_DAMAGED, "%s is damaged; run lodeseek repair", path);
    return *version <= FORMAT_VERSION ||
           ld_fail(error, LD_BAD_INPUT,
                   "%s has format %ld, from a newer lodeseek; this one reads format %d", data,
                   *version, FORMAT_VERSION);
}

static bool write_format(const char *data, ld_error *error) {
    g_autofree char *path = g_build_filename(data, "format", NULL);
    g_autofree char *text = text_of(FORMAT_VERSION);
    g_autoptr(GError) failure = NULL;
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return g_file_set_contents_full(path, text, -1, flags, 0666, &failure) ||
           ld_fail(error, LD_IO, "%s", failure->message);
}

bool store_check_format(const char *data, bool create, ld_error *error) {
    long version = 0;
    return read_format(data, &version, error) && (version || !create || write_format(data, error));
}

bool store_raise_format(const char *data, ld_error *error) {
    long version = 0;
    return read_format(data, &version, error) &&
           (version == FORMAT_VERSION || write_format(data, error));
}

bool store_mend_format(const char *data, ld_error *error) {
    ld_error cause;
    return store_check_format(data, false, &cause) ||
           (cause.status == LD_DAMAGED ? write_format(data, error) : ld_fail_as(error, &cause));
}

bool store_find_data(const char *data, ld_error *error) {
    static const char *const signs[] = {"format", "stores", "lodeseek.conf"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = g_build_filename(data, signs[i], NULL);
        if (access(path, F_OK) == 0)
            return true;
        if (errno != ENOENT)
            return ld_fail_errno(error, "cannot read %s", data);
    }
    return ld_fail(error, LD_NOT_FOUND,
                   "%s is not a data folder; check its name, or load something into it", data);
}

bool store_fail_unmigrated(const store *self, ld_error *error) {
    return ld_fail(error, LD_IO,
                   "the store \"%s\" has an older format; lodeseek repair migrates it", self->name);
}
