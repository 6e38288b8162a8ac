# Annotates what each pull request makes stale, and keeps the wiki current by pull request.
# Set the repository variable WIKIC_REPOSITORY to the OWNER/NAME of wikic's source, and allow Actions to create
# pull requests. To have pages written too, set the variable WIKIC_MODEL and the secret of its provider.
# WIKIC_REF is the release that is downloaded; a commit in its place is built from source.
name: wikic

on:
  pull_request:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  WIKIC_REF: ${{ vars.WIKIC_REF || 'v{version}' }}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.WIKIC_REPOSITORY }}
          ref: ${{ env.WIKIC_REF }}
          path: .wikic-action
          persist-credentials: false
      - uses: ./.wikic-action
        with:
          repository: ${{ vars.WIKIC_REPOSITORY }}
          release: ${{ env.WIKIC_REF }}
          since: origin/${{ github.base_ref }}

  update:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    concurrency: wikic
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.WIKIC_REPOSITORY }}
          ref: ${{ env.WIKIC_REF }}
          path: .wikic-action
          persist-credentials: false
      - uses: ./.wikic-action
        with:
          repository: ${{ vars.WIKIC_REPOSITORY }}
          release: ${{ env.WIKIC_REF }}
          working-directory: .
          model: ${{ vars.WIKIC_MODEL }}
        env:
          WIKIC_PROVIDER: ${{ vars.WIKIC_PROVIDER }}
          WIKIC_MAX_OUTPUT_TOKENS: ${{ vars.WIKIC_MAX_OUTPUT_TOKENS }}
          CLOUDFLARE_ACCOUNT_ID: ${{ vars.CLOUDFLARE_ACCOUNT_ID }}
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
