"""From a statement's mentions to the lines that it acts on."""

from dataclasses import dataclass, field
from itertools import pairwise

from specledger_common.lines import Line
from specledger_interpreter.amendments.index import (
    LineIndex,
    key_of,
    keys_of,
)
from specledger_interpreter.amendments.likeness import by_root
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.narrowing import narrow
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.target import Target
from specledger_interpreter.amendments.tokens import Token
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.lemmas import analyse, is_plural

# The endings of Russian nouns that are made from verbs.
_DOINGS = ("ние", "тие", "ка", "ача", "ция", "воз", "езд", "ход")


@dataclass
class Targets:
    named: list[Target] = field(default_factory=list)
    excepted: list[Target] = field(default_factory=list)
    problem: str | None = None

    @property
    def lines(self) -> list[Line]:
        return list(
            {line.name_hash: line for target in self.named for line in target.lines}.values()
        )


def find_targets(
    statement: Statement, values: list[Value], index: LineIndex, *, faint: bool = False
) -> Targets:
    tokens = statement.passage.tokens
    mentions = [m for m in statement.mentions if not (m.faint and tokens[m.first].has("place"))]
    solid = [m for m in mentions if not m.faint and not m.aside]
    listed = [
        m
        for m in mentions
        if m.faint
        and any(
            _are_listed(m, other, statement)
            and (m.whole or _are_siblings(m, other, statement, index))
            for other in solid
        )
    ]
    usable = solid + listed or [
        m for m in mentions if (faint or not m.faint) and not statement.is_about_all
    ]
    cut = min(statement.where("except"), default=len(statement.passage.tokens))
    excepted = [
        m
        for m in mentions
        if not statement.keeps and cut < m.first <= _end_of_exception(statement, cut)
    ]
    targets = Targets()
    targets.named = _merged([m for m in usable if m not in excepted], statement, index, targets)
    targets.excepted = _merged(excepted, statement, index, targets)
    for target in targets.named + targets.excepted:
        narrow(target, statement, values, index)
    if not (targets.named or statement.is_about_all) and any(v.kind == "money" for v in values):
        targets.named = by_root(statement, values, index)
    spared = [t.lines[0] for t in targets.excepted if len(t.lines) == 1 and not t.doubt]
    if len(targets.named) > 1:
        # "Rows 3 to 6, except the switches".
        targets.named = [t for t in targets.named if len(t.lines) != 1 or t.lines[0] not in spared]
    return targets


def _are_listed(one: Mention, other: Mention, statement: Statement) -> bool:
    between = statement.passage.tokens[min(one.last, other.last) + 1 : max(one.first, other.first)]
    return 0 < len(between) <= 2 and (between[0].has("and") or between[0].text == ",")


def _are_siblings(one: Mention, other: Mention, statement: Statement, index: LineIndex) -> bool:
    """ "Weekday and weekend home care": the second name's last word is the first one's too."""
    last = key_of(statement.passage.tokens[other.last].text)
    is_first = one.last < other.first and len(other.hits) > 1 and len(one.lines) == 1
    is_sibling = is_first and all(last in keys_of(index.lines[h].name) for h in one.lines)
    if is_sibling:
        one.whole = True
    return is_sibling


def _end_of_exception(statement: Statement, cut: int) -> int:
    verbs = (at for at in statement.where("up", "down", "delete", "set") if at > cut)
    return min(verbs, default=statement.places[-1])


