#!/usr/bin/env bash
# Checks wikic against real programs, which it installs. WIKIC names the binary; the default is the one on PATH.
#   sdk ROOT...        the official Python SDK calls all five tools, before and after a wiki is saved
#   inspector ROOT...  the MCP Inspector lists and calls tools, under both handshakes
#   agents ROOT...     Claude Code, Codex and Gemini CLI call a tool, against a scripted model (Linux)
#   skill ROOT...      Claude Code lists the skill write-wiki, from install and from the plugin, and gets its first task (Linux)
#   team               both official SDKs and those three clients read and write over HTTP (Linux)
#   proxy [FOLDER]     a real browser uses a shared server through Caddy, and leaves screenshots (needs micromamba)
#   worktree           Claude Code enters a git worktree, and its reads and writes go there (Linux)
#   hooks [CLIENT...]  each hook's text, and the server's variables, get through those clients and the plugin (Linux)
#   viewer [FOLDER]    a real browser drives the viewer and an exported site, and leaves a screenshot in FOLDER
#   llama MODEL.gguf   generate, ask and the judge run against llama.cpp (needs micromamba)
#   packages DIR ROOT  what pack.py left in DIR installs in an empty home, and serves Claude Code (Linux)
#   cargo ROOT [FLAG...]  so does `cargo install`, with those flags, of the packed crate and of this repository's git URL
#   action             the Action's steps run against a bare remote and a mock of GitHub (Linux)
#   workflows          actionlint reads the Action and the workflows (needs micromamba)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
source "$here/tools.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/home" "$scratch/bin"
if [[ ${1:-} != packages && ${1:-} != cargo ]]; then
  WIKIC=$(command -v "${WIKIC:-wikic}")
  ln -s "$(realpath "$WIKIC")" "$scratch/bin/wikic"
fi

# Nothing of this machine's environment reaches a client.
isolated() {
  env -i HOME="$scratch/home" PATH="$scratch/bin:$PATH" "$@"
}

for_each_copy() {
  local check=$1 root
  shift
  for root in "$@"; do
    rm -rf "$scratch/project"
    cp -R "$root" "$scratch/project"
    rm -rf "$scratch/project/wiki"
    echo "$root"
    (cd "$scratch/project" && "$check")
  done
}

sdk() {
  isolated python "$here/check_sdk.py"
}

inspector() {
  local era
  for era in legacy modern; do
    local call=(isolated mcp-inspector --cli wikic serve --protocol-era "$era")
    "${call[@]}" --method tools/list --strict | grep -c '"read_page"'
    "${call[@]}" --method tools/call --tool-name read_index | grep -c 'Next: query'
    "${call[@]}" --method tools/call --tool-name ingest | grep -c 'is up to date'
  done
}

agents() {
  isolated unshare --map-root-user --net python "$here/check_agents.py"
}

skill() {
  isolated unshare --map-root-user --net python3 "$here/check_skill.py" "$here/../plugin"
}

# These and the system's own programs are all that is on PATH: no Rust, and no other wikic.
link_installers() {
  python_tools uv
  node_tools node@22; node_tools @anthropic-ai/claude-code
  for program in node npm npx uv uvx claude; do ln -s "$(command -v "$program")" "$scratch/bin"; done
  ln -s "$(python -c 'import os, sys; print(os.path.realpath(sys.executable))')" "$scratch/bin/python3"
}

install_in_empty_home() {
  local packages=$1 way=$2 root=$3
  rm -rf "${scratch:?}/home" "$scratch/project"
  mkdir "$scratch/home"
  cp -R "$root" "$scratch/project"
  (cd "$scratch/project" && isolated PATH="$scratch/home/.local/bin:$scratch/bin:/usr/bin:/bin" \
    unshare --map-root-user --net python3 "$here/check_packages.py" "$packages" "$way")
}

what=${1:?name a check: see the top of this script}
shift
case $what in
  sdk) python_tools mcp; for_each_copy sdk "$@" ;;
  inspector) node_tools node@22; node_tools @modelcontextprotocol/inspector@latest; for_each_copy inspector "$@" ;;
  agents)
    node_tools node@22; node_tools @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    isolated claude plugin validate "$here/../plugin"
    for_each_copy agents "$@"
    ;;
  skill) node_tools node@22; node_tools @anthropic-ai/claude-code; for_each_copy skill "$@" ;;
  team)
    python_tools mcp
    node_tools node@22; node_tools @anthropic-ai/claude-code @openai/codex @google/gemini-cli @modelcontextprotocol/sdk
    cp -R "$here/../examples/agent" "$scratch/project"
    cd "$scratch/project"
    isolated unshare --map-root-user --net python "$here/check_team.py" "$TOOLS/node/node_modules"
    ;;
  proxy)
    python_tools playwright; browser; conda_tools caddy
    cp -R "$here/../examples/agent" "$scratch/project"
    cd "$scratch/project"
    isolated python "$here/check_team_browser.py" "${1:-$scratch}"
    ;;
  worktree)
    node_tools node@22; node_tools @anthropic-ai/claude-code
    mkdir "$scratch/project"
    (cd "$scratch/project" && isolated unshare --map-root-user --net python3 "$here/check_worktree.py")
    ;;
  hooks)
    node_tools node@22; node_tools @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    mkdir "$scratch/project"
    cd "$scratch/project"
    isolated unshare --map-root-user --net python "$here/check_hooks.py" "$@"
    ;;
  viewer)
    python_tools playwright
    browser
    cp -R "$here/../examples/agent" "$scratch/project"
    isolated python "$here/check_viewer.py" "$scratch/project" "${1:-$scratch}" "${@:2}"
    ;;
  llama)
    conda_tools llama.cpp
    cp -R "$here/../examples/agent" "$scratch/project"
    rm -r "$scratch/project/wiki"
    isolated python "$here/check_llama.py" "$scratch/project" "$1"
    ;;
  packages)
    link_installers
    for way in npm npx pip uv uvx archive; do install_in_empty_home "$(realpath "$1")" "$way" "$2"; done
    ;;
  cargo)
    link_installers
    cargo package --locked --no-verify --manifest-path "$here/../Cargo.toml" --target-dir "$scratch"
    tar -xf "$scratch"/package/wikic-*.crate -C "$scratch"
    cargo install --locked --root "$scratch/crate" --path "$scratch"/wikic-* "${@:2}"
    install_in_empty_home "$scratch/crate" cargo "$1"
    cargo install --locked --root "$scratch/git" --git "file://$(realpath "$here/..")" wikic "${@:2}"
    install_in_empty_home "$scratch/git" cargo "$1"
    ;;
  action)
    python_tools pyyaml
    (cd "$scratch" && isolated RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" python "$here/check_action.py")
    ;;
  workflows)
    conda_tools actionlint
    git init --quiet "$scratch/project"
    mkdir "$scratch/project/.wikic-action"
    cp "$here/../action.yml" "$scratch/project/.wikic-action"
    cp -R "$here/../.github" "$scratch/project"
    (cd "$scratch/project" && isolated wikic init --workflow >/dev/null && actionlint -verbose)
    ;;
  *) echo "There is no check $what." >&2 && exit 2 ;;
esac
