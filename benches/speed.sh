#!/usr/bin/env bash
# Installs the peers, and measures wikic beside them. Usage: speed.sh DJANGO_SOURCE SCRATCH [ROUNDS]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# qmd needs an older TypeScript than the checks do.
WIKIC_TOOLS=$2/tools source "$here/../scripts/tools.sh"
node_tools node@22; node_tools @colbymchenry/codegraph @tobilu/qmd
python_tools graphifyy
exec python "$here/speed.py" "$@"
