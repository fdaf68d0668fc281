#!/bin/sh
# systemd_sandbox.sh PACKAGE-ROOT SHARED
#
# Boots a real systemd in private namespaces, on a root that holds this machine's /usr with an
# unpacked package laid over it. It runs /shared/driver.service, and ends with it. Needs root.
set -eu
package=$1
shared=$2

if [ -z "${IN_NAMESPACES:-}" ]; then
    group=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)/lodeseek-test-$$
    mkdir "$group"
    trap 'find "$group" -depth -type d -delete' EXIT
    (
        echo 0 >"$group/cgroup.procs"
        IN_NAMESPACES=yes exec timeout -s KILL 120 unshare -pfmnCui --kill-child "$0" "$@"
    )
    exit
fi

ip link set lo up
root=$shared/root
mkdir "$root"
mount -t tmpfs -o mode=755 tmpfs "$root"
cd "$root"
mkdir -p usr proc sys dev run tmp var/tmp var/lib etc/systemd/system shared old
chmod 1777 tmp var/tmp
for link in bin sbin lib lib64; do ln -s "usr/$link" "$link"; done
mount --bind -o ro /usr usr
for folder in usr/lib/systemd/system usr/lib/systemd/system-generators usr/local; do
    mount -t tmpfs -o mode=755 tmpfs "$folder"
done
mount --bind "$shared" shared
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs dev
for device in null zero full random urandom tty; do cp -a "/dev/$device" dev/; done
mkdir dev/pts dev/shm
ln -s pts/ptmx dev/ptmx
mount -t devpts -o newinstance devpts dev/pts

echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
echo 'root:x:0:' >etc/group
cp -a /etc/alternatives /etc/ld.so.cache etc/
cp /etc/os-release etc/
cp -r "$package/etc/lodeseek" etc/
cp -r "$package/usr/bin" usr/local/
cp "$package"/usr/lib/systemd/system/* "$shared/driver.service" usr/lib/systemd/system/
cp -r "$package/DEBIAN" .
for target in sysinit basic shutdown; do
    printf '[Unit]\nDefaultDependencies=no\n' >"usr/lib/systemd/system/$target.target"
done
# There is no journal.
mkdir etc/systemd/system/service.d
printf '[Service]\nStandardOutput=append:/shared/log\n' >etc/systemd/system/service.d/log.conf

pivot_root . old
umount --lazy /old
exec env -i container=other setpriv --bounding-set -sys_module,-sys_time,-sys_boot,-sys_rawio \
    /lib/systemd/systemd --system --unit=driver.service
