# Builds the library for every platform, zips the addon, and drafts a release for a version tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  library:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the library asks for the oldest glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: windows-latest, target: aarch64-pc-windows-msvc }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: ubuntu-24.04, target: aarch64-linux-android }
          - { os: ubuntu-24.04, target: x86_64-linux-android }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable && rustup target add "$TARGET"
      - name: Link the C runtime in, so that players need not install it
        if: contains(matrix.target, 'windows')
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >>"$GITHUB_ENV"
      - name: Link with the NDK, for 16 KB pages
        if: contains(matrix.target, 'android')
        run: |
          prefix=CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$TARGET")
          tools=$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
          echo "${prefix}_LINKER=$tools/${TARGET}21-clang" >>"$GITHUB_ENV"
          echo "${prefix}_RUSTFLAGS=-C link-arg=-Wl,-z,max-page-size=16384" >>"$GITHUB_ENV"
      - run: cargo xtask build --target "$TARGET"
      - name: Add Intel Macs to the same library
        if: contains(matrix.target, 'darwin')
        run: |
          rustup target add x86_64-apple-darwin
          cargo xtask build --target x86_64-apple-darwin
          library=addons/gravity_controller/bin/macos-universal/libgravity_controller.dylib
          lipo -create -output "$library" target/*-apple-darwin/release/libgravity_controller.dylib
          codesign --force --sign - "$library"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: addons/gravity_controller/bin
          if-no-files-found: error

  package:
    needs: [test, library]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: addons/gravity_controller/bin
      - run: cargo xtask package --no-build
      - uses: actions/upload-artifact@v4
        with:
          name: addon
          path: dist/*.zip
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes "dist/gravity-controller-${GITHUB_REF_NAME#v}.zip"
