# shellcheck shell=bash
# What the other scripts share: installing what is missing, and building. Source it.
# shellcheck disable=SC2034  # The lists of packages are for those scripts.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

BUILD_PACKAGES=(
  g++ cmake ninja-build ccache lld pkg-config llvm-19-dev
  libboost-program-options1.81-dev libprotobuf-dev protobuf-compiler libfmt-dev libzstd-dev
  libdeflate-dev libisal-dev zlib1g-dev liblzma-dev libdebuginfod-dev libsimdjson-dev libre2-dev
)
TEST_PACKAGES=(
  libgtest-dev libgmock-dev libbenchmark-dev python3 binutils clang-19 lld-19 llvm-19 mold dwz
  debuginfod libc6-dbg golang-go xz-utils zstd chromium linux-perf gcc-arm-none-eabi qemu-system-arm
  libnewlib-arm-none-eabi gcc-riscv64-unknown-elf qemu-system-misc gdb-multiarch xxd bsdextrautils
  groff-base zsh libdevel-nytprof-perl qemu-user firefox-esr
)

# For the Python package and tconv-fleet.
PYTHON_PACKAGES=(python3-dev pybind11-dev python3-numpy python3-pandas python3-distributed python3-fsspec)
TEST_PACKAGES+=("${PYTHON_PACKAGES[@]}")

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The packages' names are Debian 12's.
has_our_packages() {
  command -v apt-get >/dev/null && grep -qsx VERSION_CODENAME=bookworm /etc/os-release
}

# Installs those of the Debian packages that are missing.
install_packages() {
  if ! has_our_packages; then
    echo "This is not Debian 12, so nothing is installed. It needs its own versions of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! as_root true 2>/dev/null; then
    echo "Run this as root first: apt-get update && apt-get install ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

tools=$PWD/build/tools

has_new_node() {
  command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'
}

# Installs the packages of tests/end_to_end/tools, and puts them on the PATH. They need a newer Node
# than Debian 12 has. If there is none to be had, it installs nothing.
install_node_tools() {
  export PATH=$tools/node_modules/.bin:$tools/node/bin:$PATH
  mkdir -p "$tools"
  if ! has_new_node && command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$tools/node" -c conda-forge 'nodejs>=20'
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
  # Lets checkouts in different places share compiled objects.
  export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
  if ! command -v cmake >/dev/null; then
    echo "CMake is missing; install it and the rest, and run this again." >&2
    exit 1
  fi
  cmake --preset "$@" --log-level=WARNING
  cmake --build --preset "$1" --parallel "$(nproc)"
}
