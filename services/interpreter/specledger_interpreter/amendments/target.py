"""What one name in a statement may mean."""

from dataclasses import dataclass

from specledger_common.lines import Line


@dataclass
class Target:
    """One thing named. It is settled when one live line is left, or all of them are meant."""

    words: str
    first: int
    last: int
    lines: list[Line]
    gone: list[Line]
    exact: bool = False
    every: bool = False
    doubt: str | None = None
    strength: int = 1
    is_faint: bool = False
    # It only resembles a line, in a statement that may bring in a new name.
    may_be_new: bool = False
    # Its stranger only says what is done with it, which a price like the present one bears out.
    is_handled: bool = False
