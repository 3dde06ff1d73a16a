"""The name that a statement gives to a new or renamed line."""

from dataclasses import dataclass

from specledger_common.folding import fold_name
from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.declension import in_nominative
from specledger_interpreter.amendments.findings import Facts
from specledger_interpreter.amendments.kinship import has_word
from specledger_interpreter.amendments.tokens import QUOTES, Token, starts_sentence
from specledger_interpreter.amendments.values import Value
from specledger_interpreter.lemmas import analyse

_STOPS = (
    *ACTIONS,
    *FIELDS,
    "is",
    "total",
    "spec",
    "annex",
    "contract",
    "code",
    "instead",
    "net",
    "gross",
    "free",
)
_SKIPPED = (
    "plain", "row", "goods", "spec", "annex", "contract", "in", "to", "of", "at", "number",
    "extra", "wording", "this", "since", "from", "aside", "last", "by", "pronoun", "unit:piece",
    "period", "section", "and",
)  # fmt: skip


_SMALL_WORDS = (
    "in", "to", "of", "at", "by", "from", "and", "determiner", "pronoun", "modal", "since", "each",
    "net", "gross", "free", "code", "spec", "annex", "contract", "add", "instead", "aside",
    "reason",
)  # fmt: skip
_AFTER_A_NAME = ("opener", "reason", "pronoun", "since", "and", "determiner", "others", "without")
_BOUNDARIES = ("at", "is", "are", "for", "to", "from", "with", "will", "shall")


@dataclass
class Name:
    text: str
    first: int
    last: int
    # Set off by quotes, a capital or a colon, so that its bounds and form are the document's own.
    marked: bool


def quoted_names(facts: Facts) -> list[Name]:
    tokens = facts.statement.passage.tokens
    spans: dict[int, list[int]] = {}
    for at in facts.statement.places:
        if quote := tokens[at].quote:
            spans.setdefault(quote, [at, at])[1] = at
    return [_around_quote(facts, first, last) for first, last in spans.values()]


def is_known(name: Name, facts: Facts) -> bool:
    """It is a live line's name, or a part of one with no word of its own."""
    inside = [m for m in facts.statement.mentions if name.first <= m.last and m.first <= name.last]
    hits = {at for mention in inside for at in mention.hits}
    tokens = facts.statement.passage.tokens
    own = [
        at
        for at in range(name.first, name.last + 1)
        if tokens[at].kind != "mark" and at not in hits
    ]
    if (
        inside
        and inside[0].whole
        and inside[0].first == name.first
        and _is_an_aside(tokens[inside[0].last + 1 : name.last + 1])
    ):
        return bool(facts.index.live(inside[0].lines))
    is_a_list = len(inside) > 1 and all(m.exact or m.whole for m in inside)
    return (
        (len(inside) == 1 or is_a_list)
        and bool(facts.index.live(inside[0].lines))
        and all(
            (len(tokens[at].text) < 3 and tokens[at].kind == "word")
            or (is_a_list and tokens[at].has("and"))
            or (tokens[at].has("generic") and not tokens[at].quote)
            for at in own
        )
    )


def _is_an_aside(rest: list[Token]) -> bool:
    """What follows a restated row's name is its code or its unit."""
    return (
        len(rest) > 1
        and rest[0].text == ","
        and (rest[1].has("code", "unit", "measure") or rest[1].text == "ОКПД")
    )


def is_heading(name: Name, facts: Facts) -> bool:
    tokens = facts.statement.passage.tokens
    after_section = any(
        t.has("section", "spec", "annex", "article") and t.labels
        for t in tokens[max(name.first - 1, 0) : name.first]
    )
    return after_section or any(
        fold_name(name.text) in fold_name(heading)
        or (" " not in name.text and has_word(heading, name.text) and _is_oblique(name.text))
        for heading in facts.index.by_section
    )


def _is_oblique(word: str) -> bool:
    return not analyse(word).nominative or word.endswith("ой")


