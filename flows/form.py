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
    "object": "A table",
    "integer": "A number",
    "number": "A number",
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
    if "anyOf" not in field:
        return _editable(field)
    # An empty box says "unset" better than a switch between str and None does.
    choices = [each for each in field.pop("anyOf") if each["type"] != "null"]
    if len(choices) == 1:
        return {k: v for k, v in (choices[0] | field).items() if v is not None}
    return field | {
        "anyOf": [_editable(each) | {"title": _CHOICES[each["type"]]} for each in choices]
    }


def _editable(field: Schema) -> Schema:
    """The UI has a JSON box for a free table, and draws nothing for one of typed values."""
    return {k: v for k, v in field.items() if k not in ("additionalProperties", "propertyNames")}
