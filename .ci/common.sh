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

# Sets $emuprobe to the program under test: EMUPROBE_PROGRAM, else a debug build.
use_program() {
    [[ -n ${EMUPROBE_PROGRAM:-} ]] || cargo build --locked
    emuprobe=${EMUPROBE_PROGRAM:-$CARGO_TARGET_DIR/debug/emuprobe}
}
