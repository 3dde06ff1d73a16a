"""A document's prose as clauses: a paragraph, or an introduction with the list under it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from specledger_common.document import Origin, Paragraph, ParsedDocument, Table
from specledger_common.operations import Evidence
from specledger_interpreter.amendments.tokens import tokenize

_NUMBER = re.compile(
    r"\s*(\d{1,2}(?:\.\d{1,2}){0,3})(?:[.)]\s*(?!\d)|[.)]\s+|(?<=\.\d)\s+(?=[^\W\d]))"
)
_BULLET = re.compile(r"\s*(?:[-–—•·*▪●]\s*|\(?(?:[a-zа-я]|[ivx]{1,4}|\d{1,2})\)\s*|[a-z]\.\s+)")
_INLINE_MARKER = re.compile(r"(?:([:;,.])(?: and| и)?| and) \(?(?:[a-hа-е]|i{1,3}|iv|\d)\) (?=\S)")
_ROMAN = re.compile(r"\s*(?:[IVX]{1,4}|[A-H])\.\s+(?=\w\w)")
_QUOTED_NUMBER = re.compile(
    r"(?<=[«“\"])\d{1,2}(?:(?:\.\d{1,2})*\.|(?:\.\d{1,2})+(?= [A-ZА-Я][a-zа-я]))\s+(?=[^\W\d])"
)
# A row that is quoted as text, with bars between its cells.
_QUOTED_CELL = re.compile(r"(?:(?<=[«“\"])|^)\d{1,3}(?:\.? \||[);]) (?=\D)")
_FIRST_CELL = re.compile(r"(?<=[«“\"])(?:[A-ZА-Я\d-]+ \| )?([^|«“\"]+?) \| ")
_LATIN, _CYRILLIC = re.compile("[a-z]"), re.compile("[а-я]")
_SIGNATURE = re.compile(r"[^\d_]{0,40}_{5}\D{0,120}")
_SIGNED = re.compile(r"_{5}|\b(?:Title|By|Signature|Signed|Position):|\b[А-Я]\. ?[А-Я]\.|\bИНН\b")
_AMOUNT = re.compile(r"[£$€₽%]|\bруб|\d[.,]\d\d\b(?!\.\d)")
_TRANSLATION = re.compile(r"\n|\s/\s")
# An introduction with one of these passes its meaning on to the list under it.
_INTRODUCES = (
    "up",
    "down",
    "add",
    "delete",
    "void",
    "price",
    "cost",
    "qty",
    "row",
    "replace",
    "rename",
    "except",
    "put",
    "extra",
    "regarding",
    "place",
)
_LONG_CELL = 60


@dataclass(frozen=True)
class Clause:
    text: str
    evidence: Evidence
    number: str | None = None
    origin: Origin = "text"
    # A row of a table that has no prices, its cells joined.
    is_row: bool = False

    @property
    def block(self) -> int:
        return self.evidence.block or 0

    @property
    def language(self) -> str:
        return language_of(self.text)


def language_of(text: str) -> str:
    return "ru" if 3 * len(_CYRILLIC.findall(text)) > len(_LATIN.findall(text)) else "en"


def split_clauses(document: ParsedDocument, priced: set[int]) -> list[list[Clause]]:
    """The clauses outside the `priced` blocks: one list for each language of the text."""
    pieces = [
        piece
        for at, block in enumerate(document.blocks)
        if at not in priced
        for piece in (
            _of_paragraph(block, at) if isinstance(block, Paragraph) else _of_table(block, at)
        )
    ]
    pieces = [piece for piece in pieces if not _is_a_signature(piece)]
    return [_with_lists(_rejoined(version)) for version in _versions(pieces)]


def _is_a_signature(piece: Clause) -> bool:
    """A signature block's "Name" and "Title" rename nothing."""
    is_signed = piece.is_row and _SIGNED.search(piece.text) and not _AMOUNT.search(piece.text)
    return bool(is_signed or _SIGNATURE.fullmatch(piece.text))


