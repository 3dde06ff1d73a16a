"""A thing that is listed beside a line, and that no line's name accounts for."""

import re

from specledger_common.lines import Line
from specledger_interpreter.amendments.changes import Change
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.index import key_of, keys_of
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.lemmas import analyse, cases_of


def listed_stranger(facts: Facts) -> str | None:
    """The "stools" of "desks and stools": the change holds for it too, whatever it is."""
    statement = facts.statement
    tokens = statement.passage.tokens
    for target in facts.targets.named + facts.targets.excepted:
        known = frozenset[str]().union(*(keys_of(line.name) for line in target.lines[:5]))
        before = tokens[max(target.first - 4, statement.places[0]) : target.first][::-1]
        after = tokens[target.last + 1 : min(target.last + 7, statement.places[-1] + 1)]
        for word in (_before(before), _after(after)):
            is_foreign = word and not word.is_site and key_of(word.text) not in known
            if word and is_foreign and _agrees(word, tokens[target.first : target.last + 1]):
                return word.text
    return None


def _joined(beside: list[Token]) -> list[Token]:
    """What stands beyond the "and", if there is one."""
    words = [t for t in beside if not (t.has("determiner") or t.text in ',«»“”"')]
    return words[1:] if words and words[0].text.lower() in ("and", "и") else []


def _before(beside: list[Token]) -> Token | None:
    words = _joined(beside)
    is_parted = any(token.text == "," for token in beside) and (
        beside[0].text.isascii() or any(analyse(token.text).part == "verb" for token in beside)
    )
    return words[0] if words and words[0].is_content and not is_parted else None


def _after(beside: list[Token]) -> Token | None:
    if not beside or beside[0].text == ",":
        return None
    words = _joined(beside)
    things = next((at for at, token in enumerate(words) if not token.is_content), len(words))
    if not things:
        return None
    if not words[0].text.isascii():
        return next((t for t in words[:things] if analyse(t.text).part == "noun"), None)
    # With no parts of speech to go by, a noun shows by the verb or the figure that follows it.
    is_closed = any(
        t.has("is", "modal", "by", "to", "up", "down") for t in words[things : things + 1]
    )
    return words[things - 1] if is_closed or things == len(words) else None


def _agrees(word: Token, name: list[Token]) -> bool:
    if word.text.isascii():
        return not word.text.endswith(("ed", "ly"))
    cases = {case for token in name for case in cases_of(token.text)}
    return analyse(word.text).part == "noun" and not cases.isdisjoint(cases_of(word.text))


def names_its_purpose(target: Target, facts: Facts) -> bool:
    """ "One loom" counts no "Reed for rapier loom"."""
    line, key = target.lines[0], key_of(facts.statement.passage.tokens[target.first].text)
    own = re.split(r" (?:для|for) ", line.name)
    is_counted = any(value.at + 1 == target.first for value in facts.figures)
    heads = " ".join([own[0], line.unit or "", *(part.partition("/")[2] for part in own[1:])])
    return len(own) > 1 and target.strength == 1 and is_counted and key not in keys_of(heads)


def missing_twin(facts: Facts, changed: list[Line]) -> str | None:
    """It speaks of "both kinds", and only one line changes."""
    tokens = facts.statement.passage.tokens
    pairs = (tokens[at + 1 : at + 2] for at in facts.statement.where("both"))
    is_of_two = any(token.has("goods", "kind", "row") for after in pairs for token in after)
    if not is_of_two or len(changed) != 1:
        return None
    return f"It may mean every line, or only “{changed[0].name}”."


def miscounted_rows(facts: Facts, changes: list[Change]) -> str | None:
    """It strikes out "two rows", and another number of them would go."""
    tokens = facts.statement.passage.tokens
    gone = {h for c in changes if c.kind == "delete" and not c.all_but for h in c.lines}
    for value in facts.values if gone else ():
        counts_rows = any(token.has("row") for token in tokens[value.at + 1 : value.at + 3])
        if value.incidental and counts_rows and len(gone) < value.amount:
            return f"It is not clear what {value.text} stands for."
    return None
