#!/usr/bin/env bash
# Usage: ops/bootstrap.sh [dev [PYTHON VENV]]
# Installs what is missing: a Redis server, and Afterword in .venv. With `dev`, the development tools too.
# Stays within bash 3.2, which macOS ships.
set -euo pipefail

extra=${1:-} chosen_python=${2:-} venv=${3:-.venv}
CDPATH='' cd -P -- "$(dirname -- "$0")/.."

# The checkout's path, then what was installed from it. The second line is written last.
STAMP=$venv/.installed
LOCK=$venv/.install-lock
CONSTRAINTS=ops/constraints.txt
OLDEST_REDIS=7
TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
TORCH_CPU_INDEX_TIMEOUT_SECONDS=10
SOCKS_FOLDER=https://files.pythonhosted.org/packages/8d/59/b4572118e098ac8e46e399a1dd0f2d85403ce8bbaad9ec79373ed6badaf9
SOCKS_WHEEL=PySocks-1.7.1-py3-none-any.whl
SOCKS_SHA256=2725bd0a9925919b9b51739eea5f9e2bae91e83288108a9ad338b2e3a4435ee5

say() { printf 'afterword: %s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 1
}

has() { command -v "$1" >/dev/null; }

# ops/stack/programs.py makes the same choice, and says why a checker will do.
has_redis() {
    local program
    while IFS= read -r program; do
        [[ $( (exec -a "${program/%check-rdb/server}" "$program" --version) 2>/dev/null </dev/null) =~ v=([0-9]+) ]] &&
            [ "${BASH_REMATCH[1]}" -ge "$OLDEST_REDIS" ] && return
    done < <(PATH=$PATH:$PWD/$venv/valkey/bin type -ap {redis,valkey}-{server,check-rdb})
    return 1
}

as_root() {
    if [ "$EUID" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs the first of these packages that the system's package manager has, at this major version or later.
# Only apt starts a package's services, so it is given packages that have none, and none that they recommend.
install_package() {
    local oldest=$1 name
    shift
    if has apt-get; then
        # One broken third-party source fails the update, yet the install can still succeed.
        as_root apt-get -qq update || true
    fi
    for name in "$@"; do
        if has apt-get; then
            apt_offers "$name" "$oldest" && as_root env DEBIAN_FRONTEND=noninteractive \
                apt-get -qq install --no-install-recommends --no-upgrade "$name" && return
        elif has dnf; then
            as_root dnf install -y "$name" && return
        elif has pacman; then
            as_root pacman -S --needed --noconfirm "$name" && return
        elif has apk; then
            as_root apk add --no-cache "$name" && return
        elif has brew; then
            HOMEBREW_NO_ANALYTICS=1 brew install "$name" && return
        else
            say "Found none of apt-get, dnf, pacman, apk and brew."
            return 1
        fi
    done
}

apt_offers() {
    [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ ([0-9]+:)?([0-9]+) ]] && [ "${BASH_REMATCH[2]}" -ge "$2" ]
}

install_system_redis() {
    say "Installing a Redis server, with no service, with the system's package manager."
    if has apt-get; then
        install_package "$OLDEST_REDIS" redis-tools valkey-tools
    elif has dnf || has pacman; then
        install_package "$OLDEST_REDIS" valkey # where these lack it, their Redis may be 6.2
    else
        install_package "$OLDEST_REDIS" redis
    fi
}

installs_without_password() {
    [ "$EUID" -eq 0 ] || { has brew && ! { has apt-get || has dnf || has pacman || has apk; }; }
}

# Only where no password is asked for: without it, the browser tests are skipped, or in CI fail.
install_chromium() {
    if has chromium || has chromium-browser || has google-chrome || [ "$EUID" -ne 0 ]; then return; fi
    say "Installing Chromium, for the tests of the web UI, with the system's package manager."
    install_package 0 chromium || true
}

# The same holds for the tests of completion.
install_shells() {
    for shell in zsh fish; do
        if has "$shell" || [ "$EUID" -ne 0 ]; then continue; fi
        say "Installing $shell, for the tests of completion, with the system's package manager."
        install_package 0 "$shell" || true
    done
}

# The second argument is a module that the Python must have. pyproject.toml has the same range.
is_usable_python() {
    "$1" -I -c "import $2, sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))" 2>/dev/null
}

# Oldest first: the newest Python is the last to get wheels of the pinned versions.
find_python() {
    local python
    if [ -n "$chosen_python" ]; then
        is_usable_python "$chosen_python" ensurepip ||
            fail "TEST_PYTHON names $chosen_python, which is no Python 3.11 to 3.14 with its venv module."
        echo "$chosen_python"
        return
    fi
    for python in python3.11 python3.12 python3.13 python3 python3.14; do
        if is_usable_python "$python" ensurepip; then
            echo "$python"
            return
        fi
    done
    fail "Found no Python 3.11 to 3.14 with its venv module. Install one" \
        "(apt-get install python3-venv, dnf install python3.12, brew install python@3.13," \
        "or from python.org), then try again."
}

# macOS has no flock command. The lock lasts while descriptor 9 is open, so a killed install releases it.
wait_for_other_installs() {
    mkdir -p "$venv"
    exec 9>>"$LOCK"
    "$python" -I -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
}

is_installed() {
    [ -x "$venv/bin/python" ] && [ -f "$STAMP" ] || return 1
    case $(<"$STAMP") in
        "$fingerprint $extra" | "$fingerprint dev") return 0 ;;
        *) return 1 ;;
    esac
}

