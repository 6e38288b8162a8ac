name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64, extension: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked
      - run: tar -czf wikic-${{ matrix.name }}.tar.gz LICENSE-APACHE LICENSE-MIT -C target/release wikic${{ matrix.extension }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: wikic-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes wikic-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