def unquoted_name(facts: Facts, after: int = -1) -> Name | None:
    """The first run of words past `after` that reads as a name, preferably a capitalised one."""
    statement = facts.statement
    tokens = statement.passage.tokens
    runs: list[Name] = []
    passed = -1
    for at in statement.places:
        token = tokens[at]
        opens = (
            token.is_content
            or token.has("name")
            or (
                token.kind == "word"
                and _is_capital(tokens, at)
                and not token.has(*_STOPS, *_SKIPPED)
            )
        )
        if at > after and opens and at > passed and analyse(token.text).part != "verb":
            first = _start_of_name(tokens, at)
            if _is_followed_by_its_name(tokens, at):
                continue
            last = _end_of_phrase(facts, _end_of_name(facts, at))
            marked = (
                _is_capital(tokens, first)
                or _follows_colon(tokens, first)
                or _is_bounded(facts, first, last)
            )
            marked = marked and not (
                tokens[first - 1].text == "(" or tokens[first - 1].has("pronoun", "this")
            )
            is_cut = any(
                t.has("up", "down", "delete") and t.text.isascii()
                for t in tokens[last + 1 : last + 2]
            )
            marked = marked and not is_cut
            passed, last = last, _without_its_code(tokens, first, last)
            if not _is_no_thing(tokens, first, last):
                runs.append(Name(statement.passage.words(first, last), first, last, marked))
    verb = min(statement.where("add", "again", "put", "replace", "instead"), default=-1)
    runs.sort(key=lambda name: (not name.marked, name.first < verb))
    if not runs:
        return None
    name = runs[0]
    if beside := [run for run in runs if run.marked and _is_beside_a_figure(run, facts)]:
        name = name if name in beside or not name.marked or is_known(name, facts) else beside[0]
    if name.marked and name.text[0].islower() and not name.text.isascii():
        name.text = in_nominative(name.text) or name.text
    name.text = name.text[0].upper() + name.text[1:]
    return name


def _is_no_thing(tokens: list[Token], first: int, last: int) -> bool:
    """A party or a defined term: "the Association", "the Second Party", "the Hire Charges"."""
    words = tokens[first : last + 1]
    if tokens[first - 1].has("at") and any(t.has("price") for t in tokens[first : last + 2]):
        # "At Bid Form prices".
        return True
    if tokens[first - 1].text == "per" or tokens[first - 1].text == "By":
        return True
    if all(t.has("tax", "net", "gross") for t in words) or any(t.has("company") for t in words):
        return True
    if tokens[first - 1].text.lower() != "the" or not all(t.text.istitle() for t in words):
        return False
    is_subject = any(t.has("modal") for t in tokens[last + 1 : last + 2]) and words[-1].has("plain")
    return first == last or is_subject or not any(t.is_content or t.has("name") for t in words)


def _is_beside_a_figure(name: Name, facts: Facts) -> bool:
    return any(0 < value.at - name.last <= 3 for value in facts.values)


def _without_its_code(tokens: list[Token], first: int, last: int) -> int:
    """Leaves off a closing "(ref. HD-2)" or "(арт. 4410)"."""
    opened = max((at for at in range(first + 1, last) if tokens[at].text == "("), default=None)
    if opened is None or tokens[last].text != ")":
        return last
    inside = tokens[opened + 1 : last]
    is_a_code = inside[0].has("code", "row", "section") or (
        inside[0].text.isupper() and len(inside) > 2 and inside[0].end + 1 == inside[1].start
    )
    return opened - 1 if is_a_code and inside[-1].kind == "label" else last


def _is_followed_by_its_name(tokens: list[Token], at: int) -> bool:
    """The "course" of "a new course, Fire safety", and the "bales" of "9 bales of Straw"."""
    after = tokens[at + 1 : at + 3]
    is_a_verb = at and tokens[at - 1].has("modal", "put") and tokens[at - 1].text.isascii()
    if is_a_verb and tokens[at].text.islower() and tokens[at - 1].text in ("shall", "will", "also"):
        return True
    if not (at and tokens[at].text.islower() and len(after) == 2 and after[1].text[0].isupper()):
        return False
    is_counted = tokens[at - 1].figure is not None and after[0].has("of")
    return is_counted or (tokens[at - 1].has("new", "extra") and after[0].text in ",:—–")


