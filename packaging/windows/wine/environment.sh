# Windows programs on Debian, under Wine. Source this from bash, with `set -euo pipefail`.
#
#   wine_setup [FOLDER]   Installs what is needed, once, in FOLDER (build/wine), and uses its prefix
#                         `default`. Sets WINE_PYTHON, a Windows Python with nothing but pip.
#   wine_use_prefix NAME  Switches to another prefix, which is made if it is missing.
#   wine_new_prefix NAME  The same, but deletes the prefix first.
#   wine_run PROGRAM ...  Runs a Windows program, and returns its exit status.
#   wine_path PATH        Prints a path as Windows programs write it.
#   wine_stop             Ends the programs of the prefix in use.
#
# The stand-ins for what Wine lacks go only into a prefix's system32, never beside a program.

WINE_SOURCES=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
WINE_PYTHON_VERSION=3.11
WINE_ICU_VERSION=78

wine_setup() {
  WINE_FOLDER=$(realpath -m "${1:-$WINE_SOURCES/../../../build/wine}")
  WINE_PYTHON=$WINE_FOLDER/python/python.exe
  export WINEARCH=win64 WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
  # No prompts to install Mono or Gecko, no entries in this desktop's menu, no crash dialog.
  export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase,mscms=n,b"
  wine_install_packages "$WINE_SOURCES/packages.txt"
  _wine_once python "$WINE_PYTHON_VERSION" _wine_make_python
  _wine_once stand-ins "$WINE_ICU_VERSION $(cat "$WINE_SOURCES"/*.c | cksum)" _wine_make_stand_ins
  wine_use_prefix default
}

# Installs the Debian packages that a file lists, unless all are there.
wine_install_packages() {
  local packages installed as_root=()
  mapfile -t packages <"$1"
  installed=$(dpkg-query -W -f='${Status}\n' "${packages[@]}" 2>/dev/null | grep -c 'ok installed' || true)
  [ "$installed" -lt "${#packages[@]}" ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}

wine_use_prefix() {
  export WINEPREFIX=$WINE_FOLDER/prefixes/${1:?a prefix needs a name}
  _wine_once "prefixes/$1" "$(cat "$WINE_FOLDER/stand-ins/.inputs")" _wine_make_prefix
}

wine_new_prefix() {
  export WINEPREFIX=$WINE_FOLDER/prefixes/${1:?a prefix needs a name}
  wine_stop
  rm -rf "$WINEPREFIX"
  wine_use_prefix "$1"
}

# Under Wine 8, Python cannot start with a plain file as a standard stream, so each is a pipe.
wine_run() {
  { wine "$@" </dev/null 2>&1 >&3 3>&- | cat >&2; } 3>&1 | cat
}

wine_path() {
  local path
  path=$(realpath -ms "$1")
  printf 'Z:%s\n' "${path//\//\\}"
}

wine_stop() {
  [ -d "$WINEPREFIX" ] || return 0
  wineserver --kill 2>/dev/null || true # It fails if nothing runs.
  wineserver --wait
}

# Has function $3 fill the folder $1, unless an earlier run finished that with the same inputs, $2.
_wine_once() {
  local folder=$WINE_FOLDER/$1
  [ "$(cat "$folder/.inputs" 2>/dev/null)" != "$2" ] || return 0
  echo "==> Making $folder" >&2
  rm -rf "$folder"
  mkdir -p "$(dirname "$folder")"
  "$3" "$folder"
  echo "$2" >"$folder/.inputs"
}

_wine_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install Python for Windows." >&2
    return 1
  fi
  micromamba create --quiet --yes --always-copy --platform win-64 --override-channels \
    --channel conda-forge --prefix "$@" >/dev/null
}

_wine_make_python() {
  _wine_conda "$1" "python=$WINE_PYTHON_VERSION" pip
  # On Linux, micromamba puts pure Python packages where a Linux Python would look for them.
  cp -a "$1/lib/python$WINE_PYTHON_VERSION/site-packages/." "$1/Lib/site-packages/"
  rm -r "${1:?}/lib" "${1:?}/bin"
  # As in python.org's layout, so that Python needs nothing on PATH.
  cp "$1"/Library/bin/{ffi-*,libbz2,libcrypto-*,libexpat,liblzma,libssl-*,sqlite3}.dll "$1/DLLs/"
}

_wine_make_stand_ins() {
  local compile=(x86_64-w64-mingw32-gcc-posix -shared -s -O2) icu=$1/icu/Library/bin
  mkdir "$1"
  "${compile[@]}" -o "$1/bcryptprimitives.dll" "$WINE_SOURCES/bcryptprimitives.c" -ladvapi32
  "${compile[@]}" -o "$1/mscms.dll" "$WINE_SOURCES/mscms.c"

  # Qt uses Windows' own ICU, whose names lack the version that an ordinary build appends.
  _wine_conda "$1/icu" --no-deps "icu=$WINE_ICU_VERSION"
  cp "$icu"/icu{uc,dt}"$WINE_ICU_VERSION".dll "$1/"
  {
    echo EXPORTS
    x86_64-w64-mingw32-objdump -p "$icu/icuuc$WINE_ICU_VERSION.dll" |
      sed -nE "s/^\s+\[ *[0-9]+\].* ((ucnv|UCNV)_\w+)_($WINE_ICU_VERSION)$/\1 = icuuc\3.\1_\3/p"
  } >"$1/icuuc.def"
  "${compile[@]}" -o "$1/icuuc.dll" "$1/icuuc.def"
  rm -r "$1/icu" "$1/icuuc.def"

  # Microsoft's C runtime is part of Windows. Wine 8's own lacks functions that numpy calls.
  cp "$WINE_FOLDER/python/ucrtbase.dll" "$1/"
}

_wine_make_prefix() {
  wine wineboot --init >/dev/null 2>&1
  wine winecfg -v win10 >/dev/null 2>&1
  wine_stop
  cp --remove-destination "$WINE_FOLDER"/stand-ins/*.dll "$1/drive_c/windows/system32/"
}
