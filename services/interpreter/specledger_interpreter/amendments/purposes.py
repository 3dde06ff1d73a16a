"""What a table is for: its words propose a purpose, and its rows must bear that out."""

import re

from specledger_common.lines import Line
from specledger_common.reading import Classification
from specledger_interpreter.amendments.findings import Finding, Option
from specledger_interpreter.amendments.index import number_of
from specledger_interpreter.amendments.introductions import Introduction
from specledger_interpreter.amendments.matching import match_rows
from specledger_interpreter.amendments.placing import (
    named_sections,
    new_heading,
    section_by_position,
)
from specledger_interpreter.amendments.references import with_references
from specledger_interpreter.amendments.row_operations import (
    added,
    deleted,
    increased,
    upserted,
    whole,
)
from specledger_interpreter.amendments.rows import Rows, agrees
from specledger_interpreter.amendments.sections import cited_section
from specledger_interpreter.amendments.tokens import Token, tokenize
from specledger_interpreter.amendments.updating import (
    STEP_OR_VALUE,
    WHOLE_OR_SOME,
    part_reason,
    twin_reason,
    updated,
)
from specledger_interpreter.vocabulary import opens_with, says

_SEPARATE_SERIES = ("specification", "order_form")
_NO_EFFECT = "A table that only informs was given no effect."
_SITE_NAME = re.compile(r" [«“\"]?[A-ZА-Я][a-zа-я]")
_SWAPS = ("replace", "instead")
_STRIKES = ("delete", "void", "end", "unsupplied")


def decide(rows: Rows, classification: Classification) -> Finding:
    intro = rows.introduction
    if _is_beside_the_point(rows):
        return Finding(warnings=[_NO_EFFECT])
    # "The second consignment" of goods that the contract has not had is an order.
    is_brought = (
        intro.has("put", "extra") or intro.says("bring") or _is_separate(rows, classification)
    )
    is_an_order = is_brought and not rows.matched and not intro.says("reference")
    if not is_an_order and (finding := _informative(rows)):
        return finding
    if _lists_everything(rows) or (intro.voids_the_old and not intro.named):
        return _restated(rows)
    if rows.are_steps:
        return _stepped(rows)
    if "delete" in rows.marks.values() and not intro.has("restate", "whole"):
        return updated(rows)
    if _is_separate(rows, classification) and (finding := _separate(rows, classification)):
        return finding
    is_new_list = not intro.has("delete", "void", "row", "price", "qty", *_SWAPS)
    if is_new_list and not intro.has("old", "same") and (heading := new_heading(intro, rows.index)):
        return Finding([added(rows, heading)])
    if _opens_a_site(rows):
        return Finding([added(rows)])
    if _is_a_new_edition(rows) or _is_written_anew(rows):
        return _restated(rows)
    if _strikes_out(rows):
        return _struck(rows)
    if _brings_in(rows):
        return _added(rows)
    return _restated(rows) if _restates(rows) else updated(rows)


def _is_beside_the_point(rows: Rows) -> bool:
    """It is about a deposit or a liability, or it settles the account of an ended contract."""
    intro = rows.introduction
    if intro.says("beside") and not rows.have_old_values and not intro.has("add", "restate"):
        return True
    if intro.has("spec", "annex", "row", "add", "again", *_SWAPS) or rows.have_old_values:
        return False
    if rows.vacated and not rows.live:
        return intro.has("topic", "logistics", "end", "ending") or intro.says("history")
    subjects = (t for t in intro.tokens if t.has("topic", "price", "qty", "cost", "goods"))
    subject = next(subjects, None)
    has_units = any(row.values.qty and row.values.price for row in rows.rows)
    is_only_topic = not intro.has("price", "qty", "cost", "delete", "end", "put", "extra")
    return subject is not None and subject.has("topic") and is_only_topic and not has_units


