"""Splits a clause into statements, each of which does one thing to one group of lines."""

from itertools import pairwise, zip_longest

from specledger_interpreter.amendments.continuations import (
    CONDITIONS,
    with_continuations,
    with_inheritance,
)
from specledger_interpreter.amendments.cues import ACTIONS
from specledger_interpreter.amendments.passages import Passage
from specledger_interpreter.amendments.phrases import (
    are_dated,
    has_an_unknown_verb,
    has_money,
    is_aside,
    stands_alone,
    starts_with_name,
)
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import QUOTES, Token, starts_sentence
from specledger_interpreter.lemmas import analyse


def split_statements(passage: Passage) -> list[Statement]:
    statements: list[Statement] = []
    phrases = _phrases(passage)
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if statements and not (
            _opens(statements[-1], phrase) or _heads_a_list(statements[-1], phrase, following)
        ):
            statements[-1].extend(phrase)
        else:
            statements.append(phrase)
    return with_continuations(with_inheritance(statements))


def _phrases(passage: Passage) -> list[Statement]:
    tokens = passage.tokens
    inside = {at for m in passage.mentions for at in range(m.first + 1, m.last + 1)}
    groups: list[tuple[str, list[int]]] = []
    for at in range(len(tokens)):
        opening = None if at in inside else _opening(tokens, at)
        if opening and not (groups and all(_is_filler(tokens[p]) for p in groups[-1][1])):
            groups.append((opening, []))
        elif opening and (opening == "sentence" or groups[-1][0] == "colon"):
            groups[-1] = opening, groups[-1][1]
        groups[-1][1].append(at)
    return [Statement(passage, places, opening) for opening, places in groups]


def _is_filler(token: Token) -> bool:
    return (token.kind == "mark" and not token.quote) or token.has("and")


def _opening(tokens: list[Token], at: int) -> str | None:
    token = tokens[at]
    if starts_sentence(tokens, at):
        return "sentence"
    if token.quote:
        return None
    if token.text == ";":
        return "semicolon"
    if token.text == "," or token.has("and", "if", "proviso"):
        return "comma"
    return "colon" if token.kind == "mark" and token.text in "()" else None


def _opens(current: Statement, phrase: Statement) -> bool:
    """The first of the rules that applies decides."""
    for rule in (_by_its_link, _by_what_is_unfinished, _by_its_amounts, _by_its_topic):
        if (verdict := rule(current, phrase)) is not None:
            return verdict
    return _by_its_line(current, phrase)


def _by_its_link(current: Statement, phrase: Statement) -> bool | None:
    if phrase.opening == "sentence" or (
        phrase.has("so")
        and phrase.has_target
        and (current.has_figures or (current.has("add", "up", "down") and not current.has_target))
    ):
        return True
    is_named_plainly = any(mention.whole and mention.faint for mention in phrase.mentions)
    if phrase.has("so") and is_named_plainly and phrase.has(*ACTIONS):
        # "..., поэтому доставка исключается".
        return True
    if (
        current.has("except")
        and current.has_target
        and not current.has_figures
        and phrase.is_about_all
        and phrase.opening == "comma"
    ):
        return False
    if phrase.tokens[1:2] and phrase.tokens[1].has("company") and phrase.tokens[1].text.isascii():
        # "Marine Yard, Inc."
        return False
    if (
        current.has("delete")
        and current.has_target
        and phrase.has("add")
        and phrase.tokens[-1].text == ":"
    ):
        return True
    if phrase.opening == "comma" and (
        _quotes_a_row(current) or _is_relative(current, phrase) or _describes(current, phrase)
    ):
        return False
    is_its_condition = any(t.has("if") for t in phrase.tokens[:2]) and phrase.opening == "comma"
    if is_its_condition and current.has("end") and not phrase.tokens[0].has("and"):
        return False
    if phrase.opening == "semicolon" and _keeps_another_paper(phrase):
        return True
    if phrase.opening == "semicolon" and _is_a_remark(current, phrase):
        return True
    return None


