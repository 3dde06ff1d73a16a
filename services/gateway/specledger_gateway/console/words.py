"""Plain words for the API's fixed values. They are translated like any other string."""

from specledger_gateway.field_names import FIELD_NAMES

WORDS: dict[str, dict[str, str]] = {
    "status": {
        "processing": "Being read",
        "blocked": "Waiting for the model",
        "applied": "Applied",
        "needs_review": "Needs review",
        "waiting": "Waiting for its contract",
        "duplicate": "Duplicate",
        "ignored": "Not a contract",
        "withdrawn": "Withdrawn",
        "unrecognized": "No readable text",
        "unsupported": "Format not supported",
        "failed": "Failed",
    },
    "field": FIELD_NAMES,
    "billing_period": {
        "once": "once",
        "hour": "per hour",
        "day": "per day",
        "week": "per week",
        "month": "per month",
        "quarter": "per quarter",
        "year": "per year",
    },
    "tax_basis": {"net": "before tax", "gross": "with tax", "exempt": "tax exempt"},
    "kind": {
        "contract": "Contract",
        "amendment": "Amendment",
        "other": "Other document",
        "unknown": "Document",
    },
    "series": {
        "specification": "Specification",
        "change_order": "Change order",
        "order_form": "Order form",
        "termination": "Termination",
        "protocol": "Protocol",
        "annex": "Annex",
        "invoice": "Invoice",
        "act": "Acceptance act",
        "letter": "Letter",
        "draft": "Draft",
        "template": "Template",
    },
    "change": {"added": "Added", "changed": "Changed", "removed": "Removed"},
    "role": {
        "viewer": "Viewer",
        "submitter": "Submitter",
        "operator": "Operator",
        "admin": "Administrator",
    },
    "stage": {
        "ingest": "Receiving files",
        "parser": "Extracting text",
        "interpreter": "Reading terms",
        "projector": "Recording changes",
    },
    "model": {
        "none": "Not set up",
        "idle": "Not used today",
        "working": "Working",
        "blocked": "Held up",
    },
    "spend": {
        "calls": "Calls",
        "tokens": "Tokens",
        "failures": "Failures",
    },
    "command": {
        "withdraw": "Withdrew a document",
        "restore": "Restored a document",
        "move": "Moved a document",
        "start": "Started the contract",
        "reorder": "Changed the order",
        "archive": "Archived or unarchived",
        "resolve": "Settled a review item",
        "correct": "Corrected a line",
        "reinterpret": "Had documents read again",
    },
    "section": {
        "/contracts": "Contracts",
        "/review": "Review",
        "/upload": "Upload",
        "/files": "Files",
        "/operations": "Operations",
        "/keys": "API keys",
    },
}

# The colour that goes with a word. It never stands alone.
TONES = {
    **dict.fromkeys(("applied", "added", "working"), "good"),
    **dict.fromkeys(("needs_review", "waiting", "blocked"), "warn"),
    **dict.fromkeys(("unrecognized", "unsupported", "failed", "removed"), "bad"),
    **dict.fromkeys(("processing", "changed"), "info"),
}
