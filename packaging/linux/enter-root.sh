#!/usr/bin/env bash
# enter-root.sh ROOT USER COMMAND...
# Unlike chroot, pivot_root leaves a process free to make the user namespaces that Chromium's sandbox needs.
set -euo pipefail

# shellcheck disable=SC2016
exec unshare --mount bash -euc '
    root=$1 user=$2 && shift 2
    mount --bind "$root" "$root"
    mount --rbind /dev "$root/dev"
    mount --rbind /sys "$root/sys"
    mount -t proc proc "$root/proc"
    cd "$root"
    pivot_root . mnt
    export PATH=/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 HOME=/home/$user USER=$user LOGNAME=$user
    unset TMPDIR XDG_RUNTIME_DIR
    umount --lazy /mnt
    exec setpriv --reuid="$user" --regid="$user" --clear-groups "$@"
' bash "$@"
