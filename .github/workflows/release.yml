name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  UV_PYTHON: "3.12"

jobs:
  deb:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The package needs the C library that it was built with, so it is built on the oldest supported system.
    container:
      image: debian:12
      options: --privileged # the smoke test mounts a root of its own
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - run: bash packaging/ci.sh
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: dist/
          if-no-files-found: error

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - name: Install NSIS
        run: |
          choco install nsis --yes --no-progress
          "${env:ProgramFiles(x86)}\NSIS" >> $env:GITHUB_PATH
      - name: Build
        env:
          SIGN: ${{ secrets.WINDOWS_SIGN_COMMAND }}
        run: uv run packaging/build.py windows "--sign=$env:SIGN"
      - run: packaging/windows/smoke.ps1
      - name: Test what only Windows can
        run: uv run --all-extras pytest tests/packaging/test_proxy_scripts.py
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist/
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - run: uv run packaging/build.py macos
      - name: Install and smoke-test
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          ditto "$RUNNER_TEMP/image/Handrail.app" /Applications/Handrail.app
          uv run --no-project packaging/smoke.py /Applications/Handrail.app/Contents/MacOS/handrail
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [deb, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: test -e "Handrail-${GITHUB_REF_NAME#v}-setup.exe"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./* "$RUNNER_TEMP/SHA256SUMS"
