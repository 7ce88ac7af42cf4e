name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-latest
    strategy:
      fail-fast: false
      matrix:
        flavour: [cpu, gpu]
    env:
      FLAVOUR: ${{ matrix.flavour }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Freeze the app
        run: python -m installer.build $env:FLAVOUR
      - name: Make the installer
        run: |
          choco install innosetup --no-progress --yes
          $version = python -c "import dermdesk; print(dermdesk.__version__)"
          & "${env:ProgramFiles(x86)}\Inno Setup 6\ISCC.exe" "/DFlavour=$env:FLAVOUR" "/DVersion=$version" installer\windows.iss
      - name: Install it
        run: |
          $setup = (Get-Item dist\*-setup.exe).FullName
          $done = Start-Process $setup -Wait -PassThru -ArgumentList "/VERYSILENT", "/SUPPRESSMSGBOXES", "/CURRENTUSER", "/DIR=$env:RUNNER_TEMP\DermDesk"
          exit $done.ExitCode
      - name: Run a lesion, a registry and the window through the installed app
        run: build\environment\Scripts\python -m installer.smoke_test "$env:RUNNER_TEMP\DermDesk\dermdesk.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: dermdesk-windows-${{ matrix.flavour }}
          path: dist/*-setup*

  linux:
    # The app runs wherever the C library is at least as new as the build machine's.
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        flavour: [cpu, gpu]
    env:
      FLAVOUR: ${{ matrix.flavour }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Freeze the app
        run: python -m installer.build "$FLAVOUR"
      - name: Run a lesion, a registry and the window through it
        run: build/environment/bin/python -m installer.smoke_test "dist/dermdesk-$FLAVOUR/dermdesk"
      - name: Pack it
        run: tar -C dist -czf "dermdesk-linux-$FLAVOUR.tar.gz" "dermdesk-$FLAVOUR"
      - uses: actions/upload-artifact@v4
        with:
          name: dermdesk-linux-${{ matrix.flavour }}
          path: "*.tar.gz"
