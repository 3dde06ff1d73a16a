"""The reason given for a change: the rise in "owing to the rise in wages" orders nothing."""

from collections.abc import Iterator
from itertools import pairwise

from specledger_interpreter.amendments.cues import ACTIONS, FIELDS
from specledger_interpreter.amendments.mention import Mention
from specledger_interpreter.amendments.tokens import Token, starts_sentence
from specledger_interpreter.lemmas import analyse, cases_of

_ASIDE = frozenset({"aside"})
_LONGEST_REASON = 24
_TENSES = ("has", "have", "had", "is", "are", "was", "were")
_VERBS = (*ACTIONS, "is", "supply", "remain", "modal")


def hide_reasons(tokens: list[Token], mentions: list[Mention]) -> None:
    hidden: set[int] = set()
    for at in range(len(tokens) - 1):
        if at not in hidden and _opens_a_reason(tokens, at):
            span = range(at + 1, _end_of_reason(tokens, at))
            if tokens[at].text == "for" and _sets_a_quantity(tokens[span.start : span.stop]):
                continue
            if _has_its_own_figures(tokens, span, mentions):
                _hide_figures(tokens, span)
            hidden.update(span)
    for span in _absolute_phrases(tokens):
        _hide_figures(tokens, span)
        hidden.update(span)
    _hide_waivers(tokens)
    _hide_likenesses(tokens)
    for at in hidden:
        if tokens[at].kind == "word" or tokens[at].has("article", "point", "section"):
            tokens[at].cues = _ASIDE
    for mention in mentions:
        mention.aside = not mention.exact and hidden.issuperset(mention.hits)
        if any(tokens[at].text == mention.stranger for at in hidden):
            mention.stranger = None
    for mention, following in pairwise(mentions):
        if mention.aside and not following.aside and _may_head_a_list(mention, following, tokens):
            mention.aside, mention.stranger = False, tokens[mention.first - 1].text


def _absolute_phrases(tokens: list[Token]) -> Iterator[range]:
    """ "Gate 3 having been closed," and "To take in the new beds," give a reason too."""
    cuts = [at for at, t in enumerate(tokens) if t.text in ",;." and not t.has("name")]
    if len(cuts) < 2 or not any(t.figure or t.has(*ACTIONS) for t in tokens):
        return
    for start, end in pairwise([-1, *cuts]):
        words = tokens[start + 1 : end]
        opens = starts_sentence(tokens, start + 1) if words else False
        is_purpose = opens and words[0].text == "To" and len(words) > 3 and words[1].text.islower()
        is_purpose = is_purpose and not words[1].has("determiner") and not words[1].figure
        is_absolute = any(t.text == "having" and not t.has("void") for t in words) or (
            any(t.text == "being" for t in (words if opens else words[:1]))
        )
        is_absolute = is_absolute or (opens and tokens[-1].text == ":" and _sets_the_scene(words))
        is_beside = tokens[end].text == "," if opens else tokens[start].text == ","
        is_finite = any(t.text in ("is", "are", "shall", "will") for t in words)
        has_terms = any(t.figure and (t.figure.currency or t.figure.percent) for t in words)
        if (is_purpose or is_absolute) and is_beside and not (is_finite or has_terms):
            yield range(start + 1, end)


def _sets_the_scene(words: list[Token]) -> bool:
    """ "With two more branches joining," counts what is no line."""
    is_counted = len(words) > 3 and words[0].text == "With" and words[1].figure is not None
    is_joining = any(token.text.endswith("ing") for token in words)
    return is_counted and is_joining and not any(token.has("name", "unit") for token in words)


def _sets_a_quantity(words: list[Token]) -> bool:
    """ "In exchange for a commitment of 3,000 pairs" is a term of the bargain."""
    return any(token.has("qty") for token in words) and any(token.figure for token in words)


