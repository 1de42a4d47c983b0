import json
import subprocess

import pytest

from afterword.shared.model.usefulness import Rating

from ...support.commands import AFTERWORD
from ...support.harness import CHECKOUT
from ...support.mcp_server import serving

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def test_the_tools_are_listed_within_six_kilobytes(server):
    listed = server.tools()
    assert (
        len(json.dumps(listed.model_dump(mode="json", by_alias=True, exclude_none=True, include={"tools"})))
        < 6_000
    )
    assert len(server.client.instructions) < 500
    assert server.client.server_info.name == "afterword"
    [rate] = [tool for tool in listed.tools if tool.name == "rate"]
    assert rate.input_schema["properties"]["ratings"]["items"]["properties"]["rating"]["enum"] == list(Rating)


def test_the_manual_has_each_tool_with_its_arguments(server):
    page = (CHECKOUT / "docs" / "reference" / "mcp.md").read_text()
    for tool in server.tools().tools:
        required = tool.input_schema.get("required", ())
        names = (f"**`{n}`**" if n in required else f"`{n}`" for n in tool.input_schema["properties"])
        assert f"| `{tool.name}` | {', '.join(names)} |".replace("|  |", "| |") in page


@pytest.mark.full
def test_a_cold_start_with_no_model_prints_only_protocol(own_stack, tmp_path):
    user = own_stack(AFTERWORD_MODEL="nobody/nothing", HF_HUB_OFFLINE=1, AFTERWORD_CACHE_DIR=tmp_path)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([AFTERWORD, "mcp"], env=user.env, cwd=tmp_path, text=True, **pipes) as process:

        def ask(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
                file=process.stdin,
            )
            process.stdin.flush()
            reply = json.loads(process.stdout.readline())
            assert (reply["jsonrpc"], reply["id"]) == ("2.0", method)
            return reply["result"]

        def call(name, **arguments):
            return ask("tools/call", name=name, arguments=arguments, _meta=MODERN)["content"][0]["text"]

        assert ask("tools/list", _meta=MODERN)["tools"]
        assert "not running" in call("status")
        assert user.processes() == []
        assert "Remembered" in call("remember", text="Never deploy the quokka service on Fridays")
        assert "Fridays" in call("search", query="quokka")
        assert "Fridays" in call("lessons", query="release the quokka")
        assert "No record" in call("show", id="secret-words")
        assert process.communicate(timeout=30) == ("", "")  # and the stack holds neither pipe open
    assert process.returncode == 0


def test_a_client_that_gave_up_on_discovery_can_still_initialize():
    modern = {"_meta": MODERN}
    older = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([AFTERWORD, "mcp"], text=True, **pipes) as process:
        for method, params in (("server/discover", modern), ("initialize", older)):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=process.stdin,
            )
        process.stdin.flush()
        declined, accepted = (json.loads(process.stdout.readline()) for _ in range(2))
    assert (declined["error"]["code"], accepted["result"]["serverInfo"]["name"]) == (-32601, "afterword")


def test_a_broken_settings_file_is_a_tool_error(own_stack, tmp_path):
    user = own_stack()
    user.home.create()
    user.home.settings_file.write_text("model = [")
    with serving(user, tmp_path, mode="legacy") as server:
        assert "config.toml" in server.call("search", query="anything", fails=True)


def test_every_tool_says_what_it_does_to_the_memory(server):
    hints = {tool.name: tool.annotations for tool in server.tools().tools}
    reading = {name for name, each in hints.items() if each.read_only_hint}
    adding = {name for name, each in hints.items() if each.destructive_hint is False}
    assert reading == {"search", "recap", "blame", "lessons", "show", "synthesis_context", "status"}
    assert adding == {"remember", "observe", "rate", "episode", "open_ui"}
    assert {each.open_world_hint for each in hints.values()} == {False}