def _informative(rows: Rows) -> Finding | None:
    """A table of what was delivered, or of the lines as they were, orders nothing."""
    intro = rows.introduction
    is_history, is_reference = intro.says("history"), intro.says("reference")
    if not (is_history or is_reference) or rows.have_old_values or intro.has("add"):
        return None
    if is_reference and intro.has(*_SWAPS) and not _is_old(rows):
        return None
    if _ends_in_an_order(intro):
        return None
    is_beside_changes = any(found.steps for reading in intro.readings for found in reading.findings)
    is_current = not rows.unmatched and all(agrees(row, line) for row, line in rows.pairs)
    is_plain = not intro.has("set", "changes", "delete", "add", "up", "down", "recalculated")
    # What was in fact delivered may be meant as the final quantities.
    may_close = not is_beside_changes and (intro.has("total") or intro.is_said_anywhere("closing"))
    is_past = is_history and (is_plain or is_current) and not may_close
    is_foreign = not rows.matched and not intro.has("add", "put", "extra", "restate")
    is_priced = all(row.values.qty and row.values.price for row in rows.rows)
    if is_priced and not rows.matched and intro.says("consignment"):
        doubt = "The text does not say what the table is for."
        return Finding([added(rows), Option()], doubt)
    is_struck = intro.has(*_STRIKES) and not intro.voids_the_old and not intro.says("wish")
    is_ordered = intro.has("restate", "rename", *_SWAPS) or (
        intro.has("price") and intro.has("is", "new")
    )
    is_ordered = is_ordered or intro.says("bring") or intro.says("anew") or intro.has("since")
    is_ordered = is_ordered or (intro.has("price") and intro.has("set"))
    is_quiet = (is_past or is_foreign) and not is_ordered and not _is_said_in_passing(intro)
    if (is_quiet or _is_old(rows) or (is_current and not rows.missing)) and not is_struck:
        return Finding(warnings=[_NO_EFFECT])
    finding = updated(rows)
    finding.options.append(Option())
    finding.doubt = finding.doubt or "The text does not say what the table is for."
    return finding


def _ends_in_an_order(intro: Introduction) -> bool:
    """ "Taking account of what was delivered, rows 2 and 4 are restated:"."""
    tokens = tokenize(_last_phrase(intro))
    orders = any(token.has("restate", "add", "up", "down", *_SWAPS, *_STRIKES) for token in tokens)
    return orders and _is_said_in_passing(intro)


def _is_said_in_passing(intro: Introduction) -> bool:
    """The phrase that leads to the table does not itself call it a record."""
    last = _last_phrase(intro)
    is_a_record = says(last, "purpose.history") or says(last, "purpose.reference")
    is_past = any(token.has("old", "told") for token in tokenize(last))
    return last.endswith(":") and len(last.split()) > 2 and not (is_a_record or is_past)


def _last_phrase(intro: Introduction) -> str:
    return intro.sentences[-1].rpartition(", ")[2] if intro.sentences else ""


def _is_old(rows: Rows) -> bool:
    before = [line for line in rows.original.values() if not line.deleted]
    found = match_rows(rows.rows, before)[0]
    is_same = all(agrees(rows.rows[at].values, line) for at, line in found.items())
    is_superseded = before != rows.index.live() or len(found) == len(before)
    return is_same and len(found) == len(rows.rows) and (is_superseded or len(found) == 1)


def _lists_everything(rows: Rows) -> bool:
    intro = rows.introduction
    is_said = intro.says("whole") or intro.is_said_anywhere("unlisted_go")
    return is_said and not rows.have_old_values


def _opens_a_site(rows: Rows) -> bool:
    """Lines are added, for a place that none of the headings names."""
    intro, headings = rows.introduction, rows.index.by_section
    is_added = intro.has("add", "put", "extra") or intro.says("bring")
    is_plain = not (intro.has("restate", "price", "qty", *_SWAPS) or rows.have_old_values)
    if not (is_added and is_plain) or len(headings) < 2 or rows.sections:
        return False
    is_placed = any(row.values.section in headings for row in rows.rows)
    is_a_site = any(_SITE_NAME.search(w) and says(w, "table.site") for w in intro.sentences)
    return is_a_site and not is_placed and not named_sections(intro, rows.index)


