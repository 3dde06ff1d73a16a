"""A Pydantic model as a schema that every server takes, and a reply as that model."""

import json
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from specledger_common.bus import describe_invalid
from specledger_common.llm.failures import Inconsistent, Unanswered

A = TypeVar("A", bound=BaseModel)
Json = dict[str, Any]

# Servers differ on every other keyword. Pydantic still enforces them on the reply.
_PORTABLE = ("type", "enum")
# OpenAI takes 1,000 in a whole schema.
_MOST_CHOICES = 500
_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_CODE_BLOCK = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL)


def strict_schema(answer: type[BaseModel], choices: Mapping[str, Sequence[str]] = {}) -> Json:
    """Every field required, no others allowed, no references. The model must not be recursive.

    `choices` gives, by a field's name, the only strings that it or its items may be.
    """
    schema = _json_schema(answer)
    strict = _strict(schema, schema.get("$defs", {}))
    _narrow(strict, choices)
    return strict


@cache
def _json_schema(answer: type[BaseModel]) -> Json:
    return answer.model_json_schema()


def _narrow(node: Json, choices: Mapping[str, Sequence[str]]) -> None:
    fields = node.get("properties", {})
    for name in fields.keys() & choices.keys():
        if 0 < len(choices[name]) <= _MOST_CHOICES:
            fields[name].get("items", fields[name])["enum"] = list(choices[name])
    for child in (*fields.values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])):
        _narrow(child, choices)


def _strict(node: Json, definitions: Json) -> Json:
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if choices := node.get("anyOf") or node.get("oneOf"):
        return {"anyOf": [_strict(choice, definitions) for choice in choices]}
    strict = {key: node[key] for key in _PORTABLE if key in node}
    if "const" in node:
        strict["enum"] = [node["const"]]
    if "items" in node:
        strict["items"] = _strict(node["items"], definitions)
    if "properties" in node:
        fields = {name: _strict(each, definitions) for name, each in node["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return strict


def parse_answer(text: str, answer: type[A], context: object = None) -> A:
    """Raises `Unanswered`: `failed` where it is not JSON, `invalid` where it is off the schema."""
    bare = _CODE_BLOCK.sub(r"\1", _THOUGHTS.sub("", text).strip())
    try:
        data = json.loads(bare, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Unanswered("failed", "The model's reply was not JSON.") from error
    try:
        return answer.model_validate(data, context=context)
    except ValidationError as error:
        reason = f"The model's reply did not fit the form asked for ({describe_invalid(error)})."
        if all(fault["type"] == "value_error" for fault in error.errors()):
            raise Inconsistent(reason) from error
        raise Unanswered("invalid", reason) from error
