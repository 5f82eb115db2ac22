"""pydantic's complaint about a user's file, as one sentence."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from courtside.errors import CourtsideError
from courtside.files import read_json


class Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


Model = TypeVar("Model", bound=Entry)
Content = TypeVar("Content")


def validated(model: type[Model], content: Any, place: Path | str, expected: str) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f", {p}" for p in first["loc"])
        cause = first["msg"].removeprefix("Value error, ").partition(" or instance of")[0]
        raise CourtsideError(f"{place}{field}: {cause}. Expected {expected}.") from error


def read_validated(path: Path, form: TypeAdapter[Content], remedy: str) -> Content:
    try:
        return form.validate_python(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise CourtsideError(f"{path}, at {place}: {first['msg']}. {remedy}") from error
