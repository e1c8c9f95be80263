"""The operator's file of values and synonyms to add to models."""

from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints, TypeAdapter, ValidationError

from slotstream.errors import InvalidFile
from slotstream.files import locate, read_document
from slotstream.messages import MAX_NAME, explain

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME)]
# Model -> slot -> value -> synonyms.
_Added = dict[str, dict[str, dict[_Words, list[_Words]]]]


def read_values_file(path: Path) -> _Added:
    """Each slot has a list of values, or a mapping from each value to its synonyms."""
    document = read_document(path) or {}
    try:
        models = TypeAdapter(dict[str, dict[str, object]]).validate_python(document)
        spelt_out = {
            model: {slot: _with_synonyms(values) for slot, values in slots.items()}
            for model, slots in models.items()
        }
        return TypeAdapter(_Added).validate_python(spelt_out)
    except ValidationError as error:
        place = locate(path, error.errors()[0]["loc"])
        shape = "Write `model: {slot: {value: [synonyms]}}` or `model: {slot: [values]}`."
        raise InvalidFile(f"{place}: {explain(error)} {shape}") from None


def _with_synonyms(values: object) -> object:
    if isinstance(values, list) and all(isinstance(value, str) for value in values):
        return {value: [] for value in values}
    if isinstance(values, dict):
        return {value: [said] if isinstance(said, str) else said or [] for value, said in values.items()}
    return values
