"""The lines under a heading that a reference cites: "Part B", "раздел 3", "Order Form 2"."""

from specledger_interpreter.amendments.index import LineIndex, key_of, number_of
from specledger_interpreter.amendments.references import with_references
from specledger_interpreter.amendments.tokens import Token, tokenize


def cited_section(references: list[Token], index: LineIndex) -> set[str]:
    """The lines of "Part B", "раздел 3" or "Спецификация № 2". Empty where none is so headed."""
    found: set[str] = set()
    for reference in references:
        for label in reference.labels:
            for heading, lines in index.by_section.items():
                if (
                    _is_headed(heading, reference, label)
                    or _sequel_number(heading, reference) == label
                ):
                    found |= lines
            if not found and label == "1" and reference.has("spec"):
                found = _before_its_sequels(reference, index)
            if not found and reference.has("section"):
                found = {
                    line.name_hash
                    for line in index.live()
                    if number_of(line).startswith(f"{label}.")
                }
    return found


def _before_its_sequels(reference: Token, index: LineIndex) -> set[str]:
    """The first order form has no heading: its lines are those that no later one brought."""
    later = [
        lines for heading, lines in index.by_section.items() if _sequel_number(heading, reference)
    ]
    return set(index.lines).difference(*later) if later else set()


def _sequel_number(heading: str, reference: Token) -> str | None:
    """The 2 of "Order 2", the heading that a separate document's lines are given."""
    word, _, number = heading.rpartition(" ")
    is_alike = (
        number.isdecimal() and bool(word) and key_of(word.split()[0]) == key_of(reference.text)
    )
    return number if is_alike else None


_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4", "V": "5", "VI": "6"}


def _is_headed(heading: str, reference: Token, label: str) -> bool:
    tokens = with_references(tokenize(heading))
    wanted = key_of(_ROMAN.get(label, label))
    labels = [own for token in tokens if token.cues & reference.cues for own in token.labels]
    if reference.has("section") and len(tokens) > 1 and not labels:
        labels = [tokens[0].text]
    return any(key_of(_ROMAN.get(own, own)) == wanted for own in labels)
