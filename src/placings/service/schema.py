"""What /openapi.json says beyond what FastAPI finds by itself."""

import json
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from placings.service import bodies, replies

_SCHEMAS = "#/components/schemas/{model}"
_ERROR = {"model": replies.Error}
ERRORS: dict[int | str, dict[str, Any]] = dict.fromkeys(("4XX", 422), _ERROR)
ERRORS |= dict.fromkeys((429, 503, 507), _ERROR | {"headers": replies.RETRY})


def takes(kind: type[BaseModel]) -> dict[str, Any]:
    """Bodies are parsed straight from their bytes, so FastAPI does not know their schemas."""
    schema = {"$ref": _SCHEMAS.format(model=kind.__name__)}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def gives(reply: Any, headers: dict[str, Any] | None = None) -> dict[str, Any]:
    """The arguments of a route that answers 200 with this."""
    return {"response_model": reply, "responses": {200: {"headers": headers}} if headers else {}}


def complete(app: FastAPI, has_token: bool) -> None:
    """Call it once all routes are there."""
    taken: list[type[BaseModel]] = [bodies.Match, *bodies.Question.__subclasses__()]
    _, defined = models_json_schema([(kind, "validation") for kind in taken], ref_template=_SCHEMAS)
    for model in defined["$defs"].values():
        for field in model["properties"].values():
            _say_default_in_words(field)
    schema = app.openapi()
    schema["components"]["schemas"] |= defined["$defs"]
    if has_token:
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]


def _say_default_in_words(field: dict[str, Any]) -> None:
    """Some generators of clients take a field with a `default` for one that is required."""
    if (default := field.pop("default", None)) is not None:
        words = f"{field.get('description', '')} By default {json.dumps(default)}."
        field["description"] = words.strip()
