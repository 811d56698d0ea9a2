"""What the tables of a job file share."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from socialgnn.conditions import matches_any_type
from socialgnn.errors import InputError
from socialgnn.queries import escaped

Triple = tuple[str, str, str]
"""A kind of relationship: (source label, type, target label)."""


def arrow(triple: Triple) -> str:
    return "({})-[{}]->({})".format(*triple)


def _usable_name(name: str) -> str:
    try:
        escaped(name)
    except InputError as error:
        raise ValueError(str(error)) from None
    return name


def _named_types(where: str) -> str:
    if matches_any_type(where):
        raise ValueError(
            "a pattern without a relationship type would also match predicted links. Name the "
            "types, as in (n)-[:FOLLOWS]-()."
        )
    return where


Name = Annotated[str, Field(max_length=255), AfterValidator(_usable_name)]
UsersCypher = Annotated[str, Field(pattern=r"\S"), AfterValidator(_named_types)]


class Settings(BaseModel):
    """A table of a job file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