def _hide_waivers(tokens: list[Token]) -> None:
    """A change made "without penalty" is not about the penalty."""
    for at in (at for at, token in enumerate(tokens) if token.has("without")):
        for before, token in pairwise(tokens[at : at + 5]):
            if token.figure and token.figure.currency and before.cues == _ASIDE:
                token.kind, token.figure = "word", None
            if (
                token.kind != "word"
                or token.has("name", *ACTIONS)
                or analyse(token.text).part == "verb"
            ):
                break
            if token.has("topic", "logistics", "mishap"):
                token.cues = _ASIDE


def _may_head_a_list(mention: Mention, following: Mention, tokens: list[Token]) -> bool:
    """With no comma after the reason, its last noun may be the first of the lines that change."""
    before, first = tokens[mention.first - 1].text, tokens[mention.first].text.lower()
    if following.first != mention.last + 2 or mention.faint:
        return False
    if tokens[mention.last + 1].has("and"):
        return True
    if first.isascii():
        return (
            len(before) > 4
            and tokens[following.last + 1 :][:1] != []
            and tokens[following.last + 1].has("and")
        )
    return analyse(before).part == "noun" and _cases(first)[0]


def _opens_a_reason(tokens: list[Token], at: int) -> bool:
    token, after = tokens[at], tokens[at + 1]
    if token.text == "whereas" and at:
        token.cues = frozenset({"and"})
    if token.has("reason"):
        # "Учитывая, что" goes on past its comma; "for operational reasons," does not.
        return not after.has("reason") and (after.text != "," or token.has("because"))
    if token.has("opener") and not token.text.isascii():
        return starts_sentence(tokens, at) and after.kind == "word"
    # "As the depot has closed, ...", but not "known as the".
    return (
        token.has("opener")
        and starts_sentence(tokens, at)
        and (comma := _comma_after(tokens, at + 1)) is not None
        and (
            after.has("determiner")
            or after.text in ("you", "we", "our", "your")
            or (after.is_content and any(t.text in _TENSES for t in tokens[at:comma]))
        )
    )


def _sentence_from(tokens: list[Token], first: int) -> range:
    last = min(first + _LONGEST_REASON, len(tokens))
    ends = (
        at for at in range(first, last) if starts_sentence(tokens, at) or tokens[at].text in ";:"
    )
    return range(first, next(ends, last))


def _comma_after(tokens: list[Token], first: int) -> int | None:
    commas = (
        at
        for at in _sentence_from(tokens, first + 1)
        if tokens[at].text == "," and not tokens[at].quote
    )
    return next(commas, None)


def _end_of_reason(tokens: list[Token], cue: int) -> int:
    """At its comma; with none, where the main clause begins."""
    first, comma = cue + 1, _comma_after(tokens, cue + 1)
    reach = range(first, comma) if comma else _sentence_from(tokens, first)
    is_closed = comma or any(token.text == ":" for token in tokens[reach.stop : reach.stop + 1])
    is_a_clause = tokens[cue].has("because") or (
        tokens[cue].has("opener") and tokens[cue].text.isascii()
    )
    if is_a_clause and (is_closed or not _is_fronted(tokens, cue)):
        return reach.stop
    if tokens[cue].text.isascii():
        has_a_verb = any(
            tokens[at].has("modal") or tokens[at].text in ("is", "are") for at in reach
        )
        if comma and _is_fronted(tokens, cue) and not has_a_verb:
            return comma
        ends = (
            at
            for at in reach
            if tokens[at].figure or tokens[at].quote or tokens[at].has("and", "modal")
        )
        return min(
            next(ends, reach.stop), reach.stop if not _is_fronted(tokens, cue) else first + 3
        )
    return _end_by_grammar(tokens, reach, fronted=_is_fronted(tokens, cue))


def _is_fronted(tokens: list[Token], cue: int) -> bool:
    """No verb of its sentence comes before it."""
    for at in range(cue, -1, -1):
        if at < cue and tokens[at].has(*_VERBS):
            return False
        if starts_sentence(tokens, at) or tokens[at].text in ";:":
            break
    return True


