# Installs the programs that checks and benchmarks need, in a folder of their own, and puts them on PATH.
# shellcheck shell=bash
TOOLS=${WIKIC_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/wikic-tools}
mkdir -p "$TOOLS"
export PATH="$TOOLS/python/bin:$TOOLS/node/node_modules/.bin:$TOOLS/conda/bin:$PATH"

python_tools() {
  [ -d "$TOOLS/python" ] || python3 -m venv "$TOOLS/python"
  "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

node_tools() {
  npm install --silent --prefix "$TOOLS/node" "$@"
}

conda_tools() {
  local verb=create
  [ ! -d "$TOOLS/conda" ] || verb=install
  micromamba "$verb" --quiet --yes --prefix "$TOOLS/conda" --channel conda-forge "$@"
}

# Debian's Chromium, unless a Chromium or a Chrome is there already.
browser() {
  if ! command -v chromium >/dev/null && ! command -v google-chrome >/dev/null; then
    local root=
    [ "$(id -u)" -eq 0 ] || root=sudo
    $root apt-get update -qq
    DEBIAN_FRONTEND=noninteractive $root apt-get install -y -qq --no-install-recommends chromium fonts-liberation >/dev/null
  fi
}
