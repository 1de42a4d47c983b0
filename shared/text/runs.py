"""Cutting a long text at the ASCII characters that no word holds, far faster than a pattern can.

Most runs come again and again, so a pattern then has to read only the distinct ones.
"""


class Runs:
    """Cuts out the runs of letters, digits, the given punctuation and whatever is not ASCII."""

    def __init__(self, *, punctuation: str) -> None:
        kept = (code > 127 or chr(code).isalnum() or chr(code) in punctuation for code in range(256))
        self._blanking = bytes(code if is_kept else ord(" ") for code, is_kept in enumerate(kept))

    def of(self, text: str) -> list[bytes]:
        """Returns the runs in their order, as UTF-8."""
        return text.encode(errors="replace").translate(self._blanking).split()