def _is_a_new_edition(rows: Rows) -> bool:
    """Whatever the words: it repeats a line unchanged, and gives another's number away."""
    intro = rows.introduction
    is_told = intro.cites_rows or intro.named or intro.has("partly", "row") or intro.says("some")
    is_of_some = is_told or rows.have_old_values or rows.marks or rows.are_partial
    if is_of_some or intro.is_said_anywhere("unlisted_stay") or len(rows.index.by_section) > 1:
        return False
    is_only_one_way = intro.has("add", "extra") != intro.has("delete", "void")
    if is_only_one_way and not intro.has("restate", *_SWAPS):
        return False
    is_mixed = 0 < len(rows.untouched) < len(rows.rows)
    is_mixed = is_mixed and (bool(intro.facts) or _has_own_total(rows))
    is_renumbered = rows.count_afresh and len(rows.untouched) > 1
    takes_numbers = is_renumbered or any(map(rows.gives_away, rows.missing))
    takes_numbers = takes_numbers or (_has_own_total(rows) and bool(rows.unmatched))
    return is_mixed and rows.count_from_one and takes_numbers


def _is_written_anew(rows: Rows) -> bool:
    """ "The building list is superseded", over whole rows that are not picked out by number."""
    intro = rows.introduction
    is_told = any(
        says(words, "purpose.list") and says(words, "purpose.anew") for words in intro.sentences
    )
    is_of_some = intro.cites_rows or intro.named or intro.has("partly", "row") or intro.says("some")
    is_picked = rows.have_old_values or rows.marks or rows.are_partial or rows.skip_numbers
    is_added = intro.has("add", "extra") or intro.says("bring")
    return is_told and bool(rows.matched) and not (is_of_some or is_picked or is_added)


def _strikes_out(rows: Rows) -> bool:
    intro = rows.introduction
    is_told = intro.has("delete", "void") or intro.says("strike")
    is_mixed = intro.has("add", "again", "restate", *_SWAPS) or rows.have_old_values
    is_mixed = is_mixed or intro.says("instead")
    is_ordered = intro.has("put") and not intro.says("strike")
    return is_told and not is_mixed and not is_ordered and rows.are_known


def _brings_in(rows: Rows) -> bool:
    intro = rows.introduction
    is_told = intro.has("add", "again", "put", "extra") or intro.says("bring")
    if not is_told or intro.has(*_SWAPS) or intro.says("instead") or rows.have_old_values:
        return False
    if intro.says("stands_as") and rows.matched and not intro.has("add"):
        return False
    is_of_figures = intro.has("price", "up", "down", "tax", "changes") and not rows.unmatched
    if is_of_figures and not intro.has("add", "again", "extra") and not intro.says("bring"):
        return False
    if intro.says("new_place") and not intro.has("restate"):
        return True
    # "Add Appendix 3, in the wording attached" restates nothing.
    is_all_new = intro.has("add") and not rows.matched and not intro.has("delete", "void")
    is_all_new = is_all_new and not any(map(rows.has_number_of, intro.named))
    return is_all_new or not (intro.has("restate", "set") or rows.cover_all)


def _restates(rows: Rows) -> bool:
    intro = rows.introduction
    subject = next((t for t in intro.tokens if t.has("row", "spec", "annex", "section")), None)
    is_of_rows = intro.has("row", "partly") and not intro.has("whole", "renumber")
    is_of_rows = is_of_rows or (subject is not None and subject.has("row") and intro.has("whole"))
    is_of_rows = is_of_rows or intro.cites_rows or rows.have_old_values or intro.says("some")
    is_of_prices = rows.are_partial and intro.has("price", "qty") and not intro.has("whole")
    is_a_list = intro.has("spec", "annex", "section", "whole", "restate") or rows.sections
    is_told = intro.has("restate", "whole", *_SWAPS) and bool(is_a_list)
    is_told = is_told or (bool(is_a_list) and _stands_as(rows))
    return is_told and not (is_of_rows or is_of_prices or _names_what_goes(rows))


def _stands_as(rows: Rows) -> bool:
    """ "Table 2 now looks like this", over rows that count from 1."""
    intro = rows.introduction
    is_plain = not intro.has("price", "qty", "cost", "add", "up", "down", "changes")
    is_first = number_of(rows.rows[0].values) in ("1", "1.1") and not rows.skip_numbers
    return intro.says("stands_as") and is_plain and is_first


