# Usage: sh hook.sh EVENT
# The plugin's hook. It passes the event to the installation that `afterword setup --plugin` connected.
# It downloads nothing, and hooks.json hides its exit status.

folder=${CLAUDE_CONFIG_DIR:-$HOME/.claude}

# Where `afterword setup` has written hooks of its own, those run, and this one stands back.
if ! { [ -f "$folder/settings.json" ] && grep -qF 'managed by afterword setup' "$folder/settings.json"; }; then
    # The launcher fails if its installation is gone.
    [ -f "$folder/afterword/hook.sh" ] && . "$folder/afterword/hook.sh" && exit
    if [ "$1" = SessionStart ]; then
        printf '{"systemMessage": "%s %s"}\n' \
            "Afterword remembers nothing until you type /afterword:install." \
            "Unless you have the afterword command, that downloads about 500 MB, with its model, and takes 1.6 GB."
    fi
fi
exec cat >/dev/null # or the client's write of the event would fail
