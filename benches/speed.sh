#!/usr/bin/env bash
# Installs the peers, and measures wikic beside them. Usage: speed.sh DJANGO_SOURCE SCRATCH [ROUNDS]
# With LARGE_TREE set, it goes on to scale.py.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# qmd needs an older TypeScript than the checks do.
WIKIC_TOOLS=$2/tools source "$here/../scripts/tools.sh"
node_tools node@22; node_tools @colbymchenry/codegraph @tobilu/qmd
python_tools graphifyy
python "$here/speed.py" "$@"
[ -z "${LARGE_TREE:-}" ] || python "$here/scale.py" "$2/scale" "$1" "$LARGE_TREE"
