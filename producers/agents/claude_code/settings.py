"""What Claude Code's own files decide: whether our hooks and plugin run, and whether it reads AGENTS.md."""

import glob
import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..common.inputs import as_object, object_at

_POLICY_FOLDER = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
_READ_CHARS = 2**20
_PLUGINS_ONLY = "strictPluginOnlyCustomization"  # true, or a list of what only plugins may add

_OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_INCLUDES_AGENTS_MD = re.compile(r"(?:^|\s)@(?:\.\.?/)*AGENTS\.md\b")
_AGENTS_MD_PLUGIN = ("agents-md@builtin", "cc-plugin-agents-md@builtin")  # its earlier and its later id
_AS_FALLBACK = (None, "claude-md-or-agents-md", "agents-fallback")
_ALWAYS = ("claude-md-and-agents-md", "both")


def why_hooks_do_not_run(config: Path, mark: str, *, of_plugin: bool = False) -> str:
    """Returns the organisation's setting that forbids our hooks, with the remedy, or else nothing."""
    policies = _policies(config)
    if of_plugin:
        are_managed = any(True in _our_plugins(each, "enabledPlugins").values() for each in policies.values())
        against_users = ["allowManagedHooksOnly"]
    else:
        are_managed = any(mark in json.dumps(policy.get("hooks")) for policy in policies.values())
        against_users = ["allowManagedHooksOnly", _PLUGINS_ONLY]
    in_force = {key: (value, file) for file, policy in policies.items() for key, value in policy.items()}
    for key in ("disableAllHooks", *(() if are_managed else against_users)):
        value, file = in_force.get(key, (None, None))
        if value is True or (isinstance(value, list) and "hooks" in value):
            return (
                f"`{key}` in {file} keeps Claude Code from running Afterword's hooks, so nothing is captured "
                "or injected. Ask your administrator to allow them. `afterword import` still works."
            )
    return ""


def has_plugin(config: Path) -> bool:
    """Tells whether our plugin is enabled, or is installed for some project and not switched off."""
    plugins = Path(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or config / "plugins")
    installed = _our_plugins(as_object(_text_of(plugins / "installed_plugins.json")), "plugins")
    for settings in (as_object(_text_of(config / "settings.json")), *_policies(config).values()):
        installed |= _our_plugins(settings, "enabledPlugins")
    return any(installed.values())


def reads_agents_md(folder: str, config: Path) -> bool:
    """Tells whether a session that was started in the folder loads the repository's AGENTS.md by itself."""
    candidates = (each / name for each in (Path(folder), *Path(folder).parents) for name in _OWN_INSTRUCTIONS)
    users_own = (config / "CLAUDE.md", Path.home() / ".claude" / "CLAUDE.md")
    own = {file: text for file in candidates if file not in users_own and (text := _text_of(file).strip())}
    if any(
        _INCLUDES_AGENTS_MD.search(text) or os.path.realpath(file).endswith("/AGENTS.md")
        for file, text in own.items()
    ):
        return True
    enabled, mode = True, None
    for settings in (as_object(_text_of(config / "settings.json")), *_policies(config).values()):
        for plugin in _AGENTS_MD_PLUGIN:
            enabled = object_at(settings, "enabledPlugins").get(plugin, enabled)
            options = object_at(settings, "pluginConfigs", plugin, "options")
            mode = options.get("instructionFiles") or options.get("projectInstructions") or mode
    return enabled and (mode in _ALWAYS or (mode in _AS_FALLBACK and not own))


def _our_plugins(settings: dict[str, Any], key: str) -> dict[str, Any]:
    """Returns the entries for our plugin, from whichever marketplace it came."""
    return {name: value for name, value in object_at(settings, key).items() if name.startswith("afterword@")}


def _policies(config: Path) -> dict[Path, dict[str, Any]]:
    """Reads the organisation's settings, the weakest first. The last is the client's copy of the server's."""
    folder = Path(os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or _POLICY_FOLDER)
    additions = sorted(glob.glob("managed-settings.d/*.json", root_dir=folder))
    managed = [folder / name for name in ("managed-settings.json", *additions)]
    return {file: as_object(_text_of(file)) for file in (*managed, config / "remote-settings.json")}


def _text_of(file: Path) -> str:
    """Returns the file's text, or nothing if it cannot be read. It never waits on a pipe."""
    if os.path.isfile(file):
        with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_READ_CHARS)
    return ""
