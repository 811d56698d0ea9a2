"""The form that the UI shows for a flow: its parameters' schema, in words that people use."""

from typing import Any

from socialgnn.job import Job

Schema = dict[str, Any]

SCHEDULING = {"schedule", "score_schedule", "timezone"}
"""Settings of a job that mean nothing for one run."""

_CHOICES = {
    "string": "Text",
    "boolean": "On or off",
    "array": "A list",
    "integer": "A number",
    "number": "A number",
    "null": "Unset",
}


def form(parameters: Schema) -> Schema:
    tables = {name: _table(each) for name, each in parameters.get("definitions", {}).items()}
    if job := tables.get(Job.__name__):
        # They are still accepted, from programs that pass a whole job.
        del job["additionalProperties"]
        job["properties"] = {k: v for k, v in job["properties"].items() if k not in SCHEDULING}
    return _table(parameters) | {"definitions": tables}


def _table(table: Schema) -> Schema:
    return table | {"properties": {k: _field(k, v) for k, v in table["properties"].items()}}


def _field(name: str, field: Schema) -> Schema:
    field = field | {"title": name.replace("_", " ").capitalize()}
    if isinstance(field.get("const"), str):
        field["enum"] = [field["const"]]
    choices = field.pop("anyOf", [])
    filled = [each for each in choices if each["type"] != "null"]
    if "object" in [each.get("type") for each in (field, *choices)]:
        # The UI draws nothing for a table of free names, but has a JSON box for a typeless value.
        return {k: field[k] for k in ("title", "description", "default")}
    if len(filled) == 1:
        # An empty box says "unset" better than a switch between str and None does.
        return {k: v for k, v in (filled[0] | field).items() if v is not None}
    titled = [each | {"title": _CHOICES[each["type"]]} for each in choices]
    return field | {"anyOf": titled} if titled else field