def _start_of_name(tokens: list[Token], at: int) -> int:
    """A capital shows that "Annual" or "Extended" belongs to the name, whatever it may mean."""
    for first in range(at - 1, max(at - 3, -1), -1):
        token = tokens[first]
        if token.kind != "word" or token.has("spec", "annex", "contract", "determiner", "row"):
            break
        if not token.text.isascii() and (token.has("plain") or analyse(token.text).part == "verb"):
            break
        if (
            token.has("logistics", "topic")
            and analyse(token.text).part == "noun"
            and first == at - 1
        ):
            return first
        if _is_capital(tokens, first) and not token.has("modal", "add", "put"):
            is_party = token.has("plain") and tokens[first - 1].text.lower() == "the"
            return at if is_party or (first < at - 1 and tokens[at].text[0].isupper()) else first
        if token.has(*_SMALL_WORDS):
            break
    return at


def _end_of_phrase(facts: Facts, last: int) -> int:
    """Takes in the "count" of "Stock count, 2 visits": common words that run up to a boundary."""
    tokens = facts.statement.passage.tokens
    for at in range(last + 1, min(last + 4, facts.statement.places[-1] + 1)):
        token = tokens[at]
        if token.text in ",:;(—–." or token.text.lower() in _BOUNDARIES:
            return at - 1
        is_russian_noun = analyse(token.text).part in ("noun", "adjective")
        if token.kind != "word" or token.has(*_SMALL_WORDS):
            break
        if not token.text.isascii() and (not is_russian_noun or token.has(*FIELDS)):
            break
    return last


def _is_bounded(facts: Facts, first: int, last: int) -> bool:
    """It fills the whole space between the words of adding and its figures."""
    tokens = facts.statement.passage.tokens
    after, words = tokens[last + 1 : last + 3], facts.statement.passage.words(first, last)
    if words.isascii() and _is_between_count_and_price(facts, first, last):
        return True
    if (
        len(after) < 2
        or not facts.statement.has("add", "again", "put", "extra")
        or not (words.isascii() or in_nominative(words))
    ):
        return False
    if starts_sentence(tokens, first):
        is_a_subject = after[0].has("add", "again") and not words.isascii()
        return is_a_subject or (
            after[1].has("add") and (after[0].has("is") or after[0].text == ":")
        )
    is_closed = after[0].text in ",:(—–" or after[0].has("at") or after[1].has("qty")
    has_figures = after[1].figure is not None or after[1].has(*FIELDS)
    if not words.isascii() and tokens[first - 1].has("put", "supply", "extra"):
        return analyse(tokens[first].text).nominative and (
            (is_closed and has_figures) or after[0].figure is not None
        )
    return (
        facts.statement.has("add")
        and tokens[first - 1].has("add", "spec", "contract")
        and is_closed
        and has_figures
    )


def _is_between_count_and_price(facts: Facts, first: int, last: int) -> bool:
    """ "Also provide two boardroom tables at £1,140": nothing else is left to be the name."""
    tokens = facts.statement.passage.tokens
    before = [t for t in tokens[max(first - 3, 0) : first] if not t.has("extra", "new")]
    after = [t for t in tokens[last + 1 : last + 6] if not t.has("plain", "from", "price", "of")]
    if not before or len(after) < 2 or not facts.statement.has("add", "put", "extra", "supply"):
        return False
    is_counted = before[-1].figure or (before[-1].has("of") and before[0].figure)
    is_opened = is_counted or before[-1].has("supply", "put") or before[-1].text in ("a", "an")
    is_closed = (after[0].has("at", "in") or after[0].text == ",") and after[1].figure
    is_plain = not any(t.text.endswith("ly") or t.has("pronoun") for t in tokens[first : last + 1])
    return bool(is_opened and is_closed and is_plain) and last > first


