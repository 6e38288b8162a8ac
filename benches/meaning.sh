#!/usr/bin/env bash
# Runs meaning.py against a local server with real embedding models, which it installs.
# Usage: meaning.sh DATA SCRATCH [cranfield|tune|french ...]
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/tools.sh
source "$here/../scripts/tools.sh"
python_tools numpy safetensors "tokenizers==0.22.*" huggingface_hub

port=${PORT:-18730}
python "$here/../scripts/embedding_server.py" "$port" &
trap 'kill $!' EXIT
OPENAI_BASE_URL=http://127.0.0.1:$port python "$here/meaning.py" "$@"
