"""A mock that answers rightly, because it knows the lines that a document should leave."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from rapidfuzz.fuzz import token_set_ratio

from specledger_common.lines import LineValues, computed_sum
from specledger_common.operations import Operation
from specledger_common.specification import Specification
from specledger_interpreter.reader import read_document
from tests.interpreter import chains, wording
from tests.model.answers import asking, figures_in, likeness
from tests.model.mock import NO_CHANGE, UNSURE, changes

_FIELDS = ("qty", "price", "sum")


@dataclass
class Leftover:
    """A document that code alone asks about."""

    label: str
    lines: list
    # Takes `read_document`'s options.
    read: object
    # None where only a person can settle it.
    wanted: list | None

    def outcome(self, answer_to, **options):
        """`applied`, `asked` or `SILENT`."""
        proposal = self.read(ask=asking(answer_to), **options)
        if wording.questions(proposal):
            return "asked"
        got = wording.applied(proposal, self.lines)
        is_wrong = self.wanted is None or chains.differences(got, self.wanted)
        return "SILENT" if is_wrong else "applied"

    def questions(self):
        seen = {}
        self.read(ask=asking(lambda data: seen.update({data["clause"]: data}) or UNSURE))
        return list(seen.values())

    def rightly(self):
        """What code failed to do, told to the model's question that has the figures for it."""
        texts = [data["clause"] for data in self.questions()]
        if self.wanted is None or not texts:
            return lambda _: UNSURE
        told = defaultdict(list)
        for line, row in _gaps(wording.applied(self.read(), self.lines), self.wanted):
            for ways in _ways(line, row):
                name = line.name if line else row["name"]
                fits = [(text, step) for text in texts if (step := ways(figures_in(text)))]
                if not fits:
                    return lambda _: UNSURE
                text, step = max(fits, key=lambda fit: likeness(name.lower(), fit[0].lower()))
                told[text].append((line, step))
        return lambda data: _answer(told[data["clause"]], data)


def of_cases(cases):
    for case in cases:
        read = partial(wording.read, case.text, case.lines)
        if wording.questions(read()):
            wanted = None if case.expected == "ask" else wording._wanted(case)
            yield Leftover(case.text, case.lines, read, wanted)


def of_chains(root, pattern):
    """Each amendment is read against the right lines, as if a person had settled those before."""
    for folder in chains.chain_folders(root, pattern):
        rows = None
        for step in chains.run_chain(folder):
            if step.context and step.context.classification.kind == "amendment" and rows:
                context = step.context.model_copy(update={"lines": _mended(step, rows)})
                read = partial(read_document, step.document, context)
                if wording.questions(read()):
                    wanted = None if step.expected["needs_person"] else step.expected["lines"]
                    yield Leftover(f"{folder.name}/{step.path.name}", context.lines, read, wanted)
            rows = step.expected["lines"]


def _mended(step, rows):
    specification = Specification(step.context.lines)
    for line, row in _gaps(specification.live(), rows):
        values = LineValues(**{key: row.get(key) for key in ("name", *_FIELDS)} if row else {})
        values = LineValues(**values.stated())
        action = "UPDATE" if line and row else "ADD" if row else "DELETE"
        target = line.name_hash if line else None
        specification.apply(Operation(action=action, target_hash=target, values=values), "person")
    return list(specification.lines.values())


def _gaps(lines, rows):
    """Pairs of a line and the row that it should be. Either is None where there is none."""
    lines, rows, pairs = list(lines), list(rows), []
    for fits in (chains._fits, _has_name, _has_figures):
        for row in list(rows):
            if line := next((line for line in lines if fits(line, row)), None):
                lines.remove(line)
                rows.remove(row)
                pairs += [] if fits is chains._fits else [(line, row)]
    return pairs + [(line, None) for line in lines] + [(None, row) for row in rows]


def _has_name(line, row):
    return chains._same_name(line.name, row["name"])


def _has_figures(line, row):
    return chains._fits(line, row | {"name": line.name})


def _ways(line, row):
    """For each thing to be done, a function from a clause's figures to the step, if they allow."""
    if row is None:
        return [lambda _: {"action": "delete"}]
    new = {key: Decimal(row[key]) for key in _FIELDS if row.get(key) is not None}
    if line is None:
        return [partial(_addition, row["name"], new)]
    fields = [key for key in new if new[key] != getattr(line, key)]
    ways = [partial(_amount, key, getattr(line, key), new[key]) for key in fields if key != "sum"]
    if fields == ["sum"]:
        ways.append(partial(_amount, "sum", line.sum or computed_sum(line), new["sum"]))
    rename = {"action": "rename", "new_line": {"name": row["name"]}}
    return ways + ([] if _has_name(line, row) else [lambda _: rename])


def _addition(name, new, figures):
    stated = {key: str(value) for key, value in new.items() if abs(value) in map(Decimal, figures)}
    if "price" in stated or "sum" in stated:
        return {"action": "add", "new_line": {"name": name} | stated}
    return None


def _amount(field, old, new, figures):
    figures = [Decimal(figure) for figure in figures]
    if new in figures or (new == 0 and field == "price"):
        return {"action": "set", "field": field, "amount": str(new)}
    if not old:
        return None
    way = "increase" if new > old else "decrease"
    if abs(new - old) in figures:
        return {"action": f"{way}_by", "field": field, "amount": str(abs(new - old))}
    share = abs(new / old - 1) * 100
    near = [f for f in [*figures, 25, 50, 100] if abs(f - share) <= Decimal("0.6")]
    return {"action": f"{way}_percent", "field": field, "amount": str(near[0])} if near else None


def _answer(told, data):
    steps = {}
    for line, step in told:
        ids = [_id_of(line, data)] if line else []
        key = repr(step) if line else len(steps)
        steps.setdefault(key, step | {"lines": []})["lines"] += ids
    everything = [line["id"] for line in data["lines"]]
    for step in steps.values():
        is_general = step["action"].endswith(("percent", "delete"))
        if is_general and len(step["lines"]) > max(2, len(everything) / 2):
            spared = [id for id in everything if id not in step["lines"]]
            step |= {"lines": spared, "all_except": True}
    return changes(*_with_replacement(list(steps.values()))) if steps else NO_CHANGE


def _with_replacement(steps):
    if [step["action"] for step in steps] == ["delete", "add"] and len(steps[0]["lines"]) == 1:
        return [steps[1] | {"action": "replace", "lines": steps[0]["lines"]}]
    return steps


def _id_of(line, data):
    def closeness(shown):
        place = (shown.get("row"), shown.get("section")) == (line.number, line.section)
        return shown["name"] == line.name, place, token_set_ratio(shown["name"], line.name)

    return max(data["lines"], key=closeness)["id"]
