# Sourced by the scripts beside it. `setup [extra]` installs dwelt in .venv, again only when
# pyproject.toml changes, and puts .venv on the PATH. The caller sets $root to the checkout.

fail() {
    echo "$1" >&2
    exit 1
}

find_python() {
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
    done
    fail "dwelt needs Python 3.11 or later. Install it, or set PYTHON to its path."
}

# Debian's Python has no pip without python3-venv. Borrow its wheel, which takes no root.
borrow_pip() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" && mkdir -p lists/partial cache || exit
    set -- -qq -o "Dir::State::lists=$scratch/lists" -o "Dir::Cache=$scratch/cache" \
        -o "APT::Sandbox::User=$(id -un)"
    apt-get "$@" update || true # one broken source need not matter
    apt-get "$@" download python3-pip-whl && dpkg-deb --extract python3-pip-whl_*.deb . || exit
    wheel=$(echo usr/share/python-wheels/pip-*.whl)
    "$venv/bin/python" "$wheel/pip" install --quiet --no-index "$wheel"
)

make_venv() {
    find_python
    "$python" -m venv --clear --without-pip "$venv"
    "$venv/bin/python" -m ensurepip --default-pip >/dev/null 2>&1 || borrow_pip ||
        fail "Cannot get pip. Run: sudo apt-get install python3-venv"
}

setup() {
    venv=$root/.venv
    wanted="$(cksum <"$root/pyproject.toml") $root"
    stamp=$venv/installed${1:+-$1}
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || [ ! -x "$venv/bin/python" ]; then
        echo "Installing dwelt in $venv" >&2
        "$venv/bin/python" -m pip --version >/dev/null 2>&1 || make_venv
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" >&2 ||
            fail "Installing failed. Check the network and run this again."
        echo "$wanted" | tee "$venv/installed" >"$stamp"
    fi
    export PATH="$venv/bin:$PATH"
}