def _names_what_goes(rows: Rows) -> bool:
    intro = rows.introduction
    is_named = intro.named or (intro.perhaps_named and not intro.has("restate"))
    is_all = intro.has("whole") or (intro.has("restate") and intro.has("spec"))
    return bool(is_named) and not is_all and not rows.sections


def _is_separate(rows: Rows, classification: Classification) -> bool:
    """A later annex is one too, unless it has lines that are there already."""
    is_first = classification.number in (None, "1")
    is_later = classification.series == "annex" and not (is_first and rows.live)
    intro = rows.introduction
    is_of_changes = intro.has("price", "qty", "changes", "restate", "up", "down", *_SWAPS) or any(
        says(words, "title.changing")
        for words in (*intro.sentences, intro.tables[0].caption, classification.title or "")
    )
    # The next period's order may well repeat some goods of the last.
    is_in_full = not (rows.are_partial or rows.skip_numbers or rows.have_old_values)
    is_an_order = is_in_full and not (rows.untouched or is_of_changes)
    is_new = is_later and (is_an_order or not rows.twins(list(rows.matched)))
    is_series = is_new or classification.series in _SEPARATE_SERIES
    return is_series and not rows.introduction.cites_rows


def _separate(rows: Rows, classification: Classification) -> Finding | None:
    """Numbered specifications and order forms add up, unless one is issued again."""
    intro = rows.introduction
    title = with_references(tokenize(classification.title or ""))
    references = [token for token in title if token.labels and token.has("spec", "annex")]
    references = [token for token in references if token.has("spec")] or references
    own = rows.index.live(cited_section(references, rows.index))
    is_reissued = any(token.has("restate", "edition") for token in title)
    is_reissued = is_reissued and not intro.says("bring")
    if own or is_reissued or intro.has("restate", *_SWAPS):
        if own:
            rows.confine({line.section for line in own if line.section})
        return None if intro.has("row") else _restated(rows)
    heading = classification.title
    if references and classification.number:
        heading = f"{references[0].text.capitalize()} {classification.number}"
    finding = Finding([added(rows, heading)])
    is_first = classification.number in (None, "1")
    if is_first and rows.matched and len(rows.matched) * 2 >= len(rows.live):
        finding.options.insert(0, whole(rows))
        finding.doubt = (
            "It is not clear whether this specification adds to the present one or replaces it."
        )
    return finding


def _restated(rows: Rows) -> Finding:
    intro = rows.introduction
    is_exhaustive = _lists_everything(rows)
    is_open_ended = rows.missing and not (is_exhaustive or rows.sections or intro.has("whole"))
    # "Everything else stands" closes many an amendment that prints its unchanged rows too.
    is_an_edition = rows.untouched and rows.count_afresh
    if is_open_ended and not is_an_edition and intro.is_said_anywhere("unlisted_stay"):
        return updated(rows, is_of_rows=True)
    touched = {line.section for line in rows.matched.values()}
    section = None if rows.sections else section_by_position(intro, rows.index)
    if section and (touched <= {section} or rows.guessed):
        rows.confine({section})
    if rows.sections or rows.are_partial:
        rows.complete()
        finding = Finding([upserted(rows, gone=rows.missing)])
    else:
        finding = Finding([whole(rows)])
    if is_exhaustive or rows.are_all_named or not rows.missing:
        return finding
    touched |= {row.values.section for row in rows.rows} & rows.index.by_section.keys()
    elsewhere = [line for line in rows.missing if line.section not in touched]
    if not rows.sections and touched and elsewhere and not _is_of_every_section(rows):
        inside = [line for line in rows.missing if line.section in touched]
        finding.options.append(upserted(rows, gone=inside))
        finding.doubt = f"It is not clear whether the table also replaces “{elsewhere[0].section}”."
    elif not (rows.sections or touched) and elsewhere and _may_be_of_one_section(rows):
        finding.doubt = f"It is not clear whether the table also replaces “{elsewhere[0].section}”."
    elif not rows.matched and not intro.says("replaces") and not intro.voids_the_old:
        finding.options.append(added(rows))
        finding.doubt = "The table shares no line with the specification that it seems to replace."
    elif _may_be_an_extract(rows):
        finding.options.append(upserted(rows))
        finding.doubt = WHOLE_OR_SOME
    return finding


