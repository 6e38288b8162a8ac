#!/usr/bin/env bash
# The GitHub Action: puts wikic in $RUNNER_TEMP/wikic/bin.
#   download  takes it from the release WIKIC_RELEASE of WIKIC_REPOSITORY; if there is none, names a key to cache a build by
#   build     builds the Action's own source
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
root=$RUNNER_TEMP/wikic
mkdir -p "$root/bin"

target() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

fetch() {
  curl --fail --silent --show-error --location --retry 3 --remote-name \
    "$GITHUB_SERVER_URL/$WIKIC_REPOSITORY/releases/download/$WIKIC_RELEASE/$1"
}

download() {
  local archive checker=(shasum -a 256)
  archive=wikic-$(target).tar.xz
  cd "$(mktemp -d "$RUNNER_TEMP/wikic-download.XXXXXX")"
  if [[ $WIKIC_RELEASE != v[0-9]* ]] || ! fetch "$archive" || ! fetch "$archive.sha256"; then
    echo "There is no release to download for this runner, so wikic is built from source."
    echo "source=$(cd "$source" && find Cargo.* src -type f | sort | xargs cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    return
  fi
  [ "$RUNNER_OS" = macOS ] || checker=(sha256sum)
  if ! "${checker[@]}" --check "$archive.sha256"; then
    echo "$archive does not match its checksum: run the job again, or pin another release." >&2
    exit 1
  fi
  tar -xJf "$archive"
  mv wikic "$root/bin"
}

# From a copy, since inside the user's checkout Cargo would find their workspace, toolchain and settings.
build() {
  cd "$(mktemp -d "$RUNNER_TEMP/wikic-source.XXXXXX")"
  cp -R "$source"/{Cargo.toml,Cargo.lock,README.md,src} .
  cargo install --locked --path . --root "$root"
}

case ${1:-} in
  download) download ;;
  build) build ;;
  *) echo "Say download or build." >&2 && exit 2 ;;
esac
