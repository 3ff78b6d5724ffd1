# Builds each system's bundle, installs it as a user would, and runs the smoke test on that.
name: Bundles

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", ".github/workflows/bundles.yml"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: bundles-${{ github.ref }}
  cancel-in-progress: true

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs the glibc that it was built with, or a later one.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 150
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Keep the compiled llama.cpp
        uses: actions/cache@v4
        with:
          path: build/llama-libraries
          key: llama-${{ matrix.os }}-${{ hashFiles('packaging/bundling/llama.py', 'packaging/llama-prefetch.cmake', 'packaging/windows/mingw.*', 'packaging/constraints.txt') }}

      - name: Install system packages
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          cat packaging/debian-packages.txt packaging/linux/build-packages.txt |
            xargs sudo apt-get install -y -qq xvfb fonts-dejavu-core desktop-file-utils

      # The Windows image has MinGW-w64's GCC and NSIS, which windows/check-under-wine uses too.
      - name: Install Ninja
        if: runner.os != 'Linux'
        run: pipx install ninja

      - name: Build
        run: python packaging/build.py

      - name: Try the .deb and the archive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y -qq ./dist/deskhand_*.deb
          desktop-file-validate /usr/share/applications/app.deskhand.Deskhand.desktop
          xvfb-run -a python packaging/smoke.py /usr/bin/deskhand
          sudo apt-get remove -y -qq deskhand
          tar -xf dist/deskhand-*.tar.xz -C "$RUNNER_TEMP"
          xvfb-run -a python packaging/smoke.py "$RUNNER_TEMP"/deskhand-*/deskhand

      - name: Try the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Deskhand"
          $setup = Start-Process (Get-Item dist\*-setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          python packaging\smoke.py "$folder\deskhand.exe"
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          & "$folder\deskhand.exe" call set_timer "length=5 hours"
          if (-not (Get-ScheduledTask | Where-Object TaskName -like 'deskhand*')) { throw "No timer was set." }
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path $folder) { throw "Uninstalling left the program." }
          if (Get-ScheduledTask | Where-Object TaskName -like 'deskhand*') { throw "Uninstalling left the timer." }

      - name: Run the tests
        if: runner.os == 'Windows'
        run: |
          python -m venv .venv
          .venv/Scripts/python -m pip install -q -c packaging/constraints.txt build/llama-binding/*.whl -e ".[dev]"
          mkdir -p .venv/Lib/site-packages/llama_cpp/lib
          cp build/llama-libraries/*.dll .venv/Lib/site-packages/llama_cpp/lib/
          .venv/Scripts/python -m pytest -q -m "not servers and not real_model"

      - name: Try the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          ditto "$RUNNER_TEMP/image/Deskhand.app" "$RUNNER_TEMP/Deskhand.app"
          hdiutil detach "$RUNNER_TEMP/image"
          codesign --verify --deep --strict "$RUNNER_TEMP/Deskhand.app"
          python packaging/smoke.py "$RUNNER_TEMP/Deskhand.app/Contents/MacOS/deskhand"

      - uses: actions/upload-artifact@v4
        with:
          name: deskhand-${{ runner.os }}
          path: dist/
          compression-level: 0
          if-no-files-found: error

      - name: Keep the smoke test's pictures and log
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: smoke-${{ runner.os }}
          path: |
            build/smoke/*.png
            build/smoke/home/deskhand.log
          if-no-files-found: ignore
