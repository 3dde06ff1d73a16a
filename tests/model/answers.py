"""Answers in the model's own format: right ones from a case, and plausible wrong ones."""

import re
from dataclasses import replace
from pathlib import Path

from rapidfuzz.fuzz import partial_token_set_ratio, token_set_ratio

from specledger_common.amounts import find_amounts
from specledger_interpreter.model import clauses
from tests.interpreter.wording import load_cases
from tests.model.mock import NO_CHANGE, UNSURE, changes

AMOUNT_ACTIONS = ("set", "increase_by", "decrease_by", "increase_percent", "decrease_percent")


def hard_cases():
    """Pairs of a case and a good model's answer."""
    for case in load_cases(Path(__file__).with_name("clauses.txt")):
        expected, said = case.expected.split(" <= ")
        answer = {"no_change": NO_CHANGE, "unsure": UNSURE}.get(said)
        yield replace(case, expected=expected), answer or changes(*map(_step, said.split("; ")))


def _step(text):
    action, line, rest = re.fullmatch(r"(\w+)(?: (\d+))? ?(.*)", text).groups()
    step = {"action": action, "lines": [clauses.line_id(int(line) - 1)] if line else []}
    if action in AMOUNT_ACTIONS:
        return step | dict(zip(("field", "amount"), rest.split(), strict=True))
    new_line = dict(zip(("name", "qty", "price"), rest.split(" | "), strict=False))
    return step | ({"new_line": new_line} if rest else {})


def figures_in(clause):
    mark = "," if re.search("[а-я]", clause) else "."
    found = [str(abs(figure.value)) for figure in find_amounts(clause, mark, spelled=True)]
    return list(dict.fromkeys(found))


def every_single_change(data):
    """Each one-step answer that can be made of the clause's own figures and words."""
    ids, figures = [line["id"] for line in data["lines"]], figures_in(data["clause"])
    targets = [{"lines": [id]} for id in ids] + [{"all_except": True}]
    yield NO_CHANGE
    for target in targets:
        yield changes({"action": "delete", **target})
        for action in AMOUNT_ACTIONS:
            for field in ("qty", "price", "sum"):
                for amount in figures:
                    yield changes({"action": action, "field": field, "amount": amount, **target})


def some_single_changes(data, random):
    """A sample of them, mostly about the line that the clause seems to name."""
    none, *answers = every_single_change(data)
    line = guess(data)["lines"] if data["lines"] else None
    likely = [answer for answer in answers if answer["changes"][0].get("lines") == line]
    others = [answer for answer in answers if answer not in likely]
    random.shuffle(likely)
    random.shuffle(others)
    return [none, *likely[:20], *others[:8]]


def near_misses(right, data):
    """The right answer with one thing wrong: a step dropped, or one part of a step."""
    steps, ids = right["changes"], [line["id"] for line in data["lines"]]
    for at, step in enumerate(steps):
        others = steps[:at] + steps[at + 1 :]
        yield changes(*others) if others else NO_CHANGE
        yield changes(*steps, step)
        for wrong in _variants(step, ids, figures_in(data["clause"])):
            if wrong != step:
                yield changes(*steps[:at], wrong, *steps[at + 1 :])


def _variants(step, ids, figures):
    for id in ids:
        yield step | {"lines": [id]}
        yield step | {"lines": [*step["lines"], id]}
    if step["action"] in AMOUNT_ACTIONS:
        yield from (step | {"action": action} for action in AMOUNT_ACTIONS)
        yield from (step | {"field": field} for field in ("qty", "price", "sum", "periods"))
        yield from (step | {"amount": amount} for amount in figures)
    if new := step.get("new_line"):
        for action in ("add", "rename", "replace"):
            yield from (step | {"action": action, "lines": [id]} for id in ids)
        for change in (
            {"qty": new.get("price"), "price": new.get("qty")},
            {"price": None, "sum": new.get("price")},
            {"qty": None},
            {"qty": 1},
            {"name": new["name"].split()[0]},
        ):
            yield step | {"new_line": new | change}


def guess(data):
    """What a hasty reader would say: the likest line gets the clause's last figure."""
    clause, figures = data["clause"].casefold(), figures_in(data["clause"])
    if not data["lines"]:
        return None
    line = max(data["lines"], key=lambda each: likeness(each["name"].casefold(), clause))
    if not figures:
        return {"action": "delete", "lines": [line["id"]]}
    is_money = re.search(r"руб|[$£€₽]|usd|gbp|eur", clause)
    action = "increase_by" if re.search(r"\b(by|на) \d", clause) else "set"
    field = "price" if is_money else "qty"
    return {"action": action, "lines": [line["id"]], "field": field, "amount": figures[-1]}


def likeness(name, clause):
    return token_set_ratio(name, clause) + partial_token_set_ratio(name, clause)


def _neighbouring_line(step, ids):
    return step | {"lines": [ids[(ids.index(step["lines"][0]) + 1) % len(ids)]]}


def _price_for_quantity(step, _):
    return step | {"field": "qty" if step.get("field") == "price" else "price"}


def _to_for_by(step, _):
    swapped = {"set": "increase_by", "increase_by": "set"}
    return step | {"action": swapped.get(step["action"], step["action"])}


def _wrong_sign(step, _):
    return step | {"action": "decrease_by"} if "amount" in step else step


def _liar(twist):
    def answer(data):
        step = guess(data)
        return changes(twist(step, [line["id"] for line in data["lines"]])) if step else NO_CHANGE

    return answer


LIARS = {
    "hasty": _liar(lambda step, _: step),
    "the neighbouring line": _liar(_neighbouring_line),
    "price for quantity": _liar(_price_for_quantity),
    "to for by": _liar(_to_for_by),
    "the wrong sign": _liar(_wrong_sign),
    "changes no line": lambda _: NO_CHANGE,
}


def asking(answer_to):
    """The reader's callback, with all of the way to the model but the HTTP."""

    def ask(question):
        request = clauses.request_for(question)
        reading = request.answer.model_validate(answer_to(request.data), context=request.context)
        return clauses.answer_of(reading, question, "mock")

    return ask
