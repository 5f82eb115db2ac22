"""From what users wrote to valid settings, or to a message about each mistake."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import (
    ValidationError,
)

from courtside.errors import CourtsideError
from courtside.settings.clips import encoder_defaults
from courtside.settings.models import RECIPES
from courtside.settings.perception import STACKS
from courtside.settings.run import Settings
from courtside.settings.section import Section


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Lay `config` over its stack and recipe and validate it, reporting every mistake at once."""
    # A section with all its lines commented out is null.
    values = {k: v for k, v in config.items() if v is not None or k not in Settings.model_fields}
    try:
        # Which defaults hold is itself a matter of settings.
        for name, section in _defaults(Settings.model_validate(values)).items():
            values[name] = {**section, **values.get(name, {})}
        return Settings.model_validate(values)
    except ValidationError as error:
        # A value that fits neither side of a union fails twice; its own side says more.
        problems = [p for p in error.errors() if not _is_other_side_of_union(p)]
        raise CourtsideError("\n".join(map(_explain, problems))) from None


def _defaults(stated: Settings) -> dict[str, dict[str, Any]]:
    return {
        **STACKS[stated.stack],
        **RECIPES[stated.recipe],
        "clips": encoder_defaults(stated.clips.encoder, stated.fps),
    }


def _is_other_side_of_union(problem: Mapping[str, Any]) -> bool:
    return problem["loc"][:1] == ("annotations",) and (
        problem["type"] == "model_type"
        or (problem["type"] == "path_type" and isinstance(problem["input"], Mapping))
    )


def _explain(problem: Mapping[str, Any]) -> str:
    known = list(setting_names())
    parts = [str(part) for part in problem["loc"]]
    if parts[:1] == ["annotations"]:
        del parts[1:2]
    name = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        last = name.split(".")[-1].lower()
        # The name alone counts too, so that `epochs` at the top leads to `training.epochs`.
        nearest = max(known, key=lambda k: _alike(name, k) + 2 * _alike(last, k.split(".")[-1]))
        section, _, key = nearest.partition(".")
        usage = f" On the command line: --config '{section}={{{key}: VALUE}}'" if key else ""
        return f"There is no setting `{name}`. Did you mean `{nearest}`?{usage}"
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "model_type":
        keys = ", ".join(k.split(".")[1] for k in known if k.startswith(f"{name}."))
        cause = f"this is a section, which holds {keys}"
    return f"Setting `{name}` is {problem['input']!r}: {cause}." if name else f"Settings: {cause}."


def _alike(first: str, second: str) -> float:
    return difflib.SequenceMatcher(None, first, second).ratio()


def setting_names(section: type[Section] = Settings) -> Iterator[str]:
    """Every setting's dotted name."""
    for name, field in section.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from (f"{name}.{key}" for key in setting_names(kind))
