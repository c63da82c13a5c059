name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu, since a Linux build needs a C library as new as its builder's.
          - { os: ubuntu-22.04, python: .venv/bin/python }
          - { os: windows-latest, python: .venv/Scripts/python }
          - { os: macos-latest, python: .venv/bin/python }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: sudo -E "$(command -v python)" -B -c "import tasks; tasks.install_qt_libraries()"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build
        run: python tasks.py build
      - name: Self-test the build
        run: ${{ matrix.python }} -m build_spec.check
      - uses: actions/upload-artifact@v4
        with:
          name: siftcast-${{ runner.os }}
          path: |
            dist/*.tar.xz
            dist/*-setup.exe
            dist/*.zip
            dist/*.sha256
          compression-level: 0
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: screenshots-${{ runner.os }}
          path: build/screenshots
