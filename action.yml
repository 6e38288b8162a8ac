name: wikic
description: Bring the repository's wiki up to date and propose that as a pull request, or annotate what a pull request made stale
inputs:
  working-directory:
    description: The wiki's root
    default: .
  since:
    description: A git revision. Only annotate what the changes since then made stale, and write nothing
    default: ""
  model:
    description: The model that writes pages. With none, only compiled facts are updated
    default: ""
  max-total-tokens:
    description: The most tokens that one run may use
    default: "200000"
  branch:
    description: The branch of the pull request. Give each working directory its own
    default: wikic/update
  pages:
    description: With "true", only publish the wiki to GitHub Pages. The job needs the permissions "pages" and "id-token"
    default: "false"
  pages-source:
    description: With "true", the site holds the repository's files too
    default: "false"
  pages-documents:
    description: With "true", the site holds the text of the documents too
    default: "false"
  repository:
    description: The OWNER/NAME that has wikic's releases. By default, this action's own
    default: ""
  release:
    description: The tag of the release to download. By default, this action's own. With anything else, this action's source is built
    default: ""
  token:
    description: A token that may push that branch and open pull requests
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: download
      shell: bash
      run: |
        bash "$GITHUB_ACTION_PATH/scripts/get-wikic.sh" download
        echo "$RUNNER_TEMP/wikic/bin" >>"$GITHUB_PATH"
      env:
        WIKIC_REPOSITORY: ${{ inputs.repository || github.action_repository }}
        WIKIC_RELEASE: ${{ inputs.release || github.action_ref }}
    - id: cache
      if: steps.download.outputs.source != ''
      uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/wikic
        key: wikic-${{ runner.os }}-${{ runner.arch }}-${{ steps.download.outputs.source }}
    - if: steps.download.outputs.source != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/get-wikic.sh" build
    - if: inputs.since != '' && inputs.pages != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: wikic --root . lint --since="$WIKIC_SINCE" --format github
      env:
        WIKIC_SINCE: ${{ inputs.since }}
    - if: inputs.since == '' && inputs.pages != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/update-wiki.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        WIKIC_MODEL: ${{ inputs.model || env.WIKIC_MODEL }}
        WIKIC_MAX_TOTAL_TOKENS: ${{ inputs.max-total-tokens }}
        WIKIC_BRANCH: ${{ inputs.branch }}
    - if: inputs.pages == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: wikic --root . export "$RUNNER_TEMP/wikic-site" ${WITH_SOURCE:+--source} ${WITH_DOCUMENTS:+--documents}
      env:
        WITH_SOURCE: ${{ inputs.pages-source == 'true' && 'yes' || '' }}
        WITH_DOCUMENTS: ${{ inputs.pages-documents == 'true' && 'yes' || '' }}
    - if: inputs.pages == 'true'
      uses: actions/upload-pages-artifact@v5
      with:
        path: ${{ runner.temp }}/wikic-site
    - if: inputs.pages == 'true'
      uses: actions/deploy-pages@v5
