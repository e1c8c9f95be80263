"""The OpenAPI description of the route table."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from slotstream.api.problems import MEDIA_TYPE
from slotstream.api.routes import SESSION, Route
from slotstream.messages import MAX_NAME
from slotstream.replies import Problem, Reply

_REFERENCE = "#/components/schemas/{model}"
_SESSION_ID = {
    "name": "session_id",
    "in": "path",
    "required": True,
    "description": "Any printable text that the caller picks.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_NAME},
    "example": "a1",
}
_MODEL = {
    "name": "name",
    "in": "path",
    "required": True,
    "schema": {"type": "string"},
    "example": "restaurant",
}
_DETAIL = {
    "name": "detail",
    "in": "query",
    "description": "Add each slot's alternatives and source words.",
    "schema": {"type": "boolean", "default": False},
}


def add_routes(document: dict[str, Any], routes: list[Route]) -> dict[str, Any]:
    models = {Problem} | {model for route in routes for model in (route.request, route.reply) if model}
    _, schemas = models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    components = {
        "schemas": schemas["$defs"],
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    }
    return document | {"paths": paths | document["paths"], "components": components}


def _operation(route: Route) -> dict[str, Any]:
    parameters = [_SESSION_ID] if route.path.startswith(SESSION) else [_MODEL] if "{" in route.path else []
    responses: dict[str, Any] = {"204": {"description": "Done."}}
    if route.reply:
        responses = {"200": {"description": "Done.", "content": {"application/json": _content(route.reply)}}}
    for status, meaning in (
        ("4XX", "Refused. Nothing has changed."),
        ("503", "Send it again with the same id, after `Retry-After` seconds."),
    ):
        responses[status] = {"description": meaning, "content": {MEDIA_TYPE: _content(Problem)}}
    operation: dict[str, Any] = {
        "operationId": route.name,
        "summary": route.summary,
        "parameters": [*parameters, _DETAIL] if route.reply is Reply else parameters,
        "responses": responses,
        # A key is needed only where the server has keys.
        "security": [{"key": []}, {}],
    }
    if route.request:
        examples = {f"example {number}": {"value": body} for number, body in enumerate(route.examples, 1)}
        operation["requestBody"] = {
            "required": any(field.is_required() for field in route.request.model_fields.values()),
            "content": {"application/json": _content(route.request) | {"examples": examples}},
        }
    return operation


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}}
