#!/usr/bin/env bash
# Builds the Debian package, installs it where there is no Python, and smoke-tests it as an ordinary user.
# It needs Debian or Ubuntu, uv, and root.
set -euo pipefail
cd "$(dirname "$0")/.."

python=(uv run --quiet --no-project python)
read -ra libraries < <(PYTHONPATH=app "${python[@]}" -c \
    'from handrail.ui.system_libraries import PACKAGES; print(*PACKAGES)')
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -y -qq --no-install-recommends \
    "${libraries[@]}" libwayland-egl1 libpython3-dev binutils icu-devtools debootstrap xvfb xauth >/dev/null

rm -f dist/handrail_*.deb
uv run --quiet packaging/build.py deb
bash packaging/linux/smoke-in-root.sh dist/handrail_*.deb
