#!/bin/sh
# Makes a virtual environment in the folder given, with Python 3.11 or later. Set PYTHON to choose which.
set -u

make_venv() {
    for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11 python}; do
        "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$python" -m venv --clear "$1" && return 0
    done
    return 1
}

make_venv "$1" && exit 0
# Debian and Ubuntu ship Python without its venv module.
if command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    echo "Installing python3-venv with apt-get."
    $sudo apt-get update && $sudo apt-get install -y python3-venv && make_venv "$1" && exit 0
fi
echo "This needs Python 3.11 or later, with its venv module. Install one, or name it: make PYTHON=/path/to/python" >&2
exit 1
