"""What two neighbouring figures say of each other."""

from specledger_interpreter.amendments.cues import FIELDS
from specledger_interpreter.amendments.statements import Statement
from specledger_interpreter.amendments.tokens import QUOTES, Token
from specledger_interpreter.amendments.value import TWO_DECIMALS, Value


def link(first: Value, second: Value, statement: Statement) -> None:
    """The two figures of "from 5 to 7 tonnes" or "7 tonnes instead of 5" are of one kind."""
    between = statement.passage.tokens[first.at + 1 : second.at]
    if first.incidental and first.amount == 1 and second.role == "old":
        # "Плата за один лифт снижается с".
        first.role = "plain"
        second.field = second.field or first.field
        return
    is_of = 0 < len(between) <= 2 and between[0].has("among") and second.kind == "count"
    is_out_of = 1 < len(between) <= 4 and between[-1].has("among") and first.unit == "name"
    if is_out_of and second.kind != "money" and second.field in (None, "qty"):
        # "2 машино-места из пяти".
        second.role, second.kind, second.unit, second.sign = "old", "count", first.unit, 0
        if first.role == "plain" and not statement.has("keep", "remain", "only"):
            first.role, first.sign, first.is_part = "either", -1, True
        return
    if is_of and first.kind != "money":
        # "Two of the five vans".
        second.role, first.kind, first.unit = "old", "count", second.unit
        first.is_part = True
        if first.role == "plain" and not statement.has("keep", "remain", "only"):
            first.role, first.sign = "either", -1
        return
    if _is_substitution(first, second, between):
        first.role, second.role = "old", "to"
    if first.role == "old" and len(between) <= 6 and between and between[-1].has("onto"):
        second.role = "by" if any(token.has("up", "down") for token in between[-2:]) else "to"
    if (
        first.role in ("by", "either")
        and second.role == "old"
        and not statement.where("up", "down")
    ):
        # "In addition, 150 rather than 120".
        is_instead = any(token.has("instead") for token in between)
        if is_instead or ("add" in statement.inherited and len(between) < 3):
            first.role, first.sign = "to", 0
    is_pair = len(between) <= 7 and {first.role, second.role} in (
        {"old", "to"},
        {"old", "plain"},
        {"old", "either"},
    )
    if is_pair and second.role == "old" and first.role == "plain" and _is_unlinked(first, between):
        first.role, first.sign, first.is_part = "either", 1, True
    elif is_pair and not any(token.has(*FIELDS, "at") for token in between):
        new = second if first.role == "old" else first
        if "bare" in (first.kind, second.kind) or first.kind == second.kind:
            new.role, new.is_span = "to", False
        for one, other in ((first, second), (second, first)):
            if one.kind == "bare":
                one.kind, one.unit = other.kind, other.unit
            if one.kind == other.kind:
                one.basis, one.each = one.basis or other.basis, one.each or other.each
    if (
        first.kind == "bare"
        and second.currency
        and len(between) == 1
        and between[0].has("at")
        and first.role != "old"
        and between[0].text != "по"
    ):
        # "10 at £65".
        first.kind, first.field = "count", "qty"
    own_field = any(token.has(*FIELDS, "total", "tax") for token in between)
    is_alike = first.kind in (second.kind, "bare") or second.kind == "percent" or first.incidental
    if first.field is None and (first.role, second.role) == ("old", "to"):
        first.field = second.field
    if second.field is None and not own_field and is_alike and first.field != "tax":
        second.field, second.announced = first.field, second.announced or first.field is not None
    if first.field == "tax" and first.kind == "percent" and len(between) <= 2 and not own_field:
        second.field = "tax"


def _is_unlinked(new: Value, between: list[Token]) -> bool:
    """Nothing says that it takes the old figure's place: "300 beyond the original 1,200"."""
    is_set_off = any(
        t.text in ",(;—" or t.has("instead", "from", "and", "at", *FIELDS) for t in between
    )
    return new.kind != "money" and not (new.announced or is_set_off)


def _is_substitution(first: Value, second: Value, between: list[Token]) -> bool:
    """ "The figure 60 is replaced by 72", with only the column named between them."""
    if first.role != "plain" or second.role == "old" or first.kind not in (second.kind, "bare"):
        return False
    is_quoted = len(between) > 1 and between[0].text in QUOTES and between[-1].text in QUOTES
    swaps = any(t.has("replace", "wording") or (is_quoted and t.has("by")) for t in between)
    return swaps and not any(
        (t.is_content and not t.text.endswith("ed")) or t.has("and", "instead") or t.text in ",;"
        for t in between
    )


def settle_kind(value: Value, *, follows_a_count: bool) -> None:
    if value.kind == "bare" and value.text.isalpha():
        value.kind = "count"
    if value.kind != "bare":
        return
    if (
        value.field in ("price", "cost", "sum", "tax")
        or (value.each and follows_a_count and value.field != "qty" and value.role != "old")
        or value.basis
        or (value.field == "total" and value.amount >= 1000)
    ):
        value.kind = "money"
    elif value.field == "qty" and not TWO_DECIMALS.search(value.text):
        value.kind = "count"
    elif value.field == "qty":
        value.kind = "bare"
    elif TWO_DECIMALS.search(value.text):
        value.kind = "money"
