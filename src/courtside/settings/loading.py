"""From what users wrote to valid settings, or to a message about each mistake."""

import difflib
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any, get_args

from pydantic import (
    ValidationError,
)

from courtside.errors import CourtsideError
from courtside.files import read_json, sha256
from courtside.settings.baselines import is_own
from courtside.settings.clips import encoder_defaults
from courtside.settings.models import GEOMETRY_FPS
from courtside.settings.perception import STACKS, THOROUGH
from courtside.settings.recipes import recipe_defaults
from courtside.settings.run import Settings
from courtside.settings.section import Section, shown
from courtside.weights.catalog import SHIPPED_NARRATOR


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Lay `config` over its stack and recipe and validate it, reporting every mistake at once."""
    # A section with all its lines commented out is null.
    values = {k: v for k, v in config.items() if v is not None or k not in Settings.model_fields}
    # Which defaults hold is itself a matter of settings. Two sections are only whole with theirs.
    choices = _validated({k: v for k, v in values.items() if k not in ("dense", "geometry")})
    if _has_nothing_to_learn_from(choices):
        values["checkpoint"] = "shipped"
        choices = choices.model_copy(update={"checkpoint": SHIPPED_NARRATOR})
    trained = read_json(choices.checkpoint / "settings.json") if choices.checkpoint else {}
    values["model"] = model = trained.get("model", choices.model)
    if is_own(model) and model != choices.model:
        raise CourtsideError(
            f"{choices.checkpoint} needs the code of {model}. If you trust it, set model={model}."
        )
    for name, section in _defaults(choices).items():
        if isinstance(own := values.get(name, {}), Mapping):
            values[name] = {**section, **own}
    settings = _validated(values)
    if settings.features and not settings.reads_only_clips:
        raise CourtsideError(
            "The narrator cannot use imported features: it reads the skeletons and regions of "
            "players, which only videos give. Set model=dense, or give videos in place of features."
        )
    if settings.model == "geometry" and settings.fps < GEOMETRY_FPS:
        raise CourtsideError(f"Settings: the geometry narrator needs fps = {GEOMETRY_FPS} or more.")
    if trained and settings.model != "geometry":
        _check_layout(settings, trained.get("layout", {}))
    return settings


def _has_nothing_to_learn_from(stated: Settings) -> bool:
    """At a rate too low for the shipped narrator, such videos still get their caches."""
    unlabelled = stated.videos and not (stated.annotations or stated.checkpoint)
    return bool(unlabelled) and not stated.reads_only_clips and stated.fps >= GEOMETRY_FPS


def _validated(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = [p for p in error.errors() if not _is_consequence(p)]
        raise CourtsideError("\n".join(map(_explain, problems))) from None


def _defaults(stated: Settings) -> dict[str, dict[str, Any]]:
    defaults = {
        **STACKS[stated.stack],
        **recipe_defaults(stated.recipe, stated.family),
        "clips": encoder_defaults(stated.clips.encoder, stated.fps),
    }
    for (name, backend), values in THOROUGH.items() if stated.preset == "thorough" else ():
        section = defaults.get(name, {})
        chosen = section | getattr(stated, name).model_dump(exclude_unset=True)
        if backend in (None, chosen.get("backend")):
            defaults[name] = section | values
    return defaults


def _check_layout(settings: Settings, layout: Mapping[str, Any]) -> None:
    """A checkpoint's layout names the settings of the caches that it was trained on."""
    if bool(layout) == bool(settings.features):
        kind = "videos" if layout else "features"
        raise CourtsideError(f"{settings.checkpoint} was trained on {kind}. Set {kind}=PATH.")
    for name, trained in layout.items():
        used = reduce(getattr, name.split("."), settings)
        if (sha256(used) if isinstance(used, Path) else used) != trained:
            raise CourtsideError(
                f"Settings: the checkpoint needs {name} = {shown(trained)}, as in its training."
            )


def _is_consequence(problem: Mapping[str, Any]) -> bool:
    """A list whose entry is wrong is also too short, and a union fails on both its sides."""
    if problem["type"] == "too_short":
        return bool(problem["input"])
    return problem["loc"][:1] == ("annotations",) and (
        problem["type"] == "model_type"
        or (problem["type"] == "path_type" and isinstance(problem["input"], Mapping))
    )


def _explain(problem: Mapping[str, Any]) -> str:
    known = list(setting_names())
    parts = [part for part in problem["loc"] if isinstance(part, str)]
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
    elif not name or isinstance(problem["input"], Mapping):
        return f"Settings{f' under `{name}`' if name else ''}: {cause}."
    return f"Setting `{name}` is {problem['input']!r}: {cause}."


def _alike(first: str, second: str) -> float:
    return difflib.SequenceMatcher(None, first, second).ratio()


def setting_names(section: type[Section] = Settings) -> Iterator[str]:
    """Every setting's dotted name."""
    for name, field in section.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from (f"{name}.{key}" for key in setting_names(kind))
