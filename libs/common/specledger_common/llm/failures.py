"""The ways in which a call goes wrong. Each `outcome` is a label of the calls' metric."""

from typing import Literal

OutageKind = Literal["timeout", "unreachable", "rate_limited", "server_error", "denied"]
UnansweredKind = Literal[
    "failed", "invalid", "truncated", "declined", "rejected", "overflow", "over_budget"
]


class Outage(Exception):
    """The server answers nobody for now. Callers see it as `Postponed` or `Blocked`."""

    def __init__(self, outcome: OutageKind, reason: str, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.reason = reason
        self.retry_after_s = retry_after_s


class Unanswered(Exception):
    """This question gets no usable answer, and waiting will not help. `reason` is for a clerk."""

    def __init__(self, outcome: UnansweredKind, reason: str) -> None:
        super().__init__(reason)
        self.outcome: UnansweredKind = outcome
        self.reason = reason


class Inconsistent(Unanswered):
    """The reply has the schema's form, and breaks a rule that no schema states."""

    def __init__(self, reason: str) -> None:
        super().__init__("invalid", reason)


class Overflow(Unanswered):
    """The prompt is never cut. The caller may ask again with less."""

    def __init__(self) -> None:
        super().__init__("overflow", "The text is too long for the model's context.")
