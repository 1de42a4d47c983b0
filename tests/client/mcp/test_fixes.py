"""A fix in a tool's answer."""

NO_TOML = "ModuleNotFoundError: No module named 'tomli'"


def test_a_fix_that_goes_against_a_rule_says_so(memory, new_agent):
    earlier = new_agent()
    earlier.bash("pytest", error=f"Exit code 1\n{NO_TOML}")
    earlier.bash("pip install tomli && pytest")
    earlier.end()
    (fix,) = (each for each in memory.list() if each.type == "fix")
    assert "goes against" not in new_agent().call("search", query=NO_TOML)
    rule = memory.remember("Always use uv, never pip")
    memory.drain()
    caution = f"The fix {fix.id} goes against the user's rule {rule.id}, which prevails: {rule.text}"
    assert caution in new_agent().call("search", query=NO_TOML)
    assert caution in new_agent().call("lessons")