def _of_paragraph(paragraph: Paragraph, at: int) -> Iterator[Clause]:
    for text in (part for whole in _by_language(paragraph.text) for part in _by_number(whole)):
        evidence = Evidence(quote=text, block=at, page=paragraph.page, box=paragraph.box)
        yield Clause(text, evidence, origin=paragraph.origin)


def _by_number(text: str) -> list[str]:
    """Parts numbered clauses that a page's layout ran together."""
    own = _NUMBER.match(text)
    if own is None:
        return [text]
    head, dot, last = own[1].rpartition(".")
    following = re.escape(f"{head}{dot}{int(last) + 1}")
    gap = re.search(
        rf"(?<=[.;])(?<![пPт]\.)(?<!No\.)(?<!поз\.)\s+(?={following}[.)] [A-ZА-Я][a-zа-я])", text
    )
    return [text[: gap.start()], *_by_number(text[gap.end() :])] if gap else [text]


def _by_language(text: str) -> list[str]:
    """Parts a sentence from its translation after a slash or a line break."""
    for gap in _TRANSLATION.finditer(text[:2000]):
        first, second = text[: gap.start()].strip(), text[gap.end() :].strip()
        alike = min(len(first), len(second)) > max(len(first), len(second), 50) / 2
        if (
            alike
            and language_of(first) != language_of(second)
            and not (_CYRILLIC.search(first) and _CYRILLIC.search(second))
        ):
            return [first, second]
    return [text.strip()] if text.strip() else []


def _of_table(table: Table, at: int) -> Iterator[Clause]:
    """A table with no prices may be prose laid out in cells, or rows that still name lines."""
    header = [cell.text for cell in table.rows[0]] if table.rows else []
    is_form = len(header) == 2 and any(
        _is_a_field([cell.text for cell in row]) for row in table.rows
    )
    has_header = len(table.rows) > 1 and all(
        0 < len(text) < _LONG_CELL and not re.search(r"\d{3}|^[\d.,]+(?: \w+\.?)?$", text)
        for text in header
    )
    for number, row in enumerate(table.rows):
        cells = [cell for cell in row if cell.text.strip()]
        if not cells:
            continue
        place = Evidence(
            quote=" | ".join(cell.text for cell in cells), block=at, row=number, page=cells[0].page
        )
        if _is_prose([cell.text for cell in cells]):
            for text in (line for cell in cells for line in cell.text.split("\n") if len(line) > 5):
                yield Clause(text, place.model_copy(update={"quote": text}), origin=table.origin)
        elif is_form:
            text = ": ".join(cell.text.rstrip(":") for cell in cells).replace("\n", " ")
            yield Clause(text, place, origin=table.origin)
        elif number or not has_header:
            named = [
                f"{title} {cell.text}" if has_header else cell.text
                for title, cell in zip(header, row, strict=True)
                if cell.text
            ]
            yield Clause(
                ", ".join(named).replace("\n", " "), place, origin=table.origin, is_row=True
            )


def _is_a_field(texts: list[str]) -> bool:
    """A form's label, and the sentence written beside it."""
    is_label = 5 < len(texts[0]) < _LONG_CELL and not re.search(r"[\d_«]", texts[0])
    return is_label and texts[-1].endswith(".") and len(texts[-1].split()) > 3


def _is_prose(texts: list[str]) -> bool:
    worded = [text for text in texts if len(text) > 5]
    translated = (
        len(worded) == 2
        and language_of(worded[0]) != language_of(worded[1])
        and min(map(len, worded)) > 20
    )
    only_words = len(worded) == 1 and worded[0] is texts[-1] and len(texts) <= 2
    return translated or only_words


def _versions(pieces: list[Clause]) -> list[list[Clause]]:
    by_language: dict[str, list[Clause]] = {"ru": [], "en": []}
    for piece in pieces:
        by_language[piece.language].append(piece)
    sentences = [
        sum(len(piece.text) > 30 and not piece.is_row for piece in version)
        for version in by_language.values()
    ]
    bilingual = min(sentences) >= max(2, 0.6 * max(sentences))
    return list(by_language.values()) if bilingual else [pieces]


