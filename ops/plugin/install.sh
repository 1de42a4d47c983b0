# Usage: sh install.sh
# Installs Afterword with uv from the plugin's own files, unless it is there already, and connects the plugin.
set -eu

plugin=$(CDPATH='' cd -P -- "$(dirname -- "$0")/../.." && pwd)
kept=$HOME/.local/lib/afterword
PATH=$PATH:$HOME/.local/bin:$kept/uv/bin
cd "$HOME" # or a project's own settings could steer uv and pip

fail() {
    echo "$*" >&2
    exit 1
}

# One that came from the plugin is upgraded along with it. Any other is the user's to upgrade.
has_users_own() {
    afterword --help >/dev/null 2>&1 &&
        ! uv tool list --show-version-specifiers 2>/dev/null | grep -q '^afterword .*/lib/afterword/source'
}

# Many systems have only one of venv and pip.
install_uv() {
    echo "Downloading the installer uv from PyPI into $kept/uv."
    if python3 -m venv --clear "$kept/uv" >/dev/null 2>&1; then
        "$kept/uv/bin/python" -m pip install --quiet uv
    else
        python3 -m pip install --quiet --upgrade --target "$kept/uv" uv
    fi
}

# uv remembers where a tool came from, and Claude Code deletes a plugin's folder after an update.
copy_source() {
    rm -rf "$kept/source"
    mkdir -p "$kept/source"
    for part in pyproject.toml README.md client config ops producers shared workers; do
        cp -R "$plugin/$part" "$kept/source"
    done
}

if has_users_own; then
    program=$(command -v afterword)
    "$program" setup --help | grep -q -e -plugin || fail "$program is too old for the plugin. Upgrade it first."
    echo "Using $program, so nothing is installed."
else
    uv --version >/dev/null 2>&1 || install_uv ||
        fail "Could not get uv. Install it from https://docs.astral.sh/uv/, then try again."
    echo "Installing Afterword from PyPI and PyTorch's CPU index. uv also fetches a Python if none will do."
    copy_source
    # A sound installation is changed in place, since its workers may be running. A broken one is made anew.
    if afterword --help >/dev/null 2>&1; then how=--reinstall-package=afterword; else how=--force; fi
    uv tool install "$how" --constraints "$kept/source/ops/constraints.txt" "$kept/source" ||
        fail "The installation failed; uv's error is above. Check that, then try again."
    program=$(uv tool dir --bin)/afterword
fi

"$program" setup --plugin
"$program" doctor
echo "Afterword is capturing now. Its tools arrive with the next session."
