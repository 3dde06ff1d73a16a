"""Joins "items 4 to 6", "пункт 2.1" or "Amendment No. 1" into one token with its labels."""

import re
from dataclasses import replace
from itertools import takewhile

from specledger_interpreter.amendments.lexicon import find_cues
from specledger_interpreter.amendments.tokens import Token

_KINDS = ("row", "point", "article", "section", "spec", "annex", "amendment", "stage")
_LABEL = re.compile(r"\d{1,5}(?:\.\d{1,3})*")
_LETTERS = re.compile(r"[IVX]{1,4}|[A-ZА-Е]")
_LIST = re.compile(r"\d{1,4}(?:,\d{1,4})+")
_RANGE = re.compile(r"(\d+)-(\d+)")
_ROW = frozenset({"row"})
_LONGEST_RANGE = 20_000


def with_references(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    at = 0
    while at < len(tokens):
        token, at = _reference_at(tokens, at)
        previous = result[-1] if result else None
        if previous and previous.has("except") and _is_a_row_alone(token, tokens[at:], result):
            label = token.variant("ordinal") or token.text
            token = replace(token, kind="reference", cues=_ROW, figure=None, labels=(label,))
        if token.figure and previous and _announces_a_label(previous):
            counts = token.figure.currency or token.figure.percent or previous.has("not")
            counts = counts or (previous.text == "number" and _follows_a_plural(result))
            token = token if counts else replace(token, kind="label", figure=None)
        result.append(token)
    _tell_rows_from_clauses(result)
    return result


def _announces_a_label(token: Token) -> bool:
    # In "получает номер 6" the phrase's cue has replaced that of its last word.
    own = find_cues([token.text.lower()])[0] if token.has("renumber") else token.cues
    return not own.isdisjoint(("number", "code", "label"))


def _reference_at(tokens: list[Token], at: int) -> tuple[Token, int]:
    head = tokens[at]
    if head.text == "Part" and head.has("partly"):
        head.cues = frozenset({"section"})
    if ordinal := _ordinal_reference(tokens, at):
        return ordinal
    if _is_a_bare_number(tokens, at):
        head.cues = frozenset({"row"})
    if head.kind != "word" or head.quote or not head.has(*_KINDS):
        return head, at + 1
    first = at + 1
    while first < len(tokens) and tokens[first].cues == head.cues:
        first += 1
    if head.has("amendment") and not head.text.isascii():
        # "Протокол изменения цен № 1".
        words = list(
            takewhile(
                lambda t: (
                    t.kind == "word"
                    and t.text.islower()
                    and not t.has("contract", "unto", "citing")
                ),
                tokens[first : first + 3],
            )
        )
        first += len(words) if any(t.text == "№" for t in tokens[first + len(words) :][:1]) else 0
    if head.has("row", "point") and first + 1 < len(tokens) and tokens[first].has("spec"):
        # "позицию Спецификации № 3"
        first += tokens[first + 1].has("number") and not tokens[first].text.isascii()
    # The last word of "line items" shows the plural.
    labels, end = _labels(tokens, first, tokens[first - 1] if head.text.isascii() else head)
    if not labels or head.text == "scheduled":
        return head, at + 1
    return Token(
        "reference", head.text, head.start, tokens[end - 1].end, head.cues, labels=labels
    ), end


def _is_a_bare_number(tokens: list[Token], at: int) -> bool:
    """ "Nos. 2 to 4 are withdrawn" and "the fee at No. 2" number nothing but rows."""
    token, after = tokens[at], tokens[at + 1 : at + 4]
    is_struck = at > 0 and tokens[at - 1].has("delete") and token.has("number")
    if is_struck and after and after[0].text.isdecimal():
        return True
    if token.text not in ("No", "Nos") or len(after) < 3 or not after[0].text.isdecimal():
        return False
    if after[1].has("unit"):
        return False
    is_a_sentence = tokens[-1].text == "." and any(t.has("is") for t in tokens[at:])
    return is_a_sentence and (at == 0 or tokens[at - 1].text in ("at", "under", "for", "of"))


def _ordinal_reference(tokens: list[Token], at: int) -> tuple[Token, int] | None:
    """Reads "пятую строку", "the second and third items" and "First Amendment"."""
    labels: list[str] = []
    end = at
    while end < len(tokens) and (tokens[end].has("ordinal") or (labels and tokens[end].has("and"))):
        labels += filter(None, [tokens[end].variant("ordinal")])
        end += 1
    if (
        not labels
        or end == len(tokens)
        or not tokens[end].has("row", "point", "amendment", "section", "stage")
    ):
        return None
    head = tokens[end]
    return Token(
        "reference", head.text, tokens[at].start, head.end, head.cues, labels=tuple(labels)
    ), end + 1


def _labels(tokens: list[Token], at: int, head: Token) -> tuple[tuple[str, ...], int]:
    labels: list[str] = []
    end = at
    while at < len(tokens):
        opened = False
        while at < len(tokens) and (
            tokens[at].has("number") or (tokens[at].has("from") and not head.text.isascii())
        ):
            opened, at = opened or tokens[at].has("from"), at + 1
        found = _label_at(tokens, at, head, first=not labels)
        if lettered := _lettered_row(tokens, at, head):
            found, at = [lettered], at + 1
        if not found:
            break
        if _repeats_its_head(tokens, at, head) and not labels:
            # "From item 4 through item 6".
            found, at = _between(found[0], tokens[at + 3].text), at + 3
        elif _is_range(tokens, at, head, opened, first=not labels):
            found, at = _between(found[0], _number(tokens[at + 2])), at + 2
        elif opened:
            break
        labels += found
        end = at = at + 1
        while (
            at < len(tokens) and at < end + 2 and (tokens[at].text == "," or tokens[at].has("and"))
        ):
            at += 1
        if at == end:
            break
    return tuple(labels), end


def _lettered_row(tokens: list[Token], at: int, head: Token) -> str | None:
    """ "Row B.2" and "item A1"."""
    if (
        not head.has("row")
        or at + 1 >= len(tokens)
        or not re.fullmatch("[A-ZА-Я]", tokens[at].text)
    ):
        return None
    letter, number = tokens[at], tokens[at + 1]
    if (
        not _LABEL.fullmatch(number.text)
        or number.start > letter.end + 1
        # "Ш-20" is an article code.
        or (number.kind == "label" and number.start > letter.end and not letter.text.isascii())
        or (number.figure and number.start > letter.end)
    ):
        return None
    return f"{letter.text}{'.' * (number.start - letter.end)}{number.text}"


def _label_at(tokens: list[Token], at: int, head: Token, *, first: bool) -> list[str]:
    if at >= len(tokens):
        return []
    token, after = tokens[at], tokens[at + 1] if at + 1 < len(tokens) else None
    if head.has("row") and not token.text.isascii() and (ordinal := token.variant("ordinal")):
        return [ordinal]
    counts = after and after.has("unit") and not after.has("row", "point")
    is_numbered = head.has("row", "point") or tokens[at - 1].has("number")
    if counts and (not first or (token.figure and not is_numbered)):
        return []
    if span := _RANGE.fullmatch(token.text):
        return _between(span[1], span[2])
    if _LIST.fullmatch(token.text):
        return token.text.split(",") if first else []
    if token.figure and token.figure.spelled and token.text.isascii() and token.text.istitle():
        return [str(token.figure.value)]
    lettered = _LETTERS.fullmatch(token.text) and not head.has("row", "point")
    return [token.text] if _LABEL.fullmatch(token.text) or lettered else []


def _is_range(tokens: list[Token], at: int, head: Token, opened: bool, *, first: bool) -> bool:
    """ "Items 4 to 6" is a range; "raise item 4 to 6" and "позиция 4 — 6 шт." are not."""
    if at + 2 >= len(tokens) or not _LABEL.fullmatch(_number(tokens[at + 2])):
        return False
    link = tokens[at + 1]
    if at + 3 < len(tokens) and tokens[at + 3].has("unit"):
        return False
    if link.text in "-–—":
        return link.start == tokens[at].end or not head.text.endswith(
            ("я", "ю", "а", "у", "е", "m")
        )
    plural = head.text.isascii() and head.text.endswith("s") and first
    return link.has("through") and (opened or plural)


def _number(token: Token) -> str:
    return token.variant("ordinal") or token.text


def _between(first: str, last: str) -> list[str]:
    prefix, _, low = first.rpartition(".")
    other, _, high = last.rpartition(".")
    if prefix != other or not low.isdecimal() or not 0 < int(high) - int(low) < _LONGEST_RANGE:
        return [f"{first}–{last}"]
    return [f"{prefix}.{number}".lstrip(".") for number in range(int(low), int(high) + 1)]


def _tell_rows_from_clauses(tokens: list[Token]) -> None:
    """A point is a row where the nearest document named beside it is a specification."""
    for at, token in enumerate(tokens):
        if token.kind != "reference" or not token.has("point"):
            continue
        after = [
            t for t in tokens[at + 1 : at + 8] if t.text not in ("(", "inclusive", ")", "the")
        ][:3]
        before = tokens[max(at - 8, 0) : at][::-1]
        owners = ("spec", "annex", "table", "contract", "amendment", "article")
        nearest = [other for other in after if other.has(*owners)][:1]
        is_genitive = token.text.endswith(("а", "ов")) or token.text.lower() == "п"
        if is_genitive and any(other.has("table") and not other.labels for other in before[:1]):
            # "Таблица пункта 1.1" stands in a clause.
            token.cues = frozenset({"article"})
            continue
        nearest = nearest or [other for other in before if other.has("spec", "annex", "table")][:1]
        earlier = [
            t for t in tokens[:at] if t.labels and t.text[:5].lower() == token.text[:5].lower()
        ]
        if not nearest and earlier and earlier[-1].has("row") and "." not in token.labels[0]:
            # "В пункте 5 Спецификации ..., в пункте 6 ...".
            token.cues = frozenset({"row"})
        is_bracketed = at and tokens[at - 1].text == "(" and tokens[at + 1 :][:1] != []
        if is_bracketed and tokens[at + 1].text == ")" and any(t.is_content for t in before[1:2]):
            token.cues |= {"glossing"}
        is_by = at == 1 and tokens[0].text == "По" and not nearest
        if is_by and any(t.has("price", "qty") for t in tokens[at + 1 : at + 4]):
            token.cues |= {"glossing"}
        is_goods = at > 1 and tokens[at - 1].text == "по" and not nearest
        if is_goods and all(map(str.isdecimal, token.labels)) and _speaks_of_goods(before):
            token.cues = frozenset({"row"})
        if nearest:
            token.cues = frozenset(
                {"row" if nearest[0].has("spec", "annex", "table") else "article"}
            )


def _speaks_of_goods(before: list[Token]) -> bool:
    """ "Цена по пункту 2", "товар по пункту 4"."""
    is_of_another = any(token.has("topic", "logistics", "amendment") for token in before)
    return not is_of_another and any(token.has("goods", "price", "qty") for token in before)


def _follows_a_plural(tokens: list[Token]) -> bool:
    """The last token is the verb of "the stations number 138", and is marked as one."""
    if any(token.has("now") for token in tokens[-2:-1]):
        tokens[-1].cues = frozenset({"is", "qty"})
        return True
    words = [token for token in tokens[-4:-1] if not token.has("now", "modal", "is", "to")]
    subject = words[-1] if words else tokens[-1]
    if not (subject.text.islower() and subject.text.endswith("s") and not subject.has(*_KINDS)):
        return False
    tokens[-1].cues = frozenset({"is", "qty"})
    return True


def _is_a_row_alone(token: Token, after: list[Token], before: list[Token]) -> bool:
    """The "пятой" of "строки 3–6, кроме пятой"."""
    is_a_number = token.has("ordinal") or token.text.isdecimal()
    is_closed = any(t.text in ",)." for t in after[:1])
    return is_a_number and is_closed and any(t.has("row") for t in before[-5:])


def _repeats_its_head(tokens: list[Token], at: int, head: Token) -> bool:
    rest = tokens[at + 1 : at + 4]
    if len(rest) < 3 or not head.has("row") or not _LABEL.fullmatch(rest[2].text):
        return False
    is_inclusive = any(token.text == "inclusive" for token in tokens[at + 4 : at + 6])
    is_through = rest[0].text in ("through", "thru") or (rest[0].text == "to" and is_inclusive)
    return is_through and rest[1].text.lower() == head.text.lower()
