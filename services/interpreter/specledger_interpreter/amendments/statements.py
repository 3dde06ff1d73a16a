"""A part of a clause that does one thing to one group of lines."""

from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.passages import Passage
from specledger_interpreter.amendments.tokens import Token

_POSSESSIVES = ("its", "their", "which", "that", "его", "её", "их")


@dataclass
class Statement:
    passage: Passage
    # Positions of its tokens in the passage.
    places: list[int]
    # What parts it from the one before: `sentence`, `semicolon`, `comma` or `colon`.
    opening: str = "sentence"
    # Cues carried over: the second half of "raise A by 2 and B by 3" is a rise too.
    inherited: frozenset[str] = frozenset()
    cues: set[str] = field(default_factory=set)
    # Names carried over: "cleaning goes to 6 at the office, and to 2 at the depot".
    borrowed: list[Mention] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.cues = set().union(*(token.cues for token in self.tokens))

    @property
    def tokens(self) -> list[Token]:
        return [self.passage.tokens[at] for at in self.places]

    @property
    def mentions(self) -> list[Mention]:
        places = set(self.places)
        return [
            mention for mention in self.passage.mentions if mention.first in places
        ] or self.borrowed

    def has(self, *cues: str) -> bool:
        return not (self.cues.isdisjoint(cues) and self.inherited.isdisjoint(cues))

    def where(self, *cues: str) -> list[int]:
        return [at for at in self.places if self.passage.tokens[at].has(*cues)]

    def references(self, *cues: str) -> list[Token]:
        return [token for token in self.tokens if token.labels and token.has(*cues)]

    def extend(self, other: "Statement") -> None:
        self.places += other.places
        self.cues |= other.cues

    @property
    def has_target(self) -> bool:
        solid = any(not mention.faint and not mention.aside for mention in self.mentions)
        return solid or any(token.quote for token in self.tokens)

    @property
    def has_figures(self) -> bool:
        return any(
            self.passage.tokens[at].figure and not self._is_article(at) for at in self.places
        )

    @property
    def has_verb(self) -> bool:
        return self.has(*ACTIONS, "is", "keep", "remain", "put")

    @property
    def is_about_all(self) -> bool:
        """The "each" of "£35 each" does not count."""
        tokens = self.passage.tokens
        return not self.refers_back and any(
            not tokens[at].has("each") or _is_each_of_many(tokens, at)
            for at in self.where("all", "others")
        )

    @property
    def refers_back(self) -> bool:
        """ "Both lines" and "all these prices" are the ones just named."""
        tokens = self.passage.tokens
        return any(
            (
                tokens[at].has("both")
                and not any(t.has("place", "plain", "section") for t in tokens[at + 1 : at + 2])
            )
            or any(
                t.has("pronoun") and t.text.lower() not in _POSSESSIVES
                for t in tokens[at + 1 : at + 3]
            )
            for at in self.where("all")
            if not tokens[at].has("each") or not (at and tokens[at - 1].figure)
        )

    @property
    def keeps(self) -> bool:
        """It says that something stays as it is, and nothing more."""
        if self.has(*ACTIONS, "extra", "instead"):
            # "The prices set by the schedule stay unchanged" sets nothing.
            only_set = not self.has(*(set(ACTIONS) - {"set", "up", "down"}), "extra", "instead")
            stays = self.has("keep") or (
                self.has("remain") and not self.has("others", "up", "down")
            )
            return only_set and stays and not self.has_figures
        if self._is_qualified:
            return False
        counts = any(
            t.figure and not t.figure.currency and not t.figure.percent for t in self.tokens
        )
        is_same = (
            self.has("same") and self.has(*FIELDS) and not self.has_figures and not self.has_target
        ) or (self.has("same") and self.has("is") and self.tokens[-1].has("same"))
        # "The exception is the porter."
        is_excepted = self.has("except") and not self.has_figures
        if self.has("same") and self.has("new") and self.has("price") and self.has_figures:
            # "Прежняя цена 100, новая цена 120".
            return any(
                token.has("keep", "remain") and not token.has("same") for token in self.tokens
            )
        stays = any(token.has("remain") and not token.has("portion") for token in self.tokens)
        stays = stays or "remain" in self.inherited or (self.has("remain") and not self.has_figures)
        return self.has("keep") or (stays and not counts) or is_same or is_excepted

    @property
    def _is_qualified(self) -> bool:
        """ "Stays, but in a smaller quantity"."""
        rest = list(dropwhile(lambda token: token.text not in ("but", "но"), self.tokens))
        is_other = any(token.is_content for token in rest) and any(t.has(*FIELDS) for t in rest)
        return is_other and not any(token.has("keep", "remain", "same") for token in rest)

    def _is_article(self, at: int) -> bool:
        """A spelled "one" is seldom a quantity: "one of the stores", "плата за одну стойку"."""
        tokens, figure = self.passage.tokens, self.passage.tokens[at].figure
        is_more = any(token.has("extra") for token in tokens[max(at - 1, 0) : at + 2])
        return figure is not None and figure.spelled and figure.value == 1 and not is_more


def _is_each_of_many(tokens: list[Token], at: int) -> bool:
    """ "Each price", and not "£35 each" or "the price of each"."""
    following = takewhile(lambda token: token.kind != "mark", tokens[at + 1 : at + 4])
    is_followed = any(
        t.has("goods", "row", "price", "cost", "name", "place") and not t.has("up", "down")
        for t in following
    )
    return is_followed and not (at and tokens[at - 1].figure)
