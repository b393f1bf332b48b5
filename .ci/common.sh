# shellcheck shell=bash
# Sourced by every step. Whatever the steps install goes under $tools.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
tools=$CARGO_TARGET_DIR/ci

# Puts the packages of requirements.txt on PATH, installing them when that file has changed.
use_python() {
    local venv=$tools/venv
    if ! cmp -s .ci/requirements.txt "$venv/requirements.txt"; then
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
        cp .ci/requirements.txt "$venv/"
    fi
    export PATH=$venv/bin:$PATH EMUPROBE_PYTHON=$venv/bin/python
}

# from_conda_forge PREFIX ARGUMENT...
from_conda_forge() {
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install: ${*:2}" >&2
        return 1
    fi
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# Installs Debian packages, where it may.
from_apt() {
    if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
        echo "Install these first: $*" >&2
        return 1
    fi
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

use_nasm() {
    command -v nasm >/dev/null || from_apt nasm
}

# has_standard_library SYSROOT TARGET
has_standard_library() {
    compgen -G "$1/lib/rustlib/$2/lib/libstd-*.rlib" >/dev/null
}

# Sets $emuprobe to the program under test: EMUPROBE_PROGRAM, else a debug build.
use_program() {
    [[ -n ${EMUPROBE_PROGRAM:-} ]] || cargo build --locked
    emuprobe=${EMUPROBE_PROGRAM:-$CARGO_TARGET_DIR/debug/emuprobe}
}
