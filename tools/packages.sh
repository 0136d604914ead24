# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that ./dev needs, and `need`, which installs them.

build_packages=(
  g++ binutils meson ninja-build ccache pkg-config python3 git
  libabsl-dev libssl-dev libxxhash-dev nlohmann-json3-dev libsimdjson-dev libcli11-dev zlib1g-dev
  libzstd-dev libicu-dev libpugixml-dev
)
demo_packages=(retroarch-dev libpng-dev libretro-nestopia efp libdw-dev libelf-dev)
feature_packages=(
  retroarch-dev libpng-dev libcsv-dev libyaml-cpp-dev libarchive-dev openssh-client
  libopenmpi-dev openmpi-bin libdw-dev libelf-dev
)
test_packages=(
  doctest-dev librapidcheck-dev libbenchmark-dev
  python3-pytest python3-pytest-xdist python3-mpmath python3-networkx python3-pil python3-yaml
  efp libretro-nestopia libretro-gambatte libretro-mgba libretro-desmume
  dosbox loadlin
  libretro-beetle-{pce-fast,psx,vb,wswan} libretro-bsnes-mercury-{accuracy,balanced,performance}
  dsda-doom chocolate-doom crispy-doom woof-doom gcc-12-multilib freedoom gdbserver qemu-system-x86 mandoc assimp-utils chromium time clang-16 zstd
  wine wine64 fonts-wine gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix
  cc65 lld fceux xvfb lua5.1 lua5.2 lua5.3 lua5.4
  kgoldrunner dbus-daemon
)
lint_packages=(clang-format-16 clang-tidy-16 flake8 mypy shellcheck)
bench_packages=(spin rumur)
verify_packages=(libclang-rt-16-dev g++-s390x-linux-gnu qemu-user gcc-mingw-w64-i686-posix)

installed_packages=false

is_debian_12() {
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null && grep -qx 'VERSION_ID="12"' /etc/os-release
}

# Whether a system without Debian's package names has what a package provides.
has_equivalent() {
  case $1 in
    g++) command -v c++ ;;
    binutils) command -v nm ;;
    ninja-build) command -v ninja ;;
    openssh-client) command -v ssh-keygen ;;
    openmpi-bin) command -v mpirun ;;
    qemu-system-x86) command -v qemu-system-i386 ;;
    qemu-user) command -v qemu-s390x ;;
    g++-s390x-linux-gnu) command -v s390x-linux-gnu-g++ ;;
    wine64 | fonts-wine) command -v wine ;;
    g*-mingw-w64-x86-64-posix) command -v "x86_64-w64-mingw32-${1%%-*}" ;;
    gcc-mingw-w64-i686-posix) command -v i686-w64-mingw32-gcc ;;
    fceux) command -v fceux || test -x /usr/games/fceux ;;
    xvfb) command -v Xvfb ;;
    assimp-utils) command -v assimp ;;
    clang-format-16 | clang-tidy-16) command -v "$1" || command -v "${1%16}19" ;;
    libabsl-dev) pkg-config --exists absl_statusor ;;
    libssl-dev) pkg-config --exists libcrypto ;;
    nlohmann-json3-dev) pkg-config --exists nlohmann_json ;;
    libcli11-dev) pkg-config --exists CLI11 ;;
    libicu-dev) pkg-config --exists icu-i18n ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libopenmpi-dev) pkg-config --exists ompi-c ;;
    retroarch-dev) has_header libretro-common/libretro.h ;;
    libcsv-dev) has_header csv.h ;;
    doctest-dev) has_header doctest/doctest.h ;;
    librapidcheck-dev) has_header rapidcheck.h ;;
    libclang-rt-16-dev) command -v clang-16 ;;
    lib*-dev) pkg-config --exists "${1%-dev}" || pkg-config --exists "${1:3:-4}" ;;
    libretro-*) has_core "${1#*-}" ;;
    python3-pytest-xdist) python3 -c 'import xdist' ;;
    python3-pil) python3 -c 'import PIL' ;;
    python3-*) python3 -c "import ${1#*-}" ;;
    lld) command -v lld-link ;;
    loadlin) test -e /usr/lib/loadlin/loadlin.exe.gz ;;
    efp) test -e /usr/share/nes/efp.nes ;;
    freedoom) test -e /usr/share/games/doom/freedoom2.wad ;;
    kgoldrunner) test -e /usr/games/kgoldrunner ;;
    *) command -v "$1" ;;
  esac
} >/dev/null 2>&1

has_core() {
  local name=${1/beetle/mednafen}
  compgen -G "/usr/lib*/libretro/${name//-/_}_*" || compgen -G "/usr/lib/*/libretro/${name//-/_}_*"
}

has_header() {
  c++ -E -x c++ -include "$1" /dev/null
}

has_package() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

need() {
  local package missing=() as_root=()
  for package in $(printf '%s\n' "$@" | sort -u); do
    has_package "$package" && continue
    ! is_debian_12 && has_equivalent "$package" && continue
    missing+=("$package")
  done
  ((${#missing[@]} == 0)) && return
  if ! is_debian_12; then
    echo "dev: install what Debian 12 calls these packages, then run this again: ${missing[*]}" >&2
    exit 2
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "dev: installing${as_root[*]:+ through sudo}: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
  installed_packages=true
}