def _by_what_is_unfinished(current: Statement, phrase: Statement) -> bool | None:
    is_a_transfer = current.has("transfer") and current.has("from") and len(current.mentions) > 1
    if is_a_transfer and phrase.has_figures and not phrase.has_target and not has_money(phrase):
        return False
    if current.has("rename") and phrase.has("rename") and all(m.stranger for m in phrase.mentions):
        # "Has been rebranded and will appear as".
        return False
    if _completes_a_contrast(current, phrase):
        return False
    is_fronted = current.tokens[0].has("instead") and not current.has("is", "modal", "supply")
    if (is_fronted and phrase.tokens[0].text == "," and phrase.has("modal")) or (
        current.keeps and _lengthens_a_list(current, phrase)
    ):
        return False
    if current.has_target and phrase.has("others") and phrase.has_verb and not phrase.has("except"):
        return phrase.opening != "colon" and (current.has_verb or not phrase.tokens[0].has("and"))
    if (
        not (current.has_verb or current.has_figures or _says_something(current, phrase))
        or phrase.has("except")
        or phrase.opening == "colon"
    ):
        return False
    if (
        current.has("delete")
        and phrase.has("replace")
        and not current.references("row")
        and not current.has_figures
        and not any(not m.faint for m in current.mentions)
    ):
        return False
    if current.has(*CONDITIONS) and phrase.opening == "comma" and not current.has("exercise"):
        return False
    if (
        current.tokens[0].has("when", "proviso")
        and phrase.opening == "comma"
        and not current.has_target
    ):
        return False
    return None


def _by_its_amounts(current: Statement, phrase: Statement) -> bool | None:
    if phrase.opening == "semicolon" and has_money(current) and starts_with_name(phrase):
        return True
    is_priced = current.has("at") or (current.has_target and current.has("net", "gross", "tax"))
    is_another_order = (
        phrase.has_target and any(t.quote for t in phrase.tokens) and has_money(current)
    )
    if is_another_order and phrase.passage.bare_names:
        return True
    is_a_gloss = any(t.has("namely") for t in phrase.tokens[:2]) and not phrase.has(*ACTIONS)
    is_of_its_line = not phrase.mentions or _shares_a_line(current, phrase)
    if is_a_gloss and current.has_figures and is_of_its_line:
        return False
    is_its_sum = phrase.has("total") and has_money(current) and _shares_a_line(current, phrase)
    if is_its_sum and not phrase.has(*ACTIONS) and phrase.opening == "comma":
        # "52 000 for one cleaning, and 208 000 in all for four".
        return False
    if is_priced and has_money(current) and _is_bare_total(phrase):
        # "3 100, кроме того НДС 620, итого 3 720".
        return False
    return None


def _by_its_topic(current: Statement, phrase: Statement) -> bool | None:
    if (phrase.keeps and not phrase.has_figures) or (phrase.keeps and phrase.has_target):
        return not current.keeps or phrase.has_target
    if current.keeps or is_aside(current):
        is_another = phrase.has_target or (current.has_target and is_aside(phrase))
        return phrase.has(*ACTIONS) or is_another or phrase.opening == "semicolon"
    if (
        is_aside(phrase)
        or phrase.has("option")
        or (phrase.has("total") and phrase.has_verb and has_money(phrase))
    ):
        return True
    if phrase.has("if"):
        return phrase.opening == "semicolon" or phrase.tokens[0].has("and")
    return None


