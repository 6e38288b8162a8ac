#!/usr/bin/env bash
# The GitHub Action: brings the wiki of the working directory up to date, and proposes that as a pull request.
# It starts from the commit that is checked out, and pushes only its own branch.
set -euo pipefail

branch=${WIKIC_BRANCH:-wikic/update}
base=$(git symbolic-ref --short HEAD)
if [ "$branch" = "$base" ]; then
  echo "The branch for the pull request must not be $base: set another." >&2
  exit 2
fi
export GIT_AUTHOR_NAME=wikic GIT_AUTHOR_EMAIL=wikic@users.noreply.github.com
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
report=$(mktemp)
trap 'rm -f "$report"' EXIT
status=0

# Output is indented, so that in the pull request it is a block of code, whatever it holds.
step() {
  local title=$1 output code=0
  shift
  output=$(wikic --root . "$@" 2>&1) || code=$?
  printf '### %s\n\n%s\n\n' "$title" "$(printf '%s\n' "$output" | tr '\r' '\n' | sed 's/^/    /')" >>"$report"
  return "$code"
}

# With the Action's token, in place of any that the checkout left. In the environment, no list of processes shows it.
git_with_token() (
  if [ -n "${GH_TOKEN:-}" ] && [ -n "${GITHUB_SERVER_URL:-}" ]; then
    header=http.$GITHUB_SERVER_URL/.extraheader
    credentials=$(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')
    export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0=
    export GIT_CONFIG_KEY_1=$header GIT_CONFIG_VALUE_1="Authorization: Basic $credentials"
  fi
  git "$@"
)

# Pages that wait in the open pull request are taken over, so that they are not paid for again.
open=$(gh pr list --head "$branch" --state open --json number --jq '.[0].number // empty')
waiting=
if [ -n "$open" ] && git_with_token fetch --quiet origin "$branch"; then
  waiting=$(git rev-parse 'FETCH_HEAD^{tree}')
  git merge --quiet --squash -X ours FETCH_HEAD || git reset --quiet --hard
fi
git checkout --quiet -B "$branch"

step "Why: statements whose evidence changed" lint --rule stale-citation --budget 1500 || true
step "Compiled facts" ingest sync || [ $? -eq 1 ] || { cat "$report" >&2; exit 2; }
if [ -n "${WIKIC_MODEL:-}${OPENWIKI_MODEL_ID:-}" ]; then
  step "Written by the model" ingest generate --max-total-tokens "${WIKIC_MAX_TOTAL_TOKENS:-200000}" || status=$?
fi
step "Still to do" lint --budget 1500 || true

git add --all -- . ':(exclude).wikic-action'
if git diff --cached --quiet; then
  echo "The wiki is up to date."
elif [ "$(git write-tree)" = "$waiting" ]; then
  echo "The open pull request is up to date."
else
  printf '### What changed\n\n%s\n' "$(git diff --cached --stat=120 --stat-count=100 | sed 's/^/    /')" >>"$report"
  git commit --quiet -m "Update the wiki"
  git_with_token push --quiet --force origin "HEAD:refs/heads/$branch"
  if [ -n "$open" ]; then
    gh pr edit "$open" --body-file - <"$report"
  else
    gh pr create --base "$base" --head "$branch" --title "Update the wiki" --body-file - <"$report"
  fi
fi
# The runner reads commands from lines that start with `::`, even after spaces.
[ "$status" -eq 0 ] || sed 's/^/| /; s/##\[/# #[/g' "$report" >&2
exit "$status"
