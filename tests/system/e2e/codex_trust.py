"""`codex_trust.py CODEX`: trusts the hooks of a test's throwaway user, through Codex's own app server."""

import json
import subprocess
import sys


def ask(server, method, **params):
    server.stdin.write(json.dumps({"id": method, "method": method, "params": params}) + "\n")
    server.stdin.flush()
    return next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == method)["result"]


if __name__ == "__main__":
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.argv[1], "app-server"], stdin=pipe, stdout=pipe, text=True) as codex:
        ask(codex, "initialize", clientInfo={"name": "afterword-tests", "version": "1"})
        [found] = ask(codex, "hooks/list")["data"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        ask(codex, "config/batchWrite", edits=[edit])
        codex.stdin.close()
