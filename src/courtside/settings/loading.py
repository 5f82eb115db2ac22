"""From what users wrote to valid settings, or to a message about each mistake."""

import difflib
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from courtside.errors import CourtsideError
from courtside.files import read_json, sha256
from courtside.settings.clips import encoder_defaults
from courtside.settings.perception import STACKS, THOROUGH
from courtside.settings.registry import SECTIONS, SPECS, check_trusted, is_custom, recipe_defaults
from courtside.settings.run import Settings
from courtside.settings.section import Section, shown
from courtside.weights.catalog import SHIPPED_NARRATOR


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Lay `config` over its stack and recipe and validate it, reporting every mistake at once."""
    # A section with all its lines commented out is null.
    values = {k: v for k, v in config.items() if v is not None or k not in Settings.model_fields}
    # Which defaults hold is itself a matter of settings. Models' sections are whole only with them.
    choices = _validated({k: v for k, v in values.items() if k not in SECTIONS})
    checkpoint = choices.checkpoint or _shipped_if_unlabelled(choices)
    trained = read_json(checkpoint / "settings.json") if checkpoint else {}
    if checkpoint:
        values |= {"checkpoint": checkpoint, "model": _model_of(checkpoint, trained, choices)}
        choices = choices.model_copy(update={"model": values["model"]})
    for name, section in _defaults(choices).items():
        if isinstance(stated := values.get(name, {}), Mapping):
            values[name] = {**section, **stated}
    settings = _validated(values)
    _check_inputs(settings, trained)
    return settings


def _shipped_if_unlabelled(stated: Settings) -> Path | None:
    """With another model, or at a rate too low for this one, such videos still get their caches."""
    if not stated.videos or stated.annotations:
        return None
    shipped = read_json(SHIPPED_NARRATOR / "settings.json")["model"]
    wanted = stated.model == shipped or "model" not in stated.model_fields_set
    return SHIPPED_NARRATOR if wanted and stated.fps >= SPECS[shipped].min_fps else None


def _model_of(checkpoint: Path, trained: Any, stated: Settings) -> str:
    model = trained.get("model") if isinstance(trained, dict) else None
    if not (isinstance(model, str) and (model in SPECS or is_custom(model))):
        raise CourtsideError(f"{checkpoint} holds a model that this courtside lacks: {model}.")
    check_trusted(checkpoint, model, stated.model)
    if model != stated.model and "model" in stated.model_fields_set:
        raise CourtsideError(
            f"Settings: model is {stated.model}, but {checkpoint} is a {model} model. Leave "
            "`model` out to use the checkpoint, or `checkpoint` to train."
        )
    return model


def _validated(values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = [p for p in error.errors() if not _is_consequence(p)]
        raise CourtsideError("\n".join(map(_explain, problems))) from None


def _defaults(stated: Settings) -> dict[str, dict[str, Any]]:
    defaults = {
        **STACKS[stated.stack],
        **recipe_defaults(stated.recipe, stated.model),
        "clips": encoder_defaults(stated.clips.encoder, stated.fps),
    }
    for (name, backend), values in THOROUGH.items() if stated.preset == "thorough" else ():
        section = defaults.get(name, {})
        chosen = section | getattr(stated, name).model_dump(exclude_unset=True)
        if backend in (None, chosen.get("backend")):
            defaults[name] = section | values
    return defaults


def _check_inputs(settings: Settings, trained: Mapping[str, Any]) -> None:
    """A checkpoint's layout names the settings of the caches that it was trained on."""
    spec, layout = settings.spec, trained.get("layout", {})
    if settings.features and not spec.reads_only_clips:
        raise CourtsideError(
            f"model={settings.model} cannot use imported features: it reads the players, which "
            "only videos give. Set model=dense, or give videos in place of features."
        )
    if settings.fps < spec.min_fps:
        raise CourtsideError(f"model={settings.model} needs fps = {spec.min_fps:g} or more.")
    if not trained:
        spec.check(settings)
    if trained and spec.reads_only_clips and bool(layout) == bool(settings.features):
        kind = "videos" if layout else "features"
        raise CourtsideError(f"{settings.checkpoint} was trained on {kind}. Set {kind}=PATH.")
    for name, needed in layout.items():
        used = reduce(getattr, name.split("."), settings)
        if (sha256(used) if isinstance(used, Path) else used) != needed:
            raise CourtsideError(
                f"Settings: the checkpoint needs {name} = {shown(needed)}, as in its training."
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