def _is_capital(tokens: list[Token], at: int) -> bool:
    return tokens[at].text[0].isupper() and not starts_sentence(tokens, at)


def _follows_colon(tokens: list[Token], at: int) -> bool:
    return at > 0 and tokens[at - 1].text in ":;—–" and analyse(tokens[at].text).nominative


def _around_quote(facts: Facts, first: int, last: int) -> Name:
    """Takes in the rest of a name such as: Модуль «Архив», редакция Стандарт."""
    passage = facts.statement.passage
    tokens, head = passage.tokens, first
    if bare := passage.bare_names.get(tokens[first].quote):
        return Name(bare[0].upper() + bare[1:], first, last, True)
    while head > facts.statement.places[0] and first - head < 3 and _may_lead(tokens[head - 1]):
        head -= 1
        if _is_capital(tokens, head):
            return Name(passage.words(head, end := _end_of_name(facts, last)), head, end, True)
    text = passage.words(first, last)[1:]
    unclosed = text.count("«") >= text.count("»") > 0
    return Name((text if unclosed else text[:-1]).strip(" ,."), first, last, True)


def _may_lead(token: Token) -> bool:
    return (
        token.kind == "word"
        and not token.text.isascii()
        and not token.quote
        and (not token.cues or token.has("name", "unit"))
    )


def _end_of_name(facts: Facts, first: int) -> int:
    tokens = facts.statement.passage.tokens
    values = {value.at: value for value in facts.values}
    last, depth = first, 0
    for at in range(first + 1, facts.statement.places[-1] + 1):
        token = tokens[at]
        if (
            starts_sentence(tokens, at)
            or token.kind in ("date", "reference")
            or token.text in ";:."
        ):
            break
        if (
            token.has(*_STOPS, "modal", "breakdown")
            or (token.has("since") and not token.has("from"))
            or (at in values and _is_amount(values[at], facts))
        ):
            break
        is_its_verb = token.has("put", "supply") and token.text.endswith("s") and at == first + 1
        is_a_term = token.text == "for" and any(
            t.text in ("a", "an") or t.has("same") for t in tokens[at + 1 : at + 3]
        )
        if is_a_term or (is_its_verb and tokens[first - 1].text.lower() == "the"):
            break
        if token.text == "," and any(t.has(*_AFTER_A_NAME) for t in tokens[at + 1 : at + 2]):
            break
        if analyse(token.text).part == "verb" and token.cues and not token.has("unit", "name"):
            break
        if token.text in "—–-" and not (at + 1 < len(tokens) and tokens[at + 1].text[0].isupper()):
            break
        if token.text.lower() in ("which", "который", "которая") or (
            token.has("at") and token.text.isascii() and token.text != "x"
        ):
            break
        depth += (token.text == "(") - (token.text == ")")
        closes = token.text in QUOTES or token.text == ")"
        part_of_it = closes or (
            token.kind != "mark"
            and not (token.has(*_SKIPPED, "each") and not token.has("goods", "unit"))
        )
        is_its_unit = token.has("unit") and tokens[at - 1].text == ","
        if (
            depth == 0
            and not is_its_unit
            and (part_of_it or (tokens[at - 1].figure and token.kind == "word"))
        ):
            last = at
    return last


def _is_amount(value: Value, facts: Facts) -> bool:
    """The last count before the price is the quantity; earlier ones are the name's own."""
    if value.kind == "money" or value.field == "qty" or value.unit == "piece":
        return True
    if value.kind == "percent":
        return value.field == "tax"
    tokens = facts.statement.passage.tokens
    later = [other for other in facts.values if other.at > value.at]
    earlier = [
        other
        for other in facts.values
        if other.at < value.at
        and other.kind != "money"
        and (
            other.unit in ("name", "piece")
            or any(t.has("of") for t in tokens[other.at : other.at + 3])
        )
    ]
    set_off = tokens[value.at - 1].text in ",(—–" or any(
        token.has("at") for token in tokens[value.at + 1 : value.at + 4]
    )
    return not earlier and set_off and (not later or later[0].kind == "money")
