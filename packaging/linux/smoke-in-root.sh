#!/usr/bin/env bash
# Installs the package given into a minimal root of this machine's own release, and smoke-tests it there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
debootstrap --variant=minbase "$release" "$root" "$mirror" >/dev/null
cp /etc/hosts "$root/etc/"
apt-config dump Acquire >"$root/etc/apt/apt.conf.d/host"

enter=(bash "$here/enter-root.sh" "$root")
cp "$1" "$root/tmp/handrail.deb"
"${enter[@]}" root apt-get update -qq
"${enter[@]}" root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends /tmp/handrail.deb >/dev/null
"${enter[@]}" root useradd --create-home reviewer
if compgen -G "$root/usr/bin/python*"; then
    echo "The root holds a Python, so it proves nothing." >&2
    exit 1
fi

sandbox=(--sandbox)
if ! "${enter[@]}" reviewer unshare --map-root-user --net true; then
    echo "This kernel gives ordinary users no namespaces, so Chromium's sandbox is off for this test."
    sandbox=()
    export QTWEBENGINE_DISABLE_SANDBOX=1
fi
# The display's cookie must be where the reviewer can read it.
# shellcheck disable=SC2016
xvfb-run --auto-servernum --auth-file="$root/tmp/xauthority" --server-args="-screen 0 1440x900x24" \
    sh -c 'chmod 644 "$XAUTHORITY" && exec "$@"' sh \
    uv run --quiet --no-project "$here/../smoke.py" "${sandbox[@]}" -- \
    "${enter[@]}" reviewer env XAUTHORITY=/tmp/xauthority handrail

"${enter[@]}" root dpkg --purge handrail >/dev/null
test ! -e "$root/opt/handrail"
