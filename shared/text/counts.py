"""Numbers of things, in words."""


def counted(count: int, noun: str) -> str:
    plural = "memories" if noun == "memory" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
