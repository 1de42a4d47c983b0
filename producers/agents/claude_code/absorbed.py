"""The turns that were typed while Claude Code worked, and that only the rows about its queue record."""

from ...reading.jsonl import JsonRow


class AbsorbedTurns:
    """Follows the rows between two of the model's messages.

    Most clients also write such a turn as an attachment, just before or after the queue's row. That says
    who sent it, so the queue's row counts only if no attachment comes.
    """

    def __init__(self) -> None:
        self.unsettled_from: int | None = None  # the offset from which a later read must see them again
        self._rows: list[JsonRow] = []
        self._attached = False

    def note_operation(self, row: JsonRow) -> None:
        if row.fields.get("reason") == "absorbed_mid_turn" and isinstance(row.fields.get("content"), str):
            self._rows.append(row)
            self._hold(row)

    def note_attachment(self, row: JsonRow) -> None:
        self._attached = True
        self._hold(row)

    def settle(self) -> list[JsonRow]:
        """Returns the rows that no attachment stands for, once the model has spoken again."""
        rows = [] if self._attached else self._rows
        self.unsettled_from, self._rows, self._attached = None, [], False
        return rows

    def _hold(self, row: JsonRow) -> None:
        if self.unsettled_from is None:
            self.unsettled_from = row.start