def _merged(
    mentions: list[Mention], statement: Statement, index: LineIndex, into: Targets
) -> list[Target]:
    """ "Item 3, “Sealing jaw”" is one thing named twice; "desks and chairs" are two."""
    targets: list[Target] = []
    for mention in sorted(mentions, key=lambda m: not m.exact):
        target = _target(mention, statement, index)
        is_quoted = bool(statement.passage.tokens[mention.first].quote)
        target.may_be_new = bool(mention.stranger) and (
            statement.has("replace", "instead", "rename", "wording", "add")
            or (is_quoted and bool(targets) and not targets[0].exact)
        )
        same = [
            other
            for other in targets
            if not (mention.label or target.may_be_new or other.may_be_new)
            and _overlap(other, target)
            and not _is_listed_after(mention, other, statement)
            and not _succeeds(mention, other, statement)
        ]
        if not same and any(_succeeds(mention, other, statement) for other in targets):
            target.may_be_new = True
        for other in same:
            other.lines = [line for line in other.lines if line.name_hash in mention.lines]
            other.strength += target.strength
            quoted = statement.passage.tokens[mention.first].quote
            if not other.exact or (quoted and len(mention.hits) < 2):
                other.doubt = other.doubt or target.doubt
            if not other.exact:
                other.last = max(other.last, target.last)
        if not same:
            targets.append(target)
    targets.sort(key=lambda target: target.first)
    for one, other in pairwise(targets):
        between = statement.passage.tokens[one.last + 1 : other.first]
        are_many = is_plural(statement.passage.tokens[other.last].text)
        if one.every and are_many and len(between) == 1 and between[0].has("and"):
            # "All desks and chairs".
            other.every = True
    if statement.has("restate") and any(target.exact for target in targets):
        # "Rows 4 and 6 read: ..." goes on with one of them, whose words are no other line's.
        spelled = [target for target in targets if target.exact and target.strength > 9]
        rest = [target for target in targets if not target.exact and target.strength > 1]
        targets = spelled + rest if len(spelled) == 1 else targets
    return _without_bystanders(targets, statement, into)


def _is_listed_after(mention: Mention, other: Target, statement: Statement) -> bool:
    """Two words that an "and" joins are two things, even where one line's name has both."""
    between = statement.passage.tokens[other.last + 1 : mention.first]
    is_joined = [token.text for token in between] in (["и"], ["and"])
    return is_joined and not (mention.exact or other.exact) and len(other.lines) > 1


def _succeeds(mention: Mention, other: Target, statement: Statement) -> bool:
    """The second "Learning" of "Learning Library is swapped for Learning Suite"."""
    between = statement.passage.tokens[other.last : mention.first]
    is_partial = not (mention.whole or mention.exact or other.exact)
    return is_partial and any(token.has("replace", "rename") for token in between[-3:])


def _target(mention: Mention, statement: Statement, index: LineIndex) -> Target:
    passage = statement.passage
    words = f"row {mention.label}" if mention.label else passage.words(mention.first, mention.last)
    gone = [
        index.lines[name_hash]
        for name_hash in sorted(mention.lines)
        if index.lines[name_hash].deleted
    ]
    target = Target(
        words, mention.first, mention.last, index.live(mention.lines), gone, mention.exact
    )
    before = passage.tokens[max(mention.first - 4, 0) : mention.first]
    target.every = any(token.has("all") and not token.has("each") for token in before)
    after = passage.tokens[mention.last + 1 : mention.last + 2]
    is_of_kinds = any(t.has("kind", "row") for t in after) and any(
        t.has("each") or t.text.lower() == "neither" for t in before[-3:]
    )
    target.every = (
        target.every
        or is_of_kinds
        or _is_at_each(passage.tokens[mention.last + 1 : mention.last + 7])
        or _is_everywhere(statement)
        or _is_a_class_indexed(mention, statement)
        or (any(t.has("goods") for t in after) and statement.tokens[-2:][0].has("whole"))
        or any(t.has("all") and not t.has("each") for t in after)
    )
    is_alone = (
        not any(t.text in ("with", "without") for t in passage.tokens[mention.first : mention.last])
        and sum(not m.faint for m in statement.mentions) == len(target.lines) == 1
    )
    if is_alone and any(token.has("both") for token in before[-2:]):
        target.lines = index.live(mention.head)
        if len(target.lines) != 2:
            target.doubt = (
                f"“{words}” fits {len(target.lines)} lines, and the clause does not say which."
            )
    target.strength = (
        9 if mention.exact else len(mention.hits) + 2 * bool(passage.tokens[mention.first].quote)
    )
    if mention.stranger:
        word = analyse(mention.stranger)
        words_before = passage.tokens[max(mention.first - 1, 0) : mention.last]
        is_before = any(token.text == mention.stranger for token in words_before)
        target.is_handled = is_before and word.part == "noun" and word.lemmas[0].endswith(_DOINGS)
        target.doubt = (
            f"The clause says “{mention.stranger}” beside “{words}”, so it "
            "may mean something that is not in the specification."
        )
    elif (
        mention.faint
        and not mention.whole
        and len(mention.hits) < 2
        and not _is_priced(mention, statement)
    ):
        target.is_faint = True
        target.doubt = f"It is not clear that “{words}” names a line."
    elif mention.aside and _has_its_own_subject(statement, target):
        target.doubt = f"It is not clear that “{words}” names a line."
    return target