def _is_of_every_section(rows: Rows) -> bool:
    """It names the specification itself, with nothing that might single out a part of it."""
    intro = rows.introduction
    if not intro.has("spec", "annex") or any(map(_singles_out, intro.tokens)):
        return False
    if len({line.section for line in rows.matched.values()}) > 1:
        return True
    is_qualified = any(token.is_content for token in intro.tokens)
    # Where the sections are parts of one annex, a numbered annex is all of them.
    are_parts = all(opens_with(heading, "row.part_title") for heading in rows.index.by_section)
    is_numbered = any(token.labels for token in intro.tokens)
    return intro.has("whole") and not is_qualified and (are_parts or not is_numbered)


def _may_be_of_one_section(rows: Rows) -> bool:
    is_singled_out = any(map(_singles_out, rows.introduction.tokens))
    return len(rows.index.by_section) > 1 and (is_singled_out or rows.introduction.says("kept"))


def _singles_out(token: Token) -> bool:
    return token.has("ordinal") or (token.has("section") and bool(token.labels))


def _may_be_an_extract(rows: Rows) -> bool:
    intro = rows.introduction
    if intro.has("whole") or intro.voids_the_old or (rows.sections and not rows.are_partial):
        return False
    is_a_list = intro.has("spec", "annex", "section", "contract", "article", "point")
    is_a_list = is_a_list or _is_a_new_edition(rows) or _is_written_anew(rows)
    # Gaps in its numbers, with nothing but changed rows between them.
    has_only_changes = not rows.untouched or len(rows.missing) > len(rows.rows)
    is_picked = rows.skip_numbers and has_only_changes and not _has_own_total(rows)
    has_ellipsis = any(table.is_abridged for table in intro.tables)
    return is_picked or has_ellipsis or rows.are_partial or not (is_a_list or rows.sections)


def _has_own_total(rows: Rows) -> bool:
    return any(total.covers_all for table in rows.introduction.tables for total in table.totals)


def _struck(rows: Rows) -> Finding:
    rows.complete()
    already = match_rows(rows.rows, rows.vacated)[0]
    for at, row in enumerate(rows.rows):
        if at not in already:
            row.problem = row.problem or _fault_of_struck(rows, at, rows.matched.get(at))
    doubt = "The table may strike out every line, or restate them."
    return Finding([deleted(rows)], doubt if rows.cover_all and not rows.sections else None)


def _fault_of_struck(rows: Rows, at: int, line: Line | None) -> str | None:
    values = rows.rows[at].values
    if line is None:
        return f"It strikes out “{values.name}”, which is not in the specification."
    if at in rows.guessed:
        return f"The row “{values.name}” fits more than one line."
    if values.qty is not None and abs(values.qty) != line.qty:
        return part_reason(line)
    if values.qty is None and values.sum and abs(values.sum) not in (line.sum, line.sum_gross):
        return None if values.sum == line.price else part_reason(line)
    return None


def _stepped(rows: Rows) -> Finding:
    """The table's quantities are what the lines gain or lose."""
    intro = rows.introduction
    rows.complete()
    falls = intro.has("down", "delete") and not intro.has("up", "add")
    falls = rows.are_headed("fewer") or (falls and not rows.are_headed("extra"))
    finding = Finding([increased(rows, -1 if falls else 1)])
    is_told = rows.are_signed or rows.are_headed("extra", "fewer") or intro.says("by")
    if len(finding.steps) != len(rows.rows) or not is_told:
        finding.options += [upserted(rows), added(rows)]
        finding.doubt = STEP_OR_VALUE
    return finding


def _added(rows: Rows) -> Finding:
    finding = Finding([added(rows)])
    if rows.unmatched and rows.matched and rows.keep_their_numbers:
        return updated(rows, is_of_rows=True)
    if twins := rows.twins(list(rows.matched)):
        finding.options = [increased(rows), *finding.options, upserted(rows)]
        finding.doubt = twin_reason(twins[0])
    elif rows.missing and rows.introduction.says("sweeping") and not rows.introduction.has("add"):
        finding.options.append(whole(rows))
        finding.doubt = WHOLE_OR_SOME
    return finding