def _by_its_line(current: Statement, phrase: Statement) -> bool:
    if not current.has_target and not current.has_figures:
        goes_on = (current.has("amendment") and phrase.has("void")) or (
            current.has("end", "contract") and phrase.has("end") and not phrase.has_target
        )
        return phrase.has(*ACTIONS) and not goes_on
    if (
        current.has_target
        and phrase.has("rename")
        and phrase.tokens[1:2]
        and phrase.tokens[1].has("pronoun")
    ):
        # "The seat, which will be known as".
        return False
    if _is_at_another_site(current, phrase):
        phrase.borrowed = current.mentions
        return True
    if phrase.has_target:
        known = set().union(*(mention.lines for mention in current.mentions))
        is_other = any(known.isdisjoint(mention.lines) for mention in phrase.mentions)
        has_a_verb = (
            is_other and current.has_target and current.has_verb and has_an_unknown_verb(phrase)
        )
        return (
            has_a_verb and not phrase.has_figures and not phrase.has("pronoun")
        ) or _opens_with_target(current, phrase)
    if (phrase.has("others") and phrase.has("row", "goods", "price")) or stands_alone(
        current, phrase
    ):
        return True
    return (phrase.is_about_all or phrase.has("tax")) and phrase.has(*ACTIONS)


def _is_relative(current: Statement, phrase: Statement) -> bool:
    """ "Кроме гречки, цена которой равна" and "save the grit, whose price is" go on with it."""
    is_whose = any(token.has("whose") for token in phrase.tokens[:3])
    is_its_verb = phrase.tokens[0].has("and") and any(t.has("keep") for t in phrase.tokens[1:2])
    is_described = current.has("is") and not (current.has(*ACTIONS) or current.has_figures)
    return (
        current.has_target
        and not (phrase.has_target or (phrase.has_figures and not is_whose))
        and (is_whose or (is_its_verb and is_described))
        and (not is_whose or not (current.has(*ACTIONS) or current.has_figures))
    )


def _quotes_a_row(statement: Statement) -> bool:
    """It restates a row, and the quotation of that row is still open."""
    marks = [t.text for t in statement.tokens if t.text in QUOTES and not t.quote]
    is_restated = statement.has("restate", "add", "replace") and statement.has("row")
    return is_restated and len(marks) % 2 == 1 and ":" in (t.text for t in statement.tokens)


def _is_a_remark(current: Statement, phrase: Statement) -> bool:
    """What follows a semicolon has a verb of its own and no figure, so it lends no words."""
    is_said = current.has_figures or current.has("wording", *ACTIONS)
    is_of_the_former = phrase.has("void") and phrase.has("same", "old") and phrase.has("price")
    is_of_another = phrase.has("remain") and phrase.has("pronoun") and not phrase.has(*ACTIONS)
    if current.has_figures and (is_of_the_former or (is_of_another and are_dated(current, phrase))):
        return True
    has_a_verb = (
        phrase.keeps
        or (phrase.has("same") and phrase.has("pronoun"))
        or (phrase.has("not") and not phrase.has("denied"))
    )
    is_a_subject = not (phrase.has_verb or phrase.has_target) and current.has("wording")
    return is_said and (has_a_verb or is_a_subject) and not phrase.has_figures


def _says_something(current: Statement, phrase: Statement) -> bool:
    """Its verb is unknown, but it is more than a name, and another line's verb follows."""
    is_said = current.has("extra", "wording") or any(
        analyse(t.text).part == "verb" for t in current.tokens
    )
    is_parted = phrase.opening == "semicolon" or (
        phrase.tokens[0].text == "," and any(t.has("and") for t in phrase.tokens[1:2])
    )
    names_a_line = any(not (m.faint or m.stranger) for m in phrase.mentions)
    return is_said and is_parted and current.has_target and names_a_line and phrase.has_verb


def _heads_a_list(current: Statement, phrase: Statement, following: Statement | None) -> bool:
    """The B of "A is deleted, and B and C rise" goes with what follows it."""
    if (
        following is None
        or phrase.opening == "colon"
        or not (current.has_target and current.has_verb)
    ):
        return False
    is_bare = phrase.has_target and not (
        phrase.has_verb or phrase.has_figures or phrase.has("except")
    )
    is_parted = phrase.opening == "semicolon" or (
        phrase.tokens[0].text == "," and phrase.tokens[1].has("and")
    )
    is_under_a_lead = any(token.text == ":" for token in current.tokens)
    is_listed = following.tokens[0].has("and") or phrase.has("in", "row")
    goes_on = following.opening in ("comma", "colon") and (is_listed or current.has_figures)
    return is_bare and is_parted and goes_on and not is_under_a_lead


