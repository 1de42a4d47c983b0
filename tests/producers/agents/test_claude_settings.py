"""What Claude Code's settings decide. The cases for AGENTS.md were observed with the client 2.1.358."""

import json
import os
from pathlib import Path

import pytest

from afterword.config.settings import current_home
from afterword.ops.setup import wiring
from afterword.producers.agents.claude_code.settings import reads_agents_md
from afterword.producers.agents.common.setup_items import MARK


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def plugin_option(**options):
    return {"pluginConfigs": {"agents-md@builtin": {"options": options}}}


@pytest.mark.parametrize(
    ("files", "reads"),
    [
        ({}, True),
        ({".claude/CLAUDE.md": "The user's own"}, True),
        ({"shop/CLAUDE.local.md": ""}, True),
        ({"shop/CLAUDE.md": "Use tabs"}, False),
        ({"CLAUDE.md": "Use tabs"}, False),
        ({"shop/.claude/CLAUDE.md": "@../AGENTS.md"}, True),
        ({".claude/settings.json": {"enabledPlugins": {"cc-plugin-agents-md@builtin": False}}}, False),
        ({".claude/settings.json": plugin_option(instructionFiles="claude-md")}, False),
        (
            {
                "shop/CLAUDE.md": "Use tabs",
                ".claude/settings.json": plugin_option(instructionFiles="claude-md-and-agents-md"),
            },
            True,
        ),
    ],
)
def test_when_the_client_reads_agents_md(user_home, files, reads):
    for name, content in files.items():
        write(user_home / name, content)
    assert reads_agents_md(str(user_home / "shop"), user_home / ".claude") is reads


def notices(policies):
    for name, content in policies.items():
        write(Path(os.environ["CLAUDE_CODE_MANAGED_SETTINGS_PATH"], name), content)
    home = current_home()
    return " ".join(wiring.notices(wiring.here("claude-code", home), home))


@pytest.mark.parametrize("file", ["managed-settings.json", "managed-settings.d/10-hooks.json"])
@pytest.mark.parametrize(
    "policy",
    [
        {"allowManagedHooksOnly": True},
        {"disableAllHooks": True},
        {"strictPluginOnlyCustomization": ["hooks"]},
    ],
)
def test_a_policy_against_the_users_hooks_is_reported(file, policy):
    said = notices({file: policy})
    assert f"`{next(iter(policy))}`" in said and file in said


@pytest.mark.parametrize(
    "policies",
    [
        {"managed-settings.json": "{ broken"},
        {"managed-settings.json": {"strictPluginOnlyCustomization": ["skills"]}},
        {"managed-settings.json": {"allowManagedHooksOnly": True, "hooks": {"Stop": MARK}}},
        {
            "managed-settings.json": {"allowManagedHooksOnly": True},
            "managed-settings.d/later.json": {"allowManagedHooksOnly": False},
        },
    ],
)
def test_a_policy_that_lets_them_run_is_not(policies):
    assert notices(policies) == ""
