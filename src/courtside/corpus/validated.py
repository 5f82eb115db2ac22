"""Reading a JSON file of a known shape."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from courtside.errors import CourtsideError
from courtside.files import read_json

Content = TypeVar("Content")


def read_validated(path: Path, form: TypeAdapter[Content], remedy: str) -> Content:
    try:
        return form.validate_python(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise CourtsideError(f"{path}, at {place}: {first['msg']}. {remedy}") from error