# One that was moved or never finished is not. One made by hand, which has no stamp, is.
venv_is_reusable() {
    is_usable_python "$venv/bin/python" pip &&
        { [ ! -f "$STAMP" ] || [ "$(head -n 1 "$STAMP")" = "$PWD" ]; }
}

# A Python that was chosen for the tests may have a torch of its own, as one from conda-forge can.
lends_torch() { [ -n "$chosen_python" ] && is_usable_python "$chosen_python" torch; }

create_venv() {
    say "Creating $PWD/$venv with $("$python" --version)."
    echo unfinished >"$STAMP"
    rm -rf "${venv:?}"/* # Spares the stamp and the lock, which are dotfiles.
    if lends_torch; then "$python" -I -m venv --system-site-packages "$venv"; else "$python" -I -m venv "$venv"; fi
}

pip_install() { "$venv/bin/python" -m pip install -qq --disable-pip-version-check "$@"; }

# pip needs PySocks to use a SOCKS proxy, and so cannot fetch it through one. curl can.
give_pip_socks() {
    case ${https_proxy:-${HTTPS_PROXY:-${all_proxy:-${ALL_PROXY:-}}}} in socks*) ;; *) return 0 ;; esac
    "$venv/bin/python" -I -c 'import socks' 2>/dev/null && return
    curl -fsSL -o "$venv/$SOCKS_WHEEL" "$SOCKS_FOLDER/$SOCKS_WHEEL" &&
        pip_install --no-index --requirement <(echo "$venv/$SOCKS_WHEEL --hash=sha256:$SOCKS_SHA256")
}

# On Linux, PyPI's torch is a CUDA build of several GB. Asking for +cpu by name can never download it.
prefer_cpu_torch() {
    local cpu_torch
    cpu_torch="$(grep '^torch==' "$CONSTRAINTS")+cpu"
    say "No NVIDIA GPU found: looking for $cpu_torch."
    pip_install --no-deps "$cpu_torch" 2>/dev/null ||
        pip_install --no-deps "$cpu_torch" --index-url "$TORCH_CPU_INDEX" \
            --retries 0 --timeout "$TORCH_CPU_INDEX_TIMEOUT_SECONDS" 2>/dev/null ||
        say "Could not get it from pip's own sources or $TORCH_CPU_INDEX; using the default build (several GB)."
}

install_afterword() {
    local pins=$CONSTRAINTS
    if venv_is_reusable; then echo "$PWD" >"$STAMP"; else create_venv; fi
    give_pip_socks || say "Could not get PySocks, which pip needs for your SOCKS proxy."
    if lends_torch; then
        pins=$venv/constraints.txt
        grep -v '^torch==' "$CONSTRAINTS" >"$pins"
    elif [ "$(uname -s)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then
        prefer_cpu_torch
    fi
    say "Installing afterword${extra:+[$extra]} and the packages pinned in $CONSTRAINTS. This can take minutes."
    pip_install --constraint "$pins" --editable ".${extra:+[$extra]}" ||
        fail "The installation failed; pip's error is above. Check that and your connection, then try again."
    echo "$fingerprint $extra" >"$STAMP"
}

fingerprint="$PWD"$'\n'"$(cat pyproject.toml "$CONSTRAINTS" | cksum)"
if [ "$extra" = dev ]; then install_chromium && install_shells; fi
if has_redis && is_installed; then exit 0; fi

python=$(find_python)
wait_for_other_installs
is_installed || install_afterword
# Nothing that the package manager starts may inherit the lock.
if installs_without_password; then has_redis || install_system_redis 9>&- || true; fi
has_redis || "$venv/bin/python" -I -m afterword.ops.conda_valkey || true
if ! installs_without_password; then has_redis || install_system_redis 9>&- || true; fi
has_redis || fail "Could not install Redis. Put redis-server or valkey-server, 7.0 or later, on PATH, then try again."