def _lengthens_a_list(current: Statement, phrase: Statement) -> bool:
    """A bare name after "there remain A" stays too."""
    verbs, names = current.where("keep", "remain", "except"), current.where("name")
    is_bare = phrase.opening == "comma" and not (
        phrase.has_verb or phrase.has_figures or phrase.has("not", "denied")
    )
    return (
        is_bare
        and phrase.has_target
        and bool(verbs and names)
        and verbs[0] < names[0]
        and phrase.tokens[0].text != ","
    )


def _is_at_another_site(current: Statement, phrase: Statement) -> bool:
    has_sites = all(any(token.is_site for token in s.tokens) for s in (current, phrase))
    # The figure may follow a dash, which opens a phrase of its own.
    has_figure = any(
        token.figure for token in phrase.passage.tokens[phrase.places[0] : phrase.places[-1] + 4]
    )
    return (
        has_sites
        and has_figure
        and current.has_target
        and current.has_figures
        and not phrase.has_target
    )


def _shares_a_line(current: Statement, phrase: Statement) -> bool:
    known = set().union(*(mention.lines for mention in current.mentions))
    return bool(phrase.mentions) and all(known <= mention.lines for mention in phrase.mentions)


def _is_bare_total(phrase: Statement) -> bool:
    words = [token for token in phrase.tokens if token.kind == "word"]
    return phrase.has("total") and all(word.has("is", "net", "gross", "and") for word in words)


def _opens_with_target(current: Statement, phrase: Statement) -> bool:
    if phrase.has(*ACTIONS, "is", "put") and (current.has_target or current.has_figures):
        return True
    if not current.has_target:
        return (
            current.has_figures
            and (phrase.has_figures or current.has("all"))
            and not current.has("add")
        )
    if phrase.has_figures:
        return current.has_figures or _is_complete_without(current, phrase)
    # A bare name belongs to the list of names before it, or else to what follows.
    last_name = max([m.last for m in current.mentions] + current.where("name"))
    tokens = current.passage.tokens
    return any(
        at > last_name and (tokens[at].figure or tokens[at].has(*ACTIONS)) for at in current.places
    )


def _is_complete_without(current: Statement, phrase: Statement) -> bool:
    """A deletion or a renaming has no use for another line's figures."""
    known = set().union(*(mention.lines for mention in current.mentions))
    is_other = any(
        not (m.faint or m.stranger) and known.isdisjoint(m.lines) for m in phrase.mentions
    )
    is_parted = phrase.opening == "semicolon" or (
        phrase.tokens[0].text == "," and phrase.tokens[1].has("and")
    )
    needs_a_figure = current.has("up", "down", "set") and not any(t.figure for t in current.tokens)
    return is_other and is_parted and not needs_a_figure


def _describes(current: Statement, phrase: Statement) -> bool:
    """ "До 15 часов дня, предшествующего вывозу"."""
    is_participial = any(analyse(t.text).part == "participle" for t in phrase.tokens[1:2])
    is_idle = not (phrase.has_verb or phrase.has_figures or any(t.quote for t in phrase.tokens))
    return is_participial and is_idle and phrase.tokens[0].text == "," and is_aside(current)


def _keeps_another_paper(phrase: Statement) -> bool:
    return bool(phrase.references("amendment")) and not phrase.has(*ACTIONS)


def _completes_a_contrast(current: Statement, phrase: Statement) -> bool:
    """ "Не 52 000, а 61 500 листов"."""
    ends = current.tokens[-3:]
    is_denied = any(a.has("instead") and b.figure for a, b in pairwise(ends))
    opening = phrase.tokens[:3]
    return is_denied and [t.text for t in opening[:2]] == [",", "а"] and bool(opening[-1].figure)
