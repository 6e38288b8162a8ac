- id: wikic-lint
  name: wikic lint
  description: Fail on stale statements and broken links in the wiki
  entry: wikic lint
  language: rust
  pass_filenames: false
  always_run: true
