#include "base/owner.h"

#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Containers often lack the right only to read, and have the broader one. */
static bool keep_right(ld_kept_right wanted) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2], kept[2] = {0};
    if (syscall(SYS_capget, &header, held) != 0)
        return false;
    bool only_reads =
        wanted == LD_READ_ANYWHERE && held->permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    int right = only_reads ? CAP_DAC_READ_SEARCH : CAP_DAC_OVERRIDE;
    kept->permitted = kept->effective = kept->inheritable = held->permitted & CAP_TO_MASK(right);
    if (syscall(SYS_capset, &header, kept) != 0)
        return false;
    /* The services that a command starts read the same settings file. */
    return !kept->permitted || prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, right, 0, 0) == 0;
}

bool ld_become_owner(const char *folder, ld_kept_right kept, ld_error *error) {
    struct stat status;
    if (geteuid() != 0 || stat(folder, &status) != 0 || status.st_uid == 0)
        return true;
    return (prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 && setgroups(0, NULL) == 0 &&
            setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0 && keep_right(kept)) ||
           ld_fail_errno(error, "cannot become the owner of %s", folder);
}