def _end_by_grammar(tokens: list[Token], reach: range, *, fronted: bool) -> int:
    """A Russian reason is a chain of oblique cases, which a subject, a date or a verb breaks."""
    subjects: list[int] = []
    for at in reach:
        token = tokens[at]
        is_dated = token.has("since") and any(t.days for t in tokens[at + 1 : at + 2])
        if token.quote or is_dated or token.has("instead", "not") or (token.figure and not fronted):
            return (
                subjects[-1] if is_dated and subjects and tokens[subjects[-1]].has("price") else at
            )
        if analyse(token.text).part == "verb" or token.text in "—–":
            figures = [place for place in range(reach.start, at) if tokens[place].figure]
            return subjects[-1] if subjects else figures[0] - 1 if figures else at
        if (
            at > reach.start
            and token.kind in ("word", "reference")
            and not _is_governed(tokens, at)
        ):
            direct, oblique = _cases(token.text.lower())
            if direct and not oblique and not tokens[at - 1].has("and"):
                return at
            is_first_name = token.has("name") and not subjects
            if direct and (is_first_name or token.has(*FIELDS, "total", "all", "row", "amendment")):
                subjects.append(at)
    return subjects[-1] if subjects else reach.stop


def _is_governed(tokens: list[Token], at: int) -> bool:
    """It follows a preposition or a number, perhaps with adjectives between."""
    at -= 1
    while at and analyse(tokens[at].text).part == "adjective":
        at -= 1
    before = tokens[at]
    counts = before.figure is not None and not (before.figure.percent or before.figure.currency)
    return counts or before.has("in", "by", "each", "at")


def _cases(word: str) -> tuple[bool, bool]:
    """Whether it may be a subject or an object, and whether it may hang on the noun before it."""
    cases = cases_of(word)
    return not cases.isdisjoint(("nomn", "accs")), not cases.isdisjoint(("gent", "ablt", "datv"))


def _has_its_own_figures(tokens: list[Token], span: range, mentions: list[Mention]) -> bool:
    """They count something that is no line, and the order itself stands elsewhere."""
    if any(t.has("term", "logistics") for t in tokens[: span.start]) and not any(
        t.has(*FIELDS) for t in tokens
    ):
        return True
    inside = [m for m in mentions if m.first in span and not (m.faint or m.stranger)]
    # One word of a long name, with a figure that does not stand beside it, is chance.
    inside = [m for m in inside if m.whole or len(m.hits) > 1 or _is_counted(m, tokens)]
    named_again = {h for m in mentions if m.first >= span.stop for h in m.lines}
    is_restated = tokens[span.start - 1].has("because") and any(
        t.figure for t in tokens[span.stop :]
    )
    if inside and not (is_restated and all(m.lines <= named_again for m in inside)):
        return False
    if any(token.has("extend") for token in tokens[max(span.start - 8, 0) : span.start]):
        return True
    is_closed = any(token.text in ",:" for token in tokens[span.stop : span.stop + 1])
    return (is_closed and _is_fronted(tokens, span.start - 1)) or any(
        token.figure or token.has("delete", "void", "end", "operative")
        for token in (
            *tokens[max(span.start - 20, 0) : span.start],
            *tokens[span.stop : span.stop + 30],
        )
    )


def _is_counted(mention: Mention, tokens: list[Token]) -> bool:
    return any(token.figure for token in tokens[max(mention.first - 3, 0) : mention.last + 4])


def _hide_figures(tokens: list[Token], span: range) -> None:
    for token in tokens[span.start : span.stop]:
        if token.figure:
            token.kind, token.figure = "word", None


def _hide_likenesses(tokens: list[Token]) -> None:
    """ "Столько же, сколько на «Южной», — 7 200" only compares, and then gives the figure."""
    for at, token in enumerate(tokens[:-4]):
        if not (token.text == "столько" and tokens[at + 3].text == "сколько"):
            continue
        end = _comma_after(tokens, at + 3)
        is_of_a_site = end and any(t.is_site or t.quote for t in tokens[at:end])
        if end and is_of_a_site and any(t.figure for t in tokens[end : end + 3]):
            for word in tokens[at : end + 1]:
                word.cues, word.quote, word.is_site = _ASIDE, 0, False
                word.kind, word.text = "word", word.text.replace(",", "/")
