# shellcheck shell=bash
# What the other scripts share: installing what is missing, and building. Source it.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

has_new_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'
}

# Installs the packages of tests/end_to_end/tools, and puts them on the PATH. They need a newer Node
# than Debian 12 has. If there is none to be had, it installs nothing.
install_node_tools() {
  export PATH=$tools/node_modules/.bin:$tools/node/bin:$PATH
  mkdir -p "$tools"
  if ! has_new_node && has_conda; then
    make_environment tests/end_to_end/tools/node.yml "$tools/node"
    hash -r
  fi
  if has_new_node && ! cmp -s tests/end_to_end/tools/package-lock.json "$tools/installed.json"; then
    cp tests/end_to_end/tools/package{,-lock}.json "$tools"
    npm ci --prefix "$tools" --ignore-scripts --no-audit --no-fund --loglevel=error
    cp "$tools/package-lock.json" "$tools/installed.json"
  fi
}

# build PRESET [CMAKE OPTION]...
build() {
  if ! command -v cmake >/dev/null; then
    echo "CMake is missing. docs/install.md lists what a build needs." >&2
    exit 1
  fi
  # Lets checkouts in different places share compiled objects.
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  # Elsewhere the compiler may be newer than any that we have seen the warnings of.
  local options=()
  [[ $TCONV_PACKAGES == debian ]] || options=(-DTCONV_WARNINGS_AS_ERRORS=OFF)
  # CMake would keep the compiler and the libraries that it found for other packages.
  local made_with=$tools/$1.packages
  [[ $(cat "$made_with" 2>/dev/null) == "$TCONV_PACKAGES" ]] || options+=(--fresh)
  cmake --preset "$@" "${options[@]}" --log-level=WARNING
  mkdir -p "$tools"
  echo "$TCONV_PACKAGES" >"$made_with"
  cmake --build --preset "$1" --parallel "$(nproc)"
}
