# shellcheck shell=bash
# Set-up steps shared by ./run, .ci/ and benchmarks/. Source it.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build

readonly kBuildPackages=(
  g++ cmake ninja-build pkg-config
  libfmt-dev nlohmann-json3-dev libcli11-dev libstb-dev libpng-dev
  libopenblas-openmp-dev liblapacke-dev fonts-dejavu-core
)

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

# install_packages NAME...: installs the Debian packages that are missing. On other distributions
# CMake names what it cannot find.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Missing packages: ${missing[*]}"
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get update && apt-get install ${missing[*]}"
    return 1
  fi
  # One unreachable third-party source fails the update, but rarely holds a package of ours.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# unpack_package NAME: into build/unpacked, for a package that would displace another if installed.
unpack_package() {
  local folder=$build/unpacked/$1
  [[ ! -d $folder/usr ]] && command -v apt-get >/dev/null || return 0
  mkdir -p "$folder"
  (cd "$folder" && apt-get download -qq "$1" && dpkg-deb --extract "$1"_*.deb .)
}

# Debian ships each MPI's launcher apart from its headers, which the plugin for it is built from.
install_mpi_headers() {
  local family
  for family in openmpi mpich; do
    [[ ! -x /usr/bin/mpiexec.$family ]] || install_packages "lib$family-dev" ||
      echo "Without lib$family-dev, the programs will not run under mpiexec.$family"
  done
}

# pip_install VENV ARGS...: makes the environment if need be.
pip_install() {
  if [[ ! -x $1/bin/pip ]]; then
    install_packages python3 python3-venv
    python3 -m venv "$1"
  fi
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

# install_python_packages VENV REQUIREMENTS: does nothing if the file is as it was last time.
install_python_packages() {
  local venv=$1 requirements=$2
  cmp -s "$requirements" "$venv/requirements.txt" && return 0
  echo "Installing the Python packages of ${requirements#"$root"/} into ${venv#"$root"/}"
  pip_install "$venv" -r "$requirements"
  cp "$requirements" "$venv/requirements.txt"
}

# The kernels need Highway 1.0.3, which Ubuntu 22.04 and its derivatives do not package.
build_highway() {
  local prefix=$build/highway
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  [[ -d $prefix/lib/cmake/hwy ]] && return 0

  echo "Building Highway 1.0.7 in ${prefix#"$root"/}"
  install_packages git ca-certificates
  [[ -d $prefix/source ]] ||
    git clone --quiet --depth 1 --branch 1.0.7 https://github.com/google/highway "$prefix/source"
  cmake -S "$prefix/source" -B "$prefix/objects" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF \
    -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF
  cmake --build "$prefix/objects" --target install
}

install_build_packages() {
  if grep -qs CODENAME=jammy /etc/os-release; then
    install_packages "${kBuildPackages[@]}"
    build_highway
  else
    install_packages "${kBuildPackages[@]}" libhwy-dev
  fi
}

# configure [-DOPTION=VALUE]...: installs what a build needs, and configures build/. Options last
# until they are set again, as do those in $BIRITZ_CMAKE_ARGS.
configure() {
  install_build_packages
  local options extra
  read -ra extra <<<"${BIRITZ_CMAKE_ARGS:-}"
  options=("$@" "${extra[@]}")
  if [[ ! -f $build/build.ninja && ! -f $build/Makefile ]]; then
    options=(-DBIRITZ_TESTS=OFF "${options[@]}")
  fi
  ((${#options[@]} == 0)) ||
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}"
}

# As `configure`, with the Python package too, for the Python in .venv/.
configure_with_python() {
  install_packages python3-dev
  install_python_packages "$root/.venv" "$root/tests/requirements.txt"
  configure -DBIRITZ_PYTHON="$root/.venv/bin/python" "$@"
}

# compile TARGET...: says nothing if they are up to date.
compile() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" |
    sed --unbuffered '/Re-checking globbed directories/d; /^ninja: no work to do/d'
}

# build_programs TARGET...
build_programs() {
  configure
  compile "$@"
}

# set_up COMMAND...: runs a set-up step with standard input and output left to the program that
# follows, and one step at a time if several commands start together.
set_up() {
  mkdir -p "$build"
  {
    if ! flock --nonblock 9; then
      echo "Waiting for another command that is installing or building in $root"
      flock 9
    fi
    "$@" 9>&-
  } 9>"$build/.lock" </dev/null >&2
}
