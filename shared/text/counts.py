"""Numbers of things, in words."""


def counted(count: int, noun: str) -> str:
    plural = {"memory": "memories", "fix": "fixes", "summary": "summaries"}.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"
