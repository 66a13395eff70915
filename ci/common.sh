# What the scripts in this folder share. Source it from bash; it does not change the working folder.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(nproc)

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# Exits 2, as profgate does on an error, so that 1 can only mean a check that failed.
die() {
    say "$@"
    exit 2
}

have() {
    command -v "$1" >/dev/null
}

# require [COMMAND:]PACKAGE...
# Installs those of the Debian packages that are missing. If COMMAND is on PATH, it stands in for its package.
require() {
    local wanted missing=() sudo=()
    for wanted; do
        if [[ $wanted == *:* ]]; then
            have "${wanted%:*}" || missing+=("${wanted#*:}")
        elif have dpkg-query && ! dpkg-query -W -f '${db:Status-Status}\n' "$wanted" 2>/dev/null | grep -qx installed; then
            missing+=("$wanted")
        fi
    done
    ((${#missing[@]} > 0)) || return 0
    have apt-get || die "install what Debian calls ${missing[*]}, then run this again"
    if ((EUID != 0)); then
        have sudo || die "packages are missing, and so is sudo; as root, run: apt-get install ${missing[*]}"
        sudo=(sudo)
    fi
    say "installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One unreachable source must not stop what the others can supply.
    "${apt[@]}" update >&2 || say "some package lists are out of date; trying with those at hand"
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null ||
        die "that failed; as root, run: apt-get install ${missing[*]}"
}

# require_conda COMMAND VERSION [PACKAGE]
# For what Debian lacks, or has too old. Puts COMMAND on PATH.
require_conda() {
    local prefix=$root/build/tools/$1
    PATH=$PATH:$prefix/bin
    have "$1" && return
    have micromamba || die "$1 is missing; put it on PATH, or install micromamba so that it can come from conda-forge"
    say "installing $1 $2 from conda-forge into $prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "${3:-$1}=$2" >&2 || die "micromamba could not install $1"
}

build_packages=(libc6-dev cmake:cmake ninja:ninja-build libcsv-dev libgsl-dev libiberty-dev libinih-dev libpcre2-dev
    libdw-dev libelf-dev libunistring-dev libxxhash-dev libyajl-dev zlib1g-dev libzstd-dev)
[[ -n ${CC:-} ]] || build_packages+=(cc:gcc)
# shellcheck disable=SC2034 # for the scripts that source this one
test_packages=("${build_packages[@]}" libcmocka-dev python3:python3 python3-yaml git:git git-lfs:git-lfs time
    make:make cmark-gfm:cmark-gfm)

# configure FOLDER [CMAKE_OPTION]...
# FOLDER lies in the checkout. It keeps the generator and the options that it was given before.
configure() {
    local folder=$root/$1 generator=()
    [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "${@:2}" >/dev/null ||
        die "CMake could not set up $folder"
}

# compile FOLDER TARGET...
compile() {
    cmake --build "$root/$1" --parallel "$cores" --target "${@:2}" >&2 || die "the build in $root/$1 failed"
}

# run_tests FOLDER [CTEST_OPTION]...
run_tests() {
    (cd "$root/$1" && ctest --parallel "$cores" --output-on-failure --no-tests=error "${@:2}")
}

# What tests/browser needs besides a browser.
require_browser_tools() {
    require node:nodejs npm:npm
    local folder=$root/tests/browser
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] && return
    say "installing the npm packages of tests/browser"
    npm --prefix "$folder" ci --no-audit --no-fund --loglevel=error >&2 || die "npm could not install them"
}
