"""Generates the plugin's manifest and tool schemas from the registry and the options: `make generated`."""

import json
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

from pydantic import AliasChoices, BaseModel

from anchor.json_data import Json
from anchor.openclaw.host_config import SECRETS
from anchor.openclaw.options import Options
from anchor.openclaw.tools import EXTRA_TOOLS, TOOLS, WITHHELD
from anchor.operations.base import Operation, Output

PLUGIN_DIR = Path(__file__).with_name("plugin")

# Anchor checks these itself, with a better message, and the model pays for every word of a schema.
_NOT_FOR_THE_MODEL = {
    "default",
    "minLength",
    "maxLength",
    "maxItems",
    "pattern",
    "format",
    "additionalProperties",
}


def files() -> dict[Path, str]:
    schemas = {"always": tool_schemas(), "extra": tool_schemas(EXTRA_TOOLS)}
    generated = {"openclaw.plugin.json": _manifest(), "tools.json": schemas}
    return {PLUGIN_DIR / name: json.dumps(value, indent=2) + "\n" for name, value in generated.items()}


def _manifest() -> Json:
    return {
        "id": "anchor",
        "name": "Anchor",
        "description": "Long-term memory on PostgreSQL",
        "kind": "memory",
        "activation": {"onStartup": True},
        "contracts": {"tools": list(TOOLS | EXTRA_TOOLS)},
        "toolMetadata": {name: {"profiles": ["coding", "messaging"]} for name in TOOLS | EXTRA_TOOLS},
        "cliCommands": [
            {"name": "memory", "description": "Show and search Anchor's memory", "hasSubcommands": True}
        ],
        "configContracts": {
            "secretInputs": {"paths": [{"path": path, "expected": "string"} for path in SECRETS]}
        },
        "uiHints": {path: {"sensitive": True} for path in (*SECRETS, "replicaUrls[]")},
        "configSchema": _config_schema(),
    }


def _config_schema() -> Json:
    schema = _schema(Options, {"writeOnly", "format"})
    postgres = schema["properties"]["postgres"]["properties"]
    for field in (postgres["port"], postgres["ssl"], *postgres["pool"]["properties"].values()):
        field["type"] = [field["type"], "string"]  # the host leaves "${PGPORT}" a string
    for path in SECRETS:
        field = reduce(_field, path.split("."), schema)
        field["type"] = ["string", "object"]  # a secret reference
    return schema


def _field(section: Json, name: str) -> Json:
    field: Json = section["additionalProperties"] if name == "*" else section["properties"][name]
    return field


def tool_schemas(tools: Mapping[str, Operation[Output]] = TOOLS) -> list[Json]:
    return [
        {
            "name": name,
            "label": name.replace("_", " ").capitalize(),
            "description": operation.description,
            "parameters": _parameters(operation.input),
        }
        for name, operation in tools.items()
    ]


def _parameters(model: type[BaseModel]) -> Json:
    schema = _schema(model, _NOT_FOR_THE_MODEL)
    properties = {name: field for name, field in schema["properties"].items() if name not in WITHHELD}
    required = schema.get("required", [])
    for field in model.model_fields.values():
        if isinstance(field.validation_alias, AliasChoices):
            # The host refuses a call that lacks a required name, though it may have used another spelling.
            name, *others = map(str, field.validation_alias.choices)
            required = [other for other in required if other != name]
            for other in others:
                properties[other] = {"type": properties[name]["type"], "description": f"Same as {name}."}
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _schema(model: type[BaseModel], dropped: set[str]) -> Json:
    """A model's schema without references, titles and null branches, which some model providers refuse."""
    root = model.model_json_schema()
    definitions = root.pop("$defs", {})

    def plain(node: Json) -> Json:
        node = dict(node)
        if branches := [branch for branch in node.pop("anyOf", []) if branch.get("type") != "null"]:
            node = (branches[0] if len(branches) == 1 else {"anyOf": list(map(plain, branches))}) | node
        if "$ref" in node:
            node = definitions[node.pop("$ref").rpartition("/")[2]] | node
        if "properties" in node:
            node["properties"] = {name: plain(field) for name, field in node["properties"].items()}
            node.pop("default", None)
        if "items" in node:
            node["items"] = plain(node["items"])
        return {k: v for k, v in node.items() if k != "title" and k not in dropped and v is not None}

    return plain(root)


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