def _rejoined(pieces: list[Clause]) -> list[Clause]:
    """Mends a sentence that a page break cut in two."""
    result: list[Clause] = []
    for piece in pieces:
        last = result[-1] if result else None
        is_cut = (
            last
            and not last.is_row
            and not piece.is_row
            and len(last.text) > 40
            and last.text[-1] not in '.:;!?»”"'
        )
        goes_on = piece.text[0].islower() or (
            piece.text[0].isdigit() and not _NUMBER.match(piece.text)
        )
        if (
            last
            and is_cut
            and goes_on
            and not _BULLET.match(piece.text)
            and last.block + 2 >= piece.block
        ):
            result[-1] = _joined(last, " ", piece.text, piece.text)
        else:
            result.append(piece)
    return result


def _joined(clause: Clause, link: str, text: str, quote: str) -> Clause:
    evidence = clause.evidence.model_copy(update={"quote": f"{clause.evidence.quote} {quote}"})
    return replace(clause, text=f"{clause.text}{link}{text}", evidence=evidence)


def _with_lists(pieces: list[Clause]) -> list[Clause]:
    result: list[Clause] = []
    lead: Clause | None = None
    last_block = -1
    for piece in pieces:
        clause = _unnumbered(piece)
        if lead and piece.block <= last_block + 1 and _is_item(piece, clause, lead, result[-1]):
            result[-1] = replace(result[-1], text=result[-1].text.rstrip(";,"))
            link = " " if result[-1].text.endswith(":") else "; "
            result[-1] = _joined(result[-1], link, clause.text, piece.text)
        else:
            result.append(clause)
            lead = clause if _introduces(clause) else None
        last_block = piece.block
    return result


def _unnumbered(piece: Clause) -> Clause:
    if piece.is_row:
        return piece
    number = _NUMBER.match(piece.text)
    marker = number or _BULLET.match(piece.text) or _ROMAN.match(piece.text)
    text = _QUOTED_NUMBER.sub("", piece.text[marker.end() :] if marker else piece.text)
    text = _FIRST_CELL.sub(r"„\1“, ", _QUOTED_CELL.sub("", text)).replace(" | ", ", ")
    if len(_INLINE_MARKER.findall(text)) > 1:
        text = _INLINE_MARKER.sub(
            lambda found: f"{found[1] if found[1] in (':', '.') else ';'} ", text
        )
    return replace(piece, text=text or piece.text, number=number[1] if number else None)


def _introduces(clause: Clause) -> bool:
    if not clause.text.endswith(":") or clause.is_row:
        return False
    tokens = tokenize(clause.text)
    # "Внести в Договор следующие изменения и дополнения:" introduces clauses that stand alone.
    return (
        any(token.has(*_INTRODUCES) or token.quote for token in tokens)
        and not any(t.has("preamble", "whereas", "company") for t in tokens)
        and not (tokens[-2:][0].has("operative"))
    )


def _is_item(piece: Clause, clause: Clause, lead: Clause, so_far: Clause) -> bool:
    if piece.text[:7].upper() == "WHEREAS":
        return False
    if piece.is_row:
        return piece.evidence.row is not None and (
            so_far.text.endswith(":") or " | " in so_far.evidence.quote
        )
    if _BULLET.match(piece.text):
        return True
    if _BULLET.match(so_far.evidence.quote[len(lead.evidence.quote) :]) and piece.text[0].isupper():
        return False
    if clause.number and lead.number is None:
        return clause.text[0].islower()
    if clause.number:
        return lead.number is not None and clause.number.startswith(f"{lead.number}.")
    return so_far.evidence.quote.endswith((":", ";", ",", "; and")) or bool(
        re.match(r"[^.:]{3,30}:\s*\S", piece.text)
    )
