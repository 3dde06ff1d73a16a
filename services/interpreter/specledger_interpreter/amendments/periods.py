"""Whether a month or a year that a clause names is the period of a line."""

from specledger_common.lines import LineValues
from specledger_interpreter.amendments.tokens import Token, tokenize


def is_of_period(line: LineValues, token: Token) -> bool:
    """The line's own words give that month or year, or its dates begin or end in it."""
    if not token.has("vague"):
        return False
    text = " ".join(filter(None, (line.name, line.section, line.details)))
    day = token.days[0]
    if token.text[0].isdigit():
        return str(day.year) in text
    months = {own.days[0].month for own in tokenize(text) if own.days and not own.text[0].isdigit()}
    ends = {(end.year, end.month) for end in (line.date_start, line.date_end) if end}
    return day.month in months or (day.year, day.month) in ends