def _is_at_each(after: list[Token]) -> bool:
    """ "At each of the two nurseries"."""
    is_opened = len(after) > 3 and after[0].has("at", "in") and after[1].has("each")
    return is_opened and any(token.has("all") for token in after[2:])


def _is_everywhere(statement: Statement) -> bool:
    """ "At both sites", "по всем объектам"."""
    tokens = statement.passage.tokens
    return not statement.has("except") and any(
        token.has("place") for at in statement.where("all") for token in tokens[at + 1 : at + 2]
    )


def _is_priced(mention: Mention, statement: Statement) -> bool:
    """ "The insurance fee", "стоимость страхования"."""
    beside = statement.passage.tokens[max(mention.first - 3, 0) : mention.last + 2]
    if (
        statement.has("spec")
        and statement.has("delete")
        and len(mention.lines) == 1
        and not statement.has("wording", "article", "topic")
    ):
        return analyse(statement.passage.tokens[mention.first].text).part == "noun"
    return any(token.has("price", "cost") for token in beside) and statement.has(
        "up", "down", "set"
    )


def _overlap(one: Target, other: Target) -> bool:
    ours = {line.name_hash for line in one.lines + one.gone}
    return any(line.name_hash in ours for line in other.lines or other.gone)


def _without_bystanders(targets: list[Target], statement: Statement, into: Targets) -> list[Target]:
    """Of two names that no "and" joins, one is only a word that some other line has too."""
    tokens = statement.passage.tokens
    kept = targets[:1]
    for target in targets[1:]:
        between = tokens[kept[-1].last + 1 : target.first]
        joined = any(
            t.has("and", "replace", "instead", "rename") or t.text in ",;" for t in between
        )
        may_be_new = target.may_be_new or kept[-1].may_be_new or statement.has("add")
        is_apposed = len(targets) == 2 and kept[-1].exact and not target.exact
        joined = joined and not (is_apposed and [t.text for t in between] == [","])
        if joined or may_be_new or target.first == kept[-1].first:
            kept.append(target)
            continue
        weaker, stronger = sorted((kept[-1], target), key=lambda each: each.strength)
        heads = [each for each in (weaker, stronger) if _opens_its_name(each)]
        if stronger.strength == 1 and len(heads) == 1 and not between and heads[0] is target:
            # "Семян люцерны", where another line has seeds in passing.
            kept[-1] = target
            continue
        if weaker.strength > 1 and stronger.exact:
            into.problem = f"“{weaker.words}” and {stronger.words} are different lines."
        elif weaker.strength > 1 or stronger.strength == 1:
            stronger.doubt = f"The clause names both “{stronger.words}” and “{weaker.words}”."
        kept[-1] = stronger
    return kept


def _opens_its_name(target: Target) -> bool:
    is_russian = not target.words.isascii()
    return is_russian and all(
        key_of(target.words) in keys_of(x.name.split()[0]) for x in target.lines
    )


def _is_a_class_indexed(mention: Mention, statement: Statement) -> bool:
    """ "Ставки за склады растут на 9%": a percentage of several prices is of the whole class."""
    tokens = statement.passage.tokens
    prices = [at for at in range(statement.places[-1]) if tokens[at].has("price")]
    is_by_percent = any(t.figure and t.figure.percent for t in statement.tokens)
    if not prices or not is_plural(tokens[prices[-1]].text):
        return False
    # The "цены" of "повышение цены" may be one price.
    before = tokens[max(prices[-1] - 1, 0)]
    is_governed = prices[-1] > 0 and (analyse(before.text).part == "noun" or before.has("citing"))
    is_one = is_governed and tokens[prices[-1]].text.endswith(("ы", "и"))
    return (
        is_by_percent
        and not any(t.figure and t.figure.currency for t in statement.tokens)
        and not (mention.stranger or mention.exact)
        and not is_one
        and not any(t.kind == "label" and not t.has("name") for t in statement.tokens)
    )


def _has_its_own_subject(statement: Statement, target: Target) -> bool:
    """The order names a thing, which is not the line that its reason speaks of."""
    known = frozenset[str]().union(*(keys_of(f"{x.name} {x.unit}") for x in target.lines[:5]))
    return any(
        token.is_content
        and not token.is_site
        and key_of(token.text) not in known
        and (
            analyse(token.text).part == "noun"
            or (token.text.isascii() and before.has("determiner", "pronoun"))
        )
        for before, token in pairwise(statement.tokens)
    )
