"""The OpenAPI description, from the registry's contracts."""

from importlib.metadata import version

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema
from starlette.routing import compile_path

from anchor.errors import Code
from anchor.json_data import Json
from anchor.operations import OPERATIONS
from anchor.operations.base import Caller
from anchor.server import smart_memory


class Problem(BaseModel):
    code: Code
    message: str


class Refusal(BaseModel):
    error: Problem


def describe() -> Json:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        (Caller, "validation"),
        (Refusal, "serialization"),
    ]
    for operation in OPERATIONS.values():
        models += [(operation.input, "validation"), (operation.output, "serialization")]
    models += [(body, "validation") for body in smart_memory.BODIES.values()]
    references, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    for schema in schemas["$defs"].values():
        _leave_nulls_out(schema)

    def content(model: type[BaseModel], mode: JsonSchemaMode = "serialization") -> Json:
        return {"content": {"application/json": {"schema": references[model, mode]}}}

    name = {"schema": {"type": "string"}}
    headers = {
        "Anchor-Workspace": name | {"description": "Percent-encoded. The key's first by default."},
        "Anchor-Caller": content(Caller, "validation") | {"description": "The owner in private by default."},
        "Idempotency-Key": name | {"description": "A write that is repeated with it takes effect once."},
    }
    paths: Json = {
        f"/v1/{operation.name}": {
            "post": {
                "operationId": operation.name,
                "summary": operation.description,
                "description": f"Needs a key with {operation.permission} permission.",
                "parameters": [{"$ref": f"#/components/parameters/{header}"} for header in headers],
                "requestBody": content(operation.input, "validation"),
                "responses": {
                    "200": content(operation.output) | {"description": "The result."},
                    "default": content(Refusal) | {"description": "A refusal."},
                },
            }
        }
        for operation in OPERATIONS.values()
    }
    for method, route in smart_memory.ROUTES:
        _, path, parts = compile_path(route)
        body = smart_memory.BODIES.get(path)
        paths.setdefault(path, {})[method.lower()] = {
            "tags": ["Smart Memory"],
            "parameters": [name | {"name": part, "in": "path", "required": True} for part in parts],
            "responses": {"default": {"description": "As Smart Memory answers, or a refusal."}},
        } | ({"requestBody": content(body, "validation")} if body else {})
    health = {"200": {"description": "Ready."}, "503": {"description": "The database is not."}}
    paths["/health"] = {"get": {"security": [], "responses": health}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Anchor", "version": version("anchor-memory")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "parameters": {
                header: {"name": header, "in": "header", **rest} for header, rest in headers.items()
            },
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _leave_nulls_out(schema: Json) -> None:
    """The wire form omits a field that is null."""
    for name, field in schema.get("properties", {}).items():
        if {"type": "null"} in field.get("anyOf", ()) and name in schema.get("required", ()):
            schema["required"].remove(name)
