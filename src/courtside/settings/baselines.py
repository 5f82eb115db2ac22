"""Settings of the baselines and of users' own models. The defaults are the `compact` recipe."""

import ast
import re
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, PositiveInt

from courtside.settings.section import Section

Sentences = Literal["lstm-yt", "s2vt", "ta", "h-rnn", "dce"]
Proposals = Literal["daps", "turn", "tag"]
MAIN_MODELS = ("narrator", "geometry", "dense")
BUILT_IN = (*MAIN_MODELS, *get_args(Sentences), *get_args(Proposals))


class BaselineSettings(Section):
    proposals: Proposals | None = "daps"
    sentences: Sentences | None = "lstm-yt"
    pca: PositiveInt = 256
    length: Annotated[int, Field(ge=8, le=16384)] = 128
    frames: PositiveInt = 8
    word_size: PositiveInt = 96
    decoder_size: PositiveInt = 128
    proposal_size: PositiveInt = 96
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3
    options: dict[str, Any] = Field(default_factory=dict)


def is_own(model: str) -> bool:
    return ":" in model


def source_of(model: str) -> Path | None:
    """The file that defines a user's own model. Nothing is imported to find it."""
    if not is_own(model):
        return None
    top, *inner = model.partition(":")[0].split(".")
    found = find_spec(top) or PathFinder.find_spec(top, [str(Path.cwd())])
    for part in inner:
        found = found and PathFinder.find_spec(part, found.submodule_search_locations or [])
    if not (found and found.origin):
        raise ValueError(
            f"its module is neither in {Path.cwd()} nor installed for {sys.executable}"
        )
    return Path(found.origin)


def _known(model: str) -> str:
    if model.lower() in BUILT_IN:
        return model.lower()
    if not re.fullmatch(r"\w+(\.\w+)*:\w+", model):
        raise ValueError(f"choose from {', '.join(BUILT_IN)}, or give your own as module:Class")
    if (source := source_of(model)) and source.suffix == ".py":
        try:
            ast.parse(source.read_bytes())
        except SyntaxError as error:
            raise ValueError(f"{source}, line {error.lineno}: {error.msg}") from error
    return model


ModelName = Annotated[str, AfterValidator(_known)]
