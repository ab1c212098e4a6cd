"""One pydantic model as a JSON Schema of draft 7, which is the one that every editor reads."""

from functools import cache
from typing import Any

import yaml
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from hil.schemas import FOLDER

Json = dict[str, Any]


class _AsLoaded(GenerateJsonSchema):
    """Allows the short forms that loading a file does."""

    def str_schema(self, schema: Any) -> Json:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def function_before_schema(self, schema: Any) -> Json:
        """Before a list, a validator lets one value stand for a list of one."""
        whole = super().function_before_schema(schema)
        items = [form["items"] for form in whole.get("anyOf", [whole]) if "items" in form]
        return {"anyOf": [whole, *items]} if items else whole


def schema_of(model: type[BaseModel], *place: str) -> Json:
    """Without references, so that it holds no name of a class. `place` chooses its keys' descriptions."""
    schema = model.model_json_schema(schema_generator=_AsLoaded)
    return _finished(schema, schema.pop("$defs", {}), place)


def _finished(node: Json, definitions: Json, place: tuple[str, ...]) -> Json:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    node = {key: value for key, value in node.items() if key not in ("$ref", "title", "description", "format")}
    if isinstance(node.get("default"), dict | None):  # an editor would insert every key of it
        node.pop("default", None)
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")
    for keyword in node.keys() & {"anyOf", "items", "additionalProperties"}:
        if isinstance(inner := node[keyword], list):
            node[keyword] = [_finished(each, definitions, place) for each in inner]
        elif isinstance(inner, dict):
            node[keyword] = _finished(inner, definitions, place)
    if "properties" in node:
        node["properties"] = {
            key: described(*place, key) | _finished(value, definitions, (*place, key))
            for key, value in node["properties"].items()
        }
    return node


def described(*place: str) -> Json:
    """By the longest ending of the place that has a description. A user's own key may have none."""
    endings = (".".join(place[start:]) for start in range(len(place)))
    return next(({"description": descriptions()[ending]} for ending in endings if ending in descriptions()), {})


@cache
def descriptions() -> dict[str, str]:
    return yaml.safe_load((FOLDER / "descriptions.yaml").read_text("utf-8"))
